"""How far a linked gate believes a world that shows it at another step than its scores do.

After a load, that may be the work of a crash, so the gate goes on from there. But players can also carry
off a gate until it looks like a step with fewer blocks, and it would then come back whole. So it believes
this once between two repairs. From then on its account is charged with the most that could have gone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gates.datapack.drops import Drop
from gates.geometry import Animation

LOST, SEEN, BEFORE_LOAD = range(3)  # The values of the score `seen`.


def blocks_by_step(
    animation: Animation, drops: Sequence[Drop], steps: Sequence[Sequence[int]]
) -> dict[Drop, NDArray[np.int64]]:
    """Return for each material how many more blocks the gate has at each `pos` than when it is closed."""
    materials = sorted(set(drops))
    material = np.array([materials.index(drop) for drop in drops])
    pos = np.repeat(np.arange(1, len(steps) + 1), [len(step) for step in steps])
    scenery = animation.footprint.scenery[animation.footprint.rows]
    gained = np.zeros((len(materials), len(steps) + 1), dtype=np.int64)
    for blocks, gain in (animation.changes[:, 3], -1), (animation.changes[:, 4], 1):
        is_own = blocks != scenery
        np.add.at(gained, (material[blocks[is_own]], pos[is_own]), gain)
    return dict(zip(materials, gained.cumsum(axis=1), strict=True))
