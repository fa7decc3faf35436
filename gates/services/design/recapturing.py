"""Recapturing exactly what an admin has been shown."""

import hashlib
from functools import partial

import orjson

from gates.errors import StaleRevision
from gates.geometry import BlockSet, Capture
from gates.models import GateStructure
from gates.services.design.animations import encode
from gates.services.design.snapshots import Difference, recapture_gate
from gates.services.writes import Actor


def fingerprint(capture: Capture) -> str:
    """Return a token that changes when the blocks of a capture, or their motion, do."""
    blocks = capture.snapshot.to_json() if capture.snapshot else capture.cells.tolist()
    motion = encode(capture.animation)[0] if capture.animation else None
    return hashlib.sha256(orjson.dumps([blocks, motion])).hexdigest()[:16]


def require_seen(capture: Capture, seen: str) -> None:
    if fingerprint(capture) != seen:
        raise StaleRevision("The blocks have changed since you looked. Check them again, then confirm.")


def is_news(gate: GateStructure, capture: Capture) -> bool:
    """Tell whether adopting a capture would change a gate."""
    if capture.animation is None or capture.snapshot is None or capture.scenery is None:
        return False
    stored = gate.capture if gate.capture_status == "CAPTURED" else None
    return (
        stored is None
        or stored.animation_id != encode(capture.animation)[0]
        or _text(stored.snapshot) != _text(capture.snapshot)
        or _text(stored.scenery) != _text(capture.scenery)
    )


def _text(blocks: BlockSet) -> bytes:
    return orjson.dumps(blocks.to_arrays(), option=orjson.OPT_SERIALIZE_NUMPY)


def recapture_as_seen(
    gate_id: int, seen: str, *, actor: Actor, force: bool, as_it_stands: bool
) -> Difference:
    approve = partial(require_seen, seen=seen)
    return recapture_gate(gate_id, actor=actor, force=force, as_it_stands=as_it_stands, approve=approve)
