"""A right click on the gate, and a left click on one under siege.

The game tells a pack nothing of a bare hand on planks. So while a player is near a gate at rest, invisible
interaction entities cover its blocks, and each remembers who clicked it. Any that no gate has claimed since
the last sweep is removed, also after an export that no longer has the gate.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gates.blocks.volume import Box, as_point
from gates.datapack.commands import INNER, Function, PackGate, boxes_of, put
from gates.datapack.requests import Sensor, describe
from gates.datapack.rules import Action, Target
from gates.datapack.scores import READY, STANDING
from gates.datapack.siege import Siege
from gates.datapack.watching import Sensing, Sphere

COVER, CLAIMED = "gatesite.cover", "gatesite.claimed"
SWEEP = f"{INNER}:sweep_covers"
_TYPE = "type=minecraft:interaction"
_WAS_HIT = "#was_hit gatesite.work"
REACH = 8
# The game looks for an entity only this far from its position, and would miss the edge of a larger one.
MAX_WIDTH, MAX_HEIGHT = 3, 4
AREA = 16  # A large gate is covered in cubes of this side, each only while a player is near it.
OVERHANG = 0.01  # So that a click meets the cover before the block.


class Cover(NamedTuple):
    y: int
    x: int
    z: int
    width: int
    height: int


def shared_functions() -> Iterator[Function]:
    covers = f"{_TYPE},tag={COVER}"
    yield SWEEP, [f"kill @e[{covers},tag=!{CLAIMED}]", f"tag @e[{covers}] remove {CLAIMED}"]


def _starts(low: int, high: int, size: int) -> list[int]:
    """Return where pieces of one size start that cover a range. The last may overlap the one before."""
    return [*range(low, high - size + 1, size), high - size + 1]


def _covers(box: Box) -> Iterator[Cover]:
    """Yield entities that fill a box. Their ground plan is always square."""
    (x0, y0, z0), (x1, y1, z1) = box.min, box.max
    width, height = min(x1 - x0 + 1, z1 - z0 + 1, MAX_WIDTH), min(y1 - y0 + 1, MAX_HEIGHT)
    for y, x, z in product(_starts(y0, y1, height), _starts(x0, x1, width), _starts(z0, z1, width)):
        yield Cover(y, x, z, width, height)


def _areas(cells: NDArray[Any]) -> list[list[Cover]]:
    """Return the covers of a pose, grouped by the cube in which each begins."""
    areas = defaultdict(list)
    for box in boxes_of(map(as_point, cells.tolist())):
        for cover in _covers(box):
            areas[cover.x // AREA, cover.y // AREA, cover.z // AREA].append(cover)
    return [sorted(area) for _, area in sorted(areas.items())]


def _box_around(area: list[Cover]) -> Box:
    low = np.min([(one.x, one.y, one.z) for one in area], axis=0)
    high = np.max([(one.x + one.width, one.y + one.height, one.z + one.width) for one in area], axis=0) - 1
    return Box(as_point(low.tolist()), as_point(high.tolist()))


def add_clicks(sensing: Sensing, gate: PackGate, *, toggles: bool, siege: Siege | None) -> None:
    """Cover a gate that a right click `toggles`, and one that a left click must not mine."""
    reach = Sphere.around(gate.animation.bounds, REACH)
    covers = reach.select("@e", _TYPE, f"tag={COVER}.{gate.id}")
    request = sensing.define(
        gate.inner("clicked"),
        [
            f"kill {covers}",  # With it goes the click.
            *describe(Target(gate.id), Action.TOGGLE, Sensor.CLICK),
            f"function {sensing.request}",
        ],
    )
    lines = []
    if siege:
        if not toggles:
            lines.append(f"execute unless {siege.needs_cover} run return run kill {covers}")
        hit = sensing.define(gate.inner("was_hit"), [put(_WAS_HIT, 1), siege.on_strike])
        lines += [
            put(_WAS_HIT, 0),
            f"execute as {covers} on attacker run {hit}",
            f"execute if score {_WAS_HIT} matches 1 as {covers} run data remove entity @s attack",
        ]
    if toggles:
        lines.append(f"execute as {covers} on target positioned {reach.position} run return run {request}")
    lines += [
        f"execute unless score {gate.score('phase')} matches {STANDING} run return run kill {covers}",
        f"execute unless score {gate.score('ready')} matches {READY} run return run kill {covers}",
    ]
    for rest, tick in enumerate((0, gate.animation.duration_ticks)):
        for number, area in enumerate(_areas(gate.animation.blocks(tick).cells)):
            near = Sphere.around(_box_around(area), REACH)
            cover = _define_cover(sensing, gate, f"cover/{rest}/{number}", area, reach)
            lines.append(f"{gate.when(rest=rest)} if entity {near.select('@a')} run {cover}")
    sensing.while_near.append((reach, sensing.define(gate.inner("watch_clicks"), lines)))


def _define_cover(sensing: Sensing, gate: PackGate, name: str, area: list[Cover], reach: Sphere) -> str:
    """Return the command that summons an area's covers if they are not there, and claims them."""
    own = f"{COVER}.{gate.id}"
    tag = f"{own}.{crc32(repr(area).encode())}"
    summons = [
        f"summon minecraft:interaction {x + width / 2} {y - OVERHANG:.2f} {z + width / 2} "
        f"{{width:{width + 2 * OVERHANG}f,height:{height + 2 * OVERHANG}f,response:1b,"
        f'Tags:["{COVER}","{own}","{tag}"]}}'
        for y, x, z, width, height in area
    ]
    summon = sensing.define(gate.inner(f"{name}/summon"), summons)
    covers, first = (reach.select("@e", _TYPE, f"tag={tag}", *more) for more in ((), ["limit=1"]))
    lines = [f"execute unless entity {first} if {gate.call('loaded')} run {summon}"]
    return sensing.define(gate.inner(name), [*lines, f"tag {covers} add {CLAIMED}"])
