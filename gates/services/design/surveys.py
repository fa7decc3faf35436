"""Running the engine on a gate in its world. Nothing here is saved.

A plan passes its own `around`, which notes what the engine reads. A preview may leave it out.
"""

import dataclasses
from typing import Any

from gates import geometry
from gates.blocks.volume import UNKNOWN
from gates.errors import Invalid
from gates.geometry import BlockSet, Capture, DesignError, Finding, Site
from gates.geometry.filling import makes_blocks
from gates.geometry.suggesting import suggested_values
from gates.models import CaptureStatus, GateCapture, GateStructure
from gates.services.design.animations import gates_with_captures
from gates.services.design.gate_values import DESIGN_FIELDS, design_of
from gates.services.design.surroundings import UNREADABLE_WORLD, Surroundings, placed
from gates.services.design.world_match import missing_from_world, rest_pose
from gates.services.planning import Readings

_TIMING = {"animation_duration_ticks", "animation_tick_rate", "hinge_axis"}
_MOTION = {"motion_type", "open_direction", "travel_blocks", "rotation_max_angle_degrees", "mirror_rotation"}
_MOTION |= {"retracts"}
# Only reading the world can find these; the snapshot no longer shows them.
_SELECTION_FINDINGS = ("SCAN_RADIUS", "REPLACED_BLOCKS", "CANNOT_TIP")


def changed_design_fields(gate: GateStructure, existing: GateStructure) -> set[str]:
    return {
        name for name in DESIGN_FIELDS if gate.serializable_value(name) != existing.serializable_value(name)
    }


def gate_to_plan(readings: Readings, gate_id: int) -> GateStructure:
    """Return a stored gate, and require that its design and its capture stay as they are until the commit.

    Its name or its state may change meanwhile: the commit reads the gate again.
    """
    gate = gates_with_captures().get(pk=gate_id)
    fields = [*DESIGN_FIELDS, "capture", "capture_status"]
    seen = tuple(gate.serializable_value(name) for name in fields)
    readings.require(lambda: GateStructure.objects.filter(pk=gate_id).values_list(*fields).first() == seen)
    return gate


def run_engine(
    gate: GateStructure,
    site: Site,
    snapshot: BlockSet | None,
    previous: GateCapture | None,
    built: BlockSet | None = None,
) -> Capture:
    """Compile a closed pose, or without one select the blocks from the site."""
    design, own = design_of(gate), placed(gate.name, previous) if previous else None
    try:
        if snapshot is None:
            return geometry.capture(design, site, own)
        return geometry.rebuild(design, snapshot, site, own, built)
    except DesignError as error:  # Some faults of a design only show with its blocks.
        raise Invalid(errors=error.errors) from error


def read_from_world(
    gate: GateStructure, previous: GateCapture | None, *, around: Surroundings | None = None
) -> Capture:
    """Select the gate's blocks afresh. `previous` is what it was captured as until now."""
    around = around or Surroundings(gate.world)
    return around.vouch_for(run_engine(gate, around.site(gate), None, previous), from_world=True)


def build_from(
    gate: GateStructure,
    snapshot: BlockSet,
    previous: GateCapture | None,
    built: BlockSet | None = None,
    *,
    around: Surroundings,
) -> Capture:
    """Work out the gate's motion from a closed pose that is given. `built` is its pose at rest."""
    return around.vouch_for(run_engine(gate, around.site(gate), snapshot, previous, built), from_world=False)


def build_from_stored(
    gate: GateStructure, stored: GateCapture, previous: GateCapture | None, *, around: Surroundings
) -> Capture:
    """Work out the gate's motion from a stored capture, whose scenery fills in where the world is unknown."""
    site = around.site(gate)
    if stored != previous:
        scenery = stored.scenery
        unknown = site.view.at(scenery.cells) == UNKNOWN
        site.view.put(scenery.cells[unknown], site.view.intern(scenery.palette)[scenery.indices[unknown]])
    # If blocks were made for it, its closed pose does not tell what was built.
    built = rest_pose(stored) if stored.captured_open and makes_blocks(design_of(gate)) else None
    capture = run_engine(gate, site, stored.snapshot, previous or stored, built)
    missing = set(_SELECTION_FINDINGS) - {finding.code for finding in capture.findings}
    kept = [Finding.from_json(finding) for finding in stored.findings if finding["code"] in missing]
    capture = dataclasses.replace(capture, findings=[*capture.findings, *kept])
    return around.vouch_for(capture, from_world=False)


def capture_in_world(gate: GateStructure, existing: GateStructure | None) -> GateCapture | None:
    """Return the stored capture, unless the gate has moved to a world where it means nothing."""
    return existing.capture if existing and existing.world_id == gate.world_id else None


def survey(
    gate: GateStructure, existing: GateStructure | None = None, *, around: Surroundings | None = None
) -> Capture:
    """Return what saving a new gate, or a changed copy of an existing one, would capture."""
    around = around or Surroundings(gate.world)
    previous = capture_in_world(gate, existing)
    if existing and previous and existing.capture_status == CaptureStatus.CAPTURED:
        # The closed pose of a gate that was captured open depends on its motion.
        keeps_blocks = _TIMING if gate.captured_open else _TIMING | _MOTION
        if changed_design_fields(gate, existing) <= keeps_blocks:
            return build_from_stored(gate, previous, previous, around=around)
    return read_from_world(gate, previous, around=around)


def fitted_values(gate: GateStructure, around: Surroundings) -> dict[str, Any]:
    """Return the settings with which a new gate shuts and clears its doorway, and moves its chains."""
    try:
        return suggested_values(design_of(gate), around.site(gate))
    except DesignError:  # Its design check names the fault.
        return {}


def inspect_gate(gate: GateStructure, *, around: Surroundings | None = None) -> Capture:
    """Check a stored gate against today's world and neighbours."""
    around = around or Surroundings(gate.world)
    try:
        checked = survey(gate, gate, around=around)
    except Invalid as refusal:
        # A PENDING design can turn out impossible once its blocks arrive. Its page must still open.
        return Capture(findings=[Finding("INVALID_DESIGN", "error", refusal.message)])
    # These two say already that world data is lacking.
    explained = {"UNKNOWN_PATH", UNREADABLE_WORLD} & {finding.code for finding in checked.findings}
    if gate.capture_status == CaptureStatus.CAPTURED and not explained:
        checked.findings += filter(None, [missing_from_world(gate, around.latest_view())])
    return checked
