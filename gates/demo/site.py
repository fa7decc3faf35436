"""A building site: a volume, and ways to lay blocks in it."""

import math
from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np

from gates.blocks.catalogue import catalogue
from gates.blocks.state import AIR, Block, format_state, parse_state
from gates.blocks.volume import Box, Point, Volume

Column = tuple[int, int]  # x and z.
Mix = tuple[str, ...]  # States to choose from at random; repeat one to favour it.

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
MASONRY: Mix = ("stone_bricks",) * 12 + ("cracked_stone_bricks", "andesite", "mossy_stone_bricks")
MOSSY: Mix = ("mossy_stone_bricks", "mossy_cobblestone", "stone_bricks", "cobblestone")


def rectangle(x0: int, z0: int, x1: int, z1: int) -> set[Column]:
    return set(product(range(x0, x1 + 1), range(z0, z1 + 1)))


def disc(x: int, z: int, radius: float) -> set[Column]:
    reach = int(radius)
    square = rectangle(x - reach, z - reach, x + reach, z + reach)
    return {column for column in square if math.dist(column, (x, z)) <= radius}


def rim(area: set[Column]) -> set[Column]:
    """Return the columns of an area that have a side outside it."""
    return {(x, z) for x, z in area if any((x + dx, z + dz) not in area for dx, dz in STEPS.values())}


def grown(area: set[Column]) -> set[Column]:
    return area | {(x + dx, z + dz) for x, z in area for dx, dz in STEPS.values()}


class Site:
    """Starts as air. States are written without their namespace and default properties."""

    def __init__(self, box: Box) -> None:
        self.box = box
        # Seeded, so that every demo is the same castle.
        self.random = Random(1066)
        self._cells = np.zeros(box.size, dtype=np.int32)
        self._palette = {"air": 0}

    def columns(self) -> Iterator[Column]:
        xs, zs = (range(self.box.min[axis], self.box.max[axis] + 1) for axis in (0, 2))
        return product(xs, zs)

    def holds(self, point: Point, state: str) -> bool:
        return bool(self._cells[self._index(point)] == self._palette.get(state))

    def put(self, point: Point, state: str | Mix) -> None:
        chosen = state if isinstance(state, str) else self.random.choice(state)
        self._cells[self._index(point)] = self._palette.setdefault(chosen, len(self._palette))

    def extrude(self, area: set[Column], bottom: int, top: int, state: str | Mix) -> None:
        for (x, z), y in product(sorted(area), range(bottom, top + 1)):
            self.put((x, y, z), state)

    def fill(self, low: Point, high: Point, state: str | Mix) -> None:
        self.extrude(rectangle(low[0], low[2], high[0], high[2]), low[1], high[1], state)

    def volume(self) -> Volume:
        return Volume(self.box.min, self._cells, [AIR, *map(_complete, list(self._palette)[1:])])

    def _index(self, point: Point) -> tuple[int, ...]:
        return tuple(value - low for value, low in zip(point, self.box.min, strict=True))


def _complete(state: str) -> Block:
    """Write a state as the game saves it, with every property."""
    block_id, properties = parse_state(state)
    return Block(format_state(block_id, catalogue()[block_id].defaults | properties))
