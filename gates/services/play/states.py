"""The states of a gate: one table of transitions, and the timetable that goes with it."""

from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any

from gates.geometry.design import TICKS_PER_SECOND
from gates.models import GateStructure, State

TICK = timedelta(seconds=1 / TICKS_PER_SECOND)
MOVING = (State.OPENING, State.CLOSING)


class Cause(Enum):
    OPEN = auto()
    CLOSE = auto()
    REACH_OPEN = auto()
    REACH_CLOSED = auto()
    JAM = auto()
    BREAK = auto()
    REPAIR = auto()
    RESPAWN = auto()


_INTACT = set(State) - {State.BROKEN}

# Cause: (the states that it acts on, the state that it leads to, the event that tells of it).
# A client may report an arrival or a jam at any time: it can lag behind the clock, or move gates itself.
TRANSITIONS = {
    Cause.OPEN: ({State.CLOSED, State.CLOSING, State.JAMMED}, State.OPENING, "gate.opening"),
    Cause.CLOSE: ({State.OPEN, State.OPENING, State.JAMMED}, State.CLOSING, "gate.closing"),
    Cause.REACH_OPEN: (_INTACT - {State.OPEN}, State.OPEN, "gate.opened"),
    Cause.REACH_CLOSED: (_INTACT - {State.CLOSED}, State.CLOSED, "gate.closed"),
    Cause.JAM: (_INTACT - {State.JAMMED}, State.JAMMED, "gate.jammed"),
    Cause.BREAK: (_INTACT, State.BROKEN, "gate.destroyed"),
    Cause.REPAIR: ({State.BROKEN, State.JAMMED}, State.CLOSED, "gate.repaired"),
    Cause.RESPAWN: ({State.BROKEN}, State.CLOSED, "gate.respawned"),
}
# After these, a report about the motion before is out of date.
_NEW_MOTION = (Cause.OPEN, Cause.CLOSE, Cause.BREAK, Cause.REPAIR, Cause.RESPAWN)

# What the clock does to a gate in each state, once `due_at` has come.
WHEN_DUE = {
    State.OPENING: Cause.REACH_OPEN,
    State.CLOSING: Cause.REACH_CLOSED,
    State.OPEN: Cause.CLOSE,
    State.BROKEN: Cause.RESPAWN,
}


def _duration(gate: GateStructure) -> int:
    # A STALE gate still moves as it was captured.
    return gate.capture.duration_ticks if gate.capture else gate.animation_duration_ticks


def tick_of(gate: GateStructure, now: datetime) -> int:
    """Return where the gate stands, in ticks of opening: 0 is closed."""
    tick = {State.OPEN: _duration(gate), State.JAMMED: gate.motion_start_tick}.get(State(gate.state), 0)
    if gate.state in MOVING and gate.motion_started_at:
        elapsed = max(0, (now - gate.motion_started_at) // TICK)
        tick = gate.motion_start_tick + (elapsed if gate.state == State.OPENING else -elapsed)
    return min(max(tick, 0), _duration(gate))


def due_time(gate: GateStructure) -> datetime | None:
    """Return when the clock has to act on the gate, if ever."""
    since = gate.state_since
    if since is None:
        return None
    if gate.state == State.OPENING:
        return since + (_duration(gate) - gate.motion_start_tick) * TICK
    if gate.state == State.CLOSING:
        return since + min(gate.motion_start_tick, _duration(gate)) * TICK
    if gate.state == State.OPEN and gate.auto_close_seconds and why_immobile(gate) is None:
        return since + timedelta(seconds=gate.auto_close_seconds)
    if gate.state == State.BROKEN and gate.can_respawn:
        return since + timedelta(seconds=gate.respawn_rate_seconds)
    return None


def why_immobile(gate: GateStructure) -> str | None:
    """Return why the gate cannot be opened or closed, with the remedy; None if it can."""
    if gate.state == State.BROKEN:
        return "The gate is broken. Repair it first."
    if not gate.is_active:
        return "The gate is inactive. Activate it first."
    if gate.is_locked:
        return "The gate is locked. Unlock it first."
    if gate.capture_id is None:
        return "The gate is uncaptured: it has no blocks yet. Import the world around it, or recapture it."
    return None


def enter(gate: GateStructure, state: State, at: datetime, tick: int | None = None) -> None:
    """Put the gate in a state, at the clock's tick unless one is given. Saves nothing."""
    gate.motion_start_tick = tick_of(gate, at) if tick is None else min(tick, _duration(gate))
    gate.state, gate.state_since = state, at
    gate.is_destroyed = state == State.BROKEN
    if state in MOVING:
        gate.motion_started_at = at
    elif state != State.JAMMED:
        gate.is_opened = state == State.OPEN


def transit(gate: GateStructure, cause: Cause, at: datetime, tick: int | None = None) -> str | None:
    """Follow the table, and return the type of the event; None if the cause does nothing in this state."""
    sources, target, event_type = TRANSITIONS[cause]
    if gate.state not in sources:
        return None
    enter(gate, target, at, tick)
    gate.motion_id += cause in _NEW_MOTION
    return event_type


def status_of(gate: GateStructure, now: datetime) -> dict[str, Any]:
    """Return what every event about a gate carries."""
    return {
        "state": gate.state,
        "tick": tick_of(gate, now),
        "motionId": gate.motion_id,
        "motionStartedAt": gate.motion_started_at,
        "motionStartTick": gate.motion_start_tick,
        "animationId": gate.animation_id,
        "revision": gate.revision,
        "isActive": gate.is_active,
        "isLocked": gate.is_locked,
        "healthCurrent": gate.health_current,
        "regionInForce": gate.region_in_force,
    }
