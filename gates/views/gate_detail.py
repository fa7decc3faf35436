"""A gate's own page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from gates.datapack.commands import PUBLIC
from gates.errors import Refusal
from gates.models import GateStructure, State
from gates.models.deleted import DeletedGate
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import would_strand
from gates.services.design.gates import delete_gate
from gates.services.design.surveys import inspect_gate
from gates.services.design.world_match import WorldMatch, match_world, rest_pose
from gates.services.worlds.links import has_folder
from gates.views import gate_clone, gate_recapture
from gates.views.common import actor_of, for_builders, for_viewers
from gates.views.follow_ups import Reading, reading_later
from gates.views.forms import whole_number
from gates.views.gate_controls import controls_of
from gates.views.gate_list import set_active
from gates.views.gate_runtime import Live, feed_cursor, watching
from gates.views.gate_scenes import scene_of
from gates.views.gate_words import summary_of


def _footing(gate: GateStructure) -> WorldMatch | None:
    """Compare the gate with the world data, unless it is known to stand elsewhere."""
    capture = gate.capture
    if capture is None or gate.state != (State.OPEN if capture.captured_open else State.CLOSED):
        return None
    return match_world(gate.world, rest_pose(capture))


@require_GET
@for_viewers
def gate_detail(request: HttpRequest, pk: int) -> HttpResponse:
    cursor = feed_cursor()
    gate = gates_with_captures().select_related("domain", "district", "street").filter(pk=pk).first()
    if gate is None:
        return render(request, "gates/gone.html", {"gate": get_object_or_404(DeletedGate, pk=pk)}, status=404)
    with reading_later(request, gate.world) as reading:
        return render(request, "gates/detail.html", _details(gate, cursor, reading))


def _details(gate: GateStructure, cursor: int, reading: Reading) -> dict[str, Any]:
    checked = inspect_gate(gate)
    return {
        "gate": gate,
        "live": Live(gate),
        "revision": gate.revision,
        "checked": checked,
        "materials": gate.capture.materials if gate.capture else checked.materials,
        "is_linked": has_folder(gate.world),
        "reading": reading,
        "footing": None if reading.pending else _footing(gate),
        "summary": summary_of(gate),
        "scene": scene_of(gate, gate.capture or checked, start_open=gate.is_opened),
        "world_has_pack": gate.world.gates.filter(is_active=True, capture__isnull=False).exists(),
        "toggle_command": f"/function {PUBLIC}:{gate.slug}/toggle",
        **controls_of(gate),
        **watching([gate], cursor),
    }


@require_POST
@for_builders
def gate_switch(request: HttpRequest, pk: int, active: bool) -> HttpResponse:
    set_active(request, pk, active=active)
    return redirect("gate-detail", pk)


@require_http_methods(["GET", "POST"])
@for_builders
def gate_delete(request: HttpRequest, pk: int) -> HttpResponse:
    gate = get_object_or_404(gates_with_captures(), pk=pk)
    if request.method == "GET":
        return render(request, "gates/delete.html", {"gate": gate, "strands": would_strand(gate)})
    try:
        seen = whole_number(request.POST.get("revision"))
        delete_gate(pk, actor=actor_of(request), force="force" in request.POST, seen_revision=seen)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect("gate-delete", pk)
    messages.success(request, f"Deleted {gate.name}. You can restore it under Deleted gates.")
    return redirect("gate-list")


urlpatterns = [
    path("gates/<int:pk>/", gate_detail, name="gate-detail"),
    path("gates/<int:pk>/activate/", gate_switch, {"active": True}, name="gate-activate"),
    path("gates/<int:pk>/deactivate/", gate_switch, {"active": False}, name="gate-deactivate"),
    path("gates/<int:pk>/delete/", gate_delete, name="gate-delete"),
    *gate_clone.urlpatterns,
    *gate_recapture.urlpatterns,
]
