"""Running the engine on a gate in its world. Nothing here is saved."""

import copy
import dataclasses
from collections.abc import Callable, Hashable
from functools import cache

from django.db.models import Q

from gates import geometry
from gates.blocks.volume import UNKNOWN, Box
from gates.errors import Invalid
from gates.geometry import BlockSet, Capture, DesignError, Finding, PlacedGate, Site
from gates.models import CaptureStatus, GateCapture, GateStructure
from gates.services.design.gate_values import DESIGN_FIELDS, design_of
from gates.services.design.packing import packed
from gates.services.preparing import depends_on, is_preparing, prepared
from gates.services.worlds.world_blocks import world_view

_TIMING = {"animation_duration_ticks", "animation_tick_rate", "hinge_axis"}
_MOTION = {"motion_type", "open_direction", "travel_blocks", "rotation_max_angle_degrees", "mirror_rotation"}
# Only reading the world can find these; the snapshot no longer shows them.
_SELECTION_FINDINGS = ("SCAN_RADIUS", "REPLACED_BLOCKS", "CANNOT_TIP")


def changed_design_fields(gate: GateStructure, existing: GateStructure) -> set[str]:
    return {
        name for name in DESIGN_FIELDS if gate.serializable_value(name) != existing.serializable_value(name)
    }


def _placed(name: str, capture: GateCapture) -> PlacedGate:
    return PlacedGate(name, capture.animation, capture.scenery, capture.captured_open)


def inputs_of(gate: GateStructure) -> Hashable:
    """Return all that the engine takes from a gate's own record, as a key for `prepared`."""
    world = gate.world
    return gate.pk, design_of(gate), world.pk, world.name, world.dimension, world.min_y, world.max_y


def _touching(gate: GateStructure, box: Box) -> list[tuple[str, int]]:
    """Return the name and the capture's id of each other gate whose bounds touch a box."""
    touching = {f"capture__min_{axis}__lte": high for axis, high in zip("xyz", box.max, strict=True)}
    touching |= {f"capture__max_{axis}__gte": low for axis, low in zip("xyz", box.min, strict=True)}
    # A staged gate may never come, so only those of its own import reckon with it.
    known = Q(staging=None) | Q(staging=gate.staging_id)
    others = GateStructure.with_staged.filter(known, world_id=gate.world_id, **touching).exclude(pk=gate.pk)
    return list(others.values_list("name", "capture_id"))


def _site(gate: GateStructure) -> Site:
    @cache
    def placed(name: str, capture_id: int) -> PlacedGate:
        return _placed(name, GateCapture.objects.get(pk=capture_id))

    def neighbours(box: Box) -> list[PlacedGate]:
        found = _touching(gate, box)
        depends_on(lambda: _touching(gate, box) == found)
        return [placed(*other) for other in found]

    return Site(world_view(gate.world), gate.world.min_y, gate.world.max_y, neighbours)


def _step(
    work: Callable[..., Capture], gate: GateStructure, *given: BlockSet | GateCapture | None
) -> Capture:
    """Run the engine; for a write, outside its lock."""
    # The write goes on to change its gate, and the checks must ask what was asked.
    gate = copy.copy(gate)

    def run() -> Capture:
        capture = work(gate, *given)
        if is_preparing() and capture.animation:
            packed(capture)  # It would be the next step, and cost the write another round.
        return capture

    # Captures never change. One that is not stored is the same object in every round.
    keys = (id(item) if isinstance(item, GateCapture) and item.pk is None else item for item in given)
    return prepared((work, inputs_of(gate), *keys), run)


def _run(
    gate: GateStructure,
    site: Site,
    snapshot: BlockSet | None,
    previous: GateCapture | None,
    built: BlockSet | None = None,
) -> Capture:
    design, own = design_of(gate), _placed(gate.name, previous) if previous else None
    try:
        if snapshot is None:
            return geometry.capture(design, site, own)
        return geometry.rebuild(design, snapshot, site, own, built)
    except DesignError as error:  # Some faults of a design only show with its blocks.
        raise Invalid(errors=error.errors) from error


def _in_world(
    gate: GateStructure,
    snapshot: BlockSet | None,
    previous: GateCapture | None,
    built: BlockSet | None = None,
) -> Capture:
    return _run(gate, _site(gate), snapshot, previous, built)


def read_from_world(gate: GateStructure, previous: GateCapture | None) -> Capture:
    """Select the gate's blocks afresh. `previous` is what it was captured as until now."""
    return _step(_in_world, gate, None, previous)


def build_from(
    gate: GateStructure, snapshot: BlockSet, previous: GateCapture | None, built: BlockSet | None = None
) -> Capture:
    """Work out the gate's motion from a closed pose that is given. `built` is its pose at rest."""
    return _step(_in_world, gate, snapshot, previous, built)


def build_from_stored(gate: GateStructure, stored: GateCapture, previous: GateCapture | None) -> Capture:
    """Work out the gate's motion from a stored capture, whose scenery fills in where the world is unknown."""
    return _step(_from_stored, gate, stored, previous)


def _from_stored(gate: GateStructure, stored: GateCapture, previous: GateCapture | None) -> Capture:
    site = _site(gate)
    if stored != previous:
        scenery = stored.scenery
        unknown = site.view.at(scenery.cells) == UNKNOWN
        site.view.put(scenery.cells[unknown], site.view.intern(scenery.palette)[scenery.indices[unknown]])
    capture = _run(gate, site, stored.snapshot, previous or stored)
    missing = set(_SELECTION_FINDINGS) - {finding.code for finding in capture.findings}
    kept = [Finding.from_json(finding) for finding in stored.findings if finding["code"] in missing]
    return dataclasses.replace(capture, findings=[*capture.findings, *kept])


def capture_in_world(gate: GateStructure, existing: GateStructure | None) -> GateCapture | None:
    """Return the stored capture, unless the gate has moved to a world where it means nothing."""
    return existing.capture if existing and existing.world_id == gate.world_id else None


def survey(gate: GateStructure, existing: GateStructure | None = None) -> Capture:
    """Return what saving a new gate, or a changed copy of an existing one, would capture."""
    previous = capture_in_world(gate, existing)
    if existing and previous and existing.capture_status == CaptureStatus.CAPTURED:
        # The closed pose of a gate that was captured open depends on its motion.
        keeps_blocks = _TIMING if gate.captured_open else _TIMING | _MOTION
        if changed_design_fields(gate, existing) <= keeps_blocks:
            return build_from_stored(gate, previous, previous)
    return read_from_world(gate, previous)


def inspect_gate(gate: GateStructure) -> Capture:
    """Check a stored gate against today's world and neighbours."""
    try:
        return survey(gate, gate)
    except Invalid as refusal:
        # A PENDING design can turn out impossible once its blocks arrive. Its page must still open.
        return Capture(findings=[Finding("INVALID_DESIGN", "error", refusal.message)])
