"""A draft's entries in words: for the review, and for showing what somebody else changed meanwhile."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from gates.blocks.catalogue import label_of
from gates.geometry.design import kind_named
from gates.inputs import read_time
from gates.models import GateStructure
from gates.views.gate_words import UNSET
from gates.widgets import MaterialField, MaterialListField
from wizard import grants, single_blocks, switches
from wizard.entries import (
    GATE_ENTRIES,
    PLACES,
    Entries,
    entries_of,
    idle_entries,
    number_in,
    point_in,
    point_text,
    seconds_text,
    seeds_in,
    time_text,
)
from wizard.forms import CONTROLS, GEOMETRY, OPTIONS, REVIEW, STEPS
from wizard.models import Draft
from wizard.places import MODELS
from wizard.sides import sides_of

_SETTINGS = [name for name in CONTROLS if name in (*GATE_ENTRIES, "fill_anchor")]
_LABELS = {"animation_duration_ticks": "Duration", "captured_open": "Open right now", "is_active": "Active"}
_UNITS = {
    "respawn_rate_seconds": " s",
    "auto_close_seconds": " s",
    "rotation_max_angle_degrees": "°",
    "travel_blocks": " blocks",
}
_WHEN_EMPTY = UNSET | {"scan_material_whitelist": "All", "fill_anchor": "The first seed"}


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    before: str = ""  # What it was, if an edit changes it.
    mine: str = ""  # What the admin's own edit makes of it, where somebody else changed it too.


def _label(name: str, entries: Entries) -> str:
    return kind_named(entries["gate_type"]).label_of(name, _LABELS.get(name, str(CONTROLS[name].label)))


def _words(name: str, entries: Entries) -> str:
    field, value = CONTROLS[name], entries[name]
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not value:
        return _WHEN_EMPTY.get(name, "None")
    if name == "open_direction" and (side := sides_of(entries).get(value)):
        return str(side)
    if name in PLACES:
        return str(MODELS[name].objects.filter(pk=number_in(entries, name) or 0).first() or "None")
    if isinstance(field, MaterialField | MaterialListField):
        return ", ".join(map(label_of, [value] if isinstance(value, str) else value))
    if isinstance(field, forms.ChoiceField):
        choices: Any = field.choices
        return str(dict(choices)[value]).partition(":")[0]
    if name == "seed_blocks":
        return ", ".join(map(point_text, seeds_in(entries))) or str(value)
    if name == "animation_duration_ticks" and (ticks := number_in(entries, name)):
        return f"{seconds_text(ticks)} s ({ticks} ticks)"
    is_point = field.widget.attrs.get("placeholder") == "x y z"
    return (is_point and point_text(point_in(entries, name))) or f"{value}{_UNITS.get(name, '')}"


def _access(entries: Entries, original: Entries) -> str:
    lines = []
    for row in grants.final_rows(entries, original).values():
        rights = " and ".join(right for right in ("open", "close") if row[f"can_{right}"])
        until = ""
        with suppress(ValidationError):  # It is empty, or the review lists it as a problem.
            until = f" until {time_text(read_time(row['expires_at']))} UTC"
        lines.append(f"{row['player']}: {rights}{until}")
    return "\n".join(lines) or "Nobody"


def _line(label: str, text: str, before: str) -> Line:
    return Line(label, text, before if before != text else "")


def summary_of(draft: Draft) -> list[dict[str, Any]]:
    """Return a section for each step before the review."""
    entries, original, idle = draft.entries, draft.original, idle_entries(draft.entries)
    lines: dict[int, list[Line]] = {step: [] for step in STEPS if step != REVIEW}
    for name in _SETTINGS:
        step = next(number for number, form in STEPS.items() if name in form.base_fields)
        if step in lines and name not in idle:
            edited = draft.is_edit and entries[name] != original[name]
            lines[step].append(
                _line(_label(name, entries), _words(name, entries), _words(name, original) if edited else "")
            )
    by_hand, before = (single_blocks.in_words(held) for held in (entries, original or entries))
    if by_hand or before:
        lines[GEOMETRY].append(_line("Single blocks", by_hand or "None", before or "None"))
    listed_before = _access(original, original) if draft.is_edit else ""
    lines[OPTIONS].append(_line("Access list", _access(entries, original), listed_before))
    switches_before = switches.in_words(draft, before=True) if draft.is_edit else ""
    lines[OPTIONS].append(_line("Levers and buttons", switches.in_words(draft), switches_before))
    return [{"title": STEPS[step].title, "url": draft.url_of(step), "lines": lines[step]} for step in lines]


def changes_by_others(draft: Draft, gate: GateStructure) -> list[Line]:
    """Return how a gate has changed since its edit began."""
    now, original, entries = entries_of(gate), draft.original, draft.entries
    return [
        Line(
            _label(name, entries),
            _words(name, now),
            _words(name, original),
            _words(name, entries) if entries[name] != original[name] else "",
        )
        for name in _SETTINGS
        if now[name] != original[name]
    ]
