"""A gate in a linked pack: it takes Gatesite's orders, and reports how it stands.

Orders go through the same functions as operators' commands, so the link never places a block itself.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

from gates.datapack import link, scores
from gates.datapack.commands import Function, PackGate, put, spend
from gates.datapack.hooks import Hooks
from gates.datapack.link import STORAGE, raise_event, score
from gates.datapack.runs import OBSTACLES, REMOVE
from gates.datapack.scores import FOUND, MOVING, READY, STANDING, TAKEN_DOWN, TENDING, UNSEEN

ROOM_FOR_REPORTS = link.QUEUE_SIZE - 64  # The rest of the queue is kept for players.
AIRLOCK_TRIES = 50  # One every two ticks. The game closes a gate a little later than Gatesite's clock.
_STATE = score("state")
_FROM_ZERO = "motion", "opening", "reported", "holes"


class Order(IntEnum):
    CLOSE = 0
    OPEN = 1
    BREAK = 2
    REPAIR = 3  # Close around any obstacle, and put back missing blocks.
    MEND = 4  # Only put back missing blocks. It is no new motion.
    REPORT = 5  # Nor is this: say again how it stands.


class Reported(IntEnum):
    CLOSED = 1
    OPEN = 2
    CLOSING = 3
    OPENING = 4
    JAMMED = 5
    BROKEN = 6
    UNLOADED = 7
    NO_POSE = 8
    OTHER_EXPORT = 9
    NO_DIMENSION = 10
    LACKS_BLOCK = 11


def with_reports(hooks: Hooks, gate: PackGate) -> Hooks:
    return replace(hooks, worked=[*hooks.worked, spend(90), gate.call("link/report")])


def at_load(gate: PackGate) -> list[str]:
    return [
        f"data modify {STORAGE} gates append value {{gate:{gate.id}}}",
        *(f"scoreboard players add {gate.score(name)} 0" for name in _FROM_ZERO),
        f"{gate.when(opening='1..')} run schedule function {gate.inner('link/retry')} 2t",
    ]


def gate_functions(gate: PackGate) -> Iterator[Function]:
    for name, lines in (_obeying(gate) | _reporting(gate)).items():
        yield gate.inner(f"link/{name}"), lines


def _obeying(gate: PackGate) -> dict[str, list[str]]:
    call, repair = gate.call, gate.call("rebuild")
    is_new = f"execute unless {call('link/take')} run return fail"
    # Only a gate that the pack has taken down is ever built. One that it has not found, never.
    rebuild = [f"{gate.when(broken=1)} run {repair}", f"{gate.when(stands=TAKEN_DOWN)} run {repair}"]
    close, report = f"function {gate.public('close')}", call("link/report")

    def ordered(batch: str) -> str:
        return f"scoreboard players operation {gate.score('ordered')} = {score(batch)}"

    orders = {
        Order.CLOSE: [is_new, *rebuild, close, ordered("batch"), report],
        Order.OPEN: [
            is_new,
            *rebuild,
            *gate.put(opening=AIRLOCK_TRIES),
            ordered("batch_open"),
            call("link/retry"),
        ],
        Order.BREAK: [is_new, *gate.put(breaking=1), call("look"), report],
        Order.REPAIR: [
            is_new,
            *rebuild,
            close,
            f"{gate.when(ready=READY, stands=FOUND)} run {repair}",
            report,
        ],
        Order.REPORT: [*gate.put(reported=0), report],
        Order.MEND: [call("look"), f"{gate.when(ready=READY, stands=FOUND)} run {call('mend')}"],
    }
    return {f"order/{order:d}": lines for order, lines in orders.items()} | {
        "take": [
            f"execute if score {gate.score('motion')} = {score('motion')} run return fail",
            f"scoreboard players operation {gate.score('motion')} = {score('motion')}",
            *gate.put(reported=0, breaking=0, opening=0),
            f"execute unless score {gate.score('phase')} matches {MOVING} "
            f"run data remove storage {OBSTACLES} gate{gate.id}",
            "return 1",
        ],
        "retry": [
            f"{gate.when(opening=0)} run return fail",
            f"scoreboard players remove {gate.score('opening')} 1",
            f"execute if function {gate.public('open')} run {put(gate.score('opening'), 0)}",
            f"execute unless score {gate.score('ready')} matches {READY} run {put(gate.score('opening'), 0)}",
            # It is still being taken down, and `open` has taken back the repair that must follow.
            f"{gate.when(phase=TENDING, task=REMOVE, broken=0)} run {put(gate.score('mend'), 1)}",
            f"{gate.when(opening='1..')} run schedule function {gate.inner('link/retry')} 2t",
            report,
        ],
        "break": [
            f"{gate.when(stands=UNSEEN)} run return fail",
            f"execute if {call('break')} run {put(gate.score('breaking'), 0)}",
        ],
    }


def _reporting(gate: PackGate) -> dict[str, list[str]]:
    call = gate.call
    unloaded = f"in {gate.dimension} unless {call('loaded')}"
    busy = gate.when(asked=1), gate.when(phase=f"{STANDING + 1}..")
    states: list[tuple[str, int]] = [
        (gate.when(ready=scores.LACKS_BLOCK), Reported.LACKS_BLOCK),
        (gate.when(ready=scores.OTHER_EXPORT), Reported.OTHER_EXPORT),
        (gate.when(ready=scores.NO_DIMENSION), Reported.NO_DIMENSION),
        *((f"{test} {unloaded}", Reported.UNLOADED) for test in busy),
        (gate.when(phase=MOVING, part=-1), Reported.JAMMED),
        (gate.when(phase=MOVING, goal=1), Reported.OPENING),
        (gate.when(phase=MOVING, goal=0), Reported.CLOSING),
        # It is about to do something, and reports after that.
        *((test, 0) for test in (*busy, gate.when(opening="1.."))),
        (gate.when(broken=1), Reported.BROKEN),
        (gate.when(ready=scores.NO_POSE), Reported.NO_POSE),
        (gate.when(stands=UNSEEN), Reported.UNLOADED),
        (f"execute if data storage {OBSTACLES} gate{gate.id}", Reported.JAMMED),
        (gate.when(rest=1), Reported.OPEN),
    ]
    obstacle = (
        f"{link.when(state=f'{Reported.JAMMED:d}')} run data modify {STORAGE} event.obstacle "
        f"set from storage {OBSTACLES} gate{gate.id}"
    )
    values = {"state": _STATE, "tick": gate.score("clock")}
    values |= {name: gate.score(name) for name in ("motion", "rest", "holes")}
    same_holes = f"if score {gate.score('holes')} = {gate.score('reported_holes')}"
    return {
        "visit": [
            f"{link.when(forget=1)} run {put(gate.score('reported'), 0)}",
            call("look"),
            call("link/report"),
        ],
        "state": [*(f"{test} run return {state:d}" for test, state in states), f"return {Reported.CLOSED:d}"],
        "report": [
            f"{gate.when(breaking=1)} run {call('link/break')}",
            f"execute store result score {_STATE} run {call('link/state')}",
            f"{link.when(state=0)} run return fail",
            f"execute if score {_STATE} = {gate.score('reported')} {same_holes} run return fail",
            f"{link.when(size=f'{ROOM_FOR_REPORTS}..')} run return run {put(score('behind'), 1)}",
            f"scoreboard players operation {gate.score('reported')} = {_STATE}",
            gate.copy("reported_holes", "holes"),
            *raise_event("gate", f"data modify {STORAGE} event.gate set value {gate.id}", obstacle, **values),
        ],
    }
