"""Deciding whether a player may do something, and saying why."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from gates.models import AccessGrant, GateStructure
from gates.models.access import DistrictMember, DomainOwner, StreetMember

ADMIN_NODE = "knk.gate.admin"
BYPASS_NODE = "knk.gate.admin.bypass"


class Action(StrEnum):
    OPEN = "open"
    CLOSE = "close"
    INFO = "info"
    LIST = "list"
    CREATE = "create"
    DELETE = "delete"
    CONFIGURE = "configure"
    RELOAD = "reload"
    RECAPTURE = "recapture"
    HEALTH = "health"


MOTIONS = (Action.OPEN, Action.CLOSE)
_FOR_PLAYERS = (*MOTIONS, Action.INFO, Action.LIST)
_MEMBERSHIPS: dict[type[DomainOwner | DistrictMember | StreetMember], str] = {
    DomainOwner: "an owner",
    DistrictMember: "a member",
    StreetMember: "a member",
}


class Decision(NamedTuple):
    allowed: bool
    reason: str  # A sentence that the player can be shown.


def node_for(action: Action, gate: GateStructure | None) -> str:
    """Return the narrowest permission node that allows an action."""
    if action in MOTIONS:
        return f"knk.gate.{action}.{gate.pk if gate else '*'}"
    return f"knk.gate.{action}" if action in _FOR_PLAYERS else f"{ADMIN_NODE}.{action}"


def _nodes_that_allow(action: Action, gate: GateStructure | None) -> Iterator[str]:
    own = node_for(action, gate)
    for node in (own, ADMIN_NODE, BYPASS_NODE) if action in _FOR_PLAYERS else (own, ADMIN_NODE):
        yield node
        # As permission plugins read them: knk.gate.open.*, knk.gate.*, knk.* and *.
        parts = node.split(".")
        yield from (".".join([*parts[:length], "*"]) for length in reversed(range(len(parts))))


def check_access(
    gate: GateStructure | None,
    player: str,
    action: str,
    permissions: Iterable[str] = (),
    *,
    player_name: str = "",
) -> Decision:
    """Decide by the player's nodes, then by the gate's places, then by its access list.

    `player` is a UUID or a name, as `read_player` returns it. This says who may, not whether the gate can
    move now: opening a locked gate is refused by `open_gate`, whoever asks.
    """
    action, held = Action(action), {node.strip().lower() for node in permissions}
    if node := next((node for node in _nodes_that_allow(action, gate) if node in held), None):
        return Decision(True, f"Has the permission {node}.")
    if gate is None or action not in MOTIONS:
        return Decision(False, f"Needs the permission {node_for(action, gate)}.")

    is_player = Q(player__iexact=player) | Q(player__iexact=player_name or player)
    for model, role in _MEMBERSHIPS.items():
        field = f"{model.place_field}_id"
        if (place_id := getattr(gate, field)) and model.objects.filter(
            is_player, **{field: place_id}
        ).exists():
            return Decision(True, f"Is {role} of the {model.place_field} {getattr(gate, model.place_field)}.")
    return _by_grants(gate, list(gate.grants.filter(is_player)), action)


def _by_grants(gate: GateStructure, grants: list[AccessGrant], action: Action) -> Decision:
    now = timezone.now()
    ends = [grant.expires_at for grant in grants if getattr(grant, f"can_{action}")]
    if None in ends:
        return Decision(True, f"Has a grant to {action} this gate.")
    if last := max(filter(None, ends), default=None):
        if last > now:
            return Decision(True, f"Has a guest pass until {last:%Y-%m-%d %H:%M} UTC.")
        return Decision(False, f"The guest pass expired on {last:%Y-%m-%d %H:%M} UTC. Ask for a new one.")
    if any(not grant.has_expired(now) for grant in grants):
        return Decision(False, f"Is on this gate's access list, but may not {action} it.")
    return Decision(
        False,
        f"Is not an owner, a member or on this gate's access list, and lacks {node_for(action, gate)}.",
    )
