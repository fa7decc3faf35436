"""A linked gate under attack: it reports hits and explosions, shows its health, and fills its holes.

Gatesite keeps the health, and copies it into the score `health`. That is 0 for a gate that is invincible or
broken, which therefore reports nothing and shows no bar.
"""

from collections.abc import Iterator

from gates.blocks.volume import Box, as_point
from gates.datapack.commands import INNER, Function, PackGate, put, within
from gates.datapack.link import IS_HEARD, raise_event
from gates.datapack.losses import BY_TNT, DROPPED, LOST, REACH
from gates.datapack.scores import MOVING, READY, STANDING
from gates.datapack.text import plain, write_snbt
from gates.datapack.watching import BEATS, Sensing, Sphere, at_its_beat

SHARED = f"{INNER}:siege"
FORGET_HEALTH = f"function {SHARED}/forget"
BAR_REACH = 16
TNT_REACH = 3
MINING_REACH = 5
_STRUCK = "gatesite.struck"  # The tag of players who have landed a hit since the last beat.
_WHICH = "#besieged gatesite.work"
_REMOVE_BAR = f"{INNER}:movers/remove_bar"
_BARS = f"storage {SHARED}"
EACH_BEAT = [f"tag @a[tag={_STRUCK}] remove {_STRUCK}"]


def set_health(gate_id: int, health: int, most: int) -> str:
    return f"function {INNER}:{gate_id:d}/siege/health {{health:{health:d},most:{most:d}}}"


def shared_functions() -> Iterator[Function]:
    """Every pack has these, so that no bar stays on a screen when its gate or its link has gone."""
    names = "health", "health_max", "holed"
    add = [f"scoreboard objectives add gatesite.{name} dummy" for name in names]
    yield f"{SHARED}/load", [*add, f"execute if data {_BARS} bars[0] run function {SHARED}/remove_bars"]
    yield (
        f"{SHARED}/remove_bars",
        [
            f"function {_REMOVE_BAR} with {_BARS} bars[0]",
            f"data remove {_BARS} bars[0]",
            f"execute if data {_BARS} bars[0] run function {SHARED}/remove_bars",
        ],
    )
    yield _REMOVE_BAR, [f"$bossbar remove {INNER}:health/$(gate)"]
    yield f"{SHARED}/forget", ["scoreboard objectives remove gatesite.health", add[0]]


class Siege:
    """It adds a gate's functions. Give its commands to the sensors for clicks and for losses."""

    def __init__(self, sensing: Sensing, gate: PackGate) -> None:
        self.sensing, self.gate = sensing, gate
        self.can_be_hurt = f"score {gate.score('health')} matches 1.."
        near = Sphere.around(gate.animation.bounds, REACH)
        self._builder = near.select("@a", "gamemode=creative")
        # Also if it is invincible: a bare hand or the wrong tool leaves no drop to mend the hole with.
        self.needs_cover = self._define(
            "needs_cover",
            f"execute if {self.can_be_hurt} run return 1",
            f"execute unless entity {self._builder} run return 1",
            f"execute if entity {near.select('@a', 'gamemode=survival')} run return 1",
            "return fail",
        )
        # Nothing can cover it while it moves. Then those within reach dig too slowly to break a block.
        miners = f"@a[{within(gate.animation.bounds, MINING_REACH)},gamemode=survival]"
        self.after_work = (
            f"{gate.when(phase=f'{STANDING + 1}..')} unless {self.can_be_hurt} "
            f"run effect give {miners} minecraft:mining_fatigue 1 2 true"
        )
        self.hit, self.blast = (self._report(kind) for kind in ("hit", "blast"))
        self.on_strike = self._define(
            "strike",
            f"execute if entity @s[tag={_STRUCK}] run return fail",
            f"tag @s add {_STRUCK}",
            f"execute if {self.can_be_hurt} if {IS_HEARD} run {self.hit}",
        )
        self._add_bar()

    def _define(self, name: str, *lines: str) -> str:
        return self.sensing.define(self.gate.inner(f"siege/{name}"), list(lines))

    def _report(self, kind: str) -> str:
        unhurt = f"execute unless {self.can_be_hurt} run return fail"
        return self._define(kind, unhurt, put(_WHICH, self.gate.id), *raise_event(kind, gate=_WHICH))

    def on_tnt(self) -> list[str]:
        """It counts whether or not blocks break, so that a gate of obsidian can fall too."""
        gate, animation = self.gate, self.gate.animation
        places = [(gate.when(phase=MOVING), animation.bounds)]
        for rest, tick in enumerate((0, animation.duration_ticks)):
            if len(cells := animation.blocks(tick).cells):
                box = Box(as_point(cells.min(axis=0).tolist()), as_point(cells.max(axis=0).tolist()))
                places.append(
                    (f"{gate.when(rest=rest)} unless score {gate.score('phase')} matches {MOVING}", box)
                )
        return [f"{test} if entity @s[{within(box, TNT_REACH)}] run {self.blast}" for test, box in places]

    def after_count(self) -> list[str]:
        gate, leave = self.gate, put(self.gate.score("holed"), 0)
        dropless = f"execute if score {DROPPED} matches 0 if score {BY_TNT} matches 0"
        # Somebody in creative mode is editing it. It does not mend, and stands still if most of it goes.
        edited = self._define("edited", *gate.put(holed=0, short=0))
        lost = self._define(
            "lost",
            f"{gate.when(phase=MOVING)} run return run {put(gate.score('holed'), 1)}",
            f"{dropless} if entity {self._builder} run return run {edited}",
            *gate.put(holed=1),
            # Most of it may have been taken away with a command.
            f"{dropless} run {gate.call('look')}",
            f"{dropless} unless score {gate.score('ready')} matches {READY} run {leave}",
            f"execute if score {BY_TNT} matches 1 run return 1",  # It has been reported.
            f"execute if score {LOST} matches 1 run return run {self.hit}",
            self.blast,
        )
        mend = f"{gate.when(holed=1)} if {gate.call('mend')} run {leave}"
        return [f"execute if score {LOST} matches 1.. run {lost}", mend]

    def _add_bar(self) -> None:
        gate, bar = self.gate, f"{INNER}:health/{self.gate.id}"
        health, most = gate.score("health"), gate.score("health_max")
        numbers = [
            {"score": dict(zip(("name", "objective"), one.split(), strict=True))} for one in (health, most)
        ]
        name = {"text": f"{plain(gate.name)}: ", "extra": [numbers[0], {"text": " / "}, numbers[1]]}
        draw = self._define(
            "draw",
            f"execute unless {self.can_be_hurt} run return fail",
            f"bossbar set {bar} name {write_snbt(name)}",
            f"execute store result bossbar {bar} max run scoreboard players get {most}",
            f"execute store result bossbar {bar} value run scoreboard players get {health}",
        )
        self._define(
            "health",
            f"$scoreboard players set {health} $(health)",
            f"$scoreboard players set {most} $(most)",
            draw,
        )
        self.sensing.at_load += [
            f'bossbar add {bar} ""',
            f"bossbar set {bar} color red",
            f"data modify {_BARS} bars append value {{gate:{gate.id}}}",
            draw,
        ]
        near = Sphere.around(gate.animation.bounds, BAR_REACH)
        hide = self._define("hide", f"bossbar set {bar} players")
        # Each beat puts off the hiding. So it costs nothing to notice that the last player has gone.
        show = self._define(
            "show", f"bossbar set {bar} players {near.select('@a')}", f"schedule {hide} {BEATS + 2}t"
        )
        self.sensing.while_near.append(
            (near, at_its_beat(gate.id, f"execute if {self.can_be_hurt} run {show}"))
        )
