"""The functions that read and write a gate's cells, cut into parts that each fit in a tick."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from gates.blocks.volume import Point, as_point
from gates.datapack import entities
from gates.datapack.account import Account
from gates.datapack.commands import Function, PackGate, charged, put, spend
from gates.datapack.palette import Palette
from gates.datapack.runs import OBSTACLES, Line, Runs, runs_of
from gates.geometry import Animation

T = TypeVar("T")
PART_CELLS = 250  # Worlds store `pos`, which counts in these parts.
FAN_OUT = 8
SEARCH_COST = 3  # Of a line that looks for entities.
AGAIN = "#again gatesite.work"  # 1 after a part that ran to its end.
FINISHED = 2  # The value of AGAIN after the last part of a job.


class _Change(NamedTuple):
    before: int
    after: int
    scenery: int
    alone: int  # Its row if it cannot join a run, or else -1.

    @property
    def blocks_gained(self) -> int:
        return (self.after != self.scenery) - (self.before != self.scenery)


def _parts(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + PART_CELLS] for start in range(0, len(items), PART_CELLS)]


def steps_of(animation: Animation) -> list[Sequence[int]]:
    """Return the numbers of the changes that each step makes."""
    bounds = [*np.flatnonzero(np.diff(animation.ticks, prepend=-1)).tolist(), len(animation.ticks)]
    return [part for frame in map(range, bounds, bounds[1:]) for part in _parts(frame)]


def _searches(commands: Iterable[str]) -> list[Line]:
    return [Line(command, SEARCH_COST) for command in commands]


def _paid_for(lines: list[Line]) -> list[str]:
    return [spend(sum(line.cost for line in lines)), *(line.command for line in lines)]


class Steps:
    """A step is a part of a frame, and the score `pos` counts the steps that lie behind a gate."""

    def __init__(self, gate: PackGate, palette: Palette, account: Account | None = None) -> None:
        self.gate, self.palette = gate, palette
        self.runs = Runs(gate, palette, account)
        self.footprint = gate.animation.footprint
        self.cells = [as_point(cell) for cell in self.footprint.cells.tolist()]
        self.scenery: list[int] = self.footprint.scenery.tolist()
        self.steps = steps_of(gate.animation)

    def functions(self) -> Iterator[Function]:
        yield from self._motion()
        opened = self.gate.animation.pose(self.gate.animation.duration_ticks).indices
        for name, pose in ("closed", self.footprint.closed), ("open", opened):
            path = _parts(np.flatnonzero(pose == self.footprint.scenery).tolist())
            yield from self._job(f"check_from_{name}", map(self._check, path))
            own = _parts(np.flatnonzero(pose != self.footprint.scenery).tolist())
            blocks = pose.tolist()
            yield from self._job(f"tend_{name}", [self._tend(rows, blocks) for rows in own])
        yield from self.runs.functions()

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
                wait = f"{gate.when(clock=early)} run return fail"
                lines = _paid_for(self._change(rows, old, new))
                yield gate.inner(f"{name}/{start}"), [wait, *lines, put(AGAIN, 1), *gate.put(pos=end)]
        yield from self.dispatch("forward", "pos", range(len(self.steps)))
        yield from self.dispatch("back", "pos", range(1, len(self.steps) + 1))

    def _change(self, rows: list[int], old: list[int], new: list[int]) -> list[Line]:
        changes: list[tuple[Point, _Change]] = []
        taken = []
        for row, before, after in zip(rows, old, new, strict=True):
            alone = row if self.palette.has_function(after) else -1  # Such a block cannot be filled in.
            changes.append((self.cells[row], _Change(before, after, self.scenery[row], alone)))
            if after != self.scenery[row]:
                taken.append(self.cells[row])
        # What leaves goes first, so that a linked gate knows of its holes before it sets their blocks.
        runs = sorted(runs_of(changes), key=lambda run: run[1].blocks_gained)
        jam = f"run return run {self.gate.call('jam')}"
        return [
            *_searches(f"execute as {hung} {jam}" for hung in entities.hung_in(taken)),
            *(self.runs.change(run, *kind[:3]) for run, kind in runs),
            *_searches(entities.mark(self.gate, taken)),
        ]

    def _check(self, rows: Sequence[int]) -> list[Line]:
        note = f"run return run data modify storage {OBSTACLES} gate{self.gate.id} set from entity"
        path = runs_of((self.cells[row], self.palette.free[self.scenery[row]]) for row in rows)
        hung = entities.hung_in(self.cells[row] for row in rows)
        return [
            *(self.runs.check(run, free) for run, free in path),
            *_searches(f"execute as {one} {note} @s Pos" for one in hung),
        ]

    def _tend(self, rows: Sequence[int], pose: list[int]) -> list[Line]:
        runs = runs_of((self.cells[row], (pose[row], self.scenery[row])) for row in rows)
        return [self.runs.tend(run, *kind) for run, kind in runs]

    def _job(self, name: str, parts: Iterable[list[Line]]) -> Iterator[Function]:
        """Yield parts that the score `part` walks through, and a last one that says FINISHED."""
        count = 0
        for count, lines in enumerate(parts, start=1):
            done = [put(AGAIN, 1), *self.gate.put(part=count)]
            yield self.gate.inner(f"{name}/{count - 1}"), [*_paid_for(lines), *done]
        yield self.gate.inner(f"{name}/{count}"), [put(AGAIN, FINISHED)]
        yield from self.dispatch(name, "part", range(count + 1))

    def dispatch(self, name: str, score: str, values: range, node: str = "") -> Iterator[Function]:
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
                yield from self.dispatch(name, score, group, child)
        yield self.gate.inner(node or name), charged(lines)
