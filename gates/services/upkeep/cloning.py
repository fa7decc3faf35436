"""The same gate in another place."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from gates.blocks.volume import Point
from gates.errors import Invalid
from gates.geometry import BlockSet, Capture, Design, DesignError, gives_way, relocate
from gates.geometry.design import Facing
from gates.geometry.findings import counted, finding
from gates.models import CaptureStatus, District, GateStructure
from gates.models.deleted import grants_of
from gates.services.design.capture import refuse_errors
from gates.services.design.gate_values import design_of, read_gate, values_of_gate
from gates.services.design.gates import Poses, commit_create
from gates.services.design.packing import pack_capture
from gates.services.design.recapturing import require_seen
from gates.services.design.surroundings import Surroundings
from gates.services.design.surveys import build_from, survey
from gates.services.design.world_match import WorldMatch, match_world, rest_pose
from gates.services.planning import Commit, Readings, plan_then_commit
from gates.services.upkeep.history import give_grants
from gates.services.writes import Actor


@dataclass(frozen=True)
class Destination:
    name: str
    district: District
    anchor: Point
    facing: Facing


@dataclass(frozen=True)
class ClonePlan:
    """What a clone would be. It takes the blocks that stand at its place; only an empty place gets a copy."""

    values: dict[str, Any]
    gate: GateStructure
    capture: Capture
    copy: BlockSet | None  # The original's closed pose, if the clone is to have it.
    footing: WorldMatch | None  # What stands where the original's blocks would go, if they can be copied.

    @property
    def takes_world_blocks(self) -> bool:
        return self.copy is None and self.capture.block_count > 0


def relocated(gate: GateStructure, anchor: Point, facing: Facing) -> tuple[Design, Poses | None]:
    """Return a gate's design at another place, and its blocks if it is captured and they can come along."""
    stored = gate.capture if gate.capture_status == CaptureStatus.CAPTURED else None
    design = design_of(gate)
    try:
        moved, closed = relocate(design, stored.snapshot if stored else None, anchor, facing)
        resting = relocate(design, rest_pose(stored), anchor, facing)[1] if stored else None
    except DesignError as error:
        raise Invalid(errors=error.errors) from error
    return moved, None if closed is None or resting is None else Poses(closed, resting)


def plan_clone(original: GateStructure, to: Destination, readings: Readings | None = None) -> ClonePlan:
    moved, poses = relocated(original, to.anchor, to.facing)
    domain = to.district.domain
    values = {
        **values_of_gate(original),
        **dataclasses.asdict(moved),
        "name": to.name,
        "world_id": original.world_id if domain.pk == original.domain_id else domain.world_id,
        "domain_id": domain.pk,
        "district_id": to.district.pk,
        # These belong to the original's place.
        "street_id": None,
        "region_closed_id": "",
        "region_opened_id": "",
        # A clone may be captured later, unseen, so it never moves before somebody has looked at it.
        "is_active": False,
    }
    gate = read_gate(values)
    around = Surroundings(gate.world, readings)
    # A gateway's leaf has no blocks to copy: it is made to measure for the doorway at the new place.
    if poses is None or not len(poses.resting):
        return ClonePlan(values, gate, _without_weeds(survey(gate, around=around)), None, None)
    closed, resting = poses
    view = around.view()
    match = match_world(gate.world, resting, view)
    if len(match.empty) < match.total:
        return ClonePlan(values, gate, _without_weeds(survey(gate, around=around)), None, match)
    # A gate that was built open passes behind a few blocks as it closes, but not into the ground.
    shut = match_world(gate.world, closed, view)
    if len(in_the_way := np.concatenate([shut.standing, shut.taken])) * 4 < max(len(closed), 5):
        capture = build_from(gate, closed, None, resting, around=around)
        return ClonePlan(values, gate, capture, closed, match)
    message = (
        f"Nothing stands there to make the clone of, and a copy would close into {counted(len(in_the_way))} "
        "of the build or the ground. Choose another place, or clear those."
    )
    return ClonePlan(values, gate, Capture(findings=[finding("NO_BLOCKS", message, in_the_way)]), None, match)


def _without_weeds(capture: Capture) -> Capture:
    """Refuse a clone that would be made of nothing but grass, flowers or snow."""
    if capture.snapshot is None or not capture.snapshot.where(gives_way).all():
        return capture
    message = "Only plants or snow stand there. Build the gate first, or choose another place."
    return Capture(findings=[finding("NO_BLOCKS", message, capture.cells)])


def clone_gate(
    original_id: int, to: Destination, *, seen: str, confirmed: bool, with_grants: bool, actor: Actor
) -> GateStructure:
    """Create the clone whose fingerprint the admin has `seen`. Blocks of the world must be `confirmed`."""

    def plan(readings: Readings) -> Commit[GateStructure]:
        readings.read(GateStructure.objects.filter(pk=original_id).values_list("revision").first)
        original = GateStructure.objects.get(pk=original_id)
        clone = plan_clone(original, to, readings)
        refuse_errors(clone.capture)
        require_seen(clone.capture, seen)
        if clone.takes_world_blocks and not confirmed:
            raise Invalid(
                errors={"confirmed": "Look at the preview, and tick this if those blocks are the gate."}
            )
        packed = pack_capture(clone.gate, clone.capture)

        def commit() -> GateStructure:
            gate = commit_create(clone.values, packed, actor=actor, reason="Cloned")
            give_grants(gate, grants_of(original) if with_grants else [])
            return gate

        return commit

    return plan_then_commit(plan)
