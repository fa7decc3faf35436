"""Replacing a gate's blocks: from the world again, from a client's rows, or with none."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from django.core.exceptions import ValidationError

from gates.blocks.state import Block, StateError, is_air, normalize_state
from gates.blocks.volume import WORLD_BORDER, Point, as_point
from gates.errors import Busy, Invalid, Refusal, TooLarge
from gates.geometry import BlockSet, Capture, Finding, basis_of
from gates.geometry.design import MAX_CELLS
from gates.inputs import read_integer, read_text
from gates.models import CaptureStatus, GateStructure, MinecraftBlockRef
from gates.services.design.capture import commit_capture, refuse_stranding, refuse_unreadable, save_gate
from gates.services.design.gate_values import design_of
from gates.services.design.packing import pack_capture
from gates.services.design.rubble import refuse_rubble
from gates.services.design.surroundings import Surroundings
from gates.services.design.surveys import build_from, gate_to_plan, read_from_world
from gates.services.planning import Commit, Readings, plan_then_commit
from gates.services.play.runtime import current_gate
from gates.services.values import Values
from gates.services.writes import Actor
from gates.worldfiles.limits import MAX_ENTITY_BYTES
from gates.worldfiles.snbt import is_compound


@dataclass(frozen=True)
class Difference:
    """How the world's blocks differ from a gate's snapshot. All empty if they could not be captured."""

    capture: Capture
    added: dict[Point, Block] = field(default_factory=dict)
    removed: dict[Point, Block] = field(default_factory=dict)
    changed: dict[Point, tuple[Block, Block]] = field(default_factory=dict)  # Before and after.
    saved: bool = False  # False in a preview, and if the gate had this capture already.


@dataclass(frozen=True)
class Outcome:
    """What recapturing one gate of many came to."""

    gate_id: int
    name: str
    status: str  # RECAPTURED, UNCHANGED, UNKNOWN_BLOCKS, NOT_FOUND, SERVER_BUSY, or an error's code.
    message: str
    findings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.status in ("RECAPTURED", "UNCHANGED")


def preview_recapture(
    gate: GateStructure, *, as_it_stands: bool = False, around: Surroundings | None = None
) -> Difference:
    """Compare the world with the snapshot. `as_it_stands` trusts that the world shows the gate at rest."""
    capture = read_from_world(gate, None if as_it_stands else gate.capture, around=around)
    if capture.animation is None or capture.snapshot is None:
        return Difference(capture)
    old, new = gate.capture.snapshot.to_dict() if gate.capture else {}, capture.snapshot.to_dict()
    return Difference(
        capture,
        added={cell: block for cell, block in new.items() if cell not in old},
        removed={cell: block for cell, block in old.items() if cell not in new},
        changed={cell: (old[cell], block) for cell, block in new.items() if old.get(cell, block) != block},
    )


def recapture_gate(
    gate_id: int,
    *,
    actor: Actor,
    force: bool = False,
    as_it_stands: bool = False,
    approve: Callable[[Capture], None] | None = None,
) -> Difference:
    """Read the gate's blocks from the world again. Where they are unknown, the snapshot stays.

    `approve` sees the new capture before it is saved, and may refuse it.
    Without that or `as_it_stands`, nobody has looked, so most of the gate has to stay as it is.
    """

    def plan(readings: Readings) -> Commit[Difference]:
        gate = gate_to_plan(readings, gate_id)
        around = Surroundings(gate.world, readings)
        difference = preview_recapture(gate, as_it_stands=as_it_stands, around=around)
        refuse_unreadable(difference.capture)
        if approve:
            approve(difference.capture)
        elif not as_it_stands:
            is_stale = gate.capture_status == CaptureStatus.STALE
            refuse_rubble(gate.capture, difference.capture, around, redesigned=is_stale)
        packed = pack_capture(gate, difference.capture)
        return lambda: replace(
            difference, saved=commit_capture(gate_id, packed, actor=actor, reason="Recaptured", force=force)
        )

    return plan_then_commit(plan)


def recapture_outcome(gate_id: int, *, actor: Actor) -> Outcome:
    """Recapture a gate, and turn a refusal into a result, so that one gate cannot stop the others."""
    try:
        name = GateStructure.objects.values_list("name", flat=True).get(pk=gate_id)
        difference = recapture_gate(gate_id, actor=actor)
    except GateStructure.DoesNotExist:
        return Outcome(gate_id, "", "NOT_FOUND", "No gate has this id. It may have been deleted.")
    except Busy as refusal:
        return Outcome(gate_id, name, "SERVER_BUSY", refusal.message)
    except Refusal as refusal:
        codes = [finding.code for finding in refusal.findings if finding.severity == "error"]
        return Outcome(gate_id, name, [*codes, "NOT_AT_REST"][0], refusal.message, refusal.findings)
    findings = difference.capture.findings
    if difference.capture.animation is None:
        message = "The world's blocks are unknown here. Import them, and recapture again."
        return Outcome(gate_id, name, "UNKNOWN_BLOCKS", message, findings)
    if not difference.saved:
        return Outcome(gate_id, name, "UNCHANGED", "Nothing has changed.", findings)
    counts = len(difference.added), len(difference.removed), len(difference.changed)
    message = (
        "Blocks: {} added, {} removed, {} changed.".format(*counts) if any(counts) else "The scenery changed."
    )
    return Outcome(gate_id, name, "RECAPTURED", message, findings)


def _read_row(row: Values, states_by_ref: dict[int, str]) -> tuple[Point, Block]:
    try:
        offset = as_point([read_integer(row.get(f"relative_{axis}")) for axis in "xyz"])
    except ValidationError as error:
        raise ValidationError("Give relativeX, relativeY and relativeZ as whole numbers.") from error
    if max(map(abs, offset)) > WORLD_BORDER:
        raise ValidationError("Its position is beyond the world's edge. Give it relative to the anchor.")
    if row.get("block_data"):
        try:
            state = normalize_state(read_text(row["block_data"]))
        except StateError as error:
            raise ValidationError(str(error)) from error
    elif row.get("minecraft_block_ref_id") is not None:
        ref_id = read_integer(row["minecraft_block_ref_id"])
        if ref_id not in states_by_ref:
            raise ValidationError(f"There is no block state {ref_id}. Send blockData instead.")
        state = states_by_ref[ref_id]
    else:
        raise ValidationError("Give blockData or minecraftBlockRefId.")
    entity = row.get("block_entity") or ""
    if entity and not (isinstance(entity, str) and len(entity) <= MAX_ENTITY_BYTES and is_compound(entity)):
        raise ValidationError("Give blockEntity as one SNBT compound on one line, such as {a:1b}.")
    return offset, Block(state, entity)


def _read_rows(rows: list[Values], anchor: Point) -> BlockSet:
    if len(rows) > MAX_CELLS:
        raise TooLarge(f"A gate may have {MAX_CELLS:,} blocks, and these are {len(rows):,}. Split the gate.")
    states_by_ref = {ref.pk: ref.state for ref in MinecraftBlockRef.objects.all()}
    blocks: dict[Point, Block] = {}
    for number, row in enumerate(rows):
        try:
            offset, block = _read_row(row, states_by_ref)
            if offset in blocks:
                raise ValidationError("An earlier row has the same position. List each cell once.")
        except ValidationError as error:
            raise Invalid(errors={f"[{number}]": f"Row {number}: {error.messages[0]}"}) from error
        blocks[offset] = block
    placed = {as_point(np.add(offset, anchor)): block for offset, block in blocks.items()}
    return BlockSet.of({cell: block for cell, block in placed.items() if not is_air(block.state)})


def replace_snapshot(gate_id: int, rows: list[Values], *, actor: Actor, force: bool = False) -> GateStructure:
    """Make these rows the gate's closed pose: all of them, or none if one is wrong."""

    def plan(readings: Readings) -> Commit[GateStructure]:
        gate = gate_to_plan(readings, gate_id)
        snapshot = _read_rows(rows, basis_of(design_of(gate)).anchor)
        capture = build_from(gate, snapshot, gate.capture, around=Surroundings(gate.world, readings))
        packed = pack_capture(gate, capture)

        def commit() -> GateStructure:
            commit_capture(gate_id, packed, actor=actor, reason="Blocks uploaded", force=force)
            return current_gate(gate_id)

        return commit

    return plan_then_commit(plan)


def clear_snapshot(gate_id: int, *, actor: Actor, force: bool = False) -> None:
    """Forget a gate's blocks. It waits for those that its world does not know yet."""

    def plan(readings: Readings) -> Commit[None]:
        gate = gate_to_plan(readings, gate_id)
        if gate.capture is None:
            return lambda: None
        return partial(commit, read_from_world(gate, None, around=Surroundings(gate.world, readings)))

    def commit(capture: Capture) -> None:
        gate = current_gate(gate_id)
        refuse_stranding(gate, force=force)
        gate.capture, gate.capture_status = None, CaptureStatus.PENDING
        gate.needed_box = capture.needed_box and capture.needed_box.to_json()
        save_gate(gate, actor=actor, reason="Blocks cleared")

    plan_then_commit(plan)
