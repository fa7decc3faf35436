"""The world around a gate, with the gates in it told apart from the scenery."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gates.blocks.state import Block, id_of
from gates.blocks.view import WorldView
from gates.blocks.volume import UNKNOWN, Box, Indices, Points
from gates.geometry.animation import Animation
from gates.geometry.cells import BlockSet, Ints, Mask, box_of, rate, used_in
from gates.geometry.traits import gives_way, is_solid, must_stay

DENSE_READ = 16  # Reading a whole box is faster while it has at most this many cells for each one wanted.
# A gate stands in another pose only if the cells say so by more than this many to one. Anything less is a
# builder's change.
MAJORITY = 4
EMPTY, FOREIGN, NO_EVIDENCE = 0, -1, -2


@dataclass(frozen=True, eq=False)
class PlacedGate:
    """A stored gate."""

    name: str
    animation: Animation
    scenery: BlockSet
    captured_open: bool

    @property
    def rest_tick(self) -> int:
        """The tick of the pose in which it was captured."""
        return self.animation.duration_ticks if self.captured_open else 0

    def is_gone(self, pose: BlockSet) -> bool:
        """Tell whether one of its poses shows nothing but scenery."""
        return np.array_equal(pose.indices, self.animation.footprint.scenery)


@dataclass(frozen=True, eq=False)
class Site:
    view: WorldView
    min_y: int
    max_y: int
    neighbours: Callable[[Box], list[PlacedGate]] = lambda _box: []  # Other gates whose bounds touch a box.


class Survey:
    """One look at a site. What it pretends is undone on exit, so that a view can serve again."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.gates: list[PlacedGate] = []
        self._undo: list[tuple[Points, Indices]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        for cells, indices in reversed(self._undo):
            self.site.view.put(cells, indices)

    def outside(self, cells: Points) -> Mask:
        return (cells[:, 1] < self.site.min_y) | (cells[:, 1] > self.site.max_y)

    def read(self, cells: Points) -> BlockSet:
        """Return what cells hold, UNKNOWN included."""
        view = self.site.view
        if len(cells) and (box := box_of(cells)).cell_count <= DENSE_READ * len(cells):
            offsets = tuple(column - start for column, start in zip(cells.T, box.min, strict=True))
            return BlockSet(cells, view.read(box).cells[offsets], view.palette)
        return BlockSet(cells, view.at(cells), view.palette)

    def pretend(self, blocks: BlockSet) -> None:
        view = self.site.view
        self._undo.append((blocks.cells, view.at(blocks.cells)))
        view.put(blocks.cells, view.intern(blocks.palette)[blocks.indices])

    def recall(self, recorded: BlockSet) -> None:
        """Fill in recorded blocks where the world is unknown."""
        self.pretend(recorded.take(self.read(recorded.cells).indices == UNKNOWN))

    def settle(self, box: Box) -> None:
        """Put the other gates that touch a box back at rest."""
        met = {(gate.name, gate.animation.bounds) for gate in self.gates}
        for gate in self.site.neighbours(box):
            if (gate.name, gate.animation.bounds) in met:
                continue
            self.gates.append(gate)
            rest = gate.animation.blocks(gate.rest_tick)
            if self.other_pose(gate, gate.rest_tick) is None:
                self.recall(rest)
            else:
                self.remove(gate)
                self.pretend(rest.take(~self.read(rest.cells).where(is_solid)))

    def remove(self, gate: PlacedGate) -> None:
        """Put a gate's scenery in place of its blocks, in whichever pose the world shows them."""
        scenery, rest = gate.animation.broken(), gate.animation.pose(gate.rest_tick)
        world, at_rest = self.read(scenery.cells), rest.indices != scenery.indices
        if (shown := self.other_pose(gate, gate.rest_tick)) is None:
            own = at_rest & (world.indices != UNKNOWN)
        else:
            # Only what matches: where a builder's block was in the way, the gate passed behind it.
            own = (shown.indices != scenery.indices) & same_ids(world, shown)
            own |= at_rest & world.where(must_stay)
        self.pretend(scenery.take(own))

    def other_pose(self, gate: PlacedGate, tick: int) -> BlockSet | None:
        """Return the pose that the world shows instead of the one at `tick`, or None if it shows that one."""
        animation, footprint = gate.animation, gate.animation.footprint
        codes, seen = self._evidence(animation)

        def misfits(values: Indices, found: Ints = seen) -> Ints:
            # A block of another material counts for any pose that has a block there: gates get repainted.
            wrong = np.where(found == FOREIGN, codes[values] == EMPTY, codes[values] != found)
            counts: Ints = (wrong & (found != NO_EVIDENCE)).astype(np.int64)
            return counts

        expected = misfits(animation.pose(tick).indices)
        if not expected.any():
            return None
        found = seen[footprint.rows]
        growth = misfits(animation.changes[:, 4], found) - misfits(animation.changes[:, 3], found)
        by_tick = np.bincount(animation.ticks, weights=growth, minlength=1).cumsum()
        rivals = [animation.pose(int(by_tick.argmin())), animation.broken()]
        for rival in sorted(rivals, key=lambda pose: int(misfits(pose.indices).sum())):
            # Only cells on which the two poses disagree have a vote.
            votes = expected - misfits(rival.indices)
            if np.count_nonzero(votes > 0) > MAJORITY * np.count_nonzero(votes < 0):
                return rival
        return None

    def _evidence(self, animation: Animation) -> tuple[Ints, Ints]:
        """Number the gate's materials, and return that number for its palette and for each of its cells."""
        footprint, arriving = animation.footprint, animation.changes[:, 4]
        own = np.concatenate(
            [animation.closed[:, 3], arriving[arriving != footprint.scenery[footprint.rows]]]
        )
        numbers = {id_of(animation.palette[index].state): index + 1 for index in used_in(own)}

        def code(block: Block) -> int:
            if must_stay(block):
                return NO_EVIDENCE  # No client moves a chest, so it stands there in every pose.
            return numbers.get(id_of(block.state), EMPTY if gives_way(block) else FOREIGN)

        world = self.read(footprint.cells)
        codes = np.array([code(block) for block in animation.palette])
        return codes, rate(world.palette, world.indices, code, unknown=NO_EVIDENCE)


def same_ids(one: BlockSet, other: BlockSet) -> Mask:
    """Compare two sets row by row, by id alone: the game changes a fence's sides by itself."""
    numbers: dict[str, int] = {}

    def number(block: Block) -> int:
        return numbers.setdefault(id_of(block.state), len(numbers))

    same: Mask = rate(one.palette, one.indices, number, -1) == rate(other.palette, other.indices, number, -2)
    return same
