"""Warps, doors and stairs in a linked pack: blocks that tell Gatesite who enters, leaves or uses them."""

import re
from collections.abc import Iterator
from zlib import crc32

from gates.blocks.volume import Point
from gates.datapack import link
from gates.datapack.clicks import CLAIMED, COVER, OVERHANG, REACH
from gates.datapack.commands import INNER, Function, checked_id, put
from gates.datapack.link import IS_HEARD, raise_event
from gates.datapack.rules import PackSpot, SpotEvent
from gates.datapack.text import plain, quote
from gates.datapack.watching import Sensing, Sphere

SHARED = f"{INNER}:spots"
# Run as a player, it leaves the block of their feet in AT, and that of the last time in BEFORE.
LOCATE = f"function {SHARED}/locate"
AT = {axis: f"@s gatesite.at_{axis}" for axis in "xyz"}
BEFORE = {axis: f"@s gatesite.from_{axis}" for axis in "xyz"}
_LOCATED, _EIGHT = "@s gatesite.located", "#eight gatesite.work"
AT_LOAD = [
    f"scoreboard objectives add {score.split()[1]} dummy"
    for score in (*AT.values(), *BEFORE.values(), _LOCATED)
]
STEP_REACH = 4
_TRIGGER, _HOW, _KEY, _CLICKED = (f"#spot_{name} gatesite.work" for name in ("id", "how", "key", "clicked"))
_ITEM_ID = re.compile(r"(?:[a-z0-9_.-]+:)?[a-z0-9_.-]+")


def key_number(name: str) -> int:
    """Return what an event carries in place of a key's name. It is never 0, which stands for no key."""
    return crc32(name.encode(errors="replace")) >> 1 | 1


def take_key(trigger_id: int) -> str:
    return f"function {SHARED}/{trigger_id:d}/take_key"


def travel(dimension: str, cell: Point) -> str:
    """Return the command that takes the executor, and whatever they ride, to a block."""
    x, y, z = cell
    return f'function {SHARED}/travel {{world:"{checked_id(dimension)}",to:"{x + 0.5} {y:d} {z + 0.5}"}}'


def shared_functions() -> Iterator[Function]:
    time = link.score("time")
    yield (
        f"{SHARED}/locate",
        [
            f"execute if score {_LOCATED} = {time} run return 1",
            f"scoreboard players operation {_LOCATED} = {time}",
            *(f"scoreboard players add {AT[axis]} 0" for axis in "xyz"),
            *(f"scoreboard players operation {BEFORE[axis]} = {AT[axis]}" for axis in "xyz"),
            f"data modify storage {SHARED} at set from entity @s Pos",
            *(
                f"execute store result score {AT[axis]} run data get storage {SHARED} {value}"
                for axis, value in zip("xyz", ("at[0]", "at[1] 8", "at[2]"), strict=True)
            ),
            # Paths, farmland, mud and soul sand are up to an eighth lower than a block. Feet are above them.
            f"scoreboard players add {AT['y']} 1",
            put(_EIGHT, 8),
            f"scoreboard players operation {AT['y']} /= {_EIGHT}",
        ],
    )
    yield (
        f"{SHARED}/travel",
        [
            f'$execute on vehicle run return run function {SHARED}/travel {{world:"$(world)",to:"$(to)"}}',
            "$execute in $(world) run tp @s $(to)",
        ],
    )


def add_spot(sensing: Sensing, spot: PackSpot) -> None:
    name = f"{SHARED}/{spot.id}"
    # The block outside: where they came from, or where they went.
    outside = {SpotEvent.ON_ENTER: BEFORE, SpotEvent.ON_EXIT: AT}.get(spot.event, {})
    report = sensing.define(
        f"{name}/report",
        [
            f"execute unless {IS_HEARD} run return fail",
            put(_TRIGGER, spot.id),
            put(_HOW, spot.event.value),
            put(_KEY, 0),
            *(_look_for_key(sensing, spot) if spot.key else ()),
            *raise_event("step", trigger=_TRIGGER, how=_HOW, key=_KEY, **outside),
        ],
    )
    if spot.event == SpotEvent.ON_INTERACT:
        _sense_clicks(sensing, spot, report)
    else:
        _sense_steps(sensing, spot, report)


def _look_for_key(sensing: Sensing, spot: PackSpot) -> list[str]:
    # Not the name that an anvil gives, or anybody could make a key.
    tests = [f"*[minecraft:item_name={quote(plain(spot.key))}]"]
    if _ITEM_ID.fullmatch(item := spot.key.lower().replace(" ", "_")):
        # In a tag, where an id that the game lacks does no harm.
        sensing.item_tags[tag := f"{SHARED}/{spot.id}/key"] = [item if ":" in item else f"minecraft:{item}"]
        tests.append(f"#{tag}")
    carried = [
        (f"execute if items entity @s {slots} {test}", test)
        for test in tests
        for slots in ("container.*", "weapon.offhand")
    ]
    sensing.define(
        f"{SHARED}/{spot.id}/take_key", [f"{has} run return run clear @s {test} 1" for has, test in carried]
    )
    return [f"{has} run {put(_KEY, key_number(spot.key))}" for has, _ in carried]


def _sense_steps(sensing: Sensing, spot: PackSpot, report: str) -> None:
    name, tag = f"{SHARED}/{spot.id}", f"gatesite.on.{spot.id}"
    inside = " ".join(
        f"if score {AT[axis]} matches {at}" for axis, at in zip("xyz", spot.position, strict=True)
    )
    enter = sensing.define(
        f"{name}/enter",
        [
            f"execute if entity @s[tag={tag}] run return 1",
            f"tag @s add {tag}",
            *[report] * (spot.event == SpotEvent.ON_ENTER),
        ],
    )
    leave = sensing.define(
        f"{name}/leave", [f"tag @s remove {tag}", *[report] * (spot.event == SpotEvent.ON_EXIT)]
    )
    follow = sensing.define(
        f"{name}/follow",
        [LOCATE, f"execute {inside} run return run {enter}", f"execute if entity @s[tag={tag}] run {leave}"],
    )
    near = Sphere.at(spot.position, STEP_REACH)
    sensing.while_near.append((near, f"execute as {near.select('@a', 'gamemode=!spectator')} run {follow}"))


def _sense_clicks(sensing: Sensing, spot: PackSpot, report: str) -> None:
    """An interaction entity as high as a door takes the click, as on a gate (clicks.py)."""
    name, own, (x, y, z) = f"{SHARED}/{spot.id}", f"{COVER}.spot.{spot.id}", spot.position
    cover = Sphere.at(spot.position, 1).select("@e", "type=minecraft:interaction", f"tag={own}")
    clicked = sensing.define(f"{name}/clicked", [put(_CLICKED, 1), report])
    overhang = 2 * OVERHANG  # A door may be set on a gate's block, and must then be met before its cover.
    watch = sensing.define(
        f"{name}/watch",
        [
            put(_CLICKED, 0),
            f"execute as {cover} on target run {clicked}",
            f"execute if score {_CLICKED} matches 1 as {cover} run data remove entity @s interaction",
            f"execute unless entity {cover} if loaded {x} 0 {z} run summon minecraft:interaction "
            f"{x + 0.5} {y - overhang:.2f} {z + 0.5} {{width:{1 + 2 * overhang}f,height:{2 + 2 * overhang}f,"
            f'response:1b,Tags:["{COVER}","{own}"]}}',
            f"tag {cover} add {CLAIMED}",
        ],
    )
    sensing.while_near.append((Sphere.at(spot.position, REACH), watch))
