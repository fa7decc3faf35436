"""Two clicked corners become a plane grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from gates.blocks.view import WorldView
from gates.blocks.volume import UNKNOWN, Point, Points, as_point
from gates.geometry.cells import BlockSet, among, points_of
from gates.geometry.design import MAX_CELLS, Mode
from gates.geometry.lattice import Lattice, Level, between, clockwise, dot, nearest_facing, sign
from gates.geometry.traits import is_solid

FULLER_BY = 0.15  # How much fuller a slanted grid must be than the plain box, to be preferred.
WALL_HEIGHT = 4  # How far above a deck to look for the gatehouse.


@dataclass(frozen=True)
class _Grid:
    """A grid whose depth goes along its lattice's normal."""

    lattice: Lattice
    width: int
    height: int
    depth: int

    @classmethod
    def spanning(cls, start: Point, end: Point, line: Level, height: int) -> "_Grid":
        lattice = Lattice.along(start, line, between(start, end))
        step, _, layer = (int(part[0]) for part in lattice.to_local(points_of([end])))
        return cls(lattice, step + 1, height, layer + 1)

    @property
    def size(self) -> int:
        return self.width * self.height * self.depth

    def cells(self) -> Points:
        return self.lattice.to_world(*np.indices((self.width, self.height, self.depth)).reshape(3, -1))

    def at(self, step: int, layer: int) -> Point:
        return as_point(self.lattice.to_world(np.array([step]), np.array([0]), np.array([layer]))[0])

    def restarts(self) -> list["_Grid"]:
        """Return the ways to describe the same cells from each corner, along the same line."""
        grids = [self]
        for far_end, far_side in list(product((0, 1), repeat=2))[1:]:
            start = self.at(far_end * (self.width - 1), far_side * (self.depth - 1))
            line, normal = (
                clockwise(self.lattice.line, 2 * far_end),
                clockwise(self.lattice.normal, 2 * far_side),
            )
            grid = _Grid(Lattice(start, line, normal), self.width, self.height, self.depth)
            # A slanted grid's layers are staggered, so not every corner leads to the same cells.
            if self.lattice.is_cardinal or (
                self.size <= MAX_CELLS and among(grid.cells(), self.cells()).all()
            ):
                grids.append(grid)
        return grids

    def values(self, outward: Level) -> dict[str, Any]:
        steps = max(self.width - 1, 1)
        return {
            "geometry_definition_mode": Mode.PLANE_GRID,
            "anchor_point": self.lattice.origin,
            "reference_point1": self.lattice.step(steps),
            "reference_point2": self.at(0, max(self.depth - 1, 1)),
            "geometry_width": self.width,
            "geometry_height": self.height,
            "geometry_depth": self.depth,
            "face_direction": nearest_facing(outward),
        }


def suggest_grid(
    corner_a: Point,
    corner_b: Point,
    view: WorldView | None = None,
    viewer_position: Sequence[float] | None = None,
) -> dict[str, Any]:
    """Return the design values of the grid with these opposite corners.

    An upright gate faces the viewer. A flat one is hinged at the gatehouse, or else at the first corner.
    """
    bottom, height = min(corner_a[1], corner_b[1]), abs(corner_a[1] - corner_b[1]) + 1
    start, end = (corner_a[0], bottom, corner_a[2]), (corner_b[0], bottom, corner_b[2])
    to_viewer = (0, 0)
    if viewer_position is not None:
        # Doubled, which keeps the middle of the gate a whole number.
        x, z = (round(2 * viewer_position[axis]) - start[axis] - end[axis] - 1 for axis in (0, 2))
        to_viewer = x, z
    grid = _likeliest(start, end, height, view, to_viewer)
    if grid.depth * grid.lattice.layer_spacing > height and grid.width > 1:
        deck = _hinged(grid, end, view)
        return deck.values(deck.lattice.normal)

    outward = Lattice.along(start, grid.lattice.line, to_viewer, (0, -1), (-1, 0)).normal

    def preference(option: _Grid) -> tuple[bool, bool]:
        # p0 in the front layer, where a drawbridge has its hinge, and at the left end.
        return option.lattice.normal != outward, dot(option.lattice.line, clockwise(outward)) > 0

    return max(grid.restarts(), key=preference).values(outward)


def _likeliest(start: Point, end: Point, height: int, view: WorldView | None, to_viewer: Level) -> _Grid:
    x, z = span = between(start, end)
    if span == (0, 0):
        return _Grid.spanning(start, end, (0, 1) if abs(to_viewer[0]) > abs(to_viewer[1]) else (1, 0), height)
    box = _Grid.spanning(start, end, (sign(x), 0) if abs(x) >= abs(z) else (0, sign(z)), height)
    if box.depth == 1 and height > 1:
        return box
    diagonals = [(a, b) for a, b in product((1, -1), repeat=2) if dot((a, b), span) >= abs(a * z - b * x)]
    slanted = [_Grid.spanning(start, end, line, height) for line in diagonals]
    slanted.append(_Grid.spanning(start, end, span, height))
    # A flat square's diagonal is as full as the square, and hardly a gate.
    slanted = [grid for grid in slanted if height > 1 or grid.depth > 1]
    fullness = [_fullness(view, grid.cells()) if grid.size <= MAX_CELLS else None for grid in (box, *slanted)]
    if fullness[0] is None or box.depth == 1:
        thinner = height > 1 and slanted[0].depth < box.depth
        return slanted[0] if thinner else box
    best = max(share or 0 for share in fullness)
    options = zip((box, *slanted), fullness, strict=True)
    return next(grid for grid, share in options if (share or 0) >= best - FULLER_BY)


def _fullness(view: WorldView | None, cells: Points) -> float | None:
    """Return the share of the known cells that are solid, or None if none is known."""
    if view is None:
        return None
    world = BlockSet(cells, view.at(cells), view.palette)
    known = np.count_nonzero(world.indices != UNKNOWN)
    return float(np.count_nonzero(world.where(is_solid)) / known) if known else None


def _hinged(grid: _Grid, end: Point, view: WorldView | None) -> _Grid:
    """Return a flat grid as it starts from its hinge: the edge with the most wall above and behind it."""
    turned = _Grid.spanning(grid.lattice.origin, end, grid.lattice.normal, grid.height)
    # Without a wall to go by, a bridge is longer than it is wide.
    options = [*turned.restarts(), *grid.restarts()] if grid.lattice.is_cardinal else grid.restarts()
    if grid.size > MAX_CELLS:
        return options[0]

    def wall(option: _Grid) -> float:
        step, up, layer = np.indices((option.width + 2, WALL_HEIGHT, 2)).reshape(3, -1)
        return _fullness(view, option.lattice.to_world(step - 1, up + option.height, -layer)) or 0

    return max(options, key=wall)
