"""A gate's motion through an empty world: which of its blocks stands where in each frame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gates.blocks.state import AIR, Block
from gates.blocks.volume import Indices, Points
from gates.geometry.cells import BlockSet, Ints, Mask
from gates.geometry.design import MAX_CHANGES
from gates.geometry.findings import Fix
from gates.geometry.motion import RANK_BITS, Mover
from gates.geometry.validation import too_large

# 20,000 blocks in three orientations each: a palette always fits.
Strands = NDArray[np.uint16]

SPOT_BITS = 13  # For each coordinate; the limit on reach keeps spots well inside.
SPOT_MIDDLE = 1 << (SPOT_BITS - 1)
FRAME = 1 << (2 * SPOT_BITS)
BATCH_CELLS = 500_000  # Frames are computed in batches of about this size, which bounds memory.
DENSE = 4  # Keys are dense while their range is at most this many times their number.
SPOT_COST = 8  # A spot takes about as much memory as this many cells of its strand.


def _spot_keys(a: Ints, b: Ints) -> Ints:
    return (a + SPOT_MIDDLE) << SPOT_BITS | (b + SPOT_MIDDLE)


def _spots(keys: Ints) -> tuple[Ints, Ints]:
    return (keys >> SPOT_BITS) - SPOT_MIDDLE, (keys & (1 << SPOT_BITS) - 1) - SPOT_MIDDLE


def _firsts(ordered: Ints) -> Mask:
    """Tell where a new value starts."""
    firsts = np.ones(len(ordered), dtype=np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=firsts[1:])
    return firsts


def _numbered(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return the distinct keys and the row of each key among them, without sorting where they are dense."""
    if bound > DENSE * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(bound, dtype=np.bool_)
    present[keys] = True
    distinct = np.flatnonzero(present)
    rows = np.empty(bound, dtype=np.int64)
    rows[distinct] = np.arange(len(distinct))
    return distinct, rows.take(keys)


class _Changes(NamedTuple):
    # For each strand that changes in a frame:
    tick: Ints
    spot: Ints
    size: Ints  # How many of its cells change.
    # For each of those cells:
    place: Ints
    before: Strands
    after: Strands


@dataclass(frozen=True, eq=False)
class Sweep:
    """Values index `palette`, where 0 means that no block of the gate is there."""

    cells: Points  # Every cell that the gate ever claims.
    palette: list[Block]
    closed_rows: Ints  # The row in `cells` of each block of the snapshot.
    closed: Indices  # The value of each cell when closed.
    # The changes, in order of time:
    tick: Ints
    row: Ints
    before: Strands
    after: Strands

    def opened(self) -> Indices:
        values = self.closed.copy()
        values[self.row] = self.after  # Of repeated rows, the last is assigned.
        return values


class Bundle:
    """A gate's blocks as strands, in each orientation that its motion reaches."""

    def __init__(self, mover: Mover, blocks: BlockSet) -> None:
        self.mover = mover
        a, b, place = mover.split(blocks.cells)
        self.spots, self.spot_of = np.unique(_spot_keys(a, b), return_inverse=True)
        self.places, self.place_of = np.unique(place, return_inverse=True)
        orientations = int(mover.quarters(np.array(mover.last_stage))) + 1
        self.strands = np.zeros((orientations, len(self.spots), len(self.places)), dtype=np.uint16)

        numbers = {AIR: 0}
        kinds, kind_of = np.unique(blocks.indices * 2 + mover.leaves(a, b), return_inverse=True)
        for quarters, strands in enumerate(self.strands):
            turned = (mover.turned(blocks.palette[kind // 2], kind % 2, quarters) for kind in kinds.tolist())
            values = np.array([numbers.setdefault(block, len(numbers)) for block in turned])
            strands[self.spot_of, self.place_of] = values[kind_of]
        self.palette = list(numbers)

    def frames(self, stages: Ints) -> tuple[Ints, Strands]:
        """Return the sorted keys of (frame, spot) with each one's strand, then one empty strand."""
        claims = self.mover.claims(stages, *_spots(self.spots))
        keys = claims.frame * FRAME + _spot_keys(claims.a, claims.b)
        order = np.argsort(keys << RANK_BITS | claims.rank, kind="stable")
        keys = keys[order]
        sources = (self.mover.quarters(stages)[claims.frame] * len(self.spots) + claims.source)[order]
        table = self.strands.reshape(-1, len(self.places))

        wins = _firsts(keys)
        strands = table.take(np.append(sources[wins], 0), axis=0)
        strands[-1] = 0
        # Where the winner has a gap, the next in rank shows through.
        groups = np.cumsum(wins) - 1
        waiting = np.flatnonzero(~wins)
        while len(waiting):
            first = _firsts(groups[waiting])
            rows = groups[waiting[first]]
            strands[rows] = np.where(strands[rows] > 0, strands[rows], table[sources[waiting[first]]])
            waiting = waiting[~first]
        return keys[wins], strands

    def moved(self) -> BlockSet:
        """Return the blocks at the end of the motion."""
        keys, strands = self.frames(np.array([self.mover.last_stage]))
        rows, places = np.nonzero(strands)
        cells = self.mover.join(*_spots(keys[rows]), self.places[places])
        return BlockSet(cells, strands[rows, places].astype(np.int32), self.palette)

    def sweep(self) -> Sweep:
        """Return every frame's changes, or refuse as soon as they are too many."""
        rate = self.mover.design.animation_tick_rate
        if (sweep := self._sweep(rate)) is not None:
            return sweep
        # This ends: at the latest, a single frame remains.
        while self._sweep(rate := min(rate * 2, self.mover.design.animation_duration_ticks)) is None:
            pass
        raise too_large(
            f"The animation is past the limit of {MAX_CHANGES:,} block changes. "
            f"A higher tick rate means fewer frames: {rate} fits.",
            Fix(f"Set the tick rate to {rate}", {"animation_tick_rate": rate}),
        )

    def _sweep(self, rate: int) -> Sweep | None:
        duration = self.mover.design.animation_duration_ticks
        ticks = np.append(np.arange(0, duration, min(rate, duration)), duration)
        stages, first = np.unique(self.mover.stages(ticks), return_index=True)
        ticks, width = ticks[first], len(self.places)
        batch = max(1, BATCH_CELLS // (len(self.spots) * (width + SPOT_COST)))

        parts, count = [], 0
        for start in range(0, len(stages) - 1, batch):
            part = self._changes(stages[start : start + batch + 1], ticks[start:])
            if (count := count + len(part.place)) > MAX_CHANGES:
                return None
            parts.append(part)
        changes = _Changes(*map(np.concatenate, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]

        # Spots are numbered first: they are few, and make the keys of cells dense.
        spots, spot_rows = np.unique(np.concatenate([self.spots, changes.spot]), return_inverse=True)
        closed_keys = spot_rows[self.spot_of] * width + self.place_of
        changed_keys = (spot_rows[len(self.spots) :] * width).repeat(changes.size) + changes.place
        cell_keys, rows = _numbered(np.concatenate([closed_keys, changed_keys]), len(spots) * width)
        closed_rows, rows = rows[: len(closed_keys)], rows[len(closed_keys) :]
        closed = np.zeros(len(cell_keys), dtype=np.int32)
        closed[closed_rows] = self.strands[0, self.spot_of, self.place_of]
        spot_of = cell_keys // width
        a, b = _spots(spots)
        cells = self.mover.join(
            a.take(spot_of), b.take(spot_of), self.places.take(cell_keys - spot_of * width)
        )
        tick = changes.tick.repeat(changes.size)
        return Sweep(cells, self.palette, closed_rows, closed, tick, rows, changes.before, changes.after)

    def _changes(self, stages: Ints, ticks: Ints) -> _Changes:
        """Return how each stage differs from the one before."""
        keys, strands = self.frames(stages)
        # A spot can differ if it is taken in this frame or was in the last.
        both = np.sort(np.concatenate([keys[keys >= FRAME], keys[keys < (len(stages) - 1) * FRAME] + FRAME]))
        both = both[_firsts(both)]

        def strands_at(wanted: Ints) -> Strands:
            rows = np.searchsorted(keys, wanted)
            return strands.take(np.where(keys.take(rows, mode="clip") == wanted, rows, -1), axis=0)

        before, after = strands_at(both - FRAME), strands_at(both)
        changed = np.flatnonzero(before != after)
        rows = changed // len(self.places)
        sizes = np.bincount(rows, minlength=len(both))
        both = both[sizes > 0]
        places = changed - rows * len(self.places)
        return _Changes(
            ticks[both // FRAME],
            both & FRAME - 1,
            sizes[sizes > 0],
            places,
            before.take(changed),
            after.take(changed),
        )
