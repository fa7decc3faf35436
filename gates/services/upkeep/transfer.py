"""Importing a file of gates. All of them are planned, and then one commit saves them, or none."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils import timezone

from gates.blocks.view import WorldView
from gates.errors import Invalid
from gates.geometry import Animation, BlockSet, Site
from gates.geometry.slot import reach_of
from gates.inputs import read_text
from gates.models import AccessGrant, CaptureStatus, GateCapture, GateStructure, World
from gates.services.design.capture import add_gates, refuse_errors, save_gate
from gates.services.design.gate_values import DESIGN_FIELDS, design_of, read_settings
from gates.services.design.gates import start_gate
from gates.services.design.packing import Packed, pack_capture
from gates.services.design.surroundings import Surroundings
from gates.services.design.surveys import build_from_stored, inspect_gate, run_engine, survey
from gates.services.planning import Readings, plan_then_commit
from gates.services.upkeep.file_references import MATERIAL_LISTS, Materials, Places
from gates.services.upkeep.gate_files import PLACES, Entry, naming_gate, read_gates, rests_lowered, within
from gates.services.upkeep.history import read_grant
from gates.services.values import check, optional
from gates.services.writes import Actor

_PLAIN_DESIGN = set(DESIGN_FIELDS) - {"world", "fallback_material_ref", *MATERIAL_LISTS}


@dataclass
class Imported:
    gates: list[GateStructure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What else was created, and what needs a look.


def import_gates(data: bytes, *, world: World | None = None, actor: Actor) -> Imported:
    """Create the gates of an export, with the places that they name. `world` replaces the file's worlds."""
    entries = read_gates(data)
    del data  # Frees up to 64 MiB before the engine runs.
    imported = plan_then_commit(lambda readings: _ImportPlan(readings, entries, world, actor).commit)
    if ignored := sorted({name for entry in entries for name in entry.ignored}):
        imported.notes.append(f"These fields are unknown, and were ignored: {', '.join(ignored[:20])}.")
    return imported


class _ImportPlan:
    def __init__(self, readings: Readings, entries: list[Entry], world: World | None, actor: Actor) -> None:
        self.readings, self.entries, self.actor = readings, entries, actor
        self.notes: list[str] = []
        self.places, self.materials = Places(readings, world, self.notes), Materials()
        self.surroundings: dict[str, Surroundings] = {}
        self.names: set[tuple[str, str, str]] = set()
        self.grants: list[AccessGrant] = []
        self.redesigns: list[tuple[GateStructure, dict[str, Any]]] = []
        self.gates = []
        for entry in entries:
            with naming_gate(entry.number, entry.values.get("name")):
                self.gates.append(self._plan_gate(entry))

    def _plan_gate(self, entry: Entry) -> GateStructure:
        gate = self._read_gate(entry)
        if gate.world.key() not in self.surroundings:
            self.surroundings[gate.world.key()] = Surroundings(gate.world, self.readings)
        around = self.surroundings[gate.world.key()]
        if entry.last_capture and entry.last_capture.snapshot is not None:
            self._plan_stale(gate, entry, entry.last_capture, around)
        else:
            start_gate(gate, entry.values, _pack(gate, entry, around))
        if gate.capture:
            around.add_planned(gate.name, gate.capture)
            if gate.is_active and (caution := _caution(gate, entry.last_capture or entry, around)):
                gate.is_active = False
                self.notes.append(caution)
            # Unpacked, the paths of all gates could take a gigabyte. The commit needs only the snapshot.
            del gate.capture.animation, gate.capture.scenery
        around.forget_blocks()  # Or a file with many worlds would keep some of each.
        return gate

    def _plan_stale(self, gate: GateStructure, entry: Entry, last: Entry, around: Surroundings) -> None:
        """Create a STALE gate as it was last captured. The commit then gives it its present design."""
        needed = inspect_gate(gate, around=around).needed_box
        present = {name: getattr(gate, name) for name in _PLAIN_DESIGN}
        self.redesigns.append((gate, present | {"needed_box": needed and needed.to_json()}))
        gate.hinge_axis = ""
        with within("last_capture"):
            read_settings(gate, {key: value for key, value in last.values.items() if key in _PLAIN_DESIGN})
            start_gate(gate, entry.values, _pack(gate, last, around))

    def _read_gate(self, entry: Entry) -> GateStructure:
        gate = GateStructure(**self.places.of(entry), **self.materials.of(entry))
        read_settings(gate, {key: value for key, value in entry.values.items() if key not in MATERIAL_LISTS})
        if (name := (gate.world.key(), gate.domain.key(), gate.key())) in self.names:
            raise Invalid(
                errors={"name": "A gate with this name exists in this domain. Choose another name."}
            )
        self.names.add(name)
        # Command blocks call a gate by its slug, so it is worth keeping.
        gate.slug = optional(entry.values, "slug", read_text) or ""
        for number, values in enumerate(entry.grants):
            with within(f"grants[{number}]"):
                self.grants.append(read_grant(gate, values))
        return gate

    def commit(self) -> Imported:
        self.places.save_new()
        self.materials.save_new(self.gates)
        named_alike = GateStructure.objects.filter(name_key__in=[gate.key() for gate in self.gates])
        taken = set(named_alike.values_list("domain_id", "name_key"))
        for entry, gate in zip(self.entries, self.gates, strict=True):
            for kind in ("world", *PLACES):
                setattr(gate, kind, getattr(gate, kind))  # Copies the id of a place that was just saved.
            if (gate.domain_id, gate.key()) in taken:  # Since the plan.
                with naming_gate(entry.number, gate.name):
                    check(gate, {}, [])
            gate.state_since = timezone.now()  # An open gate's auto-close delay starts now, not at the plan.
        add_gates(self.gates, actor=self.actor, reason="Imported")
        for gate, present in self.redesigns:
            for name, value in present.items():
                setattr(gate, name, value)
            gate.capture_status = CaptureStatus.STALE
            save_gate(gate, actor=self.actor, reason="Imported")
        AccessGrant.objects.bulk_create(self.grants)
        return Imported(self.gates, self.notes)


def _pack(gate: GateStructure, entry: Entry, around: Surroundings) -> Packed:
    if entry.snapshot is None:
        return pack_capture(gate, survey(gate, around=around))
    recorded = _recorded(gate, entry.snapshot, entry, around)
    return pack_capture(gate, build_from_stored(gate, recorded, None, around=around))


def _caution(gate: GateStructure, entry: Entry, around: Surroundings) -> str:
    """Return why somebody must look at an imported gate before it may move, if at all."""
    if entry.snapshot is None:
        return f"{gate.name} is inactive: the file has no blocks for it, so it took the world's. Check them."
    return around.built_over(gate.name, gate.capture)


def _rebuilt(
    gate: GateStructure, snapshot: BlockSet, previous: GateCapture | None, built: BlockSet | None = None
) -> tuple[Animation, BlockSet]:
    """Return the animation and the scenery of a closed pose in a world of which nothing else is known."""
    site = Site(WorldView.of(), gate.world.min_y, gate.world.max_y)
    capture = run_engine(gate, site, snapshot, previous, built)
    refuse_errors(capture)
    assert capture.animation is not None and capture.scenery is not None  # A rebuild without errors has both.
    return capture.animation, capture.scenery


def _recorded(gate: GateStructure, snapshot: BlockSet, entry: Entry, around: Surroundings) -> GateCapture:
    """Return a file's blocks as a capture that is never stored. Its animation is our own work."""
    bare, _ = _rebuilt(gate, snapshot, None, entry.open_pose)
    if rests_lowered(gate) and entry.open_pose is None:
        # The world may still show how it was built.
        view, cells = around.view(), bare.blocks(bare.duration_ticks).cells
        standing = BlockSet(cells, view.at(cells), view.palette)
        bare, _ = _rebuilt(gate, snapshot, None, standing.take(standing.indices > 0))
    scenery, reach = entry.scenery, bare.bounds.grown(1)
    if gate.retracts:  # Without its slot it has not left its closed cells.
        reach = reach_of(design_of(gate), snapshot.cells)
    # Scenery elsewhere is of no use, and each stray cell would cost a whole section of memory.
    inside = (scenery.cells >= reach.min) & (scenery.cells <= reach.max)
    near = scenery.take(np.flatnonzero(inside.all(axis=1)))
    recorded = GateCapture(captured_open=gate.captured_open, duration_ticks=bare.duration_ticks, findings=[])
    recorded.snapshot, recorded.animation = snapshot, bare
    recorded.scenery = BlockSet(near.cells.astype(np.int64), near.indices, near.palette)
    recorded.animation, recorded.scenery = _rebuilt(gate, snapshot, recorded)  # Now among its scenery.
    return recorded
