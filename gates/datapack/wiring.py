"""Connects a pack's sensors to its decisions, and those to its gates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from gates.datapack import (
    account,
    clicks,
    link,
    linked_gates,
    linked_pack,
    linked_play,
    losses,
    siege,
    sounds,
    spots,
    switches,
)
from gates.datapack.census import Census
from gates.datapack.commands import INNER, Function, PackGate, checked_id
from gates.datapack.deciding import Decider
from gates.datapack.groups import Groups, in_airlock
from gates.datapack.hooks import Hooks
from gates.datapack.hours import add_clock, add_hours
from gates.datapack.proximity import add_proximities
from gates.datapack.requests import Sensor, describe
from gates.datapack.rules import Action, GateRules, PackProximity, PackSwitch, Rules, Target
from gates.datapack.steps import steps_of
from gates.datapack.watching import BEAT, COUNT_BEATS, Sensing, Sphere, at_its_beat, in_turns, when_near

OBJECTIVES = "request sensed held turn"
SHARED = f"{INNER}:sensors"


def shared_functions() -> Iterator[Function]:
    """These are the same in every pack."""
    objectives = [f"scoreboard objectives add gatesite.{name} dummy" for name in OBJECTIVES.split()]
    yield f"{SHARED}/load", objectives
    yield from losses.shared_functions()
    yield from siege.shared_functions()
    sweep = f"execute if score {BEAT} matches 0 run function {clicks.SWEEP}"
    yield f"{SHARED}/tick", [*COUNT_BEATS, sweep]
    yield from switches.shared_functions()
    yield from clicks.shared_functions()


class Wiring:
    """Give it each gate with `add`, then take its `functions` and `tags`."""

    def __init__(self, rules: Rules) -> None:
        self.name = f"{INNER}:pack/" + (f"world{rules.link.world_id}" if rules.link else "empty")
        self.dimension = checked_id(rules.dimension)
        self.gate_rules = dict(rules.gates)
        self.rules = replace(rules, gates=self.gate_rules)
        self.sensing = Sensing(f"{self.name}/request")
        self.slugs: dict[int, str] = {}
        self.controlled = {control.target for control in rules.controls}
        self.has_clock = False
        self.link_at_load: list[str] = []

    def tags(self) -> dict[str, str]:
        """Return the function that the pack adds to each function tag."""
        return {
            "minecraft:load": f"{self.name}/load",
            "minecraft:tick": f"{self.name}/tick",
            switches.USED_BLOCK: f"{self.name}/used_block",
            losses.APPEARED: f"{self.name}/appeared",
        }

    def add(self, gate: PackGate) -> Hooks:
        """Add the sensors of a gate, and return what its machine must run for us."""
        if not self.slugs:
            # No two packs of a server share a gate, so the first gate's id tells their functions apart.
            self.name, self.dimension = f"{INNER}:pack/{gate.id}", gate.dimension
            self.sensing.request = f"{self.name}/request"
        target, rules = Target(gate.id), self.gate_rules.setdefault(gate.id, GateRules(gate.name))
        self.slugs[gate.id] = gate.slug
        position = Sphere.around(gate.animation.bounds, 0).position
        request = f"execute positioned {position} run function {self.sensing.request}"
        triggered = self.sensing.define(
            gate.inner("triggered"), [*describe(target, Action.TOGGLE, Sensor.COMMAND), request]
        )
        census = Census(gate)
        besieged = siege.Siege(self.sensing, gate) if self.rules.link else None
        if rules.click_to_use or besieged:
            clicks.add_clicks(self.sensing, gate, toggles=rules.click_to_use, siege=besieged)
        if rules.click_to_use:
            self.controlled.add(target)
        if (rules.open_from, rules.open_until) != (None, None):
            if not self.has_clock:
                add_clock(self.sensing)
                self.has_clock = True
            add_hours(self.sensing, target, rules, position)
        veto = f"execute unless function {gate.inner('airlock')} run return fail"
        hooks = Hooks(before_open=[veto] if in_airlock(self.rules, gate.id) else [], on_trigger=triggered)
        if besieged:
            hooks = self._link(census, besieged, hooks)
        else:
            hooks = losses.add_losses(self.sensing, census, hooks)
        return sounds.with_sounds(hooks, rules.sound, gate.animation) if rules.sound else hooks

    def _link(self, census: Census, besieged: siege.Siege, hooks: Hooks) -> Hooks:
        """Add what only a linked gate has: its account of blocks, its orders and its reports."""
        gate, sensing = census.gate, self.sensing
        blocks = account.Account(gate, census.materials, steps_of(gate.animation))
        sensing.functions += [*blocks.functions(), *linked_gates.gate_functions(gate)]
        self.link_at_load += [blocks.at_load, *linked_gates.at_load(gate)]
        near = Sphere.around(gate.animation.bounds, losses.REACH)
        sensing.while_near.append((near, at_its_beat(gate.id, blocks.while_near)))
        hooks = replace(hooks, account=blocks, opened=[blocks.on_arrival], closed=[blocks.on_arrival])
        hooks = replace(hooks, respawned=[blocks.on_respawn])
        hooks = losses.add_losses(sensing, census, hooks, besieged.on_tnt(), besieged.after_count())
        hooks = replace(hooks, worked=[*hooks.worked, besieged.after_work, blocks.after_work])
        return linked_gates.with_reports(hooks, gate)

    def functions(self) -> Iterator[Function]:
        sensing, name = self.sensing, self.name
        groups = Groups(self.rules, self.slugs)
        proximities: dict[Target, list[PackProximity]] = defaultdict(list)
        for control in self.rules.controls:
            if isinstance(control, PackSwitch):
                switches.add_switch(sensing, control)
            else:
                proximities[control.target].append(control)
        for target, sensors in proximities.items():
            add_proximities(sensing, sensors, groups.gates_of(target))
        for spot in self.rules.spots:
            spots.add_spot(sensing, spot)

        yield from sensing.functions
        yield from in_turns(f"{name}/turn", sensing.in_turns)
        yield from when_near(f"{name}/near", "@a", sensing.while_near)
        yield from when_near(f"{name}/in_reach", "@s", sensing.after_use)
        yield f"{name}/first_look", sensing.at_load
        there = f"execute in {self.dimension} run function {name}"
        yield f"{name}/load", [*groups.at_load(), f"{there}/first_look"]
        near = f"execute if entity @a in {self.dimension} run function {name}/near"
        yield f"{name}/tick", [near, f"{there}/turn", *groups.each_tick()]
        yield f"{name}/used_block", [f"execute if dimension {self.dimension} run function {name}/in_reach"]
        yield from when_near(f"{name}/beside", "@s", sensing.when_appeared)
        yield f"{name}/appeared", [f"execute if dimension {self.dimension} run function {name}/beside"]
        if self.rules.link:
            yield from link.shared_functions()
            yield from account.shared_functions()
            yield from linked_play.shared_functions()
            yield from linked_pack.pack_functions(self.rules.link, groups, self.link_at_load)
            yield linked_pack.request_function(sensing.request, list(proximities))
        else:
            yield from Decider(sensing.request, groups, self.controlled).functions()
        yield from groups.functions()
