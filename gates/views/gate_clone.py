"""Cloning a gate: say where, look at what stands there, confirm."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from gates.blocks.volume import Point
from gates.geometry.design import Facing
from gates.inputs import read_point
from gates.models import District, GateStructure
from gates.models.fields import choices_of
from gates.services.design.animations import gates_with_captures
from gates.services.design.recapturing import fingerprint
from gates.services.design.surveys import inspect_gate
from gates.services.upkeep.cloning import Destination, clone_gate, plan_clone
from gates.views.common import actor_of, for_builders
from gates.views.follow_ups import Reading, reading_later
from gates.views.forms import submit
from gates.views.gate_scenes import scene_of
from gates.views.place_fields import PlaceField


class DestinationForm(forms.Form):
    name = forms.CharField()
    district = PlaceField(District)
    anchor = forms.CharField(
        label="New anchor",
        widget=forms.TextInput(
            {"placeholder": "100 64 -20", "autocomplete": "off", "data-picks-block": True}
        ),
        help_text="Click a block in the preview, or paste coordinates from the game.",
    )
    facing = forms.TypedChoiceField(choices=choices_of(Facing), coerce=Facing)

    def clean_anchor(self) -> Point:
        if (point := read_point(self.cleaned_data["anchor"])) is None:
            raise forms.ValidationError("Give three coordinates, such as 100 64 -20.")
        return point


class ConfirmationForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput)
    confirmed = forms.BooleanField(label="These blocks are the gate, and may move", required=False)
    with_grants = forms.BooleanField(label="Copy the access list", required=False, initial=True)


@require_http_methods(["GET", "POST"])
@for_builders
def gate_clone(request: HttpRequest, pk: int) -> HttpResponse:
    """The destination is in the query, so what is confirmed is what was looked at."""
    gate = get_object_or_404(gates_with_captures(), pk=pk)
    initial = {"name": f"{gate.name[:250]} copy", "district": gate.district_id, "facing": gate.face_direction}
    # Create also sends the fields as they stand, which may be ahead of the query.
    typed = request.GET.dict() | {
        name: request.POST[name] for name in DestinationForm.base_fields if name in request.POST
    }
    has_moved = any(typed.get(name) != request.GET.get(name) for name in ("anchor", "facing"))
    if has_moved:
        messages.warning(
            request, "The place has changed, so nothing was cloned. Look at it, then create the clone."
        )
        typed["grants"] = "copy" if "with_grants" in request.POST else "leave"
        return redirect(f"{request.path}?{urlencode(typed)}")
    form, confirmation = (
        DestinationForm(typed or None, initial=initial),
        ConfirmationForm(request.POST or None, initial={"with_grants": typed.get("grants") != "leave"}),
    )
    # Create has to read the world, so it waits.
    with reading_later(request, gate.world if request.method == "GET" else None) as reading:
        return _plan_or_clone(request, gate, form, confirmation, reading)


def _plan_or_clone(
    request: HttpRequest,
    gate: GateStructure,
    form: DestinationForm,
    confirmation: ConfirmationForm,
    reading: Reading,
) -> HttpResponse:
    context: dict[str, Any] = {"gate": gate, "form": form, "confirmation": confirmation, "reading": reading}
    plan = None if reading.pending else submit(form, lambda values: plan_clone(gate, Destination(**values)))
    if plan is None:
        context["scene"] = scene_of(gate, gate.capture or inspect_gate(gate), start_open=gate.captured_open)
        return render(request, "gates/clone.html", context)

    pk, to = gate.pk, Destination(**form.cleaned_data)
    if clone := submit(confirmation, lambda values: clone_gate(pk, to, actor=actor_of(request), **values)):
        messages.success(request, f"Cloned {gate.name}. The clone stays inactive until you activate it.")
        return redirect(clone)
    context |= {
        "plan": plan,
        "seen": fingerprint(plan.capture),
        "scene": scene_of(plan.gate, plan.capture, start_open=plan.gate.captured_open),
    }
    return render(request, "gates/clone.html", context)


urlpatterns = [path("gates/<int:pk>/clone/", gate_clone, name="gate-clone")]
