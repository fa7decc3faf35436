"""What a linked pack has in place of its own decisions: every request goes to Gatesite."""

from collections.abc import Iterator, Sequence

from gates.datapack import link
from gates.datapack.commands import Function, put
from gates.datapack.groups import TOGETHER, Groups
from gates.datapack.link import IS_HEARD, LINK, STORAGE, raise_event
from gates.datapack.requests import ACTION, GATE, GROUP, SENSOR, TRIGGER, Sensor, let_in
from gates.datapack.rules import Action, PackLink, Target
from gates.datapack.sounds import REFUSAL

# A player's refusals are functions. On Paper, a plugin's /tag or /scoreboard would take them from RCON.
SOUND_REFUSAL = f"function {LINK}/refusal/sound"
_KEEP_OUT, _KEEP_WAITING = f"{LINK}/refusal/keep_out", f"{LINK}/refusal/keep_waiting"


def keep_out(target: Target) -> str:
    return f'function {_KEEP_OUT} {{tag:"{let_in(target)}"}}'


def keep_waiting(target: Target) -> str:
    """Return the command after which a proximity sensor asks again, for as long as the player waits."""
    return f'function {_KEEP_WAITING} {{held:"{target.score("held")}"}}'


def shared_functions() -> Iterator[Function]:
    yield f"{LINK}/refusal/sound", [REFUSAL]
    yield _KEEP_OUT, ["$tag @s remove $(tag)"]
    yield _KEEP_WAITING, [f"${put('$(held)', 0)}"]


def stamp_function(world_id: int) -> str:
    """Return the function that returns the stamp of a world's pack, and changes nothing."""
    return f"{LINK}/world/{world_id}/stamp"


def tags(pack: PackLink) -> list[tuple[str, str]]:
    """Return the functions that the pack adds to function tags, after the gates' own."""
    name = f"{LINK}/world/{pack.world_id}"
    return [
        ("minecraft:load", f"{LINK}/load"),
        ("minecraft:load", f"{name}/load"),
        ("minecraft:tick", f"{LINK}/tick"),
        (link.PACKS, f"{name}/announce"),
        (link.ORDERED, f"{name}/ordered"),
    ]


def pack_functions(pack: PackLink, groups: Groups, at_load: Sequence[str]) -> Iterator[Function]:
    name, loaded = f"{LINK}/world/{pack.world_id}", f"loaded.world{pack.world_id}_{pack.stamp}"
    yield stamp_function(pack.world_id), [f"return {pack.stamp}"]
    yield f"{name}/load", [f"data modify {STORAGE} {loaded} set value 1", *at_load]
    yield (
        f"{name}/announce",
        [
            f"data modify {STORAGE} out.packs append value {{world:{pack.world_id},stamp:{pack.stamp}}}",
            f"execute unless data {STORAGE} {loaded} run data modify {STORAGE} out.unloaded set value 1",
        ],
    )
    yield f"{name}/ordered", list(_start_together(groups))


def _start_together(groups: Groups) -> Iterator[str]:
    """If one batch orders all gates of such a group the same way, they start in one tick or not at all."""
    for group in groups.rules.groups:
        gates = groups.gates_of(group.target)
        if group.mode == TOGETHER and gates:
            for motion, batch in (Action.CLOSE, "batch"), (Action.OPEN, "batch_open"):
                tests = (f"if score {gate.score('ordered')} = {link.score(batch)}" for gate in gates)
                yield f"execute {' '.join(tests)} run {groups.call(group.target, motion)}"


def request_function(name: str, sensed_nearby: Sequence[Target]) -> Function:
    """Return the function that takes every request. `sensed_nearby` are the targets of proximity sensors."""

    def sensor(which: Sensor) -> str:
        return f"score {SENSOR} matches {which:d}"

    asked = {"gate": GATE, "group": GROUP, "action": ACTION, "sensor": SENSOR, "trigger": TRIGGER}
    *describe, send = raise_event("request", **asked)
    return name, [
        # One that repeats by itself is refused in silence. A departure waits, or the gate would stay open.
        f"execute if {sensor(Sensor.WAITING)} if score {link.score('time')} > {link.score('heard_until')} "
        "run return fail",
        f"execute unless {sensor(Sensor.DEPARTURE)} unless {IS_HEARD} run return fail",
        *describe,
        f"execute unless {send} run return fail",
        # Gatesite takes the tag back if it refuses. If its answer is lost, the gate still closes behind them.
        *(
            f"execute if {sensor(Sensor.ARRIVAL)} if score {GROUP if target.is_group else GATE} "
            f"matches {target.id} run tag @s add {let_in(target)}"
            for target in sensed_nearby
        ),
        "return 1",
    ]
