"""A sweep meets the scenery, and becomes an animation."""

import numpy as np

from gates.blocks.state import AIR
from gates.blocks.volume import UNKNOWN, Indices, Points
from gates.geometry.animation import Animation, Rows
from gates.geometry.cells import BlockSet, Ints, box_of, used_in
from gates.geometry.lattice import unit
from gates.geometry.motion import Mover
from gates.geometry.sweep import Strands, Sweep
from gates.geometry.traits import gives_way, holds_water, with_water

PUSH_SPEED = 0.5
SOLID = -1


def compile_animation(mover: Mover, sweep: Sweep, scenery: BlockSet, barriers: Points) -> Animation:
    """Return the animation. `scenery` has the sweep's cells, with UNKNOWN for those that count as air."""
    # Sorted, so that the document does not depend on the order in which the world was read.
    yielding = {
        index: block for index in used_in(scenery.indices) if gives_way(block := scenery.palette[index])
    }
    variants = [with_water(block, wet) for wet in (False, True) for block in sweep.palette]
    palette = [AIR, *sorted({*variants, *yielding.values()} - {AIR})]
    numbers = {block: number for number, block in enumerate(palette)}

    # What each cell holds without the gate, and which half of `variants` the gate's blocks come from there.
    ground_table = np.full(len(scenery.palette) + 1, SOLID, dtype=np.int32)
    ground_table[[*yielding, UNKNOWN]] = [*(numbers[block] for block in yielding.values()), 0]
    ground = ground_table.take(scenery.indices)
    free = ground != SOLID
    wet_offsets = np.array([holds_water(block) * len(sweep.palette) for block in palette], dtype=np.int32)
    variant_table = np.array([numbers[block] for block in variants], dtype=np.int32)

    def held(under: Indices, *columns: Indices | Strands) -> list[Indices]:
        offsets = wet_offsets.take(under)
        # Value 0 is air, entry 0 in both halves, so the sum is the gate's block or else the scenery.
        return [variant_table.take(offsets + values) + under * (values == 0) for values in columns]

    # Most of a way is air, where the gate's blocks are as they come. Only the rest needs a closer look.
    rows, ticks = sweep.row, sweep.tick
    before, after = variant_table.take(sweep.before), variant_table.take(sweep.after)
    if ground.any():
        under = ground.take(rows)
        met = np.flatnonzero(under)
        before[met], after[met] = held(under[met], sweep.before[met], sweep.after[met])
        np.copyto(after, before, where=under == SOLID)
    if not (real := before != after).all():
        rows, ticks, before, after = rows[real], ticks[real], before[real], after[real]
    closed_rows = sweep.closed_rows[free[sweep.closed_rows]]
    (closed,) = held(ground[closed_rows], sweep.closed[closed_rows])
    beneath_rows = closed_rows[ground[closed_rows] > 0]

    used = sorted({0, *(numbers[block] for block in yielding.values()), *used_in(closed), *used_in(after)})
    renumbered = np.zeros(len(palette), dtype=np.int32)
    renumbered[used] = range(len(used))
    anchor = mover.lattice.origin
    offsets = np.empty((len(sweep.cells), 5), dtype=np.int32)
    for axis, start in enumerate(anchor):
        np.subtract(sweep.cells[:, axis], start, out=offsets[:, axis], casting="same_kind")

    def table(cell_rows: Ints, *columns: Indices) -> Rows:
        filled = offsets.take(cell_rows, axis=0)
        for number, values in enumerate(columns, start=3):
            filled[:, number] = values if len(used) == len(palette) else renumbered.take(values)
        return np.ascontiguousarray(filled[:, : 3 + len(columns)])

    x, _, z = unit(mover.lattice.normal)
    design = mover.design
    return Animation(
        anchor=anchor,
        duration_ticks=design.animation_duration_ticks,
        tick_rate=min(design.animation_tick_rate, design.animation_duration_ticks),
        palette=[palette[number] for number in used],
        closed=table(closed_rows, closed),
        beneath=table(beneath_rows, ground[beneath_rows]),
        changes=table(rows, before, after),
        ticks=ticks,
        barriers=(barriers - anchor).astype(np.int32),
        bounds=box_of(sweep.cells[free] if free.any() and not free.all() else sweep.cells),
        push=(round(x * PUSH_SPEED, 6), 0.0, round(z * PUSH_SPEED, 6)),
    )
