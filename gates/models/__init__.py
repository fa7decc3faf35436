from gates.models import access_log, deleted, sources
from gates.models.access import AccessGrant
from gates.models.capture import GateBlockSnapshot, GateCapture
from gates.models.events import Event, Feed
from gates.models.gate import CaptureStatus, GateStructure, State
from gates.models.keys import ApiKey, Scope
from gates.models.materials import MinecraftBlockRef, MinecraftMaterialRef
from gates.models.places import District, Domain, Street, World
from gates.models.staging import Staging

__all__ = [
    "AccessGrant",
    "ApiKey",
    "CaptureStatus",
    "District",
    "Domain",
    "Event",
    "Feed",
    "GateBlockSnapshot",
    "GateCapture",
    "GateStructure",
    "MinecraftBlockRef",
    "MinecraftMaterialRef",
    "Scope",
    "Staging",
    "State",
    "Street",
    "World",
    "access_log",
    "deleted",
    "sources",
]
