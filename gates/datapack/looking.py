"""Finding out which pose the world shows. It reads a sample of the gate's cells, and writes no block."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from gates.blocks.volume import as_point
from gates.datapack.account import Account
from gates.datapack.cells import forget, remembered
from gates.datapack.commands import Function, PackGate, charged, put, xyz
from gates.datapack.palette import Palette
from gates.datapack.runs import COMPARE, MEND
from gates.datapack.scores import (
    BROKEN,
    CHECKING,
    FOUND,
    LACKS_BLOCK,
    MOVING,
    NO_POSE,
    OTHER_EXPORT,
    READY,
    STANDING,
    TAKEN_DOWN,
    TENDING,
    UNSEEN,
)
from gates.datapack.steps import PART_CELLS
from gates.datapack.trust import BEFORE_LOAD, LOST, SEEN

SAMPLE = 24  # Cells of each of the three kinds.
POSES = ("closed", "open")  # By the value of `rest`.
TOTAL = "#missing gatesite.work"
_THERE = "#there gatesite.work"


def _fingerprint(*parts: object) -> int:
    return crc32(repr(parts).encode()) >> 1  # Scores are signed.


def version_of(animation_id: str, dimension: str) -> int:
    """Return the score `animation` of a gate that has taken this animation."""
    # The size of a part belongs here, since it decides what `pos` means.
    return _fingerprint(animation_id, dimension, PART_CELLS)


def _missing(kind: str) -> str:
    return f"#missing_{kind} gatesite.work"


def _if_missing(**ranges: int | str) -> str:
    return " ".join(f"if score {_missing(kind)} matches {value}" for kind, value in ranges.items())


class Looking:
    """A gate's load, which takes over the scores that the world has, and its look at the world."""

    def __init__(
        self, gate: PackGate, palette: Palette, ends: list[dict[str, int]], account: Account | None
    ) -> None:
        """`ends` has the `pos` and `clock` of each pose."""
        self.gate, self.palette, self.ends, self.account = gate, palette, ends, account
        animation = gate.animation
        self.version = version_of(gate.animation_id, gate.dimension)
        self.shape = _fingerprint(gate.dimension, sorted(animation.blocks(0).to_dict()))
        self.samples = self._samples()

    def _samples(self) -> dict[str, list[tuple[int, int]]]:
        """Return rows and their blocks: where only one pose has that material, and where both have."""
        animation, family = self.gate.animation, self.palette.families()
        closed, scenery = animation.footprint.closed, animation.footprint.scenery
        opened = animation.pose(animation.duration_ticks).indices
        alike = family[closed] == family[opened]
        samples = {}
        for kind, pose, chosen in (
            ("closed", closed, ~alike & (closed != scenery)),
            ("open", opened, ~alike & (opened != scenery)),
            ("both", closed, alike & (closed != scenery) & (opened != scenery)),
        ):
            rows = np.flatnonzero(chosen)
            if len(rows) > SAMPLE:
                # With the first and the last, which are the first to go when a gate slides. An even stride
                # could keep to one column.
                between = np.random.RandomState(0).choice(rows[1:-1], SAMPLE - 2, replace=False)
                rows = np.sort([rows[0], *between, rows[-1]])
            samples[kind] = list(zip(rows.tolist(), pose[rows].tolist(), strict=True))
        return samples

    def functions(self) -> Iterator[Function]:
        for name, lines in (self._loading() | self._looking()).items():
            yield self.gate.inner(name), lines

    def _if_linked(self, *lines: str) -> tuple[str, ...]:
        return lines if self.account else ()

    def _loading(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        captured = int(gate.captured_open)
        other = f"unless score {gate.score('animation')} matches {self.version}"
        at_home = f"if score {gate.score('pos')} = {gate.score('home')}"
        return {
            "load": [
                f"execute unless score {gate.score('era')} matches ..0 run {call('first_load')}",
                # A new export takes over a gate that is closed in the same cells, or else stands as captured.
                f"{gate.when(pos=0, shape=self.shape)} {other} run {call('adopt_closed')}",
                f"execute {other} {at_home} run {call('adopt')}",
                f"{gate.when(stands=f'..{UNSEEN}')} {other} run {call('adopt')}",
                *self._if_linked(f"{gate.when(seen=SEEN)} run {put(gate.score('seen'), BEFORE_LOAD)}"),
                *gate.put(ready=LACKS_BLOCK, awake=0, reloaded=1),
                call("known"),
                f"{gate.when(ready=READY, broken=1)} run {gate.put(ready=BROKEN)[0]}",
                f"execute {other} unless score {gate.score('ready')} matches {LACKS_BLOCK} "
                f"run {gate.put(ready=OTHER_EXPORT)[0]}",
                put(_THERE, 0),
                f"execute in {gate.dimension} run {put(_THERE, 1)}",
                f"execute if score {_THERE} matches 0 run {call('no_dimension')}",
                call("look"),
                # The chunks may have been saved at another moment than the scores.
                f"{gate.when(phase=CHECKING)} run {call('check_again')}",
                f"{gate.when(phase=MOVING)} run {call('doubt')}",
                call("wake_if_busy"),
            ],
            "check_again": gate.put(phase=STANDING, asked=1),
            "doubt": [call("unjam"), *gate.put(task=COMPARE)],
            "first_load": [
                *gate.put(era=0, around=0, stands=UNSEEN, broken=0, asked=0, hold=0, task=0, part=0),
                *gate.put(heading=-1, beat=0),
                f"{gate.when(animation='0..')} run return run {call('upgrade')}",
                call("adopt"),
            ],
            # The first release kept the other scores, and marked a remembered cell with 0.
            "upgrade": [
                *gate.put(around=1, stands=FOUND),
                f"{gate.when(phase=TENDING)} run {gate.put(task=MEND)[0]}",
                f"execute unless {gate.arrived} run {gate.put(asked=1)[0]}",
            ],
            "adopt": [
                f"execute unless score {gate.score('shape')} matches {self.shape} run {call('new_shape')}",
                *gate.put(animation=self.version, shape=self.shape, home=self.ends[captured]["pos"]),
                *gate.put(phase=STANDING, mend=0, wait=0, hold=0, heading=-1, goal=captured),
                gate.copy("asked", "broken"),
                call(f"rest_{POSES[captured]}"),
            ],
            "new_shape": gate.put(stands=UNSEEN, broken=0),
            "adopt_closed": [call("adopt"), *gate.put(goal=0), call("rest_closed")],
            "rest_closed": gate.put(rest=0, wait=0, **self.ends[0]),
            "rest_open": gate.put(rest=1, **self.ends[1]),
            "forget": forget(gate),
        }

    def _count(self) -> list[str]:
        """Return the commands that count the missing blocks. One that a player's block kept out is not."""
        lines = []
        for kind, sample in self.samples.items():
            lines.append(put(_missing(kind), 0))
            for row, block in sample:
                cell = as_point(self.gate.animation.footprint.cells[row].tolist())
                lines.append(
                    f"execute unless block {xyz(cell)} {self.palette.own[block]} "
                    f"unless {remembered(self.gate, cell)} run scoreboard players add {_missing(kind)} 1"
                )
        return charged(lines, extra=50)

    def _looking(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        if_loaded = f"in {gate.dimension} if {call('loaded')}"
        size = {kind: len(sample) for kind, sample in self.samples.items()}
        whole_open = _if_missing(open=0, both=0, closed=size["closed"])
        return {
            # For a gate at rest. One that has been asked for something looks by itself.
            "look": [
                f"execute unless score {gate.score('phase')} matches {STANDING} run return fail",
                f"{gate.when(ready=OTHER_EXPORT, shape=self.shape)} {if_loaded} run {call('take_over_open')}",
                f"{gate.when(asked=1)} run return fail",
                f"{gate.when(ready=NO_POSE)} run {gate.put(ready=READY)[0]}",
                f"{gate.when(ready=READY)} {if_loaded} run {call('find_pose')}",
                gate.copy("goal", "rest"),
            ],
            # Another export left it open, and this one's open pose is the same.
            "take_over_open": [
                call("count_missing"),
                f"execute {whole_open} run {call('adopt_open')}",
            ],
            "adopt_open": [
                *gate.put(animation=self.version, home=self.ends[gate.captured_open]["pos"], ready=READY),
                call("rest_open"),
            ],
            "count_missing": self._count(),
            "find_pose": [
                f"execute if {call('shows_a_pose')} run return run {call('found')}",
                *self._if_linked(*gate.put(seen=LOST)),
                f"{gate.when(ready=READY)} run {gate.put(ready=NO_POSE)[0]}",
            ],
            "found": [*gate.put(stands=FOUND), *self._if_linked(*gate.put(seen=SEEN))],
            "shows_a_pose": [
                f"{gate.when(stands=TAKEN_DOWN, mend=0)} run return fail",
                f"{gate.when(stands=TAKEN_DOWN, reloaded=0)} run return fail",
                call("count_missing"),
                *self._judge(size),
                "return fail",
            ],
            **{f"found_{pose}": [call(f"rest_{pose}"), "return 1"] for pose in POSES},
            **{
                f"trust_{pose}": [self.account.on_trust, f"return run {call(f'found_{pose}')}"]
                for pose in POSES
                if self.account
            },
        }

    def _judge(self, size: dict[str, int]) -> Iterator[str]:
        gate = self.gate

        def plainly(pose: str, other: str) -> str:
            """Four in five of the pose's blocks stand, and nothing of the other pose."""
            ranges = {kind: f"..{size[kind] // 5}" for kind in (pose, "both")} | {other: str(size[other])}
            return f"{_if_missing(**ranges)} run return run {gate.call(f'found_{pose}')}"

        captured, other = POSES[::-1] if gate.captured_open else POSES
        unseen = gate.when(stands=UNSEEN)
        yield f"{unseen} {plainly(captured, other)}"
        if size[other] or size["both"]:  # An empty place is no sign of a gate.
            yield f"{unseen} {plainly(other, captured)}"
        # It is whole, and some blocks of its material stand in its way.
        whole = _if_missing(**{captured: "0", "both": "0", other: "1.."})
        yield f"{unseen} {whole} run return run {gate.call(f'found_{captured}')}"
        for rest, (pose, other) in enumerate((POSES, POSES[::-1])):
            # The scores may have been saved while it was broken, and the chunks while it stood.
            if size[pose] or size["both"]:
                yield f"{gate.when(stands=TAKEN_DOWN)} {plainly(pose, other)}"
            known = gate.when(stands=FOUND, rest=rest)
            # A crash can save the chunks without the scores. But a pose with no blocks of its own cannot be
            # seen to have gone, and what fills the doorway may be a player's wall.
            if size[pose] and self.account:
                yield from self._judge_linked(self.account, rest, size)
            elif size[pose]:
                yield f"{known} {plainly(other, pose)}"
            yield f"scoreboard players operation {TOTAL} = {_missing(pose)}"
            yield f"scoreboard players operation {TOTAL} += {_missing('both')}"
            total = size[pose] + size["both"]
            yield f"{known} if score {TOTAL} matches ..{total // 2} run return 1"
            if self.account:
                # It may have left out any of its blocks. Of the smaller pose, none need be left.
                most = total if self.account.shrinks_from(1 - rest) else total - 1
                is_short = gate.when(stands=FOUND, rest=rest, short=1, seen=f"{SEEN}..")
                yield f"{is_short} if score {TOTAL} matches ..{max(most, 0)} run return 1"

    def _judge_linked(self, account: Account, rest: int, size: dict[str, int]) -> Iterator[str]:
        """Yield the commands that find a linked gate in its other pose: see trust.py."""
        gate, (pose, other) = self.gate, POSES[::-1] if rest else POSES
        found, scores = f"found_{other}", {"stands": FOUND, "rest": rest}
        if account.shrinks_from(rest):
            found, scores = f"trust_{other}", scores | {"seen": BEFORE_LOAD}
        # A fifth of the other pose may be missing, or half if the gate has left out blocks.
        for part, more in (5, {}), (2, {"short": 1}):
            ranges = {kind: f"..{size[kind] // part}" for kind in (other, "both")} | {pose: str(size[pose])}
            yield f"{gate.when(**scores, **more)} {_if_missing(**ranges)} run return run {gate.call(found)}"
