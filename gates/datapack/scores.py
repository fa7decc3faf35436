"""A gate's scores. They outlive a restart and a new export, so their names and values are a stored format."""

# The objectives, each after `gatesite.`
OBJECTIVES = {
    "goal": "1 open, 0 closed: where it is to go",
    "rest": "1 open, 0 closed: where it last stood still",
    "phase": "STANDING, CHECKING, MOVING or TENDING",
    "pos": "the steps that it has taken from closed",
    "clock": "its tick of opening",
    "heading": "the goal that it has announced, or -1",
    "beat": "ticks until it announces that it is still moving",
    "part": "how far a check or a task has come; -1 while a painting halts it",
    "task": "what it is doing to its pose: see runs.py",
    "misfit": "how badly `pos` fits the world, while it looks for its step: see resuming.py",
    "asked": "1 if a request has not been looked at yet",
    "mend": "1 if a repair is asked for",
    "broken": "1 from `break` until `repair`",
    "hold": "1 to keep it waiting after the check of its path, and 2 while it waits there",
    "wait": "ticks until it closes by itself",
    "awake": "1 while it is in the queue of gates that have something to do",
    "animation": "which animation `pos` counts in",
    "home": "the `pos` at which that animation was captured",
    "shape": "the cells of that animation's closed pose",
    "ready": "READY, or why it cannot move",
    "stands": "FOUND, UNSEEN or TAKEN_DOWN",
    "reloaded": "1 if the pack has loaded since it was last taken down, so that a crash may have undone that",
    "around": "0 if no cell is remembered, 1 if some may be, 2 while a survey has found none",
    "era": "the value of `placed` that counts as remembered",
    "placed": "held by cells: see cells.py",
    "players": "1 if players may use its trigger",
    "told": "held by players: the gate whose news they wait for",
    "work": "values that last no longer than a tick",
}

STANDING, CHECKING, MOVING, TENDING = range(4)
LACKS_BLOCK, READY, OTHER_EXPORT, NO_DIMENSION, NO_POSE, BROKEN = range(6)
TAKEN_DOWN, UNSEEN, FOUND = -1, 0, 1
