"""Going back to an earlier version of a gate, deleted or not."""

from collections.abc import Iterable
from typing import Any

from gates.errors import Conflict
from gates.geometry.cells import among
from gates.models import (
    AccessGrant,
    CaptureStatus,
    District,
    GateCapture,
    GateStructure,
    MinecraftMaterialRef,
    Street,
    World,
)
from gates.models.deleted import GRANT_FIELDS, DeletedGate
from gates.services.design.animations import gates_with_captures
from gates.services.design.gate_values import values_of_gate
from gates.services.design.gates import create_gate, update_gate
from gates.services.preparing import prepared_write
from gates.services.upkeep.footing import hold_if_built_over
from gates.services.values import Values, assign, check
from gates.services.writes import Actor, write

Record = Any  # A row of `GateStructure.history`, whose class is made at run time.


def blocks_of(record: Record) -> GateCapture | None:
    """Return the capture that goes with a version's design. That of a STALE one is older than the design."""
    captured = record.capture_status == CaptureStatus.CAPTURED
    return GateCapture.objects.filter(pk=record.capture_id).first() if captured else None


def gates_in_the_way(record: Record, blocks: GateCapture) -> list[GateStructure]:
    """Return the other gates that have come to own some of a version's cells."""
    others = gates_with_captures().filter(world_id=record.world_id).exclude(pk=record.id)
    return [
        other
        for other in others
        if other.capture
        and other.capture.bounds.overlap(blocks.bounds)
        and among(blocks.snapshot.cells, other.capture.snapshot.cells).any()
    ]


def read_grant(values: Values) -> AccessGrant:
    """Return a line of an access list that has no gate yet."""
    grant = AccessGrant()
    check(grant, assign(grant, values, GRANT_FIELDS), GRANT_FIELDS)
    return grant


@write
def add_grants(gate: GateStructure, grants: list[AccessGrant]) -> None:
    for grant in grants:
        grant.gate = gate
    AccessGrant.objects.bulk_create(grants)


def give_grants(gate: GateStructure, grants: Iterable[Values]) -> None:
    add_grants(gate, [read_grant(grant) for grant in grants])


def _values(record: Record, name: str, district: District) -> dict[str, Any]:
    """Return a version's settings, without what has been deleted since."""
    values = values_of_gate(record) | {
        "name": name,
        "district_id": district.pk,
        "domain_id": district.domain_id,
    }
    if not Street.objects.filter(pk=record.street_id, district=district).exists():
        values["street_id"] = None
    if not World.objects.filter(pk=record.world_id).exists():
        values["world_id"] = district.domain.world_id
    for key in ("icon_material_ref_id", "fallback_material_ref_id"):
        if not MinecraftMaterialRef.objects.filter(pk=values[key]).exists():
            values[key] = None
    return values


@prepared_write
def restore_version(
    record: Record, *, name: str, district: District, seen_revision: int | None, force: bool, actor: Actor
) -> tuple[GateStructure, str]:
    """Give a gate the settings and blocks of a version. Returns the gate, and a caution or nothing.

    `seen_revision` is None if the admin saw the gate as deleted.
    """
    values, blocks = _values(record, name, district), blocks_of(record)
    if GateStructure.objects.filter(pk=record.id).exists() == (seen_revision is None):
        happened = "restored" if seen_revision is None else "deleted"
        raise Conflict(f"Somebody has {happened} this gate meanwhile. Look at its history, then try again.")
    if seen_revision is None:
        remains = DeletedGate.objects.get(pk=record.id)
        gate = create_gate(
            values | {"is_locked": remains.is_locked}, actor=actor, previous=blocks, gate_id=record.id
        )
        give_grants(gate, remains.grants)
        remains.delete()
    else:
        del values["is_active"]  # Whether it runs today is no part of how it was built.
        gate = update_gate(
            record.id, values, actor=actor, seen_revision=seen_revision, force=force, restore=blocks
        )
    return gate, hold_if_built_over(gate, actor=actor)
