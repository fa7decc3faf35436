"""Changing a gate's access list, with a record in its history."""

from collections.abc import Collection
from typing import Any

from django.db.models import Max

from gates.models import AccessGrant, GateStructure
from gates.models.access_log import AccessChange
from gates.models.deleted import line_of
from gates.services.records import delete_record, save_record
from gates.services.values import Values
from gates.services.writes import Actor, write

Line = dict[str, Any] | None


@write
def save_grant(
    grant: AccessGrant, values: Values, fields: Collection[str] | None = None, *, actor: Actor
) -> AccessGrant:
    former = AccessGrant.objects.filter(pk=grant.pk).first()
    save_record(grant, values, fields)
    if former and former.gate_id != grant.gate_id:
        _note(former.gate, line_of(former), None, actor)
        former = None
    _note(grant.gate, line_of(former) if former else None, line_of(grant), actor)
    return grant


@write
def delete_grant(grant: AccessGrant, *, actor: Actor) -> None:
    if stored := AccessGrant.objects.filter(pk=grant.pk).first():
        _note(stored.gate, line_of(stored), None, actor)
        delete_record(stored)


def _note(gate: GateStructure, before: Line, after: Line, actor: Actor) -> None:
    if before != after:
        AccessChange.objects.create(
            gate_id=gate.pk,
            gate_name=gate.name,
            follows=GateStructure.history.aggregate(newest=Max("history_id"))["newest"] or 0,
            before=before,
            after=after,
            actor=actor.name,
            door=actor.door,
        )
