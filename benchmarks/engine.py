"""The engine alone, without a server: compiling an animation, and how many blocks it writes."""

import math
import time
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from benchmarks.builds import FRAMES, HEIGHT, WIDTH
from benchmarks.measuring import Figure, Target, in_turns, times_faster
from benchmarks.stage import Stage
from gates.blocks.state import AIR, Block
from gates.blocks.volume import Point
from gates.geometry import Animation, BlockSet, Design
from gates.geometry.cells import points_of
from gates.geometry.compiler import compile_animation
from gates.geometry.design import GateType, Motion
from gates.geometry.motion import mover_of
from gates.geometry.sweep import Bundle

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


def compiling(_stage: Stage) -> Iterator[Figure]:
    blocks, bridge = BlockSet.of(LEAF), design_of(GateType.DRAWBRIDGE, Motion.ROTATION)
    ours, loop = in_turns(100, lambda: compiled(bridge, blocks), plain_loop, clock=time.process_time)
    yield Figure("Compiling a 20 x 25 drawbridge, against a plain loop", ours, loop, times_faster(10))


def block_writes(_stage: Stage) -> Iterator[Figure]:
    writes = len(compiled(design_of(GateType.SLIDING, Motion.VERTICAL), BlockSet.of(LEAF)).changes)
    poses = [{(x, y + lift, z) for x, y, z in LEAF} for lift in range(HEIGHT + 1)]
    differing = sum(len(before ^ after) for before, after in pairwise(poses))
    work = "Block writes of a 20 x 25 portcullis, against the cells that differ"
    yield Figure(work, writes, differing, Target("equal", low=1, high=1), unit="")
