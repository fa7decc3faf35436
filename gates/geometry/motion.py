"""Sliding and turning: the motions that the gate types build on.

Each leaves one coordinate alone, so a gate is a bundle of *strands* along that coordinate, and a motion only
has to say where each strand's *spot* goes in the remaining plane. A 20 x 25 drawbridge is 25 spots.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gates.blocks.state import Block
from gates.blocks.volume import Points
from gates.geometry.basis import lattice_of
from gates.geometry.cells import Floats, Ints, Mask
from gates.geometry.design import Design, Motion, OpenDirection

BACKWARD = (OpenDirection.DOWN, OpenDirection.LEFT, OpenDirection.INWARD)
RANK_BITS = 24
EPSILON = 1e-9  # Makes a tie a tie, whatever the last bit of a sine.
ARC_POINTS = 17
NEIGHBOURS = np.array([0.0, 1.0])  # The two cells on an axis between which a point lies.


class Claims(NamedTuple):
    """Row by row: in `frame`, the strand of `source` stands at the spot (a, b). The lowest rank wins."""

    frame: Ints
    source: Ints
    a: Ints
    b: Ints
    rank: Ints


class Mover(ABC):
    """Moves the blocks at `cells` from closed to open, or from open to closed with `reverse`.

    A *stage* says how far: whole steps for a slide, ticks for a turn.
    """

    strands_upright: bool  # Strands run up; otherwise along the gate's line.
    last_stage: int
    leaf_count = 1

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        self.design = design
        self.lattice = lattice_of(design)
        direction = design.open_direction or design.kind.default_direction(design.motion_type)
        self.sense = -1 if (direction in BACKWARD) != reverse else 1

    @property
    def travel(self) -> int:
        """The value of `travel_blocks` that gives this motion, unless it is a turn."""
        return self.last_stage

    def split(self, cells: Points) -> tuple[Ints, Ints, Ints]:
        """Return each cell's spot (a, b) and its place on the strand."""
        if self.strands_upright:
            ahead, up, aside = self.lattice.to_axes(cells)
            return ahead, aside, up
        step, up, layer = self.lattice.to_local(cells)
        return up, layer, step

    def join(self, a: Ints, b: Ints, place: Ints) -> Points:
        if self.strands_upright:
            return self.lattice.from_axes(a, place, b)
        return self.lattice.to_world(place, a, b)

    def stages(self, ticks: Ints) -> Ints:
        # Integer half-up: NumPy rounds halves to even, which would make the pace uneven.
        duration = self.design.animation_duration_ticks
        return (2 * self.last_stage * ticks + duration) // (2 * duration)

    def quarters(self, stages: Ints) -> Ints:
        """Return by how many quarter turns the states have turned."""
        return np.zeros_like(stages)

    def leaves(self, a: Ints, b: Ints) -> Ints:
        """Return the leaf of each spot: 0, or 1 for a right door."""
        return np.zeros(len(a), dtype=np.int64)

    def turned(self, block: Block, leaf: int, quarters: int) -> Block:
        return block

    def cannot_turn(self, block: Block) -> bool:
        return False

    def sort_order(self, cells: Points) -> Ints:
        return np.lexsort((cells[:, 2], cells[:, 0], cells[:, 1], self._hinge_distance(cells)))

    def _hinge_distance(self, cells: Points) -> Floats:
        """Return a number that grows with the distance from the hinge."""
        return np.zeros(len(cells))

    def paths(self, cells: Points) -> list[Floats]:
        """Return the ways of a few block centres: both ends of each leaf's leading edge."""
        a, b, place = self.split(cells)
        leaves, lead = self.leaves(a, b), self._lead(cells)
        rows: dict[int, None] = {}
        for leaf in np.unique(leaves):
            own = np.flatnonzero(leaves == leaf)
            edge = own[lead[own] == lead[own].max()]
            rows |= dict.fromkeys(edge[[place[edge].argmin(), place[edge].argmax()]].tolist())
        return [self.path(cells[row], int(leaves[row])) + 0.5 for row in rows]

    @abstractmethod
    def claims(self, stages: Ints, a: Ints, b: Ints) -> Claims:
        """Return where the spots (a, b) stand at each stage."""

    @abstractmethod
    def _lead(self, cells: Points) -> Floats:
        """Return a number that is highest at the leading edge."""

    @abstractmethod
    def path(self, cell: Ints, leaf: int) -> Floats:
        """Return the way of a cell that moves with a leaf, as a polyline."""


class Slide(Mover):
    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.strands_upright = design.motion_type == Motion.LATERAL
        self.last_stage = design.travel_blocks or self._size(cells)

    def _size(self, cells: Points) -> int:
        """Return the height or width of the selection: the same for the closed pose as for the open one."""
        design, lattice = self.design, self.lattice
        size = design.mode.size(design)
        width, height, _depth = size or (1, 1, 1)
        ahead, up, aside = lattice.to_axes(cells)
        if not self.strands_upright:
            # An uploaded snapshot may be larger than its grid.
            return max(int(np.ptp(up)) + 1, height)
        if size and not (lattice.is_cardinal or lattice.is_diagonal):
            return width
        run, rise = lattice.slope
        steps = int(np.ptp(ahead * run + aside * rise)) * run / (run * run + rise * rise)
        return max(math.ceil(steps - 0.5) + 1, width)

    def _offsets(self, stages: Ints) -> tuple[Ints, Ints]:
        aside = self.lattice.drift(stages) if self.strands_upright else np.zeros_like(stages)
        return self.sense * stages, self.sense * aside

    def claims(self, stages: Ints, a: Ints, b: Ints) -> Claims:
        frame, source = np.divmod(np.arange(len(stages) * len(a)), len(a))
        along, aside = self._offsets(stages)
        return Claims(frame, source, a[source] + along[frame], b[source] + aside[frame], np.zeros_like(frame))

    def _lead(self, cells: Points) -> Floats:
        return (self.split(cells)[0] * self.sense).astype(np.float64)

    def path(self, cell: Ints, leaf: int) -> Floats:
        a, b, place = self.split(cell[None])
        along, aside = self._offsets(np.array([0, self.last_stage]))
        return self.join(a + along, b + aside, place.repeat(2)).astype(np.float64)


class Turn(Mover):
    """A turn in the plane of spots, from +a toward +b.

    Each block is a rectangle in its leaf's own directions, and takes every cell whose centre it covers.
    The rectangles of a solid leaf leave no room between them, so neither do its cells.
    """

    pivots: Ints  # The spot of each leaf's hinge.
    senses: Ints  # Which way round each leaf turns.
    spacing = 1.0  # Of b, in blocks.
    slope = 0.0  # At which a leaf runs from its hinge, as b over a.

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.last_stage = design.animation_duration_ticks
        self.degrees = design.rotation_max_angle_degrees

    def quarters(self, stages: Ints) -> Ints:
        return (2 * self.degrees * stages + 90 * self.last_stage) // (180 * self.last_stage)

    def claims(self, stages: Ints, a: Ints, b: Ints) -> Claims:
        leaves = self.leaves(a, b)
        pivot_a, pivot_b = self.pivots.T.take(leaves, axis=1)
        heading, length = math.atan(self.slope), math.hypot(1, self.slope)
        straightening = self._straightening(a - pivot_a, leaves)
        arm_a, arm_b = a - pivot_a, (b - pivot_b) * self.spacing
        angles = np.radians(self.degrees * stages / self.last_stage)[:, None] * self.senses
        cos, sin = self._cos_sin(angles, leaves)
        # A quarter turn takes the blocks exactly as they were built.
        aside = arm_b + (self.degrees * stages % (90 * self.last_stage) != 0)[:, None] * straightening
        centre_a, centre_b = arm_a * cos - aside * sin, arm_a * sin + aside * cos
        if heading:
            cos, sin = self._cos_sin(angles + heading, leaves)

        # No rectangle reaches further than the four cells around its centre.
        near_a = np.floor(centre_a) + NEIGHBOURS[:, None, None, None]
        near_b = np.floor(centre_b / self.spacing) + NEIGHBOURS[:, None, None]
        off_a, off_b = near_a - centre_a, near_b * self.spacing - centre_b
        covered: Mask = np.abs(off_a * cos + off_b * sin) <= length / 2 + EPSILON
        covered &= np.abs(off_b * cos - off_a * sin) <= 0.5 + EPSILON
        covered = covered.reshape(4, -1)
        # A block that covers no centre would vanish, and might be all that holds two parts together.
        # It asks for the nearest cell, and gets it if no other block of its leaf does.
        distance = (off_a * off_a + off_b * off_b).reshape(4, -1)
        spare = ~covered.any(axis=0)
        rows = np.flatnonzero(covered | (spare & (distance <= distance.min(axis=0) + EPSILON)))

        corner = rows // spare.size
        block = rows - corner * spare.size
        frame = block // len(a)
        source = block - frame * len(a)
        # At the tip it gets the cell in any case, or the leaf's trim would flicker.
        reach = np.abs(arm_a * math.cos(heading) + arm_b * math.sin(heading))
        tips = np.array([reach[leaves == leaf].max(initial=0) for leaf in range(self.leaf_count)])
        spare_standing = np.where(reach > tips[leaves] - 0.5, 0, 2)
        standing = np.where(spare.reshape(centre_a.shape), spare_standing, 1)
        # When blocks compete for a cell, prefer the left leaf, then tip blocks, then those that cover
        # the cell, then the nearest, then the one furthest from the hinge.
        outer = 2047 - (np.sqrt(arm_a * arm_a + arm_b * arm_b) + EPSILON).astype(np.int64)
        rank = (leaves << 23 | outer | standing << 21).take(block)
        rank |= np.rint(distance.take(rows) * 1000).astype(np.int64) << 11
        to_a = (near_a[0].astype(np.int64) + pivot_a).take(block) + (corner >> 1)
        to_b = (near_b[0].astype(np.int64) + pivot_b).take(block) + (corner & 1)
        return Claims(frame, source, to_a, to_b, rank)

    def _cos_sin(self, angles: NDArray[Any], leaves: Ints) -> tuple[Floats, Floats]:
        """Spread each leaf's angles over its spots. Those of a single leaf broadcast as they are."""
        cos, sin = np.cos(angles), np.sin(angles)
        return (cos, sin) if self.leaf_count == 1 else (cos.take(leaves, axis=1), sin.take(leaves, axis=1))

    def _straightening(self, a: Ints, leaves: Ints) -> Floats:
        """Return how far along b each spot is from its place in a leaf without steps."""
        return np.zeros(len(a))

    def _lead(self, cells: Points) -> Floats:
        return self._hinge_distance(cells)

    def _arc(self, cell: Ints, pivot: Ints, start: Floats, toward: Floats, leaf: int) -> Floats:
        """Return a cell's way as it turns from one unit vector toward another."""
        angles = np.radians(np.linspace(0, self.degrees * self.senses[leaf], ARC_POINTS))[:, None]
        a, b = (cell - pivot) @ start, (cell - pivot) @ toward
        cos, sin = np.cos(angles) - 1, np.sin(angles)
        arc: Floats = cell + (a * cos - b * sin) * start + (a * sin + b * cos) * toward
        return arc


def mover_of(design: Design, cells: Points, reverse: bool = False) -> Mover:
    """Return the motion of a design. The cells give a slide its default travel."""
    return design.kind.mover(design, cells, reverse)
