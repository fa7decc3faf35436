"""A draft's entries: what each control holds (text, a tick or a list), and its meaning to the services."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

import orjson
from django.core.exceptions import ValidationError

from gates.blocks.volume import Point
from gates.geometry.design import (
    TICKS_PER_SECOND,
    Motion,
    OpenDirection,
    kind_named,
    mode_named,
    unused_settings,
)
from gates.geometry.selection import Clicks
from gates.inputs import read_integer, read_point, read_points
from gates.models import GateStructure, World
from gates.models.fields import PointField, PointListField
from gates.models.materials import MaterialListField
from gates.services.design.gate_values import SETTING_FIELDS
from gates.views.dimensions import OVERWORLD

Entries = dict[str, Any]

PLACES = ("world", "domain", "district", "street")
GATE_ENTRIES = [name for name in SETTING_FIELDS if name != "hinge_axis"]
GRID_POINTS = ("anchor_point", "reference_point1", "reference_point2")
GRID_SIZES = ("geometry_width", "geometry_height", "geometry_depth")
HINGES = ("left_door_seed_block", "right_door_seed_block")


def point_text(point: Point | None) -> str:
    return " ".join(map(str, point)) if point else ""


def seconds_text(ticks: int) -> str:
    return f"{ticks / TICKS_PER_SECOND:g}"


def time_text(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def point_in(entries: Entries, name: str) -> Point | None:
    """Return the point that an entry holds, or None while it is empty or half typed."""
    with suppress(ValidationError):
        return read_point(entries[name])
    return None


def seeds_in(entries: Entries) -> list[Point]:
    with suppress(ValidationError):
        return read_points(entries["seed_blocks"])
    return []


def number_in(entries: Entries, name: str) -> int | None:
    with suppress(ValidationError):
        return read_integer(entries[name])
    return None


def world_in(entries: Entries) -> World | None:
    return World.objects.filter(pk=number_in(entries, "world") or 0).first()


def entry_of(name: str, value: Any) -> Any:
    """Return what a control holds for a value of the engine's design."""
    field = GateStructure._meta.get_field(name)
    if isinstance(field, PointField):
        return point_text(read_point(value))
    if isinstance(field, PointListField):
        return "\n".join(map(point_text, read_points(value)))
    if isinstance(field, MaterialListField):
        return [str(key) for key in (orjson.loads(value or "[]") if isinstance(value, str) else value)]
    if name == "captured_open":  # A question with two answers, not a tick.
        return str(bool(value)).lower()
    if isinstance(value, bool):
        return value
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def entries_of(gate: GateStructure) -> Entries:
    """Return what the controls hold for a gate, apart from its access list."""
    entries = {
        name: entry_of(name, gate.serializable_value(name) if name in PLACES else getattr(gate, name))
        for name in GATE_ENTRIES
    }
    # A scan's optional anchor has a control of its own, or a grid's p0 would linger on as its hinge.
    anchor = entries["anchor_point"]
    return entries | {
        "anchor_point": "",
        "fill_anchor": "",
        anchor_entry(entries): anchor,
        "duration_seconds": seconds_text(gate.animation_duration_ticks),
        **{f"new_{place}": "" for place in PLACES},
        "new_dimension": OVERWORLD,
        "new_dimension_key": "",
        "grants": [],
        "switches": {},
        "facing_chosen": gate.pk is not None,
        "click_target": "gate",
        "whole_gate": True,
        "first_click": "",
        "suggested_materials": [],
        "set_by_hand": [],
        "before_fit": {},
        "undo_steps": [],
        "redo_steps": [],
        "duration_in_seconds": False,  # Whether it was last typed in seconds, and not in ticks.
        "lacking_places": [],  # The kinds of place that the site had none of when the draft began.
    }


def blank_entries() -> Entries:
    gate = GateStructure(
        open_direction=OpenDirection.UP, geometry_width=3, geometry_height=4, geometry_depth=1, is_active=True
    )
    return entries_of(gate)


def anchor_entry(entries: Entries) -> str:
    """Return the control that holds the anchor: the selection mode's own, or else the optional one."""
    own = mode_named(entries["geometry_definition_mode"]).settings
    return "anchor_point" if "anchor_point" in own else "fill_anchor"


def clicks_of(entries: Entries) -> Clicks:
    return mode_named(entries["geometry_definition_mode"]).clicks or kind_named(entries["gate_type"]).clicks


def is_grid(entries: Entries) -> bool:
    return clicks_of(entries) is Clicks.CORNERS


def has_selection(entries: Entries) -> bool:
    return any(entries[name] for name in (*GRID_POINTS, *HINGES, "seed_blocks"))


def has_two_leaves(entries: Entries) -> bool:
    return set(HINGES) <= set(kind_named(entries["gate_type"]).settings)


def idle_entries(entries: Entries) -> set[str]:
    """Return the controls that mean nothing for this kind of gate, and as `name=VALUE` the choices.

    They are hidden and keep their text, which the services never see.
    """
    kind, motion = kind_named(entries["gate_type"]), Motion(entries["motion_type"])
    idle = unused_settings(kind.code, entries["geometry_definition_mode"], motion)
    idle |= {"fill_anchor"} - {anchor_entry(entries)}
    if "seed_blocks" in idle:
        idle |= {"click_target=seed", "click_target=material"} if kind.mark else {"click_target"}
    if not kind.mark:
        idle.add("click_target=mark")
    idle |= {f"motion_type={other}" for other in Motion if other not in kind.motions}
    return idle | {f"open_direction={way}" for way in OpenDirection if way not in kind.directions(motion)}


def values_of(entries: Entries) -> dict[str, Any]:
    """Return the values for the gate services."""
    idle = idle_entries(entries)
    # Points are cleared, not left out: the engine would anchor an edited gate at one that is no longer shown.
    cleared = dict.fromkeys((*GRID_POINTS, *HINGES, "seed_blocks"), "")
    values = cleared | {name: entries[name] for name in GATE_ENTRIES if name not in idle}
    return values | {"anchor_point": entries[anchor_entry(entries)]}


def differing(new: Mapping[str, Any], old: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in new.items() if name not in old or value != old[name]}


def edited_values(entries: Entries, original: Entries) -> dict[str, Any]:
    """Return only what the admin changed, so that an edit leaves everything else as it is by then."""
    values = values_of(entries)
    changes = differing(values, values_of(original))
    if "gate_type" in changes and "open_direction" in values:
        changes["open_direction"] = values["open_direction"]  # Or the new type's default would replace it.
    return changes
