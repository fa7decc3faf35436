"""Creating, changing and deleting gates."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Concatenate, NamedTuple, ParamSpec

from django.utils import timezone

from gates.errors import Conflict, Invalid, StaleRevision
from gates.geometry import BlockSet, Capture
from gates.geometry.cells import among
from gates.models import CaptureStatus, GateCapture, GateStructure, State
from gates.models.deleted import DeletedGate
from gates.services.design.capture import add_gates, adopt, refuse_stranding, same_capture, save_gate, sign
from gates.services.design.gate_values import read_gate, values_of_gate
from gates.services.design.packing import Packed, pack_capture
from gates.services.design.rubble import refuse_rubble
from gates.services.design.surroundings import Surroundings
from gates.services.design.surveys import (
    build_from,
    build_from_stored,
    capture_in_world,
    changed_design_fields,
    gate_to_plan,
    survey,
)
from gates.services.events import emit
from gates.services.planning import Commit, Readings, plan_then_commit
from gates.services.play import runtime
from gates.services.play.states import enter
from gates.services.values import Values, assign
from gates.services.writes import Actor, Door, write

P = ParamSpec("P")
PLAY_FIELDS = ("is_opened", "is_destroyed", "is_locked", "health_current")


class Poses(NamedTuple):
    closed: BlockSet
    resting: BlockSet  # As the gate was built.


@dataclass(frozen=True)
class GatePlan:
    """A create or an edit that is ready to commit."""

    gate: GateStructure  # Unsaved, and without its new capture.
    packed: Packed | None  # None if the edit leaves the blocks and the motion alone.
    commit: Commit[GateStructure]


def _with_play_values(gate: GateStructure, values: Values) -> GateStructure:
    """Return a copy of the gate that holds the runtime values that were sent."""
    wanted = copy.copy(gate)
    sent = {name: values[name] for name in PLAY_FIELDS if values.get(name) is not None}
    if errors := assign(wanted, sent, PLAY_FIELDS):
        raise Invalid(errors=errors)
    return wanted


def plan_create(
    readings: Readings,
    values: Values,
    *,
    actor: Actor,
    snapshot: BlockSet | None = None,
    previous: GateCapture | None = None,
    gate_id: int | None = None,
    slug: str = "",
    reason: str = "",
    built: BlockSet | None = None,
) -> GatePlan:
    """Plan a new gate, with its blocks if its world covers them.

    Given a closed pose in `snapshot`, or an earlier capture in `previous`, the blocks come from there.
    `gate_id` brings a deleted gate back under its id. `reason` is what the history says.
    `built` is the pose at rest that goes with `snapshot`.
    """
    gate = read_gate(values)
    gate.pk = gate_id
    around = Surroundings(gate.world, readings)
    if previous:
        capture = build_from_stored(gate, previous, None, around=around)
    elif snapshot is not None:
        capture = build_from(gate, snapshot, None, built, around=around)
    else:
        capture = survey(gate, around=around)
    packed = pack_capture(gate, capture)
    if previous and packed.row and previous.gate_id == gate_id and same_capture(previous, packed.row):
        packed = Packed(capture, previous)  # So that the history shows no change of blocks.
    # Names the world, in case the domain is moved to another before the commit.
    values = {**values, "world_id": gate.world_id}
    commit = partial(commit_create, values, packed, actor=actor, gate_id=gate_id, slug=slug, reason=reason)
    return GatePlan(gate, packed, commit)


def commit_create(
    values: Values,
    packed: Packed,
    *,
    actor: Actor,
    gate_id: int | None = None,
    slug: str = "",
    reason: str = "",
) -> GateStructure:
    gate = read_gate(values)  # Again, since its name may have been taken or its places deleted.
    gate.pk = gate_id
    if last := GateStructure.history.filter(id=gate_id).first() if gate_id else None:
        slug, gate.revision = last.slug, last.revision + 1
    gate.slug = slug
    start_gate(gate, values, packed)
    if gate_id and (remains := DeletedGate.objects.filter(pk=gate_id).first()):
        _resume(gate, remains)
    add_gates([gate], actor=actor, reason=reason or ("Restored" if gate_id else "Created"))
    return gate


def _resume(gate: GateStructure, remains: DeletedGate) -> None:
    """Give a restored gate the state and health that it was deleted with. A motion has ended meanwhile."""
    if remains.health is None:
        return
    gate.health_current = min(remains.health, gate.health_max)
    state = State(remains.state)
    if gate.capture or state == State.BROKEN:
        ended = {State.OPENING: State.OPEN, State.CLOSING: State.CLOSED}.get(state, state)
        enter(gate, ended, timezone.now(), remains.tick if state == State.JAMMED else None)


def start_gate(gate: GateStructure, values: Values, packed: Packed) -> None:
    """Give a new gate its capture, and its first state and health. Saves nothing."""
    gate.health_current = gate.health_max
    wanted = _with_play_values(gate, values)
    runtime.check_health(gate, wanted.health_current)
    adopt(gate, packed, force=False)

    broken = wanted.is_destroyed or wanted.health_current == 0
    gate.is_locked, gate.health_current = wanted.is_locked, 0 if broken else wanted.health_current
    resting = State.OPEN if gate.captured_open or wanted.is_opened else State.CLOSED
    enter(gate, State.BROKEN if broken else resting, timezone.now())


def _require_revision(gate: GateStructure, seen_revision: int | None) -> GateStructure:
    if seen_revision is not None and seen_revision != gate.revision:
        raise StaleRevision(
            f"{gate.name} was changed meanwhile: it is at revision {gate.revision}, and you saw "
            f"{seen_revision}. Look at what changed, then save again."
        )
    return gate


def plan_update(
    readings: Readings,
    gate_id: int,
    values: Values,
    *,
    actor: Actor,
    seen_revision: int | None = None,
    force: bool = False,
    restore: GateCapture | None = None,
    poses: Poses | None = None,
) -> GatePlan:
    """Plan a change of the fields that are given.

    With `restore`, the blocks come from that capture, not the world.
    `poses` are the gate's own blocks at a new place.
    """
    existing = _require_revision(gate_to_plan(readings, gate_id), seen_revision)
    if (
        existing.capture
        and "animation_id" in values
        and values.get("captured_open") == existing.capture.captured_open
    ):
        # A client sends back all that it has read. For a STALE gate that was the capture's, not the design's.
        values = {name: value for name, value in values.items() if name != "captured_open"}
    gate = read_gate(values, existing)
    packed, leaves_closed_cells = None, False
    if restore or changed_design_fields(gate, existing):
        around, previous = Surroundings(gate.world, readings), capture_in_world(gate, existing)
        if restore:
            capture = build_from_stored(gate, restore, previous, around=around)
        elif poses:
            capture = build_from(gate, poses.closed, None, poses.resting, around=around)
        else:
            capture = survey(gate, existing, around=around)
            if not force and actor.door != Door.WIZARD:  # Only the wizard shows the blocks before it saves.
                refuse_rubble(previous, capture, around, redesigned=True)
        packed = pack_capture(gate, capture)
        leaves_closed_cells = _leaves_closed_cells(gate, previous, capture)

    def commit() -> GateStructure:
        # Read again: the gate may have been renamed, opened or hit since the plan.
        existing = _require_revision(runtime.current_gate(gate_id), seen_revision)
        gate = read_gate(values, existing)
        wanted = _with_play_values(existing, values)
        if leaves_closed_cells and gate.state == State.CLOSED and not force:
            raise Conflict(
                f"{gate.name} was built open and is closed now, so this would strand its blocks in the "
                "world. Open the gate first."
            )
        if packed:
            _redesign(gate, existing, packed, force)
        if values_of_gate(gate) != values_of_gate(existing) or gate.capture != existing.capture:
            gate.health_current = min(gate.health_current, gate.health_max)
            save_gate(gate, actor=actor, reason="Restored" if restore else "Edited")
        return _play(gate, existing, wanted, values, actor)

    return GatePlan(gate, packed, commit)


def _play(
    gate: GateStructure, existing: GateStructure, wanted: GateStructure, values: Values, actor: Actor
) -> GateStructure:
    """Apply the lock, the state and the health that came with an edit."""
    # Only a value that differs is news: a client may send back all that it has read.
    if wanted.is_locked != existing.is_locked:
        gate = runtime.set_lock(gate.pk, locked=wanted.is_locked, actor=actor)
    report = runtime.read_report(values)
    if news := {name: value for name, value in report.items() if value != getattr(existing, name)}:
        gate = runtime.report_state(gate.pk, actor=actor, **news)
    if wanted.health_current != existing.health_current:
        gate = runtime.set_health(gate.pk, health=wanted.health_current, actor=actor)
    return gate


def _redesign(gate: GateStructure, existing: GateStructure, packed: Packed, force: bool) -> None:
    refuse_stranding(existing, force=force)
    previous = capture_in_world(gate, existing)
    gate.capture, gate.capture_status = previous, CaptureStatus.STALE if previous else CaptureStatus.PENDING
    adopt(gate, packed, force=force)
    if gate.world_id != existing.world_id:
        # A client that follows one world sees the gate leave it.
        emit("gate.deleted", world_id=existing.world_id, gate_id=gate.pk, animationId=existing.animation_id)


def _leaves_closed_cells(gate: GateStructure, previous: GateCapture | None, capture: Capture) -> bool:
    """Tell whether a gate that was built open gives up cells of its closed pose, by a change of motion."""
    if not (previous and previous.captured_open and gate.captured_open) or capture.snapshot is None:
        return False
    return not among(previous.snapshot.cells, capture.snapshot.cells).all()


def _committing(plan: Callable[Concatenate[Readings, P], GatePlan]) -> Callable[P, GateStructure]:
    """Return the service that makes a plan and commits it. It takes the plan's arguments after `readings`."""

    def service(*args: P.args, **kwargs: P.kwargs) -> GateStructure:
        return plan_then_commit(lambda readings: plan(readings, *args, **kwargs).commit)

    return service


create_gate = _committing(plan_create)
update_gate = _committing(plan_update)


@write
def delete_gate(gate_id: int, *, actor: Actor, force: bool = False, seen_revision: int | None = None) -> None:
    """Delete a gate. Its history and captures stay, so that it can be restored."""
    gate = _require_revision(runtime.current_gate(gate_id), seen_revision)
    refuse_stranding(gate, force=force)
    emit(
        "gate.deleted", world_id=gate.world_id, gate_id=gate.pk, by=actor.name, animationId=gate.animation_id
    )
    sign(gate, actor, "Deleted")
    gate.delete()
