"""Storing what the engine captured, without ever stranding a gate's blocks."""

from django.db.models import Q
from django.utils import timezone

from gates.errors import Conflict, Invalid, Refusal
from gates.geometry import Capture
from gates.models import CaptureStatus, GateCapture, GateStructure, State, World
from gates.services.design.packing import packed
from gates.services.design.snapshot_rows import replace_rows
from gates.services.design.surveys import inspect_gate
from gates.services.play.runtime import announce, current_gate
from gates.services.play.states import due_time, enter
from gates.services.preparing import prepared_write
from gates.services.writes import Actor


def refuse_errors(capture: Capture) -> None:
    """Raise if the design check found an error."""
    if capture.errors:
        wrong_pose = any(finding.code == "NOT_AT_REST" for finding in capture.errors)
        raise (Conflict if wrong_pose else Invalid)(findings=capture.findings)


def would_strand(gate: GateStructure) -> bool:
    """Tell whether the gate's blocks stand where only its present animation can take them back from."""
    if gate.capture is None or gate.state in (State.CLOSED, State.BROKEN):
        return False
    return not (gate.state == State.OPEN and gate.capture.captured_open)


def refuse_stranding(gate: GateStructure, *, force: bool) -> None:
    if would_strand(gate) and not force:
        raise Conflict(
            f"{gate.name} is {gate.state.lower()}, so this would strand its blocks in the world. "
            "Close the gate first, or force the change."
        )


def _version(gate: GateStructure, capture: Capture) -> GateCapture:
    """Return the row for a capture: the gate's present one if they are the same, else a new one, unsaved."""
    assert capture.snapshot is not None  # It comes with the animation.
    version = GateCapture(gate_id=gate.pk or 0, captured_open=gate.captured_open, **packed(capture))
    version.snapshot = capture.snapshot  # Spares unpacking it again, under the lock.
    compared = ("animation_id", "captured_open", "blocks_blob")
    if gate.capture and all(getattr(gate.capture, name) == getattr(version, name) for name in compared):
        return gate.capture
    return version


def adopt(gate: GateStructure, capture: Capture, *, force: bool) -> None:
    """Make a capture the gate's own, for `save_gate` to store. An incomplete one leaves the old in place."""
    refuse_errors(capture)
    gate.needed_box = capture.needed_box and capture.needed_box.to_json()
    if capture.animation is None:
        return
    version, old = _version(gate, capture), gate.capture
    if old is None or old.captured_open != version.captured_open:
        refuse_stranding(gate, force=force)
        # The admin has just told us how the gate stands.
        if gate.state != State.BROKEN:
            enter(gate, State.OPEN if version.captured_open else State.CLOSED, timezone.now())
    elif old.animation_id != version.animation_id:
        refuse_stranding(gate, force=force)
    gate.capture, gate.capture_status = version, CaptureStatus.CAPTURED


def sign(gate: GateStructure, actor: Actor, reason: str) -> None:
    """Say who makes the change that is saved next, and why, for the history."""
    gate.author = (actor.name, actor.door)
    gate._change_reason = reason


def save_gate(gate: GateStructure, *, actor: Actor, reason: str) -> None:
    """Store a gate with its capture, its snapshot rows, a record in the history and an event.

    A staged gate gets the last two when it is published.
    """
    adding, version = gate._state.adding, gate.capture
    stored_id = GateStructure.objects.filter(pk=gate.pk).values_list("capture_id", flat=True).first()
    if version and version._state.adding:
        version.save()
        gate.capture = version
    gate.revision += not adding
    sign(gate, actor, reason)
    if gate.staging_id:
        gate.due_at = due_time(gate)
        gate.save_without_historical_record(force_insert=adding)  # type: ignore[attr-defined]
    else:
        gate.save(force_insert=adding)
    if gate.capture_id != stored_id:
        if version:
            GateCapture.objects.filter(pk=version.pk).update(gate_id=gate.pk)
        replace_rows(gate)
    if not gate.staging_id:
        announce(gate, "gate.created" if adding else "gate.updated", actor)


def save_if_captured_anew(
    gate: GateStructure, capture: Capture, *, actor: Actor, reason: str, force: bool
) -> None:
    """Adopt and store a capture. One that changes nothing leaves no trace in the history."""
    before = gate.capture, gate.capture_status
    needed_before = gate.needed_box
    adopt(gate, capture, force=force)
    if (gate.capture, gate.capture_status) != before:
        save_gate(gate, actor=actor, reason=reason)
    elif gate.needed_box != needed_before:
        GateStructure.objects.filter(pk=gate.pk).update(needed_box=gate.needed_box)
        announce(gate, "gate.updated", actor)


def capture_waiting_gates(world: World, actor: Actor) -> None:
    """Capture the gates that were waiting for a world's blocks, each in a write of its own."""
    waiting = world.gates.filter(Q(needed_box__isnull=False) | ~Q(capture_status=CaptureStatus.CAPTURED))
    for gate_id in waiting.values_list("pk", flat=True):
        try:
            _capture_waiting(gate_id, actor)
        except (Refusal, GateStructure.DoesNotExist):
            continue  # It keeps waiting, and its page shows the findings.


@prepared_write
def _capture_waiting(gate_id: int, actor: Actor) -> None:
    gate = current_gate(gate_id)
    save_if_captured_anew(
        gate, inspect_gate(gate), actor=actor, reason="Captured from new blocks", force=False
    )
