"""What a gate does each tick, and the commands that admins and players give it.

A command only notes what is wanted, in the scores of scores.py, and wakes the gate. The gate then looks at
the world, checks its path, and moves. It sleeps when there is nothing left to do.
"""

from collections.abc import Iterator

import numpy as np

from gates.datapack import awake, cells, entities, resuming, telling
from gates.datapack.account import DUE
from gates.datapack.commands import (
    OUT_OF_BUDGET,
    SHARED,
    Function,
    PackGate,
    charged,
    put,
    spend,
    within,
)
from gates.datapack.hooks import MOVING_EVERY, Hooks
from gates.datapack.looking import Looking
from gates.datapack.palette import Palette
from gates.datapack.runs import BUILD, COMPARE, MEND, OBSTACLES, REMOVE, SURVEY
from gates.datapack.scores import (
    BROKEN,
    CHECKING,
    FOUND,
    MOVING,
    NO_POSE,
    OBJECTIVES,
    READY,
    STANDING,
    TAKEN_DOWN,
    TENDING,
)
from gates.datapack.steps import AGAIN, FINISHED, Steps

LOAD = f"{SHARED}/load"  # It runs before each gate's own `load`.
TICK = awake.TICK
TRIGGER_REACH = 8
RETRY_TICKS = 200  # The least between two tries of a blocked auto-close, each of which tells those nearby.
NO_HOOKS = Hooks()
_TURN = (OUT_OF_BUDGET, spend(40), put(AGAIN, 0))
_AGAIN = f"execute if score {AGAIN} matches"


def shared_functions() -> Iterator[Function]:
    """These are the same in every pack, so the packs of a server's worlds share one queue and one budget."""
    objectives = [f"scoreboard objectives add gatesite.{name} dummy" for name in OBJECTIVES]
    yield LOAD, [*objectives, awake.EMPTY_QUEUE, put(telling.WARNED, 0)]
    for module in awake, cells, entities, telling:
        yield from module.shared_functions()


class Machine:
    def __init__(self, gate: PackGate, hooks: Hooks = NO_HOOKS) -> None:
        self.gate, self.hooks = gate, hooks
        self.palette = Palette(gate)
        self.steps = Steps(gate, self.palette, hooks.account)
        self.closed = {"pos": 0, "clock": 0}
        self.opened = {"pos": len(self.steps.steps), "clock": gate.animation.duration_ticks}
        self.if_loaded = f"in {gate.dimension} if {gate.call('loaded')}"

    def functions(self) -> Iterator[Function]:
        gate = self.gate
        for name, lines in self._commands().items():
            yield gate.public(name), lines
        for part in self._requests, self._ticking, self._starting, self._moving, self._tending:
            yield from ((gate.inner(name), lines) for name, lines in part().items())
        yield from ((gate.inner(name), lines) for name, lines in telling.gate_functions(gate).items())
        yield from Looking(gate, self.palette, [self.closed, self.opened], self.hooks.account).functions()
        yield from self.hooks.functions(gate)
        yield from entities.gate_functions(gate)
        yield from self.palette.functions()
        yield from self.steps.functions()
        yield from resuming.gate_functions(self.steps)

    def _on(self, event: str, **scores: int | str) -> list[str]:
        calls = self.hooks.calls(self.gate, event)
        return [f"{self.gate.when(**scores)} run {call}" for call in calls] if scores else calls

    def _set_if(self, score: str, value: int, **scores: int | str) -> str:
        return f"{self.gate.when(**scores)} run {put(self.gate.score(score), value)}"

    def _unless(self, score: str, value: int | str) -> str:
        return f"execute unless score {self.gate.score(score)} matches {value}"

    def _commands(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        ask = f"execute unless {call('ask')} run return fail"
        veto = [f"execute unless {one} run return fail" for one in self._on("before_open")]
        return {
            "open": [*veto, ask, *gate.put(goal=1), self._set_if("mend", 0, stands=FOUND), "return 1"],
            "close": [ask, *gate.put(goal=0), "return 1"],
            "toggle": [
                call("look"),
                f"{gate.when(goal=1)} run return run function {gate.public('close')}",
                f"return run function {gate.public('open')}",
            ],
            "repair": [
                f"execute unless {call('rebuild')} run return fail",
                *(gate.put(gift=DUE) if self.hooks.account else []),
                "return 1",
            ],
            "reset": [
                call("adopt"),
                *gate.put(stands=FOUND, broken=0, asked=0),
                call("forget"),
                call("load"),
            ],
            "allow_players": [
                f"scoreboard objectives add {gate.trigger} trigger",
                *gate.put(players=1),
                call("wake"),
                telling.say(gate, "@s", f"now obeys players nearby who type /trigger {gate.trigger}"),
            ],
            "deny_players": [*gate.put(players=0), f"scoreboard objectives remove {gate.trigger}"],
        }

    def _requests(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        return {
            "ask": [call("look"), f"return run {call('accept')}"],
            "accept": [
                f"{self._unless('ready', READY)} run return run {call('unready')}",
                *gate.put(asked=1),
                call("acknowledge"),
                call("wake"),
                "return 1",
            ],
            # A repair that gives a linked gate no new blocks.
            "rebuild": [
                call("look"),
                self._set_if("ready", READY, ready=f"{NO_POSE}..{BROKEN}"),
                f"execute unless {call('accept')} run return fail",
                *gate.put(goal=0, mend=1, broken=0),
                self._set_if("phase", STANDING, phase=CHECKING),
                "return 1",
            ],
            # Takes the gate's own blocks away, without drops, until `repair`.
            "break": [
                self._set_if("ready", READY, ready=f"{NO_POSE}..{BROKEN}"),
                f"{self._unless('ready', READY)} run return run {call('unready')}",
                *gate.put(broken=1, ready=BROKEN, asked=1, mend=0, wait=0, hold=0),
                gate.copy("goal", "rest"),
                call("wake"),
                "return 1",
            ],
            # Puts back the missing blocks of a gate at rest, open or closed. It fails for any other.
            "mend": [
                f"{gate.when(phase=STANDING, asked=0)} {self.if_loaded} run return run {call('mend_now')}",
                "return fail",
            ],
            "mend_now": [
                call("look"),
                self._set_if("ready", READY, ready=NO_POSE, stands=FOUND),
                f"{self._unless('ready', READY)} run return fail",
                *gate.put(phase=TENDING, task=MEND, part=0),
                call("wake"),
                "return 1",
            ],
        }

    def _ticking(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        near = f"{within(gate.animation.bounds, TRIGGER_REACH)},gamemode=!spectator"
        asking = f"@a[{near},scores={{{gate.trigger}=1..}},limit=1]"
        chunks = gate.animation.footprint.cells[:, [0, 2]] >> 4
        # As one number each: sorting whole rows would keep every other thread waiting for half a second.
        chunks = chunks[np.unique((chunks[:, 0] << 32) + chunks[:, 1], return_index=True)[1]]
        loaded = [f"execute unless loaded {x * 16} 0 {z * 16} run return fail" for x, z in chunks.tolist()]
        counting: list[dict[str, int | str]] = []
        if gate.auto_close_ticks:
            counting.append({"wait": "1..", "goal": 1, "phase": STANDING, "ready": READY})
        busy = [gate.when(phase="1.."), gate.when(asked=1), gate.when(players=1)]
        busy += [gate.when(**scores) for scores in counting]
        return {
            "wake": awake.wake(gate),
            "wake_if_busy": [f"{test} run return run {call('wake')}" for test in busy],
            "tick": [
                *gate.put(awake=0),
                f"{gate.when(players=1)} in {gate.dimension} run {call('listen')}",
                *(f"{gate.when(**scores)} run {call('count')}" for scores in counting),
                call("take_turn"),
                call("wake_if_busy"),
            ],
            "take_turn": [
                f"{gate.when(phase=STANDING, asked=0)} run return 1",
                OUT_OF_BUDGET,
                f"{gate.when(ready=READY)} {self.if_loaded} run return run {call('work')}",
                f"{gate.when(ready=f'{NO_POSE}..{BROKEN}')} {self.if_loaded} run {call('work')}",
            ],
            "listen": [
                spend(10),
                f"execute as {asking} run {self.hooks.on_trigger or 'function ' + gate.public('toggle')}",
                put(f"@a {gate.trigger}", 0),
                f"scoreboard players enable @a[{near}] {gate.trigger}",
            ],
            "count": [
                f"scoreboard players remove {gate.score('wait')} 1",
                self._set_if("asked", 1, wait=0),
                self._set_if("goal", 0, wait=0),
            ],
            "loaded": charged([*loaded, "return 1"], extra=8),
            "work": charged(
                [
                    f"{gate.when(phase=f'{STANDING}..{CHECKING}')} run {call('prepare')}",
                    f"{gate.when(phase=MOVING)} run {call('advance')}",
                    f"{gate.when(phase=TENDING)} run {call('tending')}",
                    *self._on("worked"),
                ],
                extra=60,
            ),
        }

    def _starting(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        retry = gate.auto_close_ticks and max(gate.auto_close_ticks, RETRY_TICKS)
        return {
            "prepare": [
                f"{gate.when(phase=STANDING)} run {call('start')}",
                f"{gate.when(phase=CHECKING)} run {call('checking')}",
            ],
            "start": [
                *gate.put(asked=0, part=0, task=0),
                call("find_pose"),
                f"{gate.when(broken=1)} run return run {call('take_down')}",
                f"{gate.when(mend=1)} run return run {call('restore')}",
                f"{self._unless('ready', READY)} run {call('tell_unready')}",
                f"{self._unless('ready', READY)} run return run {call('stay')}",
                *gate.put(phase=CHECKING),
                self._set_if("task", SURVEY, around="1.."),
                self._set_if("around", 2, around=1),
            ],
            "stay": [gate.copy("goal", "rest"), *gate.put(phase=STANDING, hold=0), call("dismiss")],
            "checking": [
                f"execute if {gate.arrived} run return run {call('stay')}",
                *_TURN,
                f"{gate.when(task=SURVEY)} run return run {call('surveying')}",
                f"{gate.when(rest=0)} run {call('check_from_closed')}",
                f"{gate.when(rest=1)} run {call('check_from_open')}",
                f"{_AGAIN} 0 run return run {call('refuse')}",
                f"{_AGAIN} 1 run return run {call('checking')}",
                f"{gate.when(hold='1..')} run return run {gate.put(hold=2)[0]}",
                f"data remove storage {OBSTACLES} gate{gate.id}",
                *gate.put(phase=MOVING, part=0),
            ],
            # A gate that remembers cells goes cell by cell. Here it finds out whether it still has to.
            "surveying": [
                call("tend"),
                f"{_AGAIN} {FINISHED} run {call('surveyed')}",
                call("checking"),
            ],
            "surveyed": [f"{gate.when(around=2)} run {call('forget')}", *gate.put(task=0, part=0)],
            "refuse": [call("tell_obstacle"), *self._on("jammed"), call("stay"), *gate.put(wait=retry)],
        }

    def _moving(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        clock, duration = gate.score("clock"), gate.animation.duration_ticks
        turned = f"unless score {gate.score('heading')} = {gate.score('goal')}"
        beating = [
            f"scoreboard players remove {gate.score('beat')} 1",
            *self._on("moving", beat="..0", part="0..", broken=0),
            self._set_if("beat", MOVING_EVERY, beat="..0"),
        ]
        # What was asked for on the way is done in the same tick.
        then = f"{gate.when(mend=1)} run {call('start')}", f"{gate.when(broken=1)} run {call('start')}"
        stop = gate.put(phase=STANDING, heading=-1, hold=0, asked=0)
        return {
            "advance": [
                f"{gate.when(task=f'{COMPARE}..')} unless {call('resume')} run return fail",
                f"{gate.when(broken=0)} {turned} run {call('set_off')}",
                *(beating if self.hooks.moving else []),
                f"{gate.when(goal=1, clock=f'..{duration - 1}')} run scoreboard players add {clock} 1",
                f"{gate.when(goal=0, clock='1..')} run scoreboard players remove {clock} 1",
                f"{gate.when(broken=1)} run {call('rush')}",
                call("moving"),
            ],
            # A gate that breaks on its way returns at once, since only its two poses can be taken down.
            "rush": [*gate.put(clock=0), self._set_if("clock", duration, goal=1)],
            "set_off": [gate.copy("heading", "goal"), *gate.put(beat=MOVING_EVERY + 1), *self._on("started")],
            "moving": [
                call("clear"),
                *_TURN,
                f"{gate.when(goal=1)} run {call('forward')}",
                f"{gate.when(goal=0)} run {call('back')}",
                f"{_AGAIN} 1 run return run {call('stepped')}",
                f"{gate.when(goal=1, **self.opened)} run return run {call('opened')}",
                f"{gate.when(goal=0, **self.closed)} run {call('closed')}",
            ],
            "stepped": [f"{gate.when(part=-1)} run {call('unjam')}", call("moving")],
            "opened": [
                *gate.put(rest=1, wait=gate.auto_close_ticks),
                *stop,
                call("dismiss"),
                *self._on("opened", broken=0),
                then[1],
            ],
            "closed": [
                *gate.put(rest=0, wait=0),
                *stop,
                call("dismiss"),
                *self._on("closed", broken=0),
                *then,
            ],
            # Run as a painting or an item frame, at each tick for as long as it hangs in the way.
            "jam": [
                f"{gate.when(part=-1)} run return fail",
                *gate.put(part=-1),
                f"data modify storage {OBSTACLES} gate{gate.id} set from entity @s Pos",
                call("tell_obstacle"),
                *self._on("jammed"),
            ],
            "unjam": [*gate.put(part=0), f"data remove storage {OBSTACLES} gate{gate.id}"],
        }

    def _tending(self) -> dict[str, list[str]]:
        gate, call = self.gate, self.gate.call
        return {
            "take_down": [
                call("stay"),
                f"{gate.when(stands=FOUND)} run return run {call('start_removing')}",
                f"{self._unless('stands', TAKEN_DOWN)} run {call('removed')}",
            ],
            "start_removing": gate.put(phase=TENDING, task=REMOVE),
            "restore": [
                *gate.put(ready=READY),
                f"data remove storage {OBSTACLES} gate{gate.id}",
                # Without a check, so it closes around whatever stands in the way.
                f"{gate.when(stands=FOUND, rest=1, goal=0)} run return run {gate.put(phase=MOVING)[0]}",
                *gate.put(phase=TENDING, task=MEND, mend=0),
                f"{gate.when(stands=FOUND)} run return 1",
                # No block there is the gate's, whatever its material.
                *gate.put(task=BUILD),
                call("rest_closed"),
                call("forget"),
            ],
            "tend": [
                f"{gate.when(rest=0)} run {call('tend_closed')}",
                f"{gate.when(rest=1)} run {call('tend_open')}",
            ],
            "tending": [
                call("clear"),
                *_TURN,
                call("tend"),
                f"{_AGAIN} 1 run return run {call('tending')}",
                *gate.put(phase=STANDING),
                call("dismiss"),
                f"{gate.when(task=REMOVE)} run return run {call('removed')}",
                f"execute unless {gate.arrived} run {gate.put(asked=1)[0]}",
                self._set_if("stands", FOUND, task=BUILD),
                *self._on("respawned", task=BUILD),
            ],
            "removed": [
                *gate.put(stands=TAKEN_DOWN, reloaded=0),
                self._set_if("goal", 0, broken=1),
                call("rest_closed"),
                call("forget"),
                *self._on("broken"),
            ],
        }
