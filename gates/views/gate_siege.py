"""The Siege form of a gate: its health, what hurts it, and whether it comes back."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from gates.models import GateStructure
from gates.services.design.gates import update_gate
from gates.views.common import actor_of, for_builders
from gates.views.forms import submit
from gates.views.newer_edits import keep_newer_edits

FIELDS = (
    "is_invincible health_max hit_damage explosion_damage can_respawn respawn_rate_seconds "
    "replaces_lost_blocks"
)
SiegeForm = type("SiegeForm", (forms.Form,), forms.fields_for_model(GateStructure, FIELDS.split()))


@for_builders
def gate_siege(request: HttpRequest, pk: int) -> HttpResponse:
    gate = get_object_or_404(GateStructure, pk=pk)
    initial = {name: getattr(gate, name) for name in FIELDS.split()}
    form = SiegeForm(request.POST if request.method == "POST" else None, initial=initial)
    keep_newer_edits(form)
    actor, seen = actor_of(request), gate.revision
    if submit(form, lambda values: update_gate(pk, values, actor=actor, seen_revision=seen)):
        messages.success(request, "Saved the siege settings.")
        return redirect("gate-detail", pk)
    return render(request, "gates/siege.html", {"gate": gate, "form": form})


urlpatterns = [path("gates/<int:pk>/siege/", gate_siege, name="gate-siege")]
