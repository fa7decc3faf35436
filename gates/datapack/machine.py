"""What a gate does each tick, and the commands that admins and players give it.

A gate's scores outlive a restart and a new export:
  goal, rest  1 open, 0 closed: where it is to go, and where it last stood still
  phase       0 standing, 1 checking its path, 2 moving, 3 putting back missing blocks
  pos, clock  the steps that it has taken from closed, and its tick of opening
  part, mend  how far a check or a repair has come (-1: jammed), and whether a repair is asked for
  wait        ticks until it closes by itself
  animation, home, shape   which animation `pos` counts in, its captured `pos`, and its closed pose
  ready       1 may move, 0 the server lacks one of its blocks, 2 left open under another animation
  players     1 if players may use its trigger
"""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from gates.datapack import entities
from gates.datapack.commands import (
    BUDGET,
    INNER,
    TICK_BUDGET,
    Function,
    PackGate,
    charged,
    put,
    spend,
    within,
)
from gates.datapack.palette import Palette
from gates.datapack.steps import AGAIN, DISPATCH_COST, OBSTACLES, PART_CELLS, Steps
from gates.datapack.text import plain, write_snbt

OBJECTIVES = "goal rest phase pos clock part mend wait animation home shape ready players placed told work"
TRIGGER_REACH = 8
NEWS_REACH = 32
RETRY_TICKS = 200  # The least between two tries of a blocked auto-close, each of which tells those nearby.
LOADED = "#loaded gatesite.work"
OUT_OF_BUDGET = f"execute if score {BUDGET} matches ..0 run return fail"


def shared_functions() -> Iterator[Function]:
    """These are the same in every pack, so the packs of a server's worlds share one budget."""
    yield f"{INNER}:load", [f"scoreboard objectives add gatesite.{name} dummy" for name in OBJECTIVES.split()]
    yield f"{INNER}:tick", [put(BUDGET, TICK_BUDGET)]
    yield from entities.shared_functions()


def _fingerprint(*parts: object) -> int:
    return crc32(repr(parts).encode()) >> 1  # Scores are signed.


class Machine:
    def __init__(self, gate: PackGate) -> None:
        self.gate = gate
        self.palette = Palette(gate)
        self.steps = Steps(gate, self.palette)
        self.closed = {"pos": 0, "clock": 0}
        self.opened = {"pos": len(self.steps.steps), "clock": gate.animation.duration_ticks}
        self.near = f"{within(gate.animation.bounds, TRIGGER_REACH)},gamemode=!spectator"
        self.arrived = f"if score {gate.score('goal')} = {gate.score('rest')}"
        self.audience = f"@a[scores={{gatesite.told={gate.id}}}]"
        self.dismiss = f"scoreboard players reset {self.audience} gatesite.told"
        chunks = gate.animation.footprint.cells[:, [0, 2]] >> 4
        # As one number each: sorting whole rows would keep every other thread waiting for half a second.
        self.chunks = chunks[np.unique((chunks[:, 0] << 32) + chunks[:, 1], return_index=True)[1]].tolist()

    def functions(self) -> Iterator[Function]:
        gate = self.gate
        for name, lines in self._commands().items():
            yield gate.public(name), lines
        for name, lines in (self._loading() | self._ticking() | self._moving() | self._telling()).items():
            yield gate.inner(name), lines
        yield from entities.gate_functions(gate)
        yield from self.palette.functions()
        yield from self.steps.functions()

    def _call(self, name: str) -> str:
        return f"function {self.gate.inner(name)}"

    def _say(self, target: str, *parts: str | dict[str, str]) -> str:
        texts = [f"{plain(self.gate.name)} ", *parts]
        message = [{"text": text} if isinstance(text, str) else text for text in texts]
        return f"tellraw {target} {write_snbt({'text': '', 'color': 'gold', 'extra': message})}"

    def _commands(self) -> dict[str, list[str]]:
        gate = self.gate
        ask = f"execute unless function {gate.inner('ask')} run return fail"
        return {
            "open": [ask, *gate.put(goal=1, mend=0)],
            "close": [ask, *gate.put(goal=0)],
            "toggle": [
                f"{gate.when(goal=1)} run return run function {gate.public('close')}",
                f"function {gate.public('open')}",
            ],
            # It starts in the moving phase: no check, so it closes around whatever stands in the way.
            "repair": [ask, *gate.put(goal=0, mend=1, phase=2, part=0)],
            "reset": [self._call("adopt"), self._call("load"), *self.steps.forget_obstacles()],
            "allow_players": [
                f"scoreboard objectives add {gate.trigger} trigger",
                *gate.put(players=1),
                self._say("@s", f"now obeys players nearby who type /trigger {gate.trigger}"),
            ],
            "deny_players": [*gate.put(players=0), f"scoreboard objectives remove {gate.trigger}"],
        }

    def _loading(self) -> dict[str, list[str]]:
        gate, animation = self.gate, self.gate.animation
        # The size of a part belongs here, since it decides what `pos` means.
        version = _fingerprint(gate.animation_id, gate.dimension, PART_CELLS)
        shape = _fingerprint(gate.dimension, sorted(animation.blocks(0).to_dict()))
        home, is_open = (self.opened, 1) if gate.captured_open else (self.closed, 0)
        other = f"unless score {gate.score('animation')} matches {version}"
        at_home = f"if score {gate.score('pos')} = {gate.score('home')}"
        return {
            "load": [
                # A new export takes over a gate that is closed in the same cells, or else stands as captured.
                f"execute unless score {gate.score('animation')} matches 0.. run {self._call('adopt')}",
                f"{gate.when(pos=0, shape=shape)} {other} run {self._call('adopt_closed')}",
                f"execute {other} {at_home} run {self._call('adopt')}",
                *gate.put(ready=0),
                self._call("known"),
                f"execute {other} run {gate.put(ready=2)[0]}",
            ],
            "adopt": gate.put(
                animation=version,
                shape=shape,
                home=home["pos"],
                phase=0,
                mend=0,
                wait=0,
                goal=is_open,
                rest=is_open,
                **home,
            ),
            "adopt_closed": [self._call("adopt"), *gate.put(goal=0, rest=0, **self.closed)],
        }

    def _ticking(self) -> dict[str, list[str]]:
        gate = self.gate
        if_loaded = f"in {gate.dimension} if {self._call('loaded')}"
        asking = f"@a[{self.near},scores={{{gate.trigger}=1..}},limit=1]"
        loaded = [f"execute unless loaded {x * 16} 0 {z * 16} run return fail" for x, z in self.chunks]
        not_ready = f"execute unless score {gate.score('ready')} matches 1"
        counting = [f"{gate.when(wait='1..', goal=1, phase=0, ready=1)} run {self._call('count')}"]
        return {
            "tick": [
                f"{gate.when(players=1)} in {gate.dimension} run {self._call('listen')}",
                *(counting if gate.auto_close_ticks else []),
                f"{gate.when(phase=0)} {self.arrived} run return 1",
                OUT_OF_BUDGET,
                f"{gate.when(ready=1)} {if_loaded} run {self._call('work')}",
            ],
            "listen": [
                spend(10),
                f"execute as {asking} run function {gate.public('toggle')}",
                f"scoreboard players reset @a {gate.trigger}",
                f"scoreboard players enable @a[{self.near}] {gate.trigger}",
            ],
            "count": [
                f"scoreboard players remove {gate.score('wait')} 1",
                f"{gate.when(wait=0)} run {gate.put(goal=0)[0]}",
            ],
            "loaded": charged([*loaded, "return 1"], extra=8),
            "ask": [
                f"{not_ready} run return run {self._call('unready')}",
                f"execute if entity @s[type=minecraft:player] run {put('@s gatesite.told', gate.id)}",
                put(LOADED, 0),
                f"execute {if_loaded} run {put(LOADED, 1)}",
                f"execute if score {LOADED} matches 0 run "
                + self._say("@s", f"waits until its chunks in {gate.dimension} are loaded."),
                "return 1",
            ],
        }

    def _moving(self) -> dict[str, list[str]]:
        gate, call = self.gate, self._call
        clock, not_open = gate.score("clock"), f"..{gate.animation.duration_ticks - 1}"
        turn = [OUT_OF_BUDGET, spend(DISPATCH_COST + 30), put(AGAIN, 0)]
        again = f"execute if score {AGAIN} matches"
        return {
            "work": charged(
                [
                    f"{gate.when(phase=0)} run {call('start')}",
                    f"{gate.when(phase=1)} run {call('checking')}",
                    f"{gate.when(phase=2, goal=1, clock=not_open)} run scoreboard players add {clock} 1",
                    f"{gate.when(phase=2, goal=0, clock='1..')} run scoreboard players remove {clock} 1",
                    f"{gate.when(phase=2)} run {call('moving')}",
                    f"{gate.when(phase=3)} run {call('mending')}",
                ],
                extra=30,
            ),
            "start": gate.put(phase=1, part=0),
            "checking": [
                f"execute {self.arrived} run return run {gate.put(phase=0)[0]}",
                *turn,
                f"{gate.when(goal=1)} run {call('check_open')}",
                f"{gate.when(goal=0)} run {call('check_close')}",
                f"{again} 0 run return run {call('refuse')}",
                f"{gate.when(phase=1)} run {call('checking')}",
            ],
            "moving": [
                call("clear"),
                *turn,
                f"{gate.when(goal=1)} run {call('forward')}",
                f"{gate.when(goal=0)} run {call('back')}",
                f"{again} 1 run return run {call('moving')}",
                f"{gate.when(goal=1, **self.opened)} run {call('opened')}",
                f"{gate.when(goal=0, **self.closed)} run {call('closed')}",
            ],
            "mending": [
                call("clear"),
                *turn,
                call("mend"),
                f"{again} 1 if score {gate.score('phase')} matches 3 run {call('mending')}",
            ],
            "opened": [*gate.put(rest=1, phase=0, wait=gate.auto_close_ticks), self.dismiss],
            "closed": [
                *gate.put(rest=0, phase=0, wait=0, part=0),
                f"{gate.when(mend=1)} run {gate.put(phase=3)[0]}",
                *gate.put(mend=0),
                self.dismiss,
            ],
        }

    def _telling(self) -> dict[str, list[str]]:
        gate = self.gate
        obstacle = {"storage": OBSTACLES, "nbt": f"gate{gate.id}"}
        retry = gate.auto_close_ticks and max(gate.auto_close_ticks, RETRY_TICKS)
        lacking = "does not move: this server lacks one of its blocks. The server's log names it."
        stale = (
            "does not move: it was left open under another export, and this one would strand its blocks. "
            "Put the earlier pack back and close the gate. Or rebuild it by hand as it was captured, "
            f"and run /function {gate.public('reset')}"
        )
        return {
            "refuse": [
                f"scoreboard players operation {gate.score('goal')} = {gate.score('rest')}",
                *gate.put(phase=0, wait=retry),
                self._call("tell"),
            ],
            # Run as a painting or an item frame, at each tick for as long as it hangs in the way.
            "jam": [
                f"{gate.when(part=-1)} run return fail",
                *gate.put(part=-1),
                f"data modify storage {OBSTACLES} gate{gate.id} set from entity @s Pos",
                self._call("tell"),
            ],
            "tell": [
                put(f"@a[{within(gate.animation.bounds, NEWS_REACH)}] gatesite.told", gate.id),
                self._say(self.audience, "does not move: something is in its way at ", obstacle),
                self.dismiss,
            ],
            "unready": [
                f"{gate.when(ready=0)} run {self._say('@s', lacking)}",
                f"{gate.when(ready=2)} run {self._say('@s', stale)}",
                "return fail",
            ],
        }
