"""Compiling an animation, against a plain loop over blocks and frames: `python -m benchmarks.compile`."""

import math
import time
import timeit
from collections.abc import Callable
from itertools import product

import numpy as np

from gates.blocks.state import AIR, Block
from gates.blocks.volume import Point
from gates.geometry import Animation, BlockSet, Design
from gates.geometry.cells import points_of
from gates.geometry.compiler import compile_animation
from gates.geometry.design import GateType, Motion
from gates.geometry.motion import mover_of
from gates.geometry.sweep import Bundle

WIDTH, HEIGHT, FRAMES = 20, 25, 60
LEAF = {(x, y, 0): Block("minecraft:oak_planks") for x, y in product(range(WIDTH), range(HEIGHT))}


def design_of(gate_type: GateType, motion: Motion) -> Design:
    return Design(
        gate_type=gate_type,
        motion_type=motion,
        anchor_point=(0, 0, 0),
        reference_point1=(WIDTH - 1, 0, 0),
        reference_point2=(0, 0, 1),
        geometry_width=WIDTH,
        geometry_height=HEIGHT,
        geometry_depth=1,
        animation_duration_ticks=FRAMES,
    )


def compiled(design: Design, blocks: BlockSet) -> Animation:
    """Run the engine from a snapshot to an animation, in a world of air."""
    mover = mover_of(design, blocks.cells)
    sweep = Bundle(mover, blocks).sweep()
    air = BlockSet(sweep.cells, np.zeros(len(sweep.cells), dtype=np.int32), [AIR])
    return compile_animation(mover, sweep, air, points_of())


def plain_loop() -> list[list[tuple[Point, Block, Block]]]:
    """Turn each block, round it to a cell, and list what differs from the frame before.

    This is the least that such a loop can do: it keeps no deck solid, turns no state and knows no scenery.
    """
    frames, before = [], LEAF
    for frame in range(1, FRAMES + 1):
        angle = math.radians(90 * frame / FRAMES)
        cos, sin = math.cos(angle), math.sin(angle)
        after = {}
        for (x, y, z), block in LEAF.items():
            after[x, round(y * cos + z * sin), round(z * cos - y * sin)] = block
        changes = []
        for cell in before.keys() | after.keys():
            old, new = before.get(cell, AIR), after.get(cell, AIR)
            if old != new:
                changes.append((cell, old, new))
        frames.append(changes)
        before = after
    return frames


def best_milliseconds(*works: Callable[[], object]) -> list[float]:
    """Time the works in turns, so that a busy spell of the machine falls on all of them alike."""
    rounds = [[timeit.timeit(work, timer=time.process_time, number=3) for work in works] for _ in range(25)]
    return [1000 * min(seconds) / 3 for seconds in zip(*rounds, strict=True)]


def measure() -> list[tuple[str, float, float]]:
    """Return (label, ours, baseline) for each figure."""
    blocks, bridge = BlockSet.of(LEAF), design_of(GateType.DRAWBRIDGE, Motion.ROTATION)
    portcullis = compiled(design_of(GateType.SLIDING, Motion.VERTICAL), blocks)
    ours, baseline = best_milliseconds(lambda: compiled(bridge, blocks), plain_loop)
    return [
        ("Compiling a 20 x 25 drawbridge over 60 frames (ms), against a plain loop", ours, baseline),
        (
            "Block writes of a 20 x 25 portcullis, against placing every block in every frame",
            len(portcullis.changes),
            len(LEAF) * FRAMES,
        ),
    ]


if __name__ == "__main__":
    for label, ours, baseline in measure():
        print(f"{label}: {ours:,.2f} against {baseline:,.2f}, {baseline / ours:.1f} times less")
