"""Importing a file of gates: all of them, or none."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Model

from gates import geometry
from gates.blocks.state import StateError, normalize_state
from gates.blocks.view import WorldView
from gates.errors import Invalid
from gates.geometry import Animation, BlockSet, DesignError, PlacedGate, Site
from gates.inputs import read_text
from gates.models import (
    AccessGrant,
    District,
    Domain,
    GateCapture,
    GateStructure,
    MinecraftMaterialRef,
    Staging,
    Street,
    World,
)
from gates.models.fields import name_key
from gates.models.materials import read_material_list
from gates.services.design.capture import capture_waiting_gates, refuse_errors
from gates.services.design.gate_values import design_of, read_gate
from gates.services.design.gates import create_gate
from gates.services.materials import register_materials
from gates.services.play.states import due_time
from gates.services.preparing import prepared_write
from gates.services.records import save_record
from gates.services.upkeep.footing import built_over
from gates.services.upkeep.gate_files import (
    MATERIALS,
    WORLD_FIELDS,
    Entry,
    naming_gate,
    read_gates,
    rests_lowered,
    within,
)
from gates.services.upkeep.history import add_grants, read_grant
from gates.services.upkeep.staging import Overtaken, captures_in_use, keep_alive, publish, staged
from gates.services.values import Values, optional, required
from gates.services.worlds.world_blocks import world_version, world_view
from gates.services.writes import Actor, write

_RESTARTS = 2
_MATERIAL_LISTS = ("scan_material_whitelist", "scan_material_blacklist")


@dataclass
class Imported:
    gates: list[GateStructure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What else was created, and what needs a look.


def import_gates(data: bytes, *, world: World | None = None, actor: Actor) -> Imported:
    """Create the gates of an export, with the places that they name. `world` replaces the file's worlds."""
    entries = read_gates(data)
    for _ in range(_RESTARTS):
        with suppress(Overtaken):
            return _import(entries, world, actor)
    return _import(entries, world, actor)


def _import(entries: list[Entry], world: World | None, actor: Actor) -> Imported:
    imported, seen = Imported(), captures_in_use()
    versions: dict[World, str] = {}
    with staged() as staging:
        for entry in entries:
            with naming_gate(entry.number, entry.values.get("name")):
                values = (
                    entry.values | _place(staging, entry, world, imported.notes) | _materials(staging, entry)
                )
                if values["world"] not in versions:
                    versions[values["world"]] = world_version(values["world"])
                _stage(staging, entry, values, imported.notes, actor)
        imported.gates = publish(staging, seen, actor=actor, reason="Imported")
    for used, version in versions.items():
        if world_version(used) != version:  # Blocks have arrived while the gates were hidden.
            capture_waiting_gates(used, actor)
    if ignored := sorted({name for entry in entries for name in entry.ignored}):
        imported.notes.append(f"These fields are unknown, and were ignored: {', '.join(ignored[:20])}.")
    return imported


@write
def _place(staging: Staging, entry: Entry, world: World | None, notes: list[str]) -> dict[str, Any]:
    """Return a gate's world and places, and add those that are missing."""
    added: list[Model] = []
    places = _places(entry, world or _world(entry, added, notes), added, notes)
    keep_alive(staging, [(type(record), range(record.pk, record.pk + 1)) for record in added])
    return places


def _stage(staging: Staging, entry: Entry, values: Values, notes: list[str], actor: Actor) -> None:
    design, grants = read_gate(values), []
    for number, grant in enumerate(entry.grants):
        with within(f"grants[{number}]"):
            grants.append(read_grant(grant))
    recorded = None if entry.snapshot is None else _recorded(design, entry.snapshot, entry)
    keep_alive(staging)
    gate = _create(staging, values, recorded, _slug(entry), actor)
    if recorded is None and gate.capture and gate.is_active:
        caution = (
            f"{gate.name} is inactive: the file has no blocks for it, so it took the world's. Check them."
        )
    else:
        caution = built_over(gate)
    if caution:
        notes.append(caution)
    if caution or grants:
        _complete(staging, gate, grants, active=gate.is_active and not caution)


@prepared_write
def _create(
    staging: Staging, values: Values, recorded: GateCapture | None, slug: str, actor: Actor
) -> GateStructure:
    keep_alive(staging)
    return create_gate(values, actor=actor, previous=recorded, slug=slug, staging=staging)


@write
def _complete(staging: Staging, gate: GateStructure, grants: list[AccessGrant], *, active: bool) -> None:
    keep_alive(staging)
    add_grants(gate, grants)
    gate.is_active = active
    GateStructure.with_staged.filter(pk=gate.pk).update(is_active=active, due_at=due_time(gate))


def _slug(entry: Entry) -> str:
    """Command blocks call a gate by its slug, so it is worth keeping."""
    return optional(entry.values, "slug", read_text) or ""


def _world(entry: Entry, added: list[Model], notes: list[str]) -> World:
    with within("world"):
        key = name_key(
            optional(entry.world, "server", read_text) or "", required(entry.world, "name", read_text)
        )
        if world := World.objects.filter(name_key=key).first():
            return world
        world = save_record(World(), entry.world, WORLD_FIELDS)
    added.append(world)
    notes.append(f"Created the world {world}.")
    return world


def _places(entry: Entry, world: World, added: list[Model], notes: list[str]) -> dict[str, Any]:
    places: dict[str, Any] = {"world": world, "street": None}
    for model in (Domain, District, Street):
        kind, parent = model.__name__.lower(), str(model.named_within)
        name = (optional if model is Street else required)(entry.values, kind, read_text)
        if not name:
            continue
        places[kind] = model.objects.filter(name_key=name_key(name), **{parent: places[parent]}).first()
        if places[kind] is None:
            with within(kind):
                places[kind] = save_record(model(), {"name": name, parent: places[parent]})
            added.append(places[kind])
            notes.append(f"Created the {kind} {name}.")
    return places


def _read_material(value: object) -> str:
    # A row id means another material in another installation.
    text = read_text(value) if isinstance(value, str) else "0"
    try:
        if not re.fullmatch(r"\d+", text):
            return normalize_state(text.lower())
    except StateError:
        pass
    raise ValidationError("Give a block's id, such as minecraft:oak_planks.")


def _materials(staging: Staging, entry: Entry) -> dict[str, Any]:
    """Read the materials by name. One of a mod or of another version may have no row here yet."""
    values: dict[str, Any] = {
        name: optional(entry.values, key, _read_material) for key, name in MATERIALS.items()
    }
    names = [name for name in values.values() if name]
    for key in _MATERIAL_LISTS:
        values[key] = optional(
            entry.values, key, lambda items: [*map(_read_material, read_material_list(items))]
        )
        names += values[key] or []
    # Only what the gate's own blocks vouch for may be added to the game's ids: the rest could be a typo.
    blocks = [block.state for block in entry.snapshot.palette] if entry.snapshot else []
    if added := register_materials(blocks + [name for name in names if not name.startswith("minecraft:")]):
        keep_alive(staging, [(MinecraftMaterialRef, ids) for ids in added])
    return values


def _rebuilt(
    gate: GateStructure, snapshot: BlockSet, previous: PlacedGate | None, built: BlockSet | None = None
) -> tuple[Animation, BlockSet]:
    """Return the animation and the scenery of a closed pose in a world of which nothing else is known."""
    site = Site(WorldView.of(), gate.world.min_y, gate.world.max_y)
    try:
        capture = geometry.rebuild(design_of(gate), snapshot, site, previous, built)
    except DesignError as error:
        raise Invalid(errors=error.errors) from error
    refuse_errors(capture)
    assert capture.animation is not None and capture.scenery is not None  # A rebuild without errors has both.
    return capture.animation, capture.scenery


def _recorded(gate: GateStructure, snapshot: BlockSet, entry: Entry) -> GateCapture:
    """Return a file's blocks as a capture that is never stored. Its animation is our own work."""
    bare, _ = _rebuilt(gate, snapshot, None, entry.open_pose)
    if rests_lowered(gate) and entry.open_pose is None:
        # The world may still show how it was built.
        view, cells = world_view(gate.world), bare.blocks(bare.duration_ticks).cells
        standing = BlockSet(cells, view.at(cells), view.palette)
        bare, _ = _rebuilt(gate, snapshot, None, standing.take(standing.indices > 0))
    scenery, reach = entry.scenery, bare.bounds.grown(1)
    # Scenery elsewhere is of no use, and each stray cell would cost a whole section of memory.
    inside = (scenery.cells >= reach.min) & (scenery.cells <= reach.max)
    near = scenery.take(np.flatnonzero(inside.all(axis=1)))
    recorded = GateCapture(captured_open=gate.captured_open, findings=[])
    recorded.snapshot = snapshot
    recorded.animation, recorded.scenery = _rebuilt(
        gate, snapshot, PlacedGate(gate.name, bare, near, gate.captured_open)
    )
    return recorded
