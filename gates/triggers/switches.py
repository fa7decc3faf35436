"""The levers, buttons and pressure plates around a gate, and connecting one to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from django.utils.functional import cached_property  # That of Python 3.11 has one lock for all instances.

from gates.blocks.catalogue import label_of
from gates.blocks.state import id_of, is_air
from gates.blocks.view import WorldView
from gates.blocks.volume import UNKNOWN, Box, Point, Points, as_point
from gates.errors import Invalid
from gates.models import GateStructure, World
from gates.models.groups import GroupMember
from gates.services.design.world_match import rest_pose
from gates.services.worlds.world_blocks import world_view
from gates.services.writes import Actor, write
from gates.triggers.controls import controls_in
from gates.triggers.interfaces import SwitchAction
from gates.triggers.links import Links
from gates.triggers.models import Trigger
from gates.triggers.services import delete_trigger, save_trigger
from gates.triggers.types import Switch

LEVER, BUTTON, PLATE = SWITCH_KINDS = "lever", "button", "pressure plate"
NEARBY_BLOCKS = 10
MAX_SUGGESTED = 6  # Builders also use buttons as studs, by the dozen.
MAX_SEARCHED_CELLS = 2_000_000
CONNECTED_COLOR, SUGGESTED_COLOR = "#9333ea", "#475569"

# The action for each block whose switch is to change. An empty action removes the switch.
Changes = Mapping[Point, str]


def switch_kind(state: str) -> str | None:
    """Return "lever", "button" or "pressure plate", or None for any other block."""
    return next((kind for kind in SWITCH_KINDS if id_of(state).endswith(kind.replace(" ", "_"))), None)


def coordinates(position: Point) -> str:
    return " ".join(map(str, position))


@dataclass(frozen=True)
class Spot:
    """A block that works the gate, or could."""

    position: Point
    state: str  # Empty if the world data does not cover it.
    action: str = ""  # Set for the gate's own switches.
    trigger: Trigger | None = None  # Set for a proximity trigger or a group's switch, with `summary`.
    summary: str = ""

    @property
    def kind(self) -> str | None:
        return switch_kind(self.state)

    @property
    def name(self) -> str:
        if self.trigger and self.trigger.type != Switch.code:
            return self.trigger.record.label
        return (self.kind or "switch").capitalize()

    @property
    def coordinates(self) -> str:
        return coordinates(self.position)


@dataclass
class Switchboard:
    """What works one gate, which may still be a draft. `changes` are shown as if they were saved."""

    world: World
    gate_id: int | None = None
    gate_cells: Points | None = None  # Where the gate's blocks stand in the world data.
    changes: Changes = field(default_factory=dict)

    @classmethod
    def of(cls, gate: GateStructure) -> Self:
        return cls(gate.world, gate.pk, rest_pose(gate.capture).cells if gate.capture else None)

    @cached_property
    def _view(self) -> WorldView:
        return world_view(self.world)

    def _spots(self, positions: list[Point]) -> list[Spot]:
        found = self._view.at(np.array(positions)).tolist() if positions else []
        states = ["" if index == UNKNOWN else self._view.palette[index].state for index in found]
        return list(map(Spot, positions, states))

    def _is_part_of_gate(self, position: Point) -> bool:
        return self.gate_cells is not None and bool((self.gate_cells == position).all(axis=1).any())

    @cached_property
    def connected(self) -> list[Spot]:
        """The gate's own switches, then its proximity triggers and the controls of its groups."""
        actions: dict[Point, str] = {}
        others: dict[Point, Trigger] = {}
        controls = controls_in(self.world.pk) if self.gate_id else []
        memberships = GroupMember.objects.filter(gate_id=self.gate_id or 0)
        group_ids = set(memberships.values_list("group_id", flat=True)) if controls else set()
        for trigger, record in controls:
            if record.gate_id == self.gate_id and isinstance(record, Switch):
                actions[trigger.position] = record.action
            elif record.gate_id == self.gate_id or record.group_id in group_ids:
                others[trigger.position] = trigger
        actions = {position: action for position, action in (actions | dict(self.changes)).items() if action}
        spots, links = [replace(s, action=actions[s.position]) for s in self._spots(list(actions))], Links()
        for spot, trigger in zip(self._spots(list(others)), others.values(), strict=True):
            spots.append(replace(spot, trigger=trigger, summary=trigger.record.summary(trigger.place, links)))
        return spots

    @cached_property
    def _nearby(self) -> Box | None:
        if self.gate_cells is None or not len(self.gate_cells):
            return None
        return Box.around(self.gate_cells).grown(NEARBY_BLOCKS)

    @cached_property
    def suggested(self) -> list[Spot]:
        """The free switches near the gate: levers first, and the nearest of each kind first."""
        box = self._nearby
        if box is None or box.cell_count > MAX_SEARCHED_CELLS:
            return []
        volume = self._view.read(box)
        # The last entry answers for UNKNOWN, which is -1.
        is_switch = np.array([*(bool(switch_kind(block.state)) for block in volume.palette), False])
        cells = np.argwhere(is_switch[volume.cells]) + box.min
        if not len(cells):
            return []
        cells = cells[np.argsort(np.linalg.norm(cells - np.add(box.min, box.max) / 2, axis=1), kind="stable")]
        links = Links()
        taken = {trigger.position for trigger in self.world.triggers.all() if not _is_spare(trigger, links)}
        taken -= {position for position, action in self.changes.items() if not action}
        taken |= {spot.position for spot in self.connected}
        taken.update(map(as_point, self.gate_cells.tolist() if self.gate_cells is not None else ()))
        free = self._spots([cell for cell in map(as_point, cells.tolist()) if cell not in taken])
        return sorted(free, key=lambda spot: SWITCH_KINDS.index(spot.kind))[:MAX_SUGGESTED]

    def marks(self, *, with_suggested: bool) -> list[dict[str, Any]]:
        """Return the markers for the 3D preview, as `viewer/switches.js` reads them."""

        def mark(spot: Spot, label: str, color: str) -> dict[str, Any]:
            framed = bool(self._nearby and self._nearby.overlap(Box(spot.position, spot.position)))
            look = {"state": spot.state, "label": label_of(spot.state)} if spot.kind else None
            return {"position": spot.position, "label": label, "color": color, "framed": framed, "look": look}

        return [
            mark(spot, f"{spot.name}: {spot.action.lower()}s" if spot.action else spot.name, CONNECTED_COLOR)
            for spot in self.connected
        ] + [mark(spot, spot.name, SUGGESTED_COLOR) for spot in (self.suggested if with_suggested else ())]

    def first_action(self, position: Point) -> SwitchAction:
        """Return the action that a new switch at this block starts with, or say why it cannot be one."""
        [spot] = self._spots([position])
        if known := next((other for other in self.connected if other.position == position), None):
            raise Invalid(f"The {known.name.lower()} at {spot.coordinates} works this gate already.")
        if self._is_part_of_gate(position):
            raise Invalid("That block moves with the gate. Click a lever, button or pressure plate near it.")
        if not spot.kind:
            raise Invalid(self._no_switch(spot))
        _trigger_to_use(self.world, self.gate_id, position)
        # A plate that toggled would shut the gate on the second of two players.
        return SwitchAction.OPEN if spot.kind == PLATE else SwitchAction.TOGGLE

    def _no_switch(self, spot: Spot) -> str:
        what = "No lever, button or pressure plate is known there."
        if spot.state and not is_air(spot.state):
            what = f"That is {label_of(spot.state)}, not a lever, button or pressure plate."
        if not self.suggested:
            return f"{what} To add one, place it in the game and upload that area again."
        nearest = min(
            self.suggested, key=lambda other: np.linalg.norm(np.subtract(other.position, spot.position))
        )
        return f"{what} There is a {nearest.kind} at {nearest.coordinates}, marked in grey."


def _is_spare(trigger: Trigger, links: Links) -> bool:
    """Return whether this is a switch that works nothing, as when its gate was deleted."""
    return isinstance(record := trigger.record, Switch) and record.worked(links) is None


def _stored_at(world: World, position: Point) -> Trigger | None:
    x, y, z = position
    return world.triggers.filter(x=x, y=y, z=z).first()


def _is_switch_of(trigger: Trigger, gate_id: int | None) -> bool:
    return bool(gate_id) and isinstance(record := trigger.record, Switch) and record.gate_id == gate_id


def _trigger_to_use(world: World, gate_id: int | None, position: Point) -> Trigger:
    trigger, links = _stored_at(world, position), Links()
    if trigger is None or _is_switch_of(trigger, gate_id) or _is_spare(trigger, links):
        return trigger or Trigger()
    if isinstance(record := trigger.record, Switch):
        raise Invalid(
            f"The switch at {coordinates(position)} already {record.summary(trigger.place, links)}. "
            "Remove it there first. To work several gates with one switch, put them in a group."
        )
    raise Invalid(
        f"A block holds one trigger, and this has one: {trigger}. Move or delete it under Triggers."
    )


@write
def change_switches(gate: GateStructure, changes: Changes, *, actor: Actor) -> None:
    """Add, change and remove a gate's own switches. A block that works something else is refused."""
    for position, action in changes.items():
        if action:
            data = {"gate_id": gate.pk, "group_id": None, "action": action}
            values = {"world_id": gate.world_id, "position": position, "type": Switch.code, "data": data}
            save_trigger(_trigger_to_use(gate.world, gate.pk, position), values, actor=actor)
        elif (trigger := _stored_at(gate.world, position)) and _is_switch_of(trigger, gate.pk):
            delete_trigger(trigger, actor=actor)
