"""Reading gates' blocks from the world again: one after a look at the difference, or many in a row."""

from typing import Any

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from gates.blocks.state import Block, id_of
from gates.errors import Busy, Refusal
from gates.models import CaptureStatus, GateStructure
from gates.scenes.scene import make_scene
from gates.services.design.animations import encode, gates_with_captures
from gates.services.design.capture import would_strand
from gates.services.design.recapturing import fingerprint, is_news, recapture_as_seen
from gates.services.design.rubble import replaces_most
from gates.services.design.snapshots import Difference, preview_recapture
from gates.services.design.surroundings import Surroundings
from gates.services.legacy.scans import recapture_and_scan
from gates.services.worlds.links import save_in_game, would_save_in_game
from gates.services.worlds.world_blocks import UNREAD
from gates.views.common import actor_of, for_builders
from gates.views.follow_ups import Reading, is_follow_up, leave_for
from gates.views.forms import ids_in, whole_number
from gates.views.gate_scenes import scene_of

LISTED_CELLS = 12


def _detail(before: Block | None, after: Block | None) -> str:
    """Say how two blocks of one material differ, which their names do not."""
    if before is None or after is None or id_of(before.state) != id_of(after.state):
        return ""
    old, new = (block.state.partition("[")[2].rstrip("]").split(",") for block in (before, after))
    changes = [part.replace("=", " becomes ") for part in new if part and part not in old]
    if before.entity != after.entity:
        changes.append("its text or pattern differs")
    return ", ".join(changes) or "its properties differ"


def _groups(difference: Difference) -> list[dict[str, Any]]:
    kinds: dict[tuple[str, str], dict[Any, Any]] = {
        ("added", "green"): {cell: (None, block) for cell, block in difference.added.items()},
        ("removed", "red"): {cell: (block, None) for cell, block in difference.removed.items()},
        ("changed", "yellow"): difference.changed,
    }
    return [
        {
            "label": label,
            "color": color,
            "cells": list(blocks),
            "listed": [(cell, pair, _detail(*pair)) for cell, pair in list(blocks.items())[:LISTED_CELLS]],
            "more": max(0, len(blocks) - LISTED_CELLS),
        }
        for (label, color), blocks in kinds.items()
    ]


def _saves_later(request: HttpRequest, gate_ids: list[int]) -> bool:
    return not is_follow_up(request) and would_save_in_game(gate_ids)


def _save(request: HttpRequest, gate_ids: list[int]) -> bool:
    """Have the gates' servers save, and tell whether they did. If not, the next page says why."""
    try:
        save_in_game(gate_ids)
    except Busy:
        raise
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return False
    return True


@require_http_methods(["GET", "POST"])
@for_builders
def gate_recapture(request: HttpRequest, pk: int) -> HttpResponse:
    gate, as_it_stands = get_object_or_404(gates_with_captures(), pk=pk), "as-it-stands" in request.GET
    if request.method == "POST":
        try:
            seen, force = request.POST.get("seen", ""), "force" in request.POST
            recapture_as_seen(pk, seen, actor=actor_of(request), force=force, as_it_stands=as_it_stands)
        except Refusal as refusal:
            messages.error(request, refusal.message)
            return redirect(request.get_full_path())
        messages.success(request, "Recaptured. The blocks from before are in the history.")
        return redirect(gate)
    if _saves_later(request, [pk]):
        scene = make_scene(world_id=gate.world_id, world_version=UNREAD)
        waiting = {"gate": gate, "scene": scene, "reading": Reading(pending=True)}
        return render(request, "gates/recapture.html", waiting)
    if not _save(request, [pk]):
        return leave_for(request, gate.get_absolute_url())
    difference = preview_recapture(gate, as_it_stands=as_it_stands)
    capture = difference.capture
    not_at_rest = any(finding.code == "NOT_AT_REST" for finding in capture.errors)
    is_stale = gate.capture_status == CaptureStatus.STALE
    context = {
        "replaces_most": gate.capture
        and replaces_most(gate.capture, capture, Surroundings(gate.world), redesigned=is_stale),
        "gate": gate,
        "capture": capture,
        "groups": _groups(difference),
        "all_cells": [*difference.added, *difference.removed, *difference.changed],
        "is_news": is_news(gate, capture),
        "not_at_rest": not_at_rest,
        "as_it_stands": as_it_stands,
        "strands": would_strand(gate)
        and capture.animation
        and encode(capture.animation)[0] != gate.animation_id,
        "seen": fingerprint(capture),
        "scene": scene_of(gate, (not_at_rest and gate.capture) or capture, start_open=gate.captured_open),
    }
    return render(request, "gates/recapture.html", context)


@require_http_methods(["GET", "POST"])
@for_builders
def gates_recapture(request: HttpRequest) -> HttpResponse:
    """The page asks for one gate after another, so it shows progress and no request runs for long."""
    if request.method == "GET":
        gates = GateStructure.objects.order_by(Lower("name"), "pk")
        chosen = list(gates.filter(pk__in=ids_in(request.GET)) if "id" in request.GET else gates)
        ids = [gate.pk for gate in chosen]
        reading = Reading(pending=_saves_later(request, ids))
        if not reading.pending and not _save(request, ids):
            return leave_for(request, reverse("gate-list"))
        context = {"gates": chosen, "waiting": ids, "done": 0, "kept": 0, "reading": reading}
        return render(request, "gates/recapture_all.html", context | {"total": len(chosen)})
    waiting = ids_in(request.POST)
    outcomes = [recapture_and_scan(gate_id, actor=actor_of(request)) for gate_id in waiting[:1]]
    done = (whole_number(request.POST.get("done")) or 0) + len(outcomes)
    kept = (whole_number(request.POST.get("kept")) or 0) + sum(not outcome.ok for outcome in outcomes)
    progress = {"waiting": waiting[1:], "done": done, "kept": kept, "total": done + len(waiting[1:])}
    return render(request, "gates/_recapture_step.html", progress | {"outcomes": outcomes})


urlpatterns = [
    path("gates/recapture/", gates_recapture, name="gates-recapture"),
    path("gates/<int:pk>/recapture/", gate_recapture, name="gate-recapture"),
]
