"""Taking away what a gate's blocks drop, since the gate puts those blocks back when it moves or mends.

Nobody can pick up a block's drop for 10 ticks. In the first of them the gate counts what it has lost, and
takes at most that many. An explosion puts like drops into one stack, so a stack may only get smaller.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from zlib import crc32

from gates.datapack.account import Account
from gates.datapack.cells import THEIRS, look_up_here
from gates.datapack.census import FRESH, IN_A_HOLE, Census, missing
from gates.datapack.commands import INNER, Function, put, spend
from gates.datapack.drops import Drop
from gates.datapack.hooks import Hooks
from gates.datapack.scores import FOUND, MOVING, STANDING, UNSEEN
from gates.datapack.watching import Sensing, Sphere, at_its_beat

SHARED = f"{INNER}:losses"
APPEARED = f"{SHARED}/appeared"  # A function tag. It runs as each new item, and as TNT about to explode.
REACH = 10  # How far from the gate the same explosion can leave a stack.
LOST = "#lost gatesite.work"  # For the commands that follow a loss: how many blocks.
# Likewise: 1 if it was by TNT, and 1 if such blocks have just dropped nearby, as no editing tool makes them.
BY_TNT, DROPPED = "#by_tnt gatesite.work", "#dropped gatesite.work"
_TO_TAKE, _LEFT = "#to_take gatesite.work", "#left gatesite.work"
_SEEN = "gatesite.seen"
_TURN = f"{INNER}:movers/after_drops"
_QUEUE = f"storage {SHARED}"
_ITEMS = "type=minecraft:item"


def shared_functions() -> Iterator[Function]:
    functions = {
        "load": [
            *(f"scoreboard objectives add gatesite.{name} dummy" for name in ("holes", "blast")),
            f"data modify {_QUEUE} gates set value []",
        ],
        "tick": [
            f"execute as @e[{_ITEMS},tag=!{_SEEN}] at @s run function {SHARED}/see",
            f"execute if data {_QUEUE} gates[0] run function {SHARED}/next",
            # It explodes later in this tick, so its gates count in the next.
            f"execute as @e[type=minecraft:tnt,tag=!{_SEEN},nbt={{fuse:1s}}] at @s run function {SHARED}/see",
        ],
        "see": [f"tag @s add {_SEEN}", f"function #{APPEARED}"],
        # What a player throws has a thrower. What falls from a chest or a dead player has another delay.
        "is_fresh": [
            "execute if data entity @s Thrower run return fail",
            f"execute store result score {_LEFT} run data get entity @s PickupDelay",
            f"execute unless score {_LEFT} matches 8..10 run return fail",
            f"tag @s add {FRESH}",
            "return 1",
        ],
        "next": [
            f"data modify {_QUEUE} gate set from {_QUEUE} gates[0].id",
            f"data remove {_QUEUE} gates[0]",
            f"function {_TURN} with {_QUEUE}",
            f"execute if data {_QUEUE} gates[0] run return run function {SHARED}/next",
            *(f"tag @e[{_ITEMS},tag={tag}] remove {tag}" for tag in (FRESH, IN_A_HOLE)),
        ],
        "take": [
            f"execute if score {_TO_TAKE} matches ..0 run return fail",
            f"execute store result score {_LEFT} run data get entity @s Item.count",
            f"scoreboard players operation {_LEFT} -= {_TO_TAKE}",
            put(_TO_TAKE, 0),
            f"execute if score {_LEFT} matches ..0 run scoreboard players operation {_TO_TAKE} -= {_LEFT}",
            f"execute if score {_LEFT} matches ..0 run return run kill @s",
            f"execute store result entity @s Item.count int 1 run scoreboard players get {_LEFT}",
        ],
    }
    yield from ((f"{SHARED}/{name}", lines) for name, lines in functions.items())
    yield _TURN, [f"$function {INNER}:$(gate)/losses/after_drops"]


def _taking(census: Census, drop: Drop, is_drop: str, fresh: str) -> Iterator[str]:
    """Yield the commands that take up to _TO_TAKE items of one material, and count that score down."""
    gate, take = census.gate, f"{is_drop} run function {SHARED}/take"
    yield f"execute as {fresh} {is_drop} run {put(DROPPED, 1)}"
    yield f"execute as @e[{_ITEMS},tag={IN_A_HOLE}] {take}"
    # Only TNT drops every block that it breaks. After another blast, or where a block's yield varies, a
    # stack that lies elsewhere could be all a player's. So it could if the count is not by material, or
    # takes in a player's block that the gate has closed around.
    if drop.most <= 2 and census.by_material:
        yield (
            f"execute if score {BY_TNT} matches 1 unless score {gate.score('phase')} matches {MOVING} "
            f"unless score {gate.score('around')} matches 1.. as {fresh} {take}"
        )


def _credited(account: Account | None, drop: Drop, taking: Iterator[str]) -> list[str]:
    """Pay into the account as many items as the commands take."""
    if not account:
        return list(taking)
    owed = f"scoreboard players operation {account.owed(drop)}"
    return [f"{owed} -= {_TO_TAKE}", *taking, f"{owed} += {_TO_TAKE}"]


def add_losses(
    sensing: Sensing,
    census: Census,
    hooks: Hooks,
    on_tnt: Sequence[str] = (),
    after_count: Sequence[str] = (),
) -> Hooks:
    """`on_tnt` runs as TNT nearby that is about to explode. `after_count` runs after each count.

    Each count leaves its sum in the gate's score `holes`.
    """
    gate = census.gate
    reach, call = Sphere.around(gate.animation.bounds, REACH), gate.call
    sensing.functions += census.functions()
    find = f"{gate.when(stands=UNSEEN)} run {call('look')}"
    # What was missing at the last count. By the drop, so that it holds for the next export too.
    known = [f"#{gate.id}.{crc32(repr(drop).encode())} gatesite.holes" for drop in census.kinds]
    remember = [f"scoreboard players operation {holes} = {missing(kind)}" for kind, holes in enumerate(known)]
    remember += gate.put(holes=0)
    remember += [f"scoreboard players operation {gate.score('holes')} += {holes}" for holes in known]
    fresh = reach.select("@e", _ITEMS, f"tag={FRESH}")
    counted = f"execute unless {call('census')} run return fail"

    def define(name: str, *lines: str) -> str:
        return sensing.define(gate.inner(f"losses/{name}"), list(lines))

    count = [put(LOST, 0), put(DROPPED, 0), find, counted]
    for kind, drop in enumerate(census.kinds):
        lines = [
            f"scoreboard players operation {LOST} += {_TO_TAKE}",
            put(_LEFT, drop.most),
            f"scoreboard players operation {_TO_TAKE} *= {_LEFT}",
        ]
        for number, material in enumerate(census.materials_of(drop)):
            sensing.item_tags[tag := gate.inner(f"drops/{kind}/{number}")] = list(material.items)
            taking = _taking(census, material, f"if items entity @s contents #{tag}", fresh)
            lines += _credited(hooks.account, material, taking)
        count += [
            f"scoreboard players operation {_TO_TAKE} = {missing(kind)}",
            # In motion, any frame may have filled or moved the holes of the last count.
            f"execute unless score {gate.score('phase')} matches {MOVING} if score {known[kind]} matches 1.. "
            f"run scoreboard players operation {_TO_TAKE} -= {known[kind]}",
            f"execute if score {_TO_TAKE} matches 1.. run {define(f'take/{kind}', *lines)}",
        ]
    settle = define("settle", *count, *remember, *after_count)
    define(
        "after_drops",
        f"execute store result score {BY_TNT} if score {gate.score('blast')} matches 1",
        *gate.put(blast=0),
        f"execute in {gate.dimension} run {settle}",
    )
    note = define("note", find, counted, *remember)
    entry = f"{{id:{gate.id}}}"
    enqueue = f"unless data {_QUEUE} gates[{entry}] run data modify {_QUEUE} gates append value {entry}"
    tnt = define("tnt", note, *gate.put(blast=1), *on_tnt, f"execute {enqueue}")
    # The gate has passed behind a player's block there, so what that block drops is the player's.
    theirs = define("theirs", *look_up_here(gate), f"return run scoreboard players get {THEIRS}")
    appeared = define(
        "appeared",
        f"execute if entity @s[type=minecraft:tnt] run return run {tnt}",
        f"{gate.when(around='1..')} if {theirs} run return fail",
        f"execute if function {SHARED}/is_fresh {enqueue}",
    )
    sensing.when_appeared.append((reach, appeared))
    # This finds blocks that left no drop.
    patrol = define(
        "patrol",
        f"execute unless score {gate.score('phase')} matches {STANDING} run return fail",
        *(f"execute unless score {holes} matches 0.. run return run {note}" for holes in known[:1]),
        put(BY_TNT, 0),
        settle,
    )
    sensing.while_near.append((reach, at_its_beat(gate.id, patrol)))
    at_rest = f"{gate.when(phase=STANDING, stands=FOUND)} run {define('at_rest', spend(census.cost), note)}"
    return replace(hooks, worked=[*hooks.worked, at_rest])
