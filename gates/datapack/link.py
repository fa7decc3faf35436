"""The pack's end of the link: a queue of events, the poll that reads it, and the orders that come back.

docs/link-protocol.md describes the protocol. These functions are the same in every linked pack of a server.
"""

from collections.abc import Iterator

from gates.datapack.access import tell
from gates.datapack.commands import INNER, Function

VERSION = 1  # Raise it when Gatesite cannot work with the packs that it exported before.
LINK = f"{INNER}:link"
STORAGE = f"storage {INNER}:io"
PACKS, ORDERED = f"{LINK}/packs", f"{LINK}/ordered"  # Function tags, to which each pack adds one.
QUEUE_SIZE = 256
EVENTS_PER_POLL = 16  # So that the answer fits in one packet.
VISITS_PER_POLL = 12  # While all gates are compared. Otherwise one.
PATIENCE_TICKS = 100
OBJECTIVES = {
    "link": "the scores of `score`",
    "motion": "the motionId of a gate's last order",
    "reported": "the state that a gate last reported, or 0",
    "reported_holes": "the `holes` that it last reported",
    "breaking": "1 while an order to break waits for the gate to be found",
    "opening": "how often an order to open will still be tried, while an airlock refuses it",
    "ordered": "the `batch` of a gate's last order to close, or one more to open",
}


def score(name: str) -> str:
    return f"#{name} gatesite.link"


def when(**scores: int | str) -> str:
    return "execute " + " ".join(f"if score {score(name)} matches {value}" for name, value in scores.items())


def _set(**scores: int | str) -> list[str]:
    return [f"scoreboard players set {score(name)} {value}" for name, value in scores.items()]


def _store(path: str, source: str) -> str:
    return f"execute store result {STORAGE} {path} int 1 run scoreboard players get {source}"


# A condition for a player's request. While Gatesite is away, it fails and tells them so.
IS_HEARD = f"function {LINK}/is_heard"


def raise_event(kind: str, *more: str, **scores: str) -> list[str]:
    """Return the commands that send Gatesite an event, with these scores, and the executor if a player.

    `more` are commands that add values below `event` in STORAGE; keep them short and flat. The last command
    fails if the queue is full. `gates.link.handlers.on_game_event` receives it.
    """
    return [
        f'data modify {STORAGE} event set value {{kind:"{kind}"}}',
        *(_store(f"event.{name}", source) for name, source in scores.items()),
        *more,
        f"function {LINK}/raise",
    ]


def shared_functions() -> Iterator[Function]:
    for part in _session, _queue, _poll, _orders, _holders:
        yield from ((f"{LINK}/{name}", lines) for name, lines in part().items())


def _session() -> dict[str, list[str]]:
    return {
        "version": [f"return {VERSION}"],
        # A start may follow a crash, which brings back events that were handled. So each load begins anew.
        "load": [
            *(f"scoreboard objectives add gatesite.{name} dummy" for name in OBJECTIVES),
            f"data modify {STORAGE} loaded set value {{}}",
            *(f"data modify {STORAGE} {name} set value []" for name in ("gates", "unvisited")),
            *_set(epoch=0, session=0, poll=0, time=0, heard_until=-1, comparing=0, behind=0, forget=0),
            f"scoreboard players add {score('batch')} 0",
            f"function {LINK}/empty_queue",
        ],
        "tick": [f"scoreboard players add {score('time')} 1"],
        "hello": [
            f"$execute unless score {score('epoch')} matches $(epoch) run function {LINK}/empty_queue",
            *(f"${line}" for line in _set(epoch="$(epoch)", session="$(session)")),
            f"function {LINK}/compare",
            *_set(forget=1),  # Each gate reports, also if it has said the same before.
        ],
        "is_heard": [
            f"execute if score {score('time')} <= {score('heard_until')} run return 1",
            tell("Gatesite", "is not connected to this server, so gates do not answer. Try again later."),
            "return fail",
        ],
    }


def _queue() -> dict[str, list[str]]:
    return {
        "empty_queue": [f"data modify {STORAGE} queue set value []", *_set(size=0, last=0, done=0, lost=0)],
        "raise": [
            f"{when(size=f'{QUEUE_SIZE}..')} run return run function {LINK}/full",
            *(f"scoreboard players add {score(name)} 1" for name in ("size", "last")),
            _store("event.number", score("last")),
            _store("event.time", score("time")),
            f"execute if entity @s[type=minecraft:player] run data modify {STORAGE} event.player "
            "set from entity @s UUID",
            f"data modify {STORAGE} queue append from {STORAGE} event",
            "return 1",
        ],
        "full": [
            f"scoreboard players add {score('lost')} 1",
            tell("Gatesite", "has too many requests waiting. Try again in a moment."),
            "return fail",
        ],
        "drop_handled": [
            f"execute unless score {score('done')} < {score('handled')} run return 1",
            f"{when(size=0)} run return 1",
            f"data remove {STORAGE} queue[0]",
            f"scoreboard players remove {score('size')} 1",
            f"scoreboard players add {score('done')} 1",
            f"function {LINK}/drop_handled",
        ],
    }


def _poll() -> dict[str, list[str]]:
    visit = f"function {LINK}/visit_next"
    told = ("poll", "epoch", "session", "time", "last", "lost", "comparing")
    return {
        # A paused server has the functions of a new pack, but has not run its load. Nothing may use them.
        "is_loaded": [
            f"data modify {STORAGE} out set value {{version:{VERSION},packs:[]}}",
            f"function #{PACKS}",
            f"execute if data {STORAGE} out.unloaded run return fail",
            "return 1",
        ],
        "poll": [
            f"execute unless function {LINK}/is_loaded run return 1",
            f"scoreboard players add {score('poll')} 1",
            f"{when(session='1..')} run function {LINK}/listen",
            *(_store(f"out.{name}", score(name)) for name in told),
            f"execute store result {STORAGE} out.players int 1 if entity @a",
            f"data modify {STORAGE} out.events set value []",
            f"{when(size='1..')} run function {LINK}/copy_events",
            "return 1",
        ],
        "copy_events": [
            f"{when(size=f'{index + 1}..')} run data modify {STORAGE} out.events "
            f"append from {STORAGE} queue[{index}]"
            for index in range(EVENTS_PER_POLL)
        ],
        "listen": [
            f"scoreboard players operation {score('heard_until')} = {score('time')}",
            f"scoreboard players add {score('heard_until')} {PATIENCE_TICKS}",
            f"{when(behind=1, comparing=0)} run function {LINK}/compare",
            f"{when(comparing=1, size=f'..{EVENTS_PER_POLL}')} run return run function {LINK}/visit_several",
            f"{when(comparing=0)} run {visit}",
        ],
        "compare": [
            f"data modify {STORAGE} unvisited set from {STORAGE} gates",
            *_set(comparing=1, behind=0),
        ],
        "visit_several": [f"{when(comparing=1)} run {visit}"] * VISITS_PER_POLL,
        # Gates take turns at being looked at, which finds what has changed without a motion.
        "visit_next": [
            f"execute unless data {STORAGE} unvisited[0] run data modify {STORAGE} unvisited "
            f"set from {STORAGE} gates",
            f"execute if data {STORAGE} unvisited[0] run function {LINK}/visit with {STORAGE} unvisited[0]",
            f"data remove {STORAGE} unvisited[0]",
            f"execute unless data {STORAGE} unvisited[0] run function {LINK}/all_visited",
        ],
        "visit": [f"$function {INNER}:$(gate)/link/visit"],
        "all_visited": _set(comparing=0, forget=0),
    }


def _orders() -> dict[str, list[str]]:
    return {
        "orders": [
            # Not from a process that has lost its lease, nor meant for the pack before a reload.
            f"$execute unless score {score('session')} matches $(session) run return fail",
            f"execute unless function {LINK}/is_loaded run return fail",
            f"${_set(handled='$(handled)')[0]}",
            f"$scoreboard players remove {score('lost')} $(lost)",
            f"function {LINK}/drop_handled",
            f"$data modify {STORAGE} orders set value $(orders)",
            f"execute unless data {STORAGE} orders[0] run return 1",
            f"scoreboard players add {score('batch')} 2",
            f"scoreboard players operation {score('batch_open')} = {score('batch')}",
            f"scoreboard players add {score('batch_open')} 1",
            f"function {LINK}/next_order",
            f"function #{ORDERED}",
            "return 1",
        ],
        "next_order": [
            f"function {LINK}/order with {STORAGE} orders[0]",
            f"data remove {STORAGE} orders[0]",
            f"execute if data {STORAGE} orders[0] run function {LINK}/next_order",
        ],
        "order": [f"${_set(motion='$(m)')[0]}", f"$function {INNER}:$(g)/link/order/$(w)"],
    }


def _holders() -> dict[str, list[str]]:
    """A player's team is in no data that a pack can copy. So Gatesite names those that matter, and tags."""
    return {
        "matches": [
            *_set(matches=0),
            f"$data modify {STORAGE} tests set value $(tests)",
            f"$execute as $(player) run function {LINK}/next_test",
            f"return run scoreboard players get {score('matches')}",
        ],
        "next_test": [
            f"scoreboard players operation {score('matches')} += {score('matches')}",
            f"function {LINK}/test with {STORAGE} tests[0]",
            f"data remove {STORAGE} tests[0]",
            f"execute if data {STORAGE} tests[0] run function {LINK}/next_test",
        ],
        "test": [f"$execute if entity @s[$(k)=$(v)] run scoreboard players add {score('matches')} 1"],
    }
