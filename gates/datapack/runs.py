"""Runs: boxes of cells that are all treated alike, each by one line.

The line tries the whole box at once. Only if that cannot be done safely does it go cell by cell (cells.py).
Both ways work by relative coordinates, so runs of one size and material share their functions.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from gates.blocks.volume import Point
from gates.datapack import entities
from gates.datapack.account import Account
from gates.datapack.cells import THEIRS, WALK
from gates.datapack.commands import INNER, Function, PackGate, boxes_of, put, spend, xyz
from gates.datapack.palette import CALL_COST, Palette

Kind = TypeVar("Kind", bound=Hashable)
OBSTACLES = f"{INNER}:obstacles"
LONGEST = 32  # It bounds the length of a command, and how deeply a walk calls itself.
RUN_COST = 12
ONE_CELL = (1, 1, 1)
# The score `task` says what is done in the cells of a pose. A survey only looks for remembered cells.
MEND, BUILD, REMOVE, SURVEY = 1, 2, 3, 4
COMPARE, SEARCH = 5, 6  # For a gate in motion: see resuming.py.


class Run(NamedTuple):
    corner: Point
    size: Point


class Line(NamedTuple):
    command: str
    cost: int  # Without a walk, which pays for itself.


def runs_of(cells: Iterable[tuple[Point, Kind]]) -> Iterator[tuple[Run, Kind]]:
    by_kind: dict[Kind, list[Point]] = defaultdict(list)
    for cell, kind in cells:
        by_kind[kind].append(cell)
    for kind, alike in by_kind.items():
        for box in boxes_of(alike):
            spans = (range(low, high + 1, LONGEST) for low, high in zip(box.min, box.max, strict=True))
            for x, y, z in product(*spans):
                dx, dy, dz = (min(LONGEST, end - at + 1) for at, end in zip((x, y, z), box.max, strict=True))
                yield Run((x, y, z), (dx, dy, dz)), kind


def _relative(offset: Iterable[int]) -> str:
    return " ".join(f"~{part or ''}" for part in offset)


def _cost(size: Point) -> int:
    rows = prod(size) // next((length for length in size if length > 1), 1)
    return RUN_COST + prod(size) + 6 * rows


class Runs:
    def __init__(self, gate: PackGate, palette: Palette, account: Account | None) -> None:
        self.gate, self.palette, self.account = gate, palette, account
        self._names: dict[tuple[str, ...], str] = {}

    def functions(self) -> Iterator[Function]:
        """Yield what the lines call. Ask for this after the last line."""
        return ((name, list(lines)) for lines, name in self._names.items())

    def _define(self, folder: str, *lines: str) -> str:
        return self._names.setdefault(lines, self.gate.inner(f"{folder}/{len(self._names)}"))

    def _all(self, size: Point, blocks: str) -> str:
        """Return the condition that each cell of a box holds one of `blocks`."""
        if size == ONE_CELL:
            return f"block ~ ~ ~ {blocks}"
        axis = max(number for number, length in enumerate(size) if length > 1)
        x, y, z = (1 if number == axis else length for number, length in enumerate(size))
        step = [int(number == axis) for number in range(3)]
        if (x, y, z) == ONE_CELL:
            offsets = ([part * along for part in step] for along in range(size[axis]))
            tests = " ".join(f"if block {_relative(offset)} {blocks}" for offset in offsets)
        else:
            tests = f" positioned {_relative(step)} ".join(
                [f"if {self._all((x, y, z), blocks)}"] * size[axis]
            )
        return f"function {self._define('all', f'execute {tests} run return 1', 'return fail')}"

    def _walk(self, run: Run, *lines: str) -> str:
        """Return the command that runs `lines` in each cell."""
        (x, y, z), (dx, dy, dz) = run.corner, (length - 1 for length in run.size)
        each = self._define("cell", *lines)
        box = f"x:$(x),y:$(y),z:$(z),dx:{dx},dy:{dy},dz:{dz}"
        walk = self._define("walk", f'$function {WALK} {{gate:{self.gate.id},each:"{each}",{box}}}')
        return f"function {walk} {{x:{x},y:{y},z:{z}}}"

    def _charge(self, block: int, is_missing: str) -> list[str]:
        """Return the commands that put a block on the account, if the `execute` finds it missing."""
        if not self.account:
            return []
        charge = self.account.charge(self.palette.drops[block])
        return [spend(8), f"{is_missing} if score {THEIRS} matches 0 run {charge}"]

    def _leave_out(self, block: int, instead: str, when: str = "execute") -> list[str]:
        """Return the commands that end a function with `instead`, if the gate owes such a block."""
        if not self.account:
            return []
        has_none = self.account.leaves_out(self.palette.drops[block])
        return [f"{when} if score {THEIRS} matches 0 if {has_none} run return run {instead}"]

    def _fail_if_owed(self, block: int) -> list[str]:
        if not self.account:
            return []
        return [f"execute if {self.account.owes(self.palette.drops[block])} run return fail"]

    def change(self, run: Run, before: int, after: int, scenery: int) -> Line:
        """Return the line that takes a run through one frame."""
        palette = self.palette
        whole = self._define(
            "run",
            f"{self.gate.when(around='1..')} run return fail",
            *self._change_at_once(run.size, before, after, scenery),
            "return 1",
        )
        lines = []
        if before != scenery:
            # Where one block follows another the cell is emptied first, so that no sign keeps old text.
            left = palette.place(scenery if after == scenery else 0)
            lines += self._charge(before, f"execute unless block ~ ~ ~ {palette.own[before]}")
            lines.append(
                f"execute if score {THEIRS} matches 0 if block ~ ~ ~ {palette.own[before]} run {left}"
            )
        lines.append(put(THEIRS, int(after != scenery)))
        if after != scenery:
            lines.append(f"execute if block ~ ~ ~ {palette.free[scenery]} run {put(THEIRS, 0)}")
            lines += self._leave_out(after, "return 1" if before == scenery else palette.place(scenery))
            lines.append(f"execute if score {THEIRS} matches 0 run {palette.place(after)}")
        return Line(
            f"execute positioned {xyz(run.corner)} unless function {whole} run {self._walk(run, *lines)}",
            _cost(run.size) + CALL_COST * palette.has_function(after),
        )

    def _change_at_once(self, size: Point, before: int, after: int, scenery: int) -> Iterator[str]:
        palette = self.palette
        fill = f"fill ~ ~ ~ {_relative(length - 1 for length in size)}"
        own, state = palette.own[before], palette.states[after][0]
        if after != scenery:
            yield from self._fail_if_owed(after)
        elif self.account:  # Holes are charged cell by cell.
            yield f"execute unless {self._all(size, own)} run return fail"
        if after == scenery and size == ONE_CELL:
            yield f"execute if block ~ ~ ~ {own} run {palette.place(after)}"
        elif after == scenery:
            yield f"{fill} {state} replace {own} strict"
        else:
            expected = palette.free[scenery] if before == scenery else own
            yield f"execute unless {self._all(size, expected)} run return fail"
            if before != scenery and (palette.has_function(before) or palette.has_function(after)):
                yield f"{fill} {palette.states[0][0]} strict"
            yield palette.place(after) if size == ONE_CELL else f"{fill} {state} strict"

    def check(self, run: Run, free: str) -> Line:
        """Return the line that notes an obstacle in a run, and then ends its function."""
        note = f"data modify storage {OBSTACLES} gate{self.gate.id} set value [$(x),$(y),$(z)]"
        walk = self._walk(run, f"$execute unless block ~ ~ ~ {free} run {note}")
        blocked = f"positioned {xyz(run.corner)} unless {self._all(run.size, free)}"
        return Line(f"execute {blocked} run return run {walk}", _cost(run.size))

    def tend(self, run: Run, block: int, scenery: int) -> Line:
        """Return the line that does the gate's `task` in a run of a pose."""
        gate, palette = self.gate, self.palette
        own = palette.own[block]
        sound = f"{gate.when(task=MEND)} if {self._all(run.size, own)} run return 1"
        setting = [*self._leave_out(block, "return 1"), palette.place(block), entities.mark_here(gate)]
        place = self._define("cell", put(THEIRS, 0), *setting)
        empty = f"if block ~ ~ ~ {palette.free[scenery]} align xyz unless entity {entities.HUNG_HERE}"
        ours = f"if score {THEIRS} matches 0 if block ~ ~ ~ {own}"
        walk = self._walk(
            run,
            *self._charge(block, f"{gate.when(task=REMOVE)} unless block ~ ~ ~ {own}"),
            *self._charge(block, f"{gate.when(task=MEND)} {empty}"),
            *self._leave_out(block, palette.place(scenery), f"{gate.when(task=MEND)} if block ~ ~ ~ {own}"),
            f"{gate.when(task=REMOVE)} {ours} run {palette.place(scenery)}",
            f"{gate.when(task=BUILD)} run {put(THEIRS, 1)}",
            f"{gate.when(task=f'{MEND}..{BUILD}')} {empty} run function {place}",
        )
        whole = self._define("run", *self._fail_if_owed(block), sound, "return fail")
        return Line(
            f"execute positioned {xyz(run.corner)} unless function {whole} run {walk}", _cost(run.size)
        )
