"""When a moving gate will reach an entity, and whether to push it yet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gates.geometry.animation import Animation
from gates.geometry.cells import Vector

PUSH_WITHIN_FRAMES = 2
TOUCH = 1e-6  # Standing on a block or leaning on it is no collision, even after float rounding.


class Collision(NamedTuple):
    frames_to_collision: int | None  # 0: the gate is in the box now. None: it never will be.
    push: Vector | None


def collisions(
    animation: Animation,
    tick: int,
    closing: bool,
    boxes: Sequence[tuple[Sequence[float], Sequence[float]]],
) -> list[Collision]:
    """Predict for each bounding box. `tick` is where the gate stands: 0 is closed, whichever way it moves.

    Frames are counted by the clock, those without changes too, so a slow gate does not push early.
    """
    duration, rate, footprint = animation.duration_ticks, animation.tick_rate, animation.footprint
    tick = min(max(tick, 0), duration)
    now = tick // rate if tick < duration else -(-duration // rate)
    frames = -(-animation.ticks // rate)
    # Undoing a frame shows the one before it.
    waits = now - frames + 1 if closing else frames - now
    arrives = (waits > 0) & (animation.changes[:, 3 if closing else 4] != footprint.scenery[footprint.rows])

    never = duration + 1
    wait = np.where(animation.pose(tick).indices != footprint.scenery, 0, never)
    np.minimum.at(wait, footprint.rows[arrives], waits[arrives])
    cells, wait = footprint.cells[wait < never], wait[wait < never]
    heights = cells[:, 1].astype(np.float64)

    answers = []
    for one, other in boxes:
        low, high = np.minimum(one, other) - 1 + TOUCH, np.maximum(one, other) - TOUCH
        level = slice(*np.searchsorted(heights, [low[1], high[1]]))
        hits = wait[level][((cells[level] > low) & (cells[level] < high)).all(axis=1)]
        soonest = int(hits.min()) if len(hits) else None
        imminent = soonest is not None and soonest <= PUSH_WITHIN_FRAMES
        answers.append(Collision(soonest, animation.push if imminent else None))
    return answers
