"""A door whose rows rise, turn the corner and lie along the ceiling."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gates.blocks.volume import Points, as_point
from gates.geometry.cells import BlockSet, Floats, Ints
from gates.geometry.design import Design, Motion, OpenDirection
from gates.geometry.kinds.base import Kind
from gates.geometry.kinds.tipping import Tipping
from gates.geometry.lattice import Lattice
from gates.geometry.motion import Claims, Mover
from gates.geometry.sweep import Sweep, sweep_of_poses
from gates.geometry.validation import Faults

HEADROOM = 2  # What a player needs beneath the open door.


class Track(Tipping):
    """Each row goes up the doorway and then inward, one block a stage. Its spots are (height, layer).

    The rows that have turned lie just behind the closed door, outer face up. Heights count from the bottom
    row of the closed door, and layers from its outer face.
    """

    strands_upright = False

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.reverse, self.tilt = reverse, -self.sense
        _step, up, layer = self.lattice.to_local(cells)
        height, depth = int(np.ptp(up)) + 1, int(np.ptp(layer)) + 1
        self.rows, self.thickness = (depth, height) if reverse else (height, depth)
        rise = design.travel_blocks or max(self.rows - 1, HEADROOM + self.thickness - 1)
        self.ceiling = max(rise, self.rows - 1)  # The height of the top of the rows that have turned.
        self.last_stage = rise + (rise == self.ceiling)  # The bottom row turns too, if it gets there.
        # Counting from the closed door, and not from the anchor, keeps the rows of a diagonal one in line.
        bottom = int(up.max()) - self.ceiling if reverse else int(up.min())
        front = int(layer.max()) + (self.thickness if reverse else 0)
        origin = self.lattice.from_axes(np.array([0]), np.array([bottom]), np.array([front]))[0]
        self.track = replace(self.lattice, origin=as_point(origin))

    @property
    def travel(self) -> int:
        return min(self.last_stage, self.ceiling)

    def split(self, cells: Points) -> tuple[Ints, Ints, Ints]:
        step, up, layer = self.track.to_local(cells)
        return up, layer, step

    def join(self, a: Ints, b: Ints, place: Ints) -> Points:
        return self.track.to_world(place, a, b)

    def quarters(self, stages: Ints) -> Ints:
        """Return 1 once the leading row has turned."""
        return (self.rows - 1 + stages > self.ceiling).astype(np.int64)

    def _along(self, a: Ints, b: Ints) -> tuple[Ints, Ints]:
        """Return how far along the track spots start, and how far behind the door's outer face they are."""
        return (self.ceiling + 1 - self.thickness - b, self.ceiling - a) if self.reverse else (a, -b)

    def _spots(self, along: Ints, behind: Ints) -> tuple[Ints, Ints]:
        past = along - self.ceiling
        return (
            np.where(past > 0, self.ceiling - behind, along),
            np.where(past > 0, 1 - self.thickness - past, -behind),
        )

    def claims(self, stages: Ints, a: Ints, b: Ints) -> Claims:
        frame, source = np.divmod(np.arange(len(stages) * len(a)), len(a))
        along, behind = self._along(a[source], b[source])
        spots = self._spots(along + self.sense * stages[frame], behind)
        return Claims(frame, source, *spots, np.zeros_like(frame))

    def pose(self, blocks: BlockSet, stage: int) -> BlockSet:
        """Return the blocks at a stage, with those tipped that have passed the corner."""
        a, b, place = self.split(blocks.cells)
        claims = self.claims(np.array([stage]), a, b)
        has_turned = (claims.b <= -self.thickness) != self.reverse
        palette = [*blocks.palette, *(self.turned(block, 0, 1) for block in blocks.palette)]
        indices = (blocks.indices + has_turned * len(blocks.palette)).astype(np.int32)
        return BlockSet(self.join(claims.a, claims.b, place), indices, palette)

    def _lead(self, cells: Points) -> Floats:
        # The bottom row: it is the one that passes through the doorway and round the corner.
        return -self._along(*self.split(cells)[:2])[0].astype(np.float64)

    def paths(self, cells: Points) -> list[Floats]:
        """Return the ways of both ends of the bottom row, each led on to where the top row ends."""
        beyond = self.track.to_world(*np.array([[0, 0], [0, 0], [0, 1 - self.rows]]))
        onward = np.diff(beyond, axis=0) if self.last_stage > self.ceiling else np.empty((0, 3))
        return [np.concatenate([way, way[-1] + onward]) for way in super().paths(cells)]

    def path(self, cell: Ints, leaf: int) -> Floats:
        a, b, place = self.split(cell[None])
        along, behind = self._along(a, b)
        end = along + self.sense * self.last_stage
        corner = np.clip([self.ceiling, self.ceiling + 1][:: self.sense], *sorted([along[0], end[0]]))
        stops = np.concatenate([along, corner, end])
        stops = stops[np.diff(stops, prepend=stops[0] - 1) != 0]
        return self.join(*self._spots(stops, behind), place.repeat(len(stops))).astype(np.float64)


class GarageDoor(Kind):
    code = "GARAGE_DOOR"
    label = "Garage door"
    description = "Rows that rise, then lie along the ceiling."
    drawing = (
        "M2 21h20M4 17V9q0-6 6-6h11v4H10Q8 7 8 9v8zM4 13h4M4 9h4M10 3v4M15.5 3v4M13 18v-5h7M18 11l2 2l-2 2"
    )
    color = "teal"
    sound = "portcullis"
    motions = (Motion.VERTICAL,)
    mover = Track
    duration_ticks = 60
    ignored_settings = ("open_direction",)
    wording = {
        "travel_blocks": (
            "Bottom row rises by",
            "Empty: the door lies level with its top row. Give more for a higher ceiling.",
        )
    }
    lies_flat_when_open = True
    seed_prompt = "Click any block of the door; if it is open, one at its outer end. It becomes the seed."
    flat_side = OpenDirection.INWARD

    def directions(self, motion: Motion) -> tuple[OpenDirection, ...]:
        return (OpenDirection.UP,)

    def sweep(self, mover: Mover, closed: BlockSet) -> Sweep:
        assert isinstance(mover, Track)
        pose_at = lru_cache(maxsize=1)(lambda stage: mover.pose(closed, stage))
        return sweep_of_poses(mover.design, closed, lambda tick: pose_at(int(mover.stages(np.array(tick)))))

    def closed_from(self, design: Design, opened: BlockSet) -> BlockSet:
        back = self.mover(design, opened.cells, reverse=True)
        return back.pose(opened, back.last_stage)

    def line_faults(self, design: Design, lattice: Lattice) -> Faults:
        if design.captured_open and not (lattice.is_cardinal or lattice.is_diagonal):
            yield (
                "captured_open",
                "On this slope the open rows do not show where the door stands. Capture it closed.",
            )

    def open_faults(self, design: Design, opened: BlockSet) -> Faults:
        back = self.mover(design, opened.cells, reverse=True)
        if back.thickness > back.rows:
            message = "An open garage door lies flat, and these blocks stand upright. Capture them as closed."
            yield "captured_open", message
        elif back.travel < back.ceiling:
            yield (
                "travel_blocks",
                f"A door of {back.rows} rows lies flat only after a travel of {back.ceiling} or more. "
                "Raise the travel, or leave it empty.",
            )
