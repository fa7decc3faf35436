"""Keeping a gate's row and the gate in the game in step.

Gatesite says what is wanted, with the gate's `motionId`. A report names the last one that the pack has
taken. If that is the present one, the game has heard everything, and the row follows the game.
"""

from collections.abc import Collection, Mapping
from typing import Any

from django.utils import timezone

from gates.datapack.linked_gates import Order, Reported
from gates.errors import Conflict
from gates.link.handlers import GAME, GameEvent, on_game_event
from gates.models import GateStructure, State
from gates.services.play.runtime import announce, current_gate, repair_gate, report_state
from gates.services.writes import write

DETAILS = {
    Reported.UNLOADED: "Its chunks are not loaded. It catches up when a player comes near.",
    Reported.NO_POSE: "The world shows it neither closed nor open, so nothing is moved or built. "
    "Check that this is the right world and dimension. If the build has changed, recapture the gate.",
    Reported.OTHER_EXPORT: "It was left open under an earlier data pack, and this one would strand its "
    "blocks. Put the earlier pack back and close the gate, or rebuild it by hand and run its reset function.",
    Reported.NO_DIMENSION: "The server has no such dimension. Choose the right one on the world's page, "
    "and publish again.",
    Reported.LACKS_BLOCK: "The server lacks one of its blocks. The server's log names it.",
}
_MOSTLY_GONE = "Most of its blocks have gone, so it stands still until an admin repairs it."
_SHOWS_HOLES = Reported.CLOSED, Reported.OPEN, Reported.JAMMED, Reported.NO_POSE


def ends_open(state: str, is_opened: bool) -> bool:
    return state in (State.OPEN, State.OPENING) or (state == State.JAMMED and is_opened)


def order_for(state: str, is_opened: bool, *, repaired: bool) -> Order:
    """Return the order that brings the game to a gate's state."""
    if state == State.BROKEN:
        return Order.BREAK
    if ends_open(state, is_opened):
        return Order.OPEN
    return Order.REPAIR if repaired else Order.CLOSE


@on_game_event("gate")
def _hear_report(event: GameEvent) -> None:
    gate, state = event.gate(), Reported(event.values["state"])
    holes = max(0, int(event.values.get("holes", 0))) if state in _SHOWS_HOLES else 0
    shown = gate.in_game or {}
    is_known = gate.state == state.name == shown.get("state") and holes == shown.get("holes", 0)
    if is_known and state != Reported.JAMMED:
        return  # As for most gates at each reconnection.
    gate = current_gate(gate.pk)
    obstacle = [int(part) for part in event.values.get("obstacle", [])[:3]] or None
    detail = _MOSTLY_GONE if holes and state == Reported.NO_POSE else DETAILS.get(state, "")
    if obstacle:
        detail = "Something is in its way at {} {} {}. Remove it, and try again.".format(*obstacle)
    _show(gate, {"state": state.name, "detail": detail, "obstacle": obstacle, "holes": holes})
    if event.values["motion"] == gate.motion_id:
        _follow(gate, state, event.values, obstacle)


def _show(gate: GateStructure, report: dict[str, Any]) -> None:
    if any((gate.in_game or {}).get(key) != value for key, value in report.items()):
        gate.in_game = report | {"at": timezone.now().isoformat().replace("+00:00", "Z")}
        announce(gate, "gate.reported", GAME, inGame=gate.in_game)


def _follow(
    gate: GateStructure, state: Reported, values: Mapping[str, Any], obstacle: list[int] | None
) -> None:
    if state == Reported.BROKEN:
        report_state(gate.pk, actor=GAME, is_destroyed=True)
    elif state not in (Reported.OPEN, Reported.CLOSED, Reported.JAMMED):
        return
    elif gate.state == State.BROKEN:  # An operator has built it again.
        repair_gate(gate.pk, actor=GAME)
    elif state == Reported.JAMMED:
        # If the report is late, the clock has taken the gate to the end that it never reached.
        GateStructure.objects.filter(pk=gate.pk).update(is_opened=bool(values["rest"]))
        report_state(gate.pk, actor=GAME, is_jammed=True, tick=max(0, values["tick"]), obstacle=obstacle)
    else:
        try:
            report_state(gate.pk, actor=GAME, is_opened=state == Reported.OPEN)
        except Conflict:  # An airlock forbids it. A new motion makes the game follow the row instead.
            gate.motion_id += 1
            announce(gate, "gate.reported", GAME, inGame=gate.in_game)


def forget_others(world_ids: Collection[int], in_pack: Collection[int]) -> None:
    """Take back the reports of the gates that the game's packs do not have."""
    reported = GateStructure.objects.filter(world_id__in=world_ids, in_game__isnull=False)
    for gate_id in set(reported.values_list("pk", flat=True)).difference(in_pack):
        _forget(gate_id)


@write
def _forget(gate_id: int) -> None:
    gate = current_gate(gate_id)
    gate.in_game = None
    announce(gate, "gate.reported", GAME, inGame=None)
