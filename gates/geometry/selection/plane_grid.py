"""Selecting a rectangle between corners, straight or slanted."""

import math
from dataclasses import replace

import numpy as np

from gates.blocks.volume import UNKNOWN, Point, Points
from gates.geometry.basis import lattice_of
from gates.geometry.cells import box_of
from gates.geometry.design import Design, Mode
from gates.geometry.lattice import Lattice, Level, between, clockwise, dot, sign
from gates.geometry.selection.base import Clicks, Selection, SelectionMode, material_filter
from gates.geometry.survey import Survey
from gates.geometry.validation import Faults, check_count, check_side


class PlaneGrid(SelectionMode):
    code = Mode.PLANE_GRID
    label = "Plane grid"
    description = "A rectangle between two corners, straight or diagonal."
    icon = "grid-4x4"
    settings = (
        "anchor_point",
        "reference_point1",
        "reference_point2",
        "geometry_width",
        "geometry_height",
        "geometry_depth",
    )
    empty_message_start = "The grid holds"
    clicks = Clicks.CORNERS

    def size(self, design: Design) -> Point:
        return design.geometry_width, design.geometry_height, design.geometry_depth

    def lattice(self, design: Design, anchor: Point, facing: Level) -> Lattice:
        p1, p2 = design.reference_point1 or anchor, design.reference_point2 or anchor
        return Lattice.along(anchor, between(anchor, p1), facing, between(anchor, p2))

    def markers(self, design: Design) -> list[tuple[str, Point]]:
        points = design.anchor_point, design.reference_point1, design.reference_point2
        return [(f"p{number}", point) for number, point in enumerate(points) if point]

    def faults(self, design: Design) -> Faults:
        p0, p1, p2 = design.anchor_point, design.reference_point1, design.reference_point2
        if p0 is None:
            yield "anchor_point", "Give p0, the corner that the grid starts from."
        if p1 is None:
            yield "reference_point1", "Give p1, a point level with p0 along the gate's width."
        elif p0 == p1:
            yield "reference_point1", "p1 is the same as p0. Move it along the gate's width."
        elif p0 and p0[1] != p1[1]:
            yield "reference_point1", f"p1 must be level with p0. Set its y to {p0[1]}."
        if p2 is None:
            yield "reference_point2", "Give p2, a point on the side where the gate's depth goes."
        elif p0 and p1 and p0[1] == p2[1] and _on_line(p0, p1, p2):
            yield (
                "reference_point2",
                "p2 is on the line from p0 to p1. Move it in front of the gate or behind it.",
            )
        for name in ("width", "height", "depth"):
            if getattr(design, f"geometry_{name}") < 1:
                yield f"geometry_{name}", f"The {name} must be at least 1 block."

    def check_limits(self, design: Design) -> None:
        check_side(max(self.size(design)))
        check_count(math.prod(self.size(design)))

    def first_cells(self, design: Design) -> Points:
        return grid_cells(design)

    def select(self, design: Design, survey: Survey) -> Selection:
        cells = grid_cells(design)
        survey.settle(box_of(cells))
        world = survey.read(cells)
        blocks = world.take(world.where(material_filter(design)))
        return Selection(cells, blocks, cells[world.indices == UNKNOWN])

    def reshaped(self, design: Design, moved: Design, old: Lattice, new: Lattice) -> Design:
        p2 = design.reference_point2 or old.origin
        side = sign(dot(between(old.origin, p2), old.normal))
        x, y, z = new.origin
        run = new.slope[0]  # Only whole runs lie exactly on the line.
        return replace(
            moved,
            reference_point1=new.step(run * max(1, (design.geometry_width - 1) // run)),
            reference_point2=new.beside(side) if side else (x, y + p2[1] - old.origin[1], z),
        )


def grid_cells(design: Design) -> Points:
    lattice = lattice_of(design)
    p2 = design.reference_point2 or lattice.origin
    side = sign(dot(between(lattice.origin, p2), lattice.normal))
    downward = side == 0 and p2[1] < lattice.origin[1]
    sizes = design.geometry_height, design.geometry_width, design.geometry_depth
    up, step, layer = np.indices(sizes).reshape(3, -1)
    return lattice.to_world(step, -up if downward else up, layer * (side or 1))


def _on_line(p0: Point, p1: Point, p2: Point) -> bool:
    line = between(p0, p1)
    return line != (0, 0) and dot(clockwise(line), between(p0, p2)) == 0
