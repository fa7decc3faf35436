"""Two halves that slide apart, sideways or up and down."""

import numpy as np

from gates.blocks.volume import Points, as_point
from gates.geometry.cells import BlockSet, Floats, Ints, points_of
from gates.geometry.design import Design, DesignError, Motion
from gates.geometry.findings import counted
from gates.geometry.kinds.base import Kind
from gates.geometry.motion import Claims, Mover
from gates.geometry.sweep import Sweep
from gates.geometry.validation import Faults

SENSES = np.array([-1, 1])  # The first half goes left or down, the second right or up.


class Part(Mover):
    """A slide of two leaves. A *position* is a block's step along the line, or its height."""

    leaf_count = 2

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.strands_upright = design.motion_type == Motion.LATERAL
        self.senses = -SENSES if reverse else SENSES
        taken = np.unique(self.positions(cells))
        low, high = int(taken[0]), int(taken[-1])
        gaps = np.diff(taken, append=high + 1) - 1
        self.gap = int(gaps.max()) if reverse else 0  # Between the open halves.
        # The last position of the first half.
        self.seam = int(taken[gaps.argmax()]) if self.gap else self._closed_seam(low, high)
        sizes = np.clip([self.seam - low + 1, high - self.seam - self.gap], 1, high - low + 1)
        self.travels: Ints = np.full(2, design.travel_blocks) if design.travel_blocks else sizes
        self.last_stage = int(self.travels.max())

    def positions(self, cells: Points) -> Ints:
        return self.lattice.to_local(cells)[0 if self.strands_upright else 1]

    def _closed_seam(self, low: int, high: int) -> int:
        design = self.design
        marks = self.positions(points_of(filter(None, design.kind.points(design)))).tolist()
        if design.captured_open and not all(low <= mark <= high for mark in marks):
            marks = []  # They are seeds in the open halves.
        if len(set(marks)) == 2:
            return int(sum(marks)) // 2
        if len(marks) == 1:
            return int(marks[0]) - (design.left_door_seed_block is None)
        if design.captured_open and design.mode.size(design) and not design.travel_blocks:
            # A grid that just holds the open halves shows how far each went, which is its size.
            grid = self.positions(design.mode.first_cells(design))
            if np.ptp(grid) + 1 == 2 * (high - low + 1) and grid.min() < low and high < grid.max():
                return 2 * low - int(grid.min()) - 1
        return (low + high) // 2

    def leaves(self, a: Ints, b: Ints) -> Ints:
        return (self.positions(self.join(a, b, np.zeros_like(a))) > self.seam).astype(np.int64)

    def _offsets(self, stages: Ints, leaves: Ints) -> tuple[Ints, Ints]:
        # Rounded down, so that the half with less to travel takes its last step in the same frame.
        along = self.senses[leaves] * (stages * self.travels[leaves] // self.last_stage)
        if not self.strands_upright:
            return along, np.zeros_like(along)
        return along, np.sign(along) * self.lattice.drift(np.abs(along))

    def claims(self, stages: Ints, a: Ints, b: Ints) -> Claims:
        frame, source = np.divmod(np.arange(len(stages) * len(a)), len(a))
        leaves = self.leaves(a, b)[source]
        along, aside = self._offsets(stages[frame], leaves)
        return Claims(frame, source, a[source] + along, b[source] + aside, leaves)

    def _lead(self, cells: Points) -> Floats:
        positions = self.positions(cells)
        return np.where(positions > self.seam, positions, -positions).astype(np.float64)

    def path(self, cell: Ints, leaf: int) -> Floats:
        a, b, place = self.split(cell[None])
        along, aside = self._offsets(np.array([0, self.last_stage]), np.full(2, leaf))
        return self.join(a + along, b + aside, place.repeat(2)).astype(np.float64)


class Parting(Kind):
    code = "PARTING"
    label = "Parting gate"
    description = "Halves that slide apart, sideways or up and down."
    drawing = "M2 4h8v16H2zM14 4h8v16h-8zM7 9.5L4.5 12L7 14.5M17 9.5l2.5 2.5l-2.5 2.5"
    color = "yellow"
    sound = "portcullis"
    motions = (Motion.LATERAL, Motion.VERTICAL)
    mover = Part
    duration_ticks = 40
    settings = ("left_door_seed_block", "right_door_seed_block", "retracts")
    ignored_settings = ("open_direction",)
    wording = {
        "left_door_seed_block": (
            "End of the first half",
            "Its block beside the split. The first half is the lower one, or the left one from inside.",
        ),
        "right_door_seed_block": (
            "Start of the second half",
            "One of the two is enough. With neither, it parts in the middle.",
        ),
        "travel_blocks": ("Travel of each half", "Empty: each goes its own size, which clears the doorway."),
    }
    mark = "The split"
    mark_prompt = "Click the last block of the lower half, or of the half on the left as seen from inside."

    def sweep(self, mover: Mover, closed: BlockSet) -> Sweep:
        if len(np.unique(mover.leaves(*mover.split(closed.cells)[:2]))) < 2:
            raise DesignError(self._lacks_a_half(mover.design, closed))
        return super().sweep(mover, closed)

    def _lacks_a_half(self, design: Design, closed: BlockSet) -> dict[str, str]:
        if np.ptp(self.mover(design, closed.cells, reverse=False).positions(closed.cells)):
            name = "left_door_seed_block" if design.left_door_seed_block else "right_door_seed_block"
            return {name: "This leaves one half without blocks. Give a block beside the split, or none."}
        size = "wide" if design.motion_type == Motion.LATERAL else "high"
        return {
            "motion_type": f"A gate one block {size} has no two halves. Part it the other way, or slide it."
        }

    def open_faults(self, design: Design, opened: BlockSet) -> Faults:
        back = self.mover(design, opened.cells, reverse=True)
        gap, (first, second) = back.gap, back.travels.tolist()
        if not gap:
            message = "The halves of an open gate have a gap between them. Select both, with a seed in each."
            yield "captured_open", message
        elif first + second > gap or (first + second < gap and not design.travel_blocks):
            remedy = "Capture the gate closed." if gap % 2 else f"Set the travel to {gap // 2}."
            yield (
                "travel_blocks",
                f"The halves are {counted(gap)} apart, so they do not meet by going {first} and {second}. "
                f"{remedy}",
            )
        else:
            a, b, place = back.split(opened.cells)
            claims = back.claims(np.array([back.last_stage]), a, b)
            closed, halves = back.join(claims.a, claims.b, place), back.leaves(a, b)
            forth = self.mover(design, closed, reverse=False)
            if (forth.leaves(claims.a, claims.b) != halves).any():
                edge = as_point(closed[np.argmax(np.where(halves, -np.inf, forth.positions(closed)))])
                yield (
                    "left_door_seed_block",
                    f"The halves are unequal. Say that the first one ends at {edge} when closed, and leave "
                    "the other half's point empty. A scan still needs a seed in each half.",
                )
