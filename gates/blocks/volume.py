"""Boxes of cells and the blocks in them. North is -z, east is +x and up is +y."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gates.blocks.state import Block

Point = tuple[int, int, int]
Points = NDArray[np.int64]  # Shape (n, 3).
Indices = NDArray[np.int32]  # Into a palette, or UNKNOWN.
Slices = tuple[slice, ...]

UNKNOWN = -1  # No source covers the cell. This is not air.
SECTION = 16
WORLD_BORDER = 30_000_000


def as_point(values: NDArray[np.int64] | list[int] | tuple[int, ...]) -> Point:
    """Return three numbers as a point of plain integers."""
    x, y, z = values
    return int(x), int(y), int(z)


def _runs(low: int, high: int) -> Iterator[tuple[int, slice, slice]]:
    """`Box.parts` along one axis."""
    for key in range(low // SECTION, high // SECTION + 1):
        start = key * SECTION
        first, end = max(low, start), min(high + 1, start + SECTION)
        yield key, slice(first - start, end - start), slice(first - low, end - low)


@dataclass(frozen=True)
class Box:
    """The cells from `min` to `max`, both included."""

    min: Point
    max: Point

    @classmethod
    def around(cls, points: Points | list[Point]) -> Self:
        """Return the smallest box that holds the points; there must be at least one."""
        return cls(as_point(np.min(points, axis=0)), as_point(np.max(points, axis=0)))

    @classmethod
    def of_size(cls, origin: Point, size: tuple[int, ...]) -> Self:
        return cls(origin, as_point([low + side - 1 for low, side in zip(origin, size, strict=True)]))

    @classmethod
    def of_section(cls, key: Point) -> Self:
        return cls.of_size(as_point([SECTION * part for part in key]), (SECTION,) * 3)

    @property
    def size(self) -> Point:
        return as_point([high - low + 1 for low, high in zip(self.min, self.max, strict=True)])

    @property
    def cell_count(self) -> int:
        return math.prod(self.size)

    def grown(self, by: int) -> "Box":
        return Box(as_point([low - by for low in self.min]), as_point([high + by for high in self.max]))

    def overlap(self, other: "Box") -> "Box | None":
        """Return the cells that both boxes hold, or None."""
        low, high = list(map(max, self.min, other.min)), list(map(min, self.max, other.max))
        if any(a > b for a, b in zip(low, high, strict=True)):
            return None
        return Box(as_point(low), as_point(high))

    def slices(self, origin: Point) -> Slices:
        """Return where this box lies in an array whose first cell is at `origin`."""
        return tuple(slice(a - o, b - o + 1) for a, b, o in zip(self.min, self.max, origin, strict=True))

    def section_keys(self) -> Iterator[Point]:
        """Yield the coordinates of the 16 x 16 x 16 sections that the box touches."""
        x, y, z = (range(a // SECTION, b // SECTION + 1) for a, b in zip(self.min, self.max, strict=True))
        return product(x, y, z)

    def parts(self) -> Iterator[tuple[Point, Slices, Slices]]:
        """Yield each section's key, with where the cells that it shares lie in it and in this box."""
        for x, y, z in product(*map(_runs, self.min, self.max)):
            yield (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])

    def to_json(self) -> dict[str, list[int]]:
        return {"min": list(self.min), "max": list(self.max)}


@dataclass(frozen=True, eq=False)
class Volume:
    """A dense box of blocks. `cells[x, y, z]` indexes `palette`, or is UNKNOWN."""

    origin: Point
    cells: Indices
    palette: list[Block]

    @property
    def box(self) -> Box:
        return Box.of_size(self.origin, self.cells.shape)

    def block_at(self, point: Point) -> Block | None:
        """Return the block at a world position inside the box; None if it is unknown."""
        index = int(self.cells[tuple(p - o for p, o in zip(point, self.origin, strict=True))])
        return None if index == UNKNOWN else self.palette[index]
