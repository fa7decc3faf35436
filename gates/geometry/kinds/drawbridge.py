"""A bridge that tips about a level hinge."""

import math
from dataclasses import replace

import numpy as np

from gates.blocks.volume import Points
from gates.geometry import chains
from gates.geometry.as_built import ending_as_built
from gates.geometry.basis import Hinge
from gates.geometry.cells import BlockSet, Floats, Ints
from gates.geometry.design import Design, GateType, Motion, OpenDirection
from gates.geometry.kinds.base import Kind
from gates.geometry.kinds.tipping import Tipping
from gates.geometry.lattice import Lattice, dot, unit
from gates.geometry.motion import Mover, Turn
from gates.geometry.survey import Survey
from gates.geometry.sweep import Sweep
from gates.geometry.validation import Faults

AXIS_TOLERANCE = math.cos(math.radians(1))  # Axes arrive rounded, such as (0.707, 0, -0.707).


class Tip(Tipping, Turn):
    """A turn about the gate's line. Its spots are (height, layer)."""

    strands_upright = False

    def __init__(self, design: Design, cells: Points, reverse: bool) -> None:
        super().__init__(design, cells, reverse)
        self.pivots, self.senses = np.zeros((1, 2), dtype=np.int64), np.array([self.sense])
        self.spacing = self.lattice.layer_spacing
        self.tilt = self.sense

    def _hinge_distance(self, cells: Points) -> Floats:
        x, y, z = (cells - self.lattice.origin).astype(np.float64).T
        normal = self.lattice.normal
        squared: Floats = (x * normal[0] + z * normal[1]) ** 2 + y * y * dot(normal, normal)
        return squared

    def path(self, cell: Ints, leaf: int) -> Floats:
        x, z = self.lattice.normal
        outward = np.array([x, 0, z]) / math.hypot(x, z)
        return self._arc(cell, np.array(self.lattice.origin), np.array([0.0, 1.0, 0.0]), outward, leaf)


class Drawbridge(Kind):
    code = GateType.DRAWBRIDGE
    label = "Drawbridge"
    description = "A bridge that tips over its bottom row."
    drawing = "M3 18V3h5v15zM8 18l13-7M8 5l10 7.5M11 21q1.5-1.5 3 0t3 0t3 0"
    color = "orange"
    sound = "drawbridge"
    motions = (Motion.ROTATION,)
    mover = Tip
    found_as = "drawbridge"
    duration_ticks = 80
    settings = ("chains",)
    lies_flat_when_open = True
    seed_prompt = "Click a block in the row that the bridge turns about. It becomes the seed."

    def with_fittings(self, design: Design, survey: Survey, selected: BlockSet) -> BlockSet:
        return selected.joined(chains.find_links(design, survey, selected)) if design.chains else selected

    def leaf(self, design: Design, blocks: BlockSet) -> BlockSet:
        return chains.without_links(blocks) if design.chains else blocks

    def sweep(self, mover: Mover, closed: BlockSet) -> Sweep:
        if not mover.design.chains:
            return super().sweep(mover, closed)
        return chains.Rigging(mover.design, closed, lowered=False).sweep(closed)

    def sweep_to(self, mover: Mover, closed: BlockSet, built: BlockSet) -> Sweep:
        if not mover.design.chains:
            return super().sweep_to(mover, closed, built)
        return ending_as_built(mover, chains.Rigging(mover.design, built, lowered=True).sweep(closed), built)

    def closed_from(self, design: Design, opened: BlockSet) -> BlockSet:
        if not design.chains:
            return super().closed_from(design, opened)
        return chains.Rigging(design, opened, lowered=True).raised()

    def hinges(self, design: Design, lattice: Lattice) -> list[Hinge]:
        return [Hinge(lattice.origin, unit(lattice.line))]

    def line_faults(self, design: Design, lattice: Lattice) -> Faults:
        if design.hinge_axis is not None:
            line, length = unit(lattice.line), math.hypot(*design.hinge_axis)
            along = abs(sum(a * b for a, b in zip(line, design.hinge_axis, strict=True)))
            if not (0 < length < math.inf and along >= length * AXIS_TOLERANCE):
                yield (
                    "hinge_axis",
                    f"The hinge axis must be parallel to the gate's line, ({line[0]:.3g}, 0, {line[2]:.3g}). "
                    "Leave it empty to have it derived.",
                )
        if design.captured_open and not lattice.is_cardinal:
            yield (
                "captured_open",
                "A diagonal drawbridge has more blocks lowered than raised. Build and capture it raised.",
            )

    def reshaped(self, moved: Design, lattice: Lattice) -> Design:
        if not moved.captured_open:
            return moved
        # A slanted drawbridge can only be captured raised, so describe it raised.
        raised = replace(moved, captured_open=False, scan_plane_constraint=False)
        if not moved.mode.size(moved) or moved.rotation_max_angle_degrees != 90:
            return raised
        return replace(
            raised,
            geometry_height=moved.geometry_depth,
            geometry_depth=moved.geometry_height,
            reference_point2=lattice.beside(1 if moved.open_direction == OpenDirection.INWARD else -1),
        )
