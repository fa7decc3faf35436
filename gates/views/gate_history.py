"""Who changed which gate, and going back."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from gates.models import District, GateCapture, GateStructure, World
from gates.models.access_log import AccessChange
from gates.models.deleted import DeletedGate
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import would_strand
from gates.services.design.gate_values import values_of_gate
from gates.services.design.world_match import match_world, rest_pose
from gates.services.upkeep.history import Record, blocks_of, gates_in_the_way, restore_version
from gates.services.writes import Door
from gates.views.common import actor_of, for_builders, for_viewers
from gates.views.follow_ups import reading_later
from gates.views.forms import submit
from gates.views.gate_scenes import scene_of
from gates.views.gate_words import Wording, access_changes
from gates.views.place_fields import PlaceField

PER_PAGE = 30
DOORS = {
    Door.WIZARD: "in the wizard",
    Door.PAGES: "on these pages",
    Door.API: "through the API",
    Door.ADMIN: "in the Django admin",
}


def _newest_first() -> QuerySet[Any]:
    # By number, not by time: the clocks of several processes may disagree.
    records: QuerySet[Any] = GateStructure.history.order_by("-history_id")
    return records


def _timeline(request: HttpRequest, records: QuerySet[Any], access: QuerySet[AccessChange]) -> dict[str, Any]:
    """Return a page of versions and changes of access lists, merged, the newest first."""
    places = (
        records.order_by()
        .annotate(change_id=Value(0))
        .values_list("history_id", "change_id")
        .union(access.order_by().values_list("follows", "id"), all=True)
    )
    page = Paginator(places.order_by("-history_id", "-change_id"), PER_PAGE).get_page(request.GET.get("page"))
    versions = _versions([version for version, change in page if not change])
    changes = AccessChange.objects.in_bulk([change for _, change in page if change])
    entries = [_access_entry(changes[change]) if change else versions[version] for version, change in page]
    return {"page": page, "entries": entries}


def _versions(numbers: list[int]) -> dict[int, dict[str, Any]]:
    earlier = _newest_first().filter(id=OuterRef("id"), history_id__lt=OuterRef("history_id"))
    records = _newest_first().filter(history_id__in=numbers)
    records = records.annotate(before_id=Subquery(earlier.values("history_id")[:1]))
    before = GateStructure.history.in_bulk([record.before_id for record in records if record.before_id])
    wording = Wording([*records, *before.values()])
    gates = GateStructure.objects.filter(pk__in=[record.id for record in records])
    revisions = dict(gates.values_list("pk", "revision"))
    return {
        record.history_id: {
            "record": record,
            "door": DOORS.get(record.history_door, ""),
            "changes": wording.changes(before[record.before_id], record) if record.before_id else [],
            "blocks": wording.blocks(record),
            "is_current": revisions.get(record.id) == record.revision,
            "is_deleted": record.id not in revisions,
        }
        for record in records
    }


def _access_entry(change: AccessChange) -> dict[str, Any]:
    door = DOORS.get(Door(change.door), "")
    return {"access": change, "door": door, "changes": access_changes(change.before, change.after)}


@require_GET
@for_viewers
def all_history(request: HttpRequest) -> HttpResponse:
    return render(
        request, "gates/history.html", _timeline(request, _newest_first(), AccessChange.objects.all())
    )


@require_GET
@for_viewers
def gate_history(request: HttpRequest, pk: int) -> HttpResponse:
    records = _newest_first().filter(id=pk)
    if (latest := records.first()) is None:
        raise Http404
    context = _timeline(request, records, AccessChange.objects.filter(gate_id=pk))
    return render(request, "gates/history.html", context | {"latest": latest})


@require_GET
@for_viewers
def deleted_gates(request: HttpRequest) -> HttpResponse:
    last = _newest_first().filter(id=OuterRef("id")).values("history_id")[:1]
    ends = DeletedGate.objects.annotate(last=Subquery(last)).values("last")
    context = _timeline(request, _newest_first().filter(history_id__in=ends), AccessChange.objects.none())
    return render(request, "gates/history.html", context | {"only_deleted": True})


class RestoreForm(forms.Form):
    name = forms.CharField()
    district = PlaceField(District, empty_label="Choose a district")
    seen_revision = forms.IntegerField(widget=forms.HiddenInput, required=False)
    force = forms.BooleanField(label="Restore anyway, and leave its blocks where they stand", required=False)

    def __init__(self, record: Record, gate: GateStructure | None, data: Any) -> None:
        seen = gate.revision if gate else None
        initial = {"name": record.name, "district": record.district_id, "seen_revision": seen}
        super().__init__(data, initial=initial)
        if gate:
            districts: Any = self.fields["district"]
            districts.queryset = districts.queryset.filter(domain_id=gate.domain_id)


def _preview(record: Record, blocks: GateCapture | None, world: World | None) -> dict[str, Any]:
    if blocks is None or world is None:
        return {}
    # The fallback's row may be gone, and the blocks hold it already.
    version = GateStructure(**values_of_gate(record) | {"fallback_material_ref_id": None})
    return {
        "scene": scene_of(version, blocks, start_open=blocks.captured_open),
        "footing": match_world(world, rest_pose(blocks)),
        "in_the_way": gates_in_the_way(record, blocks),
    }


@require_http_methods(["GET", "POST"])
@for_builders
def gate_restore(request: HttpRequest, pk: int, version: int) -> HttpResponse:
    record = get_object_or_404(_newest_first(), id=pk, history_id=version)
    gate = gates_with_captures().filter(pk=pk).first()
    form = RestoreForm(record, gate, request.POST or None)
    if outcome := submit(form, lambda values: restore_version(record, actor=actor_of(request), **values)):
        restored, caution = outcome
        messages.success(request, f"Restored {restored.name} as it was at revision {record.revision}.")
        if caution:
            messages.warning(request, caution)
        return redirect(restored)
    blocks = blocks_of(record)
    changes = Wording([gate, record]).changes(gate, record) if gate else []
    context = {
        "record": record,
        "gate": gate,
        "form": form,
        "blocks": blocks,
        "changes": [change for change in changes if change.label != "Active"],
        "strands": gate and would_strand(gate),
        "district_is_gone": not District.objects.filter(pk=record.district_id).exists(),
    }
    world = World.objects.filter(pk=record.world_id).first() if blocks else None
    with reading_later(request, world) as reading:
        context |= _preview(record, blocks, world) | {"reading": reading}
        return render(request, "gates/restore.html", context)


urlpatterns = [
    path("gates/history/", all_history, name="gates-history"),
    path("gates/deleted/", deleted_gates, name="gates-deleted"),
    path("gates/<int:pk>/history/", gate_history, name="gate-history"),
    path("gates/<int:pk>/history/<int:version>/", gate_restore, name="gate-restore"),
]
