"""Filling a draft in from the finder: for a suggestion on a world's page, and for a click in step 3."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError

from gates import finder
from gates.blocks.volume import Point
from gates.geometry import Design
from gates.geometry.design import Facing, OpenDirection, kind_named
from gates.geometry.lattice import HEADINGS, dot
from gates.inputs import read_point
from gates.models import District, Domain, GateStructure, World
from gates.models.fields import name_key
from gates.services.records import save_record
from gates.services.worlds.suggestions import bare_site
from gates.services.writes import write
from wizard import marks, single_blocks
from wizard.entries import (
    GRID_POINTS,
    GRID_SIZES,
    HINGES,
    Entries,
    blank_entries,
    entry_of,
    is_grid,
    seconds_text,
    world_in,
)
from wizard.forms import REVIEW
from wizard.models import Draft
from wizard.places import FIRST_NAMES
from wizard.submission import Submission

# What a click on a gate replaces. The duration and the other options stay as the admin set them.
_SELECTED = (
    *("gate_type", "geometry_definition_mode", "face_direction", "captured_open"),
    *(*GRID_POINTS, *GRID_SIZES, *HINGES, "seed_blocks", "removed_blocks"),
    *("scan_max_blocks", "scan_max_radius", "scan_plane_constraint", "scan_gate_plane"),
    *("scan_material_whitelist", "scan_material_blacklist"),
    *("motion_type", "open_direction", "travel_blocks", "fill_doorway", "retracts", "chains"),
)


def _entries_for(values: Mapping[str, Any]) -> Entries:
    entries = {name: entry_of(name, value) for name, value in values.items()}
    if not is_grid(entries):
        entries.update(fill_anchor=entries["anchor_point"], anchor_point="")
    return entries | {"suggested_materials": entries.get("scan_material_whitelist", []), "first_click": ""}


@write
def draft_from(user_id: int, world: World, suggestion: finder.Suggestion) -> Draft:
    """Return a draft at its last step. The world gets a domain and a district if it has none."""
    district = _district_for(world, suggestion.position)
    entries = blank_entries() | _entries_for(suggestion.design)
    entries.update(
        name=_free_name(suggestion.label, district.domain_id),
        world=str(world.pk),
        domain=str(district.domain_id),
        district=str(district.pk),
        duration_seconds=seconds_text(int(entries["animation_duration_ticks"])),
    )
    # A second click on the same suggestion leads to the same draft.
    unfinished = Draft.objects.filter(user_id=user_id, gate=None, is_finished=False)
    same = next((draft for draft in unfinished if draft.entries == entries), None)
    return same or Draft.objects.create(user_id=user_id, entries=entries, step=REVIEW)


def _district_for(world: World, position: Point) -> District:
    """Return the district of the nearest gate, or else the world's first."""

    def distance(row: tuple[int, int, int]) -> int:
        return (row[1] - position[0]) ** 2 + (row[2] - position[2]) ** 2

    gates = world.gates.filter(capture__isnull=False)
    if nearest := min(
        gates.values_list("district", "capture__min_x", "capture__min_z"), key=distance, default=None
    ):
        return District.objects.get(pk=nearest[0])
    if district := District.objects.filter(domain__world=world).order_by("pk").first():
        return district
    domain = Domain.objects.filter(world=world).order_by("pk").first()
    domain = domain or save_record(Domain(), {"name": FIRST_NAMES["domain"], "world": world.pk})
    return save_record(District(), {"name": FIRST_NAMES["district"], "domain": domain.pk})


def _free_name(label: str, domain_id: int) -> str:
    taken = set(GateStructure.objects.filter(domain=domain_id).values_list("name_key", flat=True))
    names = (label if number == 1 else f"{label} {number}" for number in count(1))
    return next(name for name in names if name_key(name) not in taken)


def clicked_gates(user_id: int, key: UUID, submission: Submission) -> dict[Point, Entries]:
    """Return the entries that select the gate of each clicked block. This runs the engine: hold no lock."""
    cells = []
    for action in submission.actions:
        with suppress(ValidationError):  # Storing the click refuses it.
            cells += [read_point(action.get("cell"))] if action.get("do") == "click" else []
    draft = Draft.objects.filter(key=key, user_id=user_id).first() if cells else None
    if draft is None:
        return {}
    entries = draft.entries | submission.entered(draft.entries)
    world = world_in(entries)
    if world is None or not entries["whole_gate"]:
        return {}
    designs = {cell: _design_at(world, cell, entries) for cell in set(filter(None, cells))}
    return {
        cell: _entries_for({name: getattr(design, name) for name in _SELECTED})
        for cell, design in designs.items()
        if design
    }


def _design_at(world: World, cell: Point, entries: Entries) -> Design | None:
    """Return the clicked gate, with the type, the mode and the side that the admin has chosen."""
    site = bare_site(world)
    shape = finder.shape_at(site.view, cell)
    if shape is None or shape.form is finder.Form.GATEWAY:
        return None
    kind = kind_named(entries["gate_type"])
    gate_type: str | None = kind.code
    if shape.form is finder.Form.LOWERED_BRIDGE:
        # The default type is what an admin has who chose nothing. A chosen trap is left to the corners.
        if kind.code == Design.gate_type:
            gate_type = None
        elif not kind.lies_flat_when_open or kind.flat_side != OpenDirection.OUTWARD:
            return None
    elif entries["facing_chosen"] and dot(HEADINGS[Facing(entries["face_direction"])], shape.outward) < 0:
        shape = replace(shape, outward=(-shape.outward[0], -shape.outward[1]))
    design = finder.design_for(shape, site, gate_type)
    if design and not is_grid(entries):
        return finder.as_flood_fill(design, shape, site) or design
    return design


def select_whole_gate(entries: Entries, found: Entries | None) -> bool:
    """Select the gate that was clicked, and tell whether the click is dealt with."""
    picks_the_gate = entries["click_target"] == "gate" or is_grid(entries)
    if found is None or entries["first_click"] or not picks_the_gate or marks.is_marking(entries):
        return False
    single_blocks.clear(entries)
    entries.update(found)
    return True
