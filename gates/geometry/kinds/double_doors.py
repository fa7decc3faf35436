"""Two leaves that swing about upright hinges."""

import math

import numpy as np

from gates.blocks.state import Block
from gates.blocks.volume import Point, Points
from gates.geometry.basis import UP, Hinge
from gates.geometry.cells import BlockSet, Floats, Ints, points_of
from gates.geometry.checks import Findings
from gates.geometry.design import Design, GateType, Mode, Motion
from gates.geometry.findings import finding
from gates.geometry.kinds.base import Kind
from gates.geometry.lattice import Lattice, Level, between, clockwise
from gates.geometry.motion import Turn
from gates.geometry.selection import Clicks
from gates.geometry.states import turn_state
from gates.geometry.validation import Faults

MAX_PHASES = 32  # How many ways to lay a slanted leaf on the grid are tried.
SIDES = ("left", "right")


class Swing(Turn):
    """A turn of a leaf about each upright hinge. Their spots are level offsets from the anchor."""

    strands_upright = True
    leaf_count = 2

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.hinges = points_of(hinge.point for hinge in design.kind.hinges(design, self.lattice))
        self.pivots = np.column_stack(self.split(self.hinges)[:2])
        self.senses = self._senses(cells, reverse)
        self.slope, self.phases = self._fit(*self.split(cells)[:2])

    def _senses(self, cells: Points, reverse: bool) -> Ints:
        # On a grid, the seeds may be given the other way round than p0 and p1.
        left = self.sense if (self.pivots[1] - self.pivots[0]) @ self.lattice.slope >= 0 else -self.sense
        return np.array([left, -left if self.design.mirror_rotation else left])

    def _fit(self, a: Ints, b: Ints) -> tuple[float, Floats]:
        """Return the slope of the leaves, and for each the phase at which it steps aside."""
        run, rise = self.lattice.slope
        if abs(rise) in (0, run):
            return rise / run, np.full(self.leaf_count, 0.5)
        # On any other slope, builders step aside where they like, and seeds may be a block off a straight
        # or diagonal leaf. Take the line that explains the blocks with the fewest layers.
        phases = (np.arange(min(run, MAX_PHASES)) + 0.5) / min(run, MAX_PHASES)
        leaves = self.leaves(a, b)
        arms = [(a[leaves == leaf] - x, b[leaves == leaf] - z) for leaf, (x, z) in enumerate(self.pivots)]
        slopes = 0.0, math.copysign(1, rise), rise / run
        layers = np.array(
            [[[len(np.unique(z - np.floor(x * s + p))) for p in phases] for x, z in arms] for s in slopes]
        )
        best = int(layers.min(axis=2).sum(axis=1).argmin())
        return slopes[best], phases[layers[best].argmin(axis=1)]

    def _straightening(self, a: Ints, leaves: Ints) -> Floats:
        return (a * self.slope - np.floor(a * self.slope + self.phases[leaves])).astype(np.float64)

    def _squared_distances(self, a: Ints, b: Ints) -> Ints:
        return (a - self.pivots[:, :1]) ** 2 + (b - self.pivots[:, 1:]) ** 2

    def leaves(self, a: Ints, b: Ints) -> Ints:
        leaves: Ints = self._squared_distances(a, b).argmin(axis=0)  # A tie goes left.
        return leaves

    def turned(self, block: Block, leaf: int, quarters: int) -> Block:
        handed = 1 if clockwise(self.lattice.major) == self.lattice.minor else -1
        return Block(turn_state(block.state, handed * int(self.senses[leaf]) * quarters), block.entity)

    def _hinge_distance(self, cells: Points) -> Floats:
        squared: Floats = self._squared_distances(*self.split(cells)[:2]).min(axis=0).astype(np.float64)
        return squared

    def path(self, cell: Ints, leaf: int) -> Floats:
        start, toward = (np.array([x, 0.0, z]) for x, z in (self.lattice.major, self.lattice.minor))
        return self._arc(cell, self.hinges[leaf], start, toward, leaf)


class DoubleDoors(Kind):
    code = GateType.DOUBLE_DOORS
    label = "Double doors"
    description = "Two leaves that swing on their outer columns."
    drawing = "M4 21V11a8 8 0 0 1 16 0v10M12 3v18M2 21h20M9 13v2M15 13v2"
    color = "purple"
    sound = "door"
    motions = (Motion.ROTATION,)
    mover = Swing
    found_as = "doors"
    duration_ticks = 40
    mode = Mode.FLOOD_FILL
    settings = ("left_door_seed_block", "right_door_seed_block", "mirror_rotation")
    clicks = Clicks.HINGES

    def hinges(self, design: Design, lattice: Lattice) -> list[Hinge]:
        left = design.left_door_seed_block or lattice.origin
        right = design.right_door_seed_block or lattice.step(design.geometry_width - 1)
        return [Hinge(left, UP), Hinge(right, UP)]

    def faults(self, design: Design) -> Faults:
        left, right = self.points(design)
        if left and right and between(left, right) == (0, 0):
            message = "Both seeds are in one column. Put each in its own leaf's hinge column."
            yield "right_door_seed_block", message

    def seeds(self, design: Design) -> list[Point]:
        return [*filter(None, self.points(design)), *design.seed_blocks]

    def seed_faults(self, design: Design) -> Faults:
        for side, hinge in zip(SIDES, self.points(design), strict=True):
            if hinge is None:
                yield f"{side}_door_seed_block", f"Give a block in the hinge column of the {side} leaf."

    def scan_line(self, design: Design, facing: Level) -> Level:
        left, right = self.points(design)
        return between(left, right) if left and right else clockwise(facing)

    def open_plane(self, closed: Lattice) -> Lattice:
        return Lattice.along(closed.origin, closed.normal)

    def check_scan(self, design: Design, blocks: BlockSet) -> Findings:
        mover = self.mover(design, blocks.cells, reverse=False)
        leaves = mover.leaves(*mover.split(blocks.cells)[:2])
        for leaf, side in enumerate(SIDES):
            if leaf not in leaves:
                message = f"The {side} leaf has no blocks. Put its seed on a block of its hinge column."
                yield finding("NO_BLOCKS", message, points_of([self.seeds(design)[leaf]]))
