"""The animation document, and the poses that follow from it alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gates.blocks.state import Block
from gates.blocks.volume import Box, Indices, Point, Points, as_point
from gates.geometry.cells import BlockSet, Ints, Vector, keys_of, palette_from_json, palette_to_json

FORMAT = 1
Rows = NDArray[np.int32]  # Each starts with x, y, z relative to the anchor.


def _rows(data: Any, width: int) -> Rows:
    return np.array(data, dtype=np.int32).reshape(-1, width)


class Footprint(NamedTuple):
    """Every cell that an animation touches, by (y, x, z)."""

    cells: Points
    closed: Indices  # What each holds at tick 0.
    scenery: Indices  # What each holds without the gate.
    rows: Ints  # The cell of each change.


@dataclass(frozen=True, eq=False)
class Animation:
    anchor: Point
    duration_ticks: int
    tick_rate: int
    palette: list[Block]  # Entry 0 is air.
    closed: Rows  # x, y, z, state.
    beneath: Rows  # x, y, z, state: the scenery of closed cells, where it is not air.
    changes: Rows  # x, y, z, from, to; in order of time.
    ticks: Ints  # Of each change.
    barriers: Rows  # x, y, z.
    bounds: Box
    push: Vector

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        frames = [_rows(frame["changes"], 5) for frame in data["frames"]]
        ticks = np.array([frame["tick"] for frame in data["frames"]], dtype=np.int64)
        x, y, z = data["push"]
        return cls(
            anchor=as_point(data["anchor"]),
            duration_ticks=data["durationTicks"],
            tick_rate=data.get("tickRate", 1),
            palette=palette_from_json(data),
            closed=_rows(data["closed"], 4),
            beneath=_rows(data.get("beneath", []), 4),
            changes=np.concatenate([_rows([], 5), *frames]),
            ticks=ticks.repeat([len(frame) for frame in frames]),
            barriers=_rows(data["barriers"], 3),
            bounds=Box(as_point(data["bounds"]["min"]), as_point(data["bounds"]["max"])),
            push=(x, y, z),
        )

    def to_json(self) -> dict[str, Any]:
        """Return the document. `closed` and each frame's `changes` are NumPy arrays."""
        return {
            "format": FORMAT,
            "anchor": list(self.anchor),
            "durationTicks": self.duration_ticks,
            "tickRate": self.tick_rate,
            **palette_to_json(self.palette),
            "closed": self.closed,
            "beneath": self.beneath.tolist(),
            "frames": [{"tick": tick, "changes": changes} for tick, changes in self.frames()],
            "bounds": self.bounds.to_json(),
            "push": list(self.push),
            "barriers": self.barriers.tolist(),
        }

    def frames(self) -> list[tuple[int, Rows]]:
        """Return each frame's tick and changes."""
        starts = np.flatnonzero(np.diff(self.ticks, prepend=-1))
        return list(zip(self.ticks[starts].tolist(), np.split(self.changes, starts)[1:], strict=True))

    @cached_property
    def footprint(self) -> Footprint:
        parts = self.closed, self.beneath, self.changes
        offsets = np.concatenate([part[:, :3] for part in parts], dtype=np.int64)
        _, first, rows = np.unique(keys_of(offsets, (0, 0, 0)), return_index=True, return_inverse=True)
        closed_rows, beneath_rows, rows = np.split(rows, np.cumsum([len(part) for part in parts[:2]]))
        # A cell's first mention says what it holds at tick 0: a closed block, or the `from` of a change.
        closed = np.concatenate([part[:, 3] for part in parts])[first]
        scenery = closed.copy()
        scenery[closed_rows] = 0
        scenery[beneath_rows] = self.beneath[:, 3]
        return Footprint(offsets[first] + self.anchor, closed, scenery, rows)

    def pose(self, tick: int) -> BlockSet:
        """Return what every cell that the gate ever touches holds at a tick of opening, air included."""
        done = np.searchsorted(self.ticks, min(max(tick, 0), self.duration_ticks), side="right")
        values = self.footprint.closed.copy()
        values[self.footprint.rows[:done]] = self.changes[:done, 4]  # Of repeated rows, the last is assigned.
        return BlockSet(self.footprint.cells, values, self.palette)

    def broken(self) -> BlockSet:
        """Return the cells of `pose` with their scenery alone."""
        return BlockSet(self.footprint.cells, self.footprint.scenery, self.palette)

    def blocks(self, tick: int) -> BlockSet:
        """Return the gate's own blocks at a tick of opening."""
        pose = self.pose(tick)
        return pose.take(pose.indices != self.footprint.scenery)
