"""The gates that stand in an import, and moving them along with it."""

import dataclasses
from collections.abc import Collection
from functools import partial

import numpy as np
from django.dispatch import Signal

from gates.blocks.volume import Box, Point, as_point
from gates.errors import Refusal
from gates.geometry import basis_of
from gates.models import GateStructure
from gates.models.sources import ImportStatus, WorldImport
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import refuse_stranding
from gates.services.design.gate_values import anchor_of, design_of
from gates.services.design.gates import plan_update
from gates.services.design.surveys import gate_to_plan
from gates.services.planning import Commit, Readings, plan_then_commit
from gates.services.play.runtime import current_gate
from gates.services.upkeep.cloning import relocated
from gates.services.worlds.imports import blocks_changed, place_import
from gates.services.writes import Actor

# Sent with `world`, `gate_ids`, the import's old `box`, `shift` and `actor`.
# A receiver returns why anything of its own had to stay.
gates_moved = Signal()


def gates_in(source: WorldImport) -> list[GateStructure]:
    """Return the gates whose anchor lies in an import, and in no newer one."""
    if source.status != ImportStatus.READY or source.world is None:
        return []
    newer = [other.box for other in source.world.imports.filter(published_at__gt=source.published_at)]

    def is_inside(gate: GateStructure) -> bool:
        anchor = Box.around([anchor_of(gate)])
        return bool(source.box.overlap(anchor)) and not any(box.overlap(anchor) for box in newer)

    return list(filter(is_inside, gates_with_captures().filter(world=source.world).order_by("name")))


def move_with_gates(
    source: WorldImport, origin: Point, gate_ids: Collection[int], *, actor: Actor
) -> list[str]:
    """Move an import and some of the gates in it. Returns why any of them had to stay."""
    shift = as_point(np.subtract(origin, source.box.min))
    gates = [gate for gate in gates_in(source) if gate.pk in gate_ids and any(shift)]
    for gate in gates:
        refuse_stranding(current_gate(gate.pk), force=False)
    box, moved, stayed = source.box, set(), []
    source = place_import(source.pk, origin)
    # The foremost goes first, so that none lands on a gate that is about to leave.
    for gate in sorted(gates, key=lambda gate: -int(np.dot(shift, anchor_of(gate)))):
        try:
            plan_then_commit(partial(_plan_move, gate_id=gate.pk, shift=shift, actor=actor))
            moved.add(gate.pk)
        except Refusal as refusal:
            stayed.append(f"{gate.name} stays where it was. {refusal.message}")
        except GateStructure.DoesNotExist:
            continue
    if source.world and moved:
        answers = gates_moved.send(
            WorldImport, world=source.world, gate_ids=moved, box=box, shift=shift, actor=actor
        )
        stayed += [reason for _, reasons in answers for reason in reasons or ()]
    if source.world:
        blocks_changed(source.world, actor)  # Last, or a waiting gate would take what came to its old place.
    return stayed


def _plan_move(readings: Readings, gate_id: int, shift: Point, actor: Actor) -> Commit[GateStructure]:
    gate = gate_to_plan(readings, gate_id)
    design = design_of(gate)
    anchor = as_point(np.add(basis_of(design).anchor, shift))
    moved, poses = relocated(gate, anchor, design.face_direction)
    return plan_update(readings, gate_id, dataclasses.asdict(moved), actor=actor, poses=poses).commit
