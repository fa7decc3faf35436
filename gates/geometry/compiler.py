"""A sweep meets the scenery, and becomes an animation."""

import numpy as np

from gates.blocks.state import AIR
from gates.blocks.volume import UNKNOWN, Indices, Points
from gates.geometry.animation import Animation, Rows
from gates.geometry.cells import BlockSet, Ints, box_of, used_in
from gates.geometry.lattice import unit
from gates.geometry.motion import Mover
from gates.geometry.sweep import Sweep
from gates.geometry.traits import holds_water, is_solid, with_water

PUSH_SPEED = 0.5


def compile_animation(mover: Mover, sweep: Sweep, scenery: BlockSet, barriers: Points) -> Animation:
    """Return the animation. `scenery` has the sweep's cells, with UNKNOWN for those that count as air."""
    free = ~scenery.where(is_solid)
    ground = np.where(free, scenery.indices, UNKNOWN)
    # Sorted, so that the document does not depend on the order in which the world was read.
    variants = [with_water(block, wet) for wet in (False, True) for block in sweep.palette]
    seen = used_in(ground)
    palette = [AIR, *sorted({*variants, *(scenery.palette[index] for index in seen)} - {AIR})]
    numbers = {block: number for number, block in enumerate(palette)}
    ground_table = np.zeros(len(scenery.palette) + 1, dtype=np.int32)
    ground_table[seen] = [numbers[scenery.palette[index]] for index in seen]
    ground = ground_table[ground]
    variant_table = np.array([numbers[block] for block in variants], dtype=np.int32)
    variant_offset = scenery.where(holds_water) * len(sweep.palette)

    def held(rows: Ints, values: Indices) -> Indices:
        return np.where(values > 0, variant_table.take(variant_offset.take(rows) + values), ground.take(rows))

    before, after = held(sweep.row, sweep.before), held(sweep.row, sweep.after)
    rows, ticks = sweep.row, sweep.tick
    if not (real := free.take(rows) & (before != after)).all():
        rows, ticks, before, after = rows[real], ticks[real], before[real], after[real]
    closed_rows = sweep.closed_rows[free[sweep.closed_rows]]
    closed = held(closed_rows, sweep.closed[closed_rows])
    beneath_rows = closed_rows[ground[closed_rows] > 0]

    used = np.zeros(len(palette), dtype=np.bool_)
    used[np.concatenate([[0], before, after, closed, ground[beneath_rows]])] = True
    renumbered = (np.cumsum(used) - 1).astype(np.int32)
    anchor = mover.lattice.origin
    offsets = (sweep.cells - anchor).astype(np.int32)

    def table(cell_rows: Ints, *values: Indices) -> Rows:
        columns = [column.take(cell_rows) for column in offsets.T] + [renumbered.take(v) for v in values]
        return np.stack(columns, axis=1)

    x, _, z = unit(mover.lattice.normal)
    design = mover.design
    return Animation(
        anchor=anchor,
        duration_ticks=design.animation_duration_ticks,
        tick_rate=min(design.animation_tick_rate, design.animation_duration_ticks),
        palette=[block for block, kept in zip(palette, used, strict=True) if kept],
        closed=table(closed_rows, closed),
        beneath=table(beneath_rows, ground[beneath_rows]),
        changes=table(rows, before, after),
        ticks=ticks,
        barriers=(barriers - anchor).astype(np.int32),
        bounds=box_of(sweep.cells[free] if free.any() and not free.all() else sweep.cells),
        push=(round(x * PUSH_SPEED, 6), 0.0, round(z * PUSH_SPEED, 6)),
    )
