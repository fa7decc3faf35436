"""A gate's settings and their changes, in words that an admin reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson
from django.db import models
from django.utils.text import capfirst

from gates.blocks.catalogue import label_of
from gates.geometry.design import MODES, TICKS_PER_SECOND, kind_named, settings_of_kinds, unused_settings
from gates.inputs import read_points
from gates.models import GateCapture, GateStructure, MinecraftMaterialRef
from gates.models.fields import CellListField, PointField, PointListField
from gates.models.materials import MaterialKeyField, MaterialListField
from gates.services.design.gate_values import SETTING_FIELDS
from gates.views.game_time import time_in_words

# The hinge's axis follows from the other settings.
_FIELDS: dict[str, Any] = {
    field.name: field
    for field in GateStructure._meta.concrete_fields
    if field.name in SETTING_FIELDS and field.name != "hinge_axis"
}
# What an empty setting means.
UNSET = {"travel_blocks": "Its own size", "auto_close_seconds": "Never", "fallback_material_ref": "Stone"}
UNSET |= {"open_from": "Never", "open_until": "Never"}
# The summary leaves out those that do not apply to the gate.
_SECTIONS = {
    "Motion": "gate_type face_direction motion_type open_direction rotation_max_angle_degrees travel_blocks "
    "retracts chains {of_kinds} animation_duration_ticks animation_tick_rate",
    "Selection": "geometry_definition_mode {of_modes} left_door_seed_block right_door_seed_block "
    "scan_material_whitelist scan_material_blacklist added_blocks removed_blocks fill_doorway leaf_material "
    "captured_open fallback_material_ref tile_entity_policy",
    "In play": "is_invincible health_max hit_damage explosion_damage can_respawn respawn_rate_seconds "
    "replaces_lost_blocks auto_close_seconds region_closed_id region_opened_id icon_material_ref",
}
_SHOWN_IF_SET = (
    "left_door_seed_block",
    "right_door_seed_block",
    "scan_material_whitelist",
    "scan_material_blacklist",
    "added_blocks",
    "removed_blocks",
    "fill_doorway",
    "leaf_material",
    "retracts",
    "chains",
    "replaces_lost_blocks",
    "icon_material_ref",
)
_MOST_POINTS_SHOWN = 8


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    after: str


class Wording:
    """Words the settings of gates or history records, with one query for each kind that they refer to."""

    def __init__(self, versions: Sequence[Any]) -> None:
        self.related = {
            name: field.related_model.objects.in_bulk(_ids(versions, field.attname))
            for name, field in _FIELDS.items()
            if field.is_relation
        }
        self.captures = GateCapture.objects.only("block_count").in_bulk(_ids(versions, "capture_id"))

    def value(self, version: Any, name: str) -> str:
        field = _FIELDS[name]
        value = getattr(version, field.attname)
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if value in (None, "") or (name == "auto_close_seconds" and not value):
            return UNSET.get(name, "None")
        if field.is_relation:
            found = self.related[name].get(value, "Deleted since")
            return found.label if isinstance(found, MinecraftMaterialRef) else str(found)
        return _plain(field, value)

    def changes(self, old: Any, new: Any) -> list[Change]:
        """Return the settings, and the blocks, in which two versions differ."""
        changes = [
            Change(_label(name), self.value(old, name), self.value(new, name))
            for name, field in _FIELDS.items()
            if getattr(old, field.attname) != getattr(new, field.attname)
        ]
        # Two lists of as many blocks, or two places of one name, read alike.
        changes = [
            Change(c.label, c.before, f"{c.after}, but not the same") if c.before == c.after else c
            for c in changes
        ]
        if (old.capture_id, old.capture_status) != (new.capture_id, new.capture_status):
            before, after = self.blocks(old), self.blocks(new)
            if before != after:
                changes.append(Change("Blocks", before, after))
            elif not changes:
                changes.append(Change("Blocks", before, f"{after}, with other blocks or scenery"))
        return changes

    def blocks(self, version: Any) -> str:
        capture = self.captures.get(version.capture_id)
        if capture is None:
            return "None"
        return f"{capture.block_count:,}" + (", out of date" if version.capture_status == "STALE" else "")


def _ids(versions: Iterable[Any], attname: str) -> set[int]:
    return {value for version in versions if (value := getattr(version, attname)) is not None}


def _label(name: str) -> str:
    return str(capfirst(_FIELDS[name].verbose_name))


def _plain(field: "models.Field[Any, Any]", value: Any) -> str:
    if isinstance(field, CellListField) and (count := len(read_points(value))) > _MOST_POINTS_SHOWN:
        return f"{count:,} blocks"
    if isinstance(field, MaterialKeyField):
        return label_of(value)
    if isinstance(field, PointField | PointListField):
        return ", ".join("{} {} {}".format(*point) for point in read_points(value))
    if isinstance(field, MaterialListField):
        return ", ".join(map(label_of, orjson.loads(value)))
    match field.name:
        case "gate_type":
            return kind_named(value).label
        case "animation_duration_ticks":
            return f"{value:,} ({value / TICKS_PER_SECOND:g} s)"
        case "open_from" | "open_until":
            return time_in_words(value)
        case "rotation_max_angle_degrees":
            return f"{value}°"
    if isinstance(value, int | float):
        return f"{value:,.10g}"
    return str(dict(field.flatchoices).get(value, value))


def rights_in(line: dict[str, Any] | None) -> str:
    """Word a line of an access list, as its history keeps it."""
    if line is None:
        return "Not on the list"
    rights = " and ".join(action for action in ("open", "close") if line[f"can_{action}"])
    expiry = line["expires_at"]
    return f"May {rights}" + (f" until {datetime.fromisoformat(expiry):%Y-%m-%d %H:%M} UTC" if expiry else "")


def access_changes(before: dict[str, Any] | None, after: dict[str, Any] | None) -> list[Change]:
    """Return what became of the line's player, or of both if it now names another."""
    old, new = ({line["player"]: line} if line else {} for line in (before, after))
    return [Change(player, rights_in(old.get(player)), rights_in(new.get(player))) for player in old | new]


def summary_of(gate: GateStructure) -> dict[str, list[tuple[str, str]]]:
    """Return the settings that matter for this kind of gate, under headings."""
    hidden = unused_settings(gate.gate_type, gate.geometry_definition_mode, gate.motion_type)
    hidden -= set(_SHOWN_IF_SET)
    hidden |= {name for name in _SHOWN_IF_SET if not gate.serializable_value(name)}
    if not gate.can_respawn:
        hidden.add("respawn_rate_seconds")
    of_kinds = " ".join(name for name in settings_of_kinds() if name not in _SHOWN_IF_SET)
    of_modes = " ".join(name for mode in MODES.values() for name in mode.settings)
    wording = Wording([gate])
    return {
        heading: [
            (kind_named(gate.gate_type).label_of(name, _label(name)), wording.value(gate, name))
            for name in names.format(of_kinds=of_kinds, of_modes=of_modes).split()
            if name not in hidden
        ]
        for heading, names in _SECTIONS.items()
    }
