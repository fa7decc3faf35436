"""Sparse sets of cells and of blocks."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gates.blocks.state import Block, id_of
from gates.blocks.volume import Box, Indices, Point, Points, as_point

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Vector = tuple[float, float, float]


def points_of(points: Iterable[Sequence[int]] = ()) -> Points:
    return np.array(list(points), dtype=np.int64).reshape(-1, 3)


def box_of(points: Points) -> Box:
    """Return `Box.around(points)`; column by column is several times faster on long arrays."""
    return Box(as_point([c.min() for c in points.T]), as_point([c.max() for c in points.T]))


def keys_of(points: Points, origin: Point) -> Ints:
    """Return numbers that order cells by (y, x, z). They are unique within a million blocks of `origin`."""
    x, y, z = (column - start for column, start in zip(points.T, origin, strict=True))
    keys: Ints = (y << 42) + (x << 21) + z
    return keys


def distinct(points: Points) -> Points:
    """Return each cell once, by (y, x, z)."""
    if not len(points):
        return points
    return points[np.unique(keys_of(points, as_point(points[0])), return_index=True)[1]]


def among(points: Points, others: Points) -> Mask:
    """Tell for each point whether `others` holds it. Both lie within one gate's reach."""
    if not len(points) or not len(others):
        return np.zeros(len(points), dtype=np.bool_)
    origin = as_point(others[0])
    known, wanted = np.sort(keys_of(others, origin)), keys_of(points, origin)
    found: Mask = known.take(np.searchsorted(known, wanted), mode="clip") == wanted
    return found


def used_in(indices: Indices) -> list[int]:
    """Return the palette entries that occur, UNKNOWN aside."""
    if not len(indices):
        return []
    low, high = int(indices.min()), int(indices.max())
    if high - low < 2:  # Nothing lies between them, so counting can be saved.
        return list(range(max(low, 0), high + 1))
    return np.flatnonzero(np.bincount(indices + 1)[1:]).tolist()


def rate(palette: Sequence[Block], indices: Indices, rule: Callable[[Block], int], unknown: int = 0) -> Ints:
    """Apply a rule to every cell, calling it once for each block that occurs."""
    table = np.full(len(palette) + 1, unknown, dtype=np.int64)
    for index in used_in(indices):
        table[index] = rule(palette[index])
    return table[indices]


def palette_to_json(palette: Sequence[Block]) -> dict[str, Any]:
    return {
        "palette": [block.state for block in palette],
        "blockEntities": {str(index): block.entity for index, block in enumerate(palette) if block.entity},
    }


def palette_from_json(data: Mapping[str, Any]) -> list[Block]:
    entities = data.get("blockEntities") or {}
    return [Block(state, entities.get(str(index), "")) for index, state in enumerate(data["palette"])]


@dataclass(frozen=True, eq=False)
class BlockSet:
    """Blocks at distinct cells, in world coordinates."""

    cells: Points
    indices: Indices
    palette: list[Block]

    @classmethod
    def of(cls, blocks: Mapping[Point, Block]) -> Self:
        numbers = {block: number for number, block in enumerate(dict.fromkeys(blocks.values()))}
        indices = np.array([numbers[block] for block in blocks.values()], dtype=np.int32)
        return cls(points_of(blocks), indices, list(numbers))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        rows = np.array(data["blocks"], dtype=np.int64).reshape(-1, 4)
        return cls(rows[:, :3], rows[:, 3].astype(np.int32), palette_from_json(data))

    def to_json(self) -> dict[str, Any]:
        data = self.to_arrays()
        return data | {"blocks": data["blocks"].tolist()}

    def to_arrays(self) -> dict[str, Any]:
        """Return `to_json` with `blocks` as a NumPy array, which orjson writes far quicker than lists."""
        rows = np.ascontiguousarray(np.column_stack([self.cells, self.indices]))
        return {**palette_to_json(self.palette), "blocks": rows}

    def __len__(self) -> int:
        return len(self.cells)

    def to_dict(self) -> dict[Point, Block]:
        """Return the blocks by cell, in the order of the rows."""
        rows = zip(self.cells.tolist(), self.indices.tolist(), strict=True)
        return {(x, y, z): self.palette[index] for (x, y, z), index in rows}

    def materials(self) -> list[tuple[str, int]]:
        """Return each id with its count, most first."""
        counts: Counter[str] = Counter()
        for index, count in enumerate(np.bincount(self.indices).tolist()):
            if count:
                counts[id_of(self.palette[index].state)] += count
        return sorted(counts.items(), key=lambda item: (-item[1], item[0]))

    def where(self, rule: Callable[[Block], bool]) -> Mask:
        """Tell for each cell whether its block meets a rule. An UNKNOWN cell never does."""
        return rate(self.palette, self.indices, rule).astype(np.bool_)

    def take(self, rows: Mask | Ints) -> "BlockSet":
        return BlockSet(self.cells[rows], self.indices[rows], self.palette)

    def mapped(self, change: Callable[[Block], Block] = lambda block: block) -> "BlockSet":
        """Return the set with each block changed, and a sorted palette of only what occurs."""
        changed = {index: change(self.palette[index]) for index in used_in(self.indices)}
        numbers = {block: number for number, block in enumerate(sorted(set(changed.values())))}
        table = np.zeros(len(self.palette), dtype=np.int32)
        table[list(changed)] = [numbers[block] for block in changed.values()]
        return BlockSet(self.cells, table[self.indices], list(numbers))

    def joined(self, other: "BlockSet") -> "BlockSet":
        """Return the rows of both sets, which share no cell."""
        return BlockSet(
            np.concatenate([self.cells, other.cells]),
            np.concatenate([self.indices, other.indices + len(self.palette)]),
            self.palette + other.palette,
        )
