"""The functions that read and write a gate's cells, cut into parts that each fit in a tick.

The score `gatesite.placed` of a cell is 0 while the gate ought to be there but found something in its way.
That is how a player's block is told from the gate's own, even if both are of one material.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from gates.blocks.volume import Point, as_point
from gates.datapack import entities
from gates.datapack.commands import INNER, Function, PackGate, charged, put, xyz
from gates.datapack.palette import CALL_COST, Palette

T = TypeVar("T")
PART_CELLS = 250
FAN_OUT = 8
DISPATCH_COST = 120  # Four levels of FAN_OUT tests reach the last part of the largest gate.
AGAIN = "#again gatesite.work"  # 1 after a part that ran to its end.
OBSTACLES = f"{INNER}:obstacles"


def _parts(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + PART_CELLS] for start in range(0, len(items), PART_CELLS)]


class Steps:
    """A step is a part of a frame, and the score `pos` counts the steps that lie behind a gate."""

    def __init__(self, gate: PackGate, palette: Palette) -> None:
        self.gate, self.palette = gate, palette
        self.footprint = gate.animation.footprint
        self.cells = [as_point(cell) for cell in self.footprint.cells.tolist()]
        self.scenery: list[int] = self.footprint.scenery.tolist()
        ticks = gate.animation.ticks
        bounds = [*np.flatnonzero(np.diff(ticks, prepend=-1)).tolist(), len(ticks)]
        self.steps = [part for frame in map(range, bounds, bounds[1:]) for part in _parts(frame)]

    def functions(self) -> Iterator[Function]:
        yield from self._motion()
        opened = self.gate.animation.pose(self.gate.animation.duration_ticks).indices
        for name, pose in ("check_open", self.footprint.closed), ("check_close", opened):
            path = np.flatnonzero(pose == self.footprint.scenery).tolist()
            yield from self._job(name, map(self._check, _parts(path)), len(_parts(path)), then=2)
        closed = _parts(np.flatnonzero(self.footprint.closed != self.footprint.scenery).tolist())
        yield from self._job("mend", map(self._mend, closed), len(closed), then=0)

    def _motion(self) -> Iterator[Function]:
        gate, animation = self.gate, self.gate.animation
        for number, step in enumerate(self.steps):
            span = slice(step[0], step[-1] + 1)
            tick, rows = animation.ticks[step[0]], self.footprint.rows[span].tolist()
            closer, opener = animation.changes[span, 3:].T.tolist()
            for name, early, old, new, start, end in (
                ("forward", f"..{tick - 1}", closer, opener, number, number + 1),
                ("back", f"{tick}..", opener, closer, number + 1, number),
            ):
                lines = [*self._change(rows, old, new), put(AGAIN, 1), *gate.put(pos=end)]
                wait = f"{gate.when(clock=early)} run return fail"
                yield gate.inner(f"{name}/{start}"), [wait, *self._jams(rows, new), *self._charged(lines)]
        yield from self._dispatch("forward", "pos", range(len(self.steps)))
        yield from self._dispatch("back", "pos", range(1, len(self.steps) + 1))

    def _jams(self, rows: list[int], new: list[int]) -> list[str]:
        taken = (self.cells[row] for row, after in zip(rows, new, strict=True) if after != self.scenery[row])
        jam = f"run return run function {self.gate.inner('jam')}"
        return charged([f"execute as {hung} {jam}" for hung in entities.hung_in(taken)], extra=20)

    def _charged(self, lines: list[str]) -> list[str]:
        return charged(lines, CALL_COST * sum(" run function " in line for line in lines))

    def _memory(self, cell: Point) -> str:
        # By position, not by row, so that it holds for the next export too.
        return f"#{self.gate.id}.{cell[0]}.{cell[1]}.{cell[2]} gatesite.placed"

    def forget_obstacles(self) -> list[str]:
        """Return the commands that make each block of the captured pose the gate's own again."""
        animation = self.gate.animation
        cells = animation.blocks(animation.duration_ticks if self.gate.captured_open else 0).cells
        return [f"scoreboard players reset {self._memory(as_point(cell))}" for cell in cells.tolist()]

    def _change(self, rows: list[int], old: list[int], new: list[int]) -> list[str]:
        lines, taken = [], []
        palette = self.palette
        for row, before, after in zip(rows, old, new, strict=True):
            cell, scenery = self.cells[row], self.scenery[row]
            at, memory = xyz(cell), self._memory(cell)
            if before != scenery:
                # Where one block follows another the cell is emptied first, so that no sign keeps old text.
                left = palette.place(at, scenery if after == scenery else 0)
                lines.append(
                    f"execute unless score {memory} matches 0 if block {at} {palette.own[before]} {left}"
                )
            if after == scenery:
                lines.append(f"scoreboard players reset {memory}")
            else:
                lines.append(f"execute store success score {memory} if block {at} {palette.free[scenery]}")
                lines.append(f"execute if score {memory} matches 1 {palette.place(at, after)}")
                taken.append(cell)
        return [*lines, *entities.mark(self.gate, taken)]

    def _check(self, rows: Sequence[int]) -> list[str]:
        note = f"run return run data modify storage {OBSTACLES} gate{self.gate.id} set"
        lines = [
            f"execute unless block {xyz(self.cells[row])} {self.palette.free[self.scenery[row]]} "
            f"{note} value [{','.join(map(str, self.cells[row]))}]"
            for row in rows
        ]
        for hung in entities.hung_in(self.cells[row] for row in rows):
            lines.append(f"execute if entity {hung} {note} from entity {hung} Pos")
        return lines

    def _mend(self, rows: Sequence[int]) -> list[str]:
        lines = []
        for row in rows:
            cell = self.cells[row]
            (hung,) = entities.hung_in([cell])
            if_free = (
                f"execute if block {xyz(cell)} {self.palette.free[self.scenery[row]]} unless entity {hung}"
            )
            lines.append(f"{if_free} run scoreboard players reset {self._memory(cell)}")
            lines.append(f"{if_free} {self.palette.place(xyz(cell), int(self.footprint.closed[row]))}")
        return [*lines, *entities.mark(self.gate, (self.cells[row] for row in rows))]

    def _job(self, name: str, parts: Iterator[list[str]], count: int, *, then: int) -> Iterator[Function]:
        """Yield parts that the score `part` walks through, and a last one that sets the phase `then`."""
        for number, lines in enumerate(parts):
            done = [put(AGAIN, 1), *self.gate.put(part=number + 1)]
            yield self.gate.inner(f"{name}/{number}"), self._charged([*lines, *done])
        yield self.gate.inner(f"{name}/{count}"), [put(AGAIN, 1), *self.gate.put(phase=then)]
        yield from self._dispatch(name, "part", range(count + 1))

    def _dispatch(self, name: str, score: str, values: range, node: str = "") -> Iterator[Function]:
        """Yield a tree of functions, whose root `name` calls `name/N` when the score is N."""
        width = 1
        while width * FAN_OUT < len(values):
            width *= FAN_OUT
        lines = []
        for start in range(0, len(values), width):
            group = values[start : start + width]
            child = f"{name}/{group[0]}" + (f"-{group[-1]}" if len(group) > 1 else "")
            test = self.gate.when(**{score: f"{group[0]}..{group[-1]}"})
            lines.append(f"{test} run return run function {self.gate.inner(child)}")
            if len(group) > 1:
                yield from self._dispatch(name, score, group, child)
        yield self.gate.inner(node or name), lines
