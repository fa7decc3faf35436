"""The levers, buttons and pressure plates in a draft.

`entries["switches"]` holds only what the admin changed, as `{world id: {"x y z": action}}`. So an edit leaves
alone what others connect meanwhile, and choosing another world in step 1 carries no switch along.
"""

from typing import Any

from gates.blocks.volume import Points, as_point
from gates.errors import Invalid
from gates.models import GateStructure
from gates.services.values import Errors
from gates.services.writes import Actor
from gates.triggers.switch_views import ADD, list_context, read_change
from gates.triggers.switches import Changes, Switchboard, change_switches, coordinates
from wizard.entries import world_in
from wizard.forms import OPTIONS
from wizard.models import Draft
from wizard.submission import Submission


def changes_in(draft: Draft) -> Changes:
    stored = draft.entries["switches"].get(draft.entries["world"], {})
    return {as_point(list(map(int, block.split()))): action for block, action in stored.items()}


def subject_of(action: dict[str, Any], step: int) -> str | None:
    """Return what an action asks of the switches, as `read_change` takes it, or None if nothing."""
    match action:
        case {"do": "switch", "subject": str(subject)}:
            return subject
        case {"do": "click", "cell": [x, y, z]} if step == OPTIONS:
            return f"{ADD} {x} {y} {z}"
    return None


def are_changed_by(submission: Submission) -> bool:
    return any(subject_of(action, submission.step) is not None for action in submission.actions)


def board_of(draft: Draft, gate_cells: Points | None = None) -> Switchboard | None:
    world = world_in(draft.entries)
    return Switchboard(world, draft.gate_id, gate_cells, changes_in(draft)) if world else None


def apply_change(draft: Draft, subject: str, gate_cells: Points | None) -> Errors:
    """Put a click or a button's change into the draft, or return why it cannot be made."""
    if (board := board_of(draft, gate_cells)) is None:
        return {"switches": ["Choose a world in step 1 first."]}
    try:
        changes = {**board.changes, **read_change(board, subject)}
    except Invalid as refusal:
        return {"switches": [refusal.message]}
    saved = {spot.position: spot.action for spot in Switchboard(board.world, draft.gate_id).connected}
    kept = {coordinates(block): action for block, action in changes.items() if action != saved.get(block, "")}
    draft.entries["switches"] = draft.entries["switches"] | {draft.entries["world"]: kept}
    return {}


def list_of(draft: Draft, gate_cells: Points | None, step: int) -> dict[str, Any]:
    board = board_of(draft, gate_cells)
    return list_context(board, editable=step == OPTIONS) if board else {}


def in_words(draft: Draft, *, before: bool = False) -> str:
    """Return the gate's own switches for the review: as they will be, or as they were `before` the edit."""
    world = world_in(draft.entries)
    spots = (
        Switchboard(world, draft.gate_id, None, {} if before else changes_in(draft)).connected
        if world
        else []
    )
    return "\n".join(f"{s.name} at {s.coordinates}: {s.action.lower()}s" for s in spots if s.action) or "None"


def save(gate: GateStructure, draft: Draft, actor: Actor) -> None:
    try:
        change_switches(gate, changes_in(draft), actor=actor)
    except Invalid as refusal:
        raise Invalid(f"{refusal.message} Or remove it from this gate in step 5.") from refusal
