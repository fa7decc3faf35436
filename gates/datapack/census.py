"""Counting the blocks that a gate lacks, for each kind of drop, at rest or in motion. It writes no block."""

from collections.abc import Hashable, Iterable, Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gates.blocks.volume import Point, as_point
from gates.datapack.commands import Function, PackGate, put, xyz
from gates.datapack.drops import Drop
from gates.datapack.palette import FREE, Palette
from gates.datapack.runs import BUILD, ONE_CELL, REMOVE, Run, runs_of
from gates.datapack.scores import BROKEN, FOUND, MOVING, NO_POSE, READY, TENDING
from gates.datapack.steps import steps_of

FRESH = "gatesite.fresh"  # The tag of items that blocks have dropped in the last tick.
IN_A_HOLE = "gatesite.in_a_hole"  # Of those that lie where the gate lacks a block.
# A count must fit in one tick. A gate with more runs in a pose is counted without regard to material.
MOST_RUNS = 500
MOST_RUNS_IN_MOTION = 2000
MOST_CHANGES = 50_000
RUN_COST = 14
_STANDING = "#standing gatesite.work"

Stay = tuple[int, int, str]  # A cell's row, its block, and the range of `pos` for which it holds that.


def missing(kind: int) -> str:
    """Return the score in which the function `census` leaves its count."""
    return f"#lacking{kind} gatesite.work"


class Census:
    def __init__(self, gate: PackGate) -> None:
        self.gate, self.footprint = gate, gate.animation.footprint
        palette = Palette(gate)
        states = [spellings[0] for spellings in palette.states]
        self.drops = self.materials = palette.drops
        self.waterlogged = ["waterlogged=true" in state for state in states]
        self.counters: dict[tuple[str, ...], str] = {}
        poses = self.footprint.closed, gate.animation.pose(gate.animation.duration_ticks).indices
        stays = [list(self._stays_at_rest(pose)) for pose in poses]
        self.poses = [self._runs(some) for some in stays]
        self.by_material = max(map(len, self.poses)) <= MOST_RUNS
        if not self.by_material:
            blocks = {block for some in stays for _, block, _ in some}
            items = sorted({item for block in blocks for item in self.drops[block].items})
            self.drops = [Drop(tuple(items), 1)] * len(states)
            self.poses = [self._runs(some) for some in stays]
        is_small = len(gate.animation.changes) <= MOST_CHANGES
        self.motion = self._runs(self._stays_in_motion()) if is_small else []
        self.kinds = sorted({drop for runs in (*self.poses, self.motion) for _, drop, _ in runs})
        self.cost = RUN_COST * min(MOST_RUNS, max(map(len, self.poses))) + 4 * len(self.kinds) + 20

    def materials_of(self, kind: Drop) -> list[Drop]:
        """Return the drops that are counted as one kind. Unless it counts `by_material`, those are all."""
        if self.by_material:
            return [kind]
        return sorted({drop for drop in self.materials if set(drop.items) <= set(kind.items)})

    def _stays_at_rest(self, pose: NDArray[Any]) -> Iterator[Stay]:
        rows = np.flatnonzero(pose != self.footprint.scenery)
        return ((row, block, "") for row, block in zip(rows.tolist(), pose[rows].tolist(), strict=True))

    def _stays_in_motion(self) -> Iterator[Stay]:
        rows, blocks = self.footprint.rows.tolist(), self.gate.animation.changes[:, 4].tolist()
        scenery = self.footprint.scenery.tolist()
        held = {row: (block, 0) for row, block, _ in self._stays_at_rest(self.footprint.closed)}
        for pos, step in enumerate(steps_of(self.gate.animation), start=1):
            for change in step:
                row = rows[change]
                if before := held.pop(row, None):
                    yield row, before[0], f"{before[1]}..{pos - 1}"
                if blocks[change] != scenery[row]:
                    held[row] = blocks[change], pos
        yield from ((row, block, f"{since}..") for row, (block, since) in held.items())

    def _runs(self, stays: Iterable[Stay]) -> list[tuple[Run, Drop, str]]:
        cells: list[tuple[Point, tuple[Drop, str, Hashable]]] = []
        for row, block, span in stays:
            # Such a block leaves water, which a count of whole runs would take for the block.
            alone = row if self.waterlogged[block] else None
            cells.append((as_point(self.footprint.cells[row].tolist()), (self.drops[block], span, alone)))
        return [(run, drop, span) for run, (drop, span, _) in runs_of(cells)]

    def _counter(self, size: Point, drop: Drop) -> str:
        """Return the function that counts a run from its corner."""
        lacking, volume = missing(self.kinds.index(drop)), prod(size)
        dx, dy, dz = (length - 1 for length in size)
        if size == ONE_CELL:
            lines = [f"execute unless block ~ ~ ~ #{FREE} run return 1"]
        else:
            lines = [
                # A box that is compared with itself gives the number of its blocks that are not air.
                f"execute store result score {_STANDING} if blocks ~ ~ ~ ~{dx} ~{dy} ~{dz} ~ ~ ~ masked",
                f"execute if score {_STANDING} matches {volume} run return 1",
                f"scoreboard players operation {lacking} -= {_STANDING}",
            ]
        here = f"type=minecraft:item,tag={FRESH},dx={dx},dy={dy},dz={dz}"
        lines += [
            f"scoreboard players add {lacking} {volume}",
            f"execute align xyz run tag @e[{here}] add {IN_A_HOLE}",
        ]
        return self.counters.setdefault(tuple(lines), self.gate.inner(f"census/{len(self.counters)}"))

    def _count(self, runs: list[tuple[Run, Drop, str]], most: int) -> list[str]:
        if len(runs) > most:
            return ["return fail"]
        lines = [
            f"{self.gate.when(pos=span) if span else 'execute'} positioned {xyz(run.corner)} "
            f"run function {self._counter(run.size, drop)}"
            for run, drop, span in runs
        ]
        return [*lines, "return 1"]

    def functions(self) -> Iterator[Function]:
        """`census` fails if the gate cannot be counted now."""
        gate, call = self.gate, self.gate.call
        ready = gate.score("ready")
        yield (
            gate.inner("census"),
            [
                f"execute unless score {gate.score('stands')} matches {FOUND} run return fail",
                f"execute unless score {ready} matches {READY} "
                f"unless score {ready} matches {NO_POSE}..{BROKEN} run return fail",
                f"{gate.when(phase=TENDING, task=f'{BUILD}..{REMOVE}')} run return fail",
                f"execute unless {call('loaded')} run return fail",
                *(put(missing(kind), 0) for kind in range(len(self.kinds))),
                f"{gate.when(phase=MOVING)} run return run {call('census/moving')}",
                f"{gate.when(rest=1)} run return run {call('census/open')}",
                f"return run {call('census/closed')}",
            ],
        )
        for name, runs in zip(("closed", "open"), self.poses, strict=True):
            yield gate.inner(f"census/{name}"), self._count(runs, MOST_RUNS)
        yield gate.inner("census/moving"), self._count(self.motion, MOST_RUNS_IN_MOTION)
        yield from ((name, list(lines)) for lines, name in self.counters.items())
