"""Creating, changing and deleting gates."""

import copy
from itertools import count

from django.utils import timezone
from django.utils.text import slugify

from gates.errors import Conflict, Invalid, StaleRevision
from gates.geometry import BlockSet, Capture
from gates.models import CaptureStatus, GateCapture, GateStructure, Staging, State
from gates.services.design.capture import adopt, refuse_stranding, save_gate, sign
from gates.services.design.gate_values import read_gate, values_of_gate
from gates.services.design.snapshot_rows import thin_out_rows
from gates.services.design.surveys import (
    build_from,
    build_from_stored,
    capture_in_world,
    changed_design_fields,
    survey,
)
from gates.services.events import emit
from gates.services.play import runtime
from gates.services.play.states import enter
from gates.services.preparing import prepared, prepared_write
from gates.services.values import Values, assign
from gates.services.writes import Actor

PLAY_FIELDS = ("is_opened", "is_destroyed", "is_locked", "health_current")


def _free_slug(name: str) -> str:
    stem = slugify(name)[:50].strip("-_") or "gate"
    stem = f"gate-{stem}" if stem.isdigit() else stem  # Commands take an id or a slug in the same place.
    taken = set(GateStructure.with_staged.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


def _with_play_values(gate: GateStructure, values: Values) -> GateStructure:
    """Return a copy of the gate that holds the runtime values that were sent."""
    wanted = copy.copy(gate)
    sent = {name: values[name] for name in PLAY_FIELDS if values.get(name) is not None}
    if errors := assign(wanted, sent, PLAY_FIELDS):
        raise Invalid(errors=errors)
    return wanted


@prepared_write
def create_gate(
    values: Values,
    *,
    actor: Actor,
    snapshot: BlockSet | None = None,
    previous: GateCapture | None = None,
    gate_id: int | None = None,
    slug: str = "",
    reason: str = "",
    staging: Staging | None = None,
    built: BlockSet | None = None,
) -> GateStructure:
    """Create a gate, and capture its blocks if its world covers them.

    Given a closed pose in `snapshot`, or an earlier capture in `previous`, the blocks come from there.
    `gate_id` brings a deleted gate back under its id. `reason` is what the history says.
    `built` is the pose at rest that goes with `snapshot`.
    With `staging`, the gate stays hidden until that is published.
    """
    gate = read_gate(values)
    gate.pk, gate.slug, gate.staging = gate_id, _free_slug(slug or gate.name), staging
    if last := GateStructure.history.filter(id=gate_id).first() if gate_id else None:
        gate.slug, gate.revision = _free_slug(last.slug), last.revision + 1
    gate.health_current = gate.health_max
    wanted = _with_play_values(gate, values)
    runtime.check_health(gate, wanted.health_current)

    if previous:
        capture = build_from_stored(gate, previous, None)
    else:
        capture = survey(gate) if snapshot is None else build_from(gate, snapshot, None, built)
    adopt(gate, capture, force=False)

    broken = wanted.is_destroyed or wanted.health_current == 0
    gate.is_locked, gate.health_current = wanted.is_locked, 0 if broken else wanted.health_current
    resting = State.OPEN if gate.captured_open or wanted.is_opened else State.CLOSED
    enter(gate, State.BROKEN if broken else resting, timezone.now())
    save_gate(gate, actor=actor, reason=reason or ("Restored" if gate_id else "Created"))
    return gate


def _as_seen(gate_id: int, seen_revision: int | None) -> GateStructure:
    gate = runtime.current_gate(gate_id)
    if seen_revision is not None and seen_revision != gate.revision:
        raise StaleRevision(
            f"{gate.name} was changed meanwhile: it is at revision {gate.revision}, and you saw "
            f"{seen_revision}. Look at what changed, then save again."
        )
    return gate


@prepared_write
def update_gate(
    gate_id: int,
    values: Values,
    *,
    actor: Actor,
    seen_revision: int | None = None,
    force: bool = False,
    restore: GateCapture | None = None,
) -> GateStructure:
    """Change the fields that are given. With `restore`, the blocks come from that capture, not the world."""
    existing = _as_seen(gate_id, seen_revision)
    gate = read_gate(values, existing)
    wanted = _with_play_values(existing, values)

    if restore or changed_design_fields(gate, existing):
        _redesign(gate, existing, restore, force)
    if values_of_gate(gate) != values_of_gate(existing) or gate.capture != existing.capture:
        gate.health_current = min(gate.health_current, gate.health_max)
        save_gate(gate, actor=actor, reason="Restored" if restore else "Edited")

    # Only a value that differs is news: a client may send back all that it has read.
    if wanted.is_locked != existing.is_locked:
        gate = runtime.set_lock(gate_id, locked=wanted.is_locked, actor=actor)
    report = runtime.read_report(values)
    if news := {name: value for name, value in report.items() if value != getattr(existing, name)}:
        gate = runtime.report_state(gate_id, actor=actor, **news)
    if wanted.health_current != existing.health_current:
        gate = runtime.set_health(gate_id, health=wanted.health_current, actor=actor)
    return gate


def _redesign(gate: GateStructure, existing: GateStructure, restore: GateCapture | None, force: bool) -> None:
    refuse_stranding(existing, force=force)
    previous = capture_in_world(gate, existing)
    capture = build_from_stored(gate, restore, previous) if restore else survey(gate, existing)
    if (
        previous
        and previous.captured_open
        and gate.captured_open
        and gate.state == State.CLOSED
        and not force
    ):
        _refuse_new_closed_pose(gate, previous, capture)
    gate.capture, gate.capture_status = previous, CaptureStatus.STALE if previous else CaptureStatus.PENDING
    adopt(gate, capture, force=force)
    if gate.world_id != existing.world_id:
        # A client that follows one world sees the gate leave it.
        emit("gate.deleted", world_id=existing.world_id, gate_id=gate.pk, animationId=existing.animation_id)


def _refuse_new_closed_pose(gate: GateStructure, previous: GateCapture, capture: Capture) -> None:
    """The closed pose of a gate captured open follows from its motion, and its blocks stand in that pose."""
    closed = capture.snapshot
    if closed is not None and prepared(
        (_refuse_new_closed_pose, previous, closed),
        lambda: previous.snapshot.to_dict().keys() - closed.to_dict().keys(),
    ):
        raise Conflict(
            f"{gate.name} was built open and is closed now, so this would strand its blocks in the world. "
            "Open the gate first, or force the change."
        )


@prepared_write
def delete_gate(gate_id: int, *, actor: Actor, force: bool = False, seen_revision: int | None = None) -> None:
    """Delete a gate. Its history and captures stay, so that it can be restored."""
    gate = _as_seen(gate_id, seen_revision)
    refuse_stranding(gate, force=force)
    thin_out_rows(gate_id)
    emit(
        "gate.deleted", world_id=gate.world_id, gate_id=gate.pk, by=actor.name, animationId=gate.animation_id
    )
    sign(gate, actor, "Deleted")
    gate.delete()
