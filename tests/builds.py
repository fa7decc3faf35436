"""Small builds for tests, and a client's replay of an animation written without the engine."""

from itertools import product

import numpy as np

from gates.blocks.state import AIR, Block
from gates.blocks.volume import Box, Volume

PLANKS = "minecraft:oak_planks"
STONE = "minecraft:stone"
SITE = Box((-16, 48, -16), (31, 95, 15))

# A portcullis of planks at x 0..2, y 64..67, z 0, facing north.
PORTCULLIS = {
    "name": "Portcullis",
    "gate_type": "SLIDING",
    "face_direction": "north",
    "anchor_point": (0, 64, 0),
    "reference_point1": (2, 64, 0),
    "reference_point2": (0, 64, 1),
    "geometry_width": 3,
    "geometry_height": 4,
    "geometry_depth": 1,
    "is_active": True,
}


def fill(low, high, state):
    """Return `{cell: state}` for a box, both corners included."""
    return dict.fromkeys(product(*(range(a, b + 1) for a, b in zip(low, high, strict=True))), state)


def volume_of(blocks, box=SITE):
    """Return a box of air with these blocks in it. A value is a state or a Block."""
    palette = {AIR: 0}
    cells = np.zeros(box.size, dtype=np.int32)
    for cell, block in blocks.items():
        index = palette.setdefault(Block(block) if isinstance(block, str) else block, len(palette))
        cells[tuple(np.subtract(cell, box.min))] = index
    return Volume(box.min, cells, list(palette))


def replay(blocks, animation, *, closing=False):
    """Return `{cell: state}` without air after all frames, checking that each change finds its `from`."""
    world, palette = dict(blocks), animation["palette"]
    for frame in reversed(animation["frames"]) if closing else animation["frames"]:
        for *offset, before, after in frame["changes"]:
            if closing:
                before, after = after, before
            cell = tuple(a + b for a, b in zip(animation["anchor"], offset, strict=True))
            assert world.get(cell, AIR.state) == palette[before], (cell, frame["tick"])
            world[cell] = palette[after]
    return {cell: state for cell, state in world.items() if state != AIR.state}
