"""The editor. One template serves the page, and its panels after each htmx request."""

from itertools import groupby
from typing import Any

import orjson
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import replace_url, trigger_client_event

from gates.blocks.volume import Point
from gates.errors import Refusal
from gates.inputs import read_point
from gates.models import World
from gates.services.values import required
from gates.services.worlds.links import has_folder, remote_folders_skipped
from gates.services.worlds.world_blocks import import_places, world_view
from gates.triggers import terrain
from gates.triggers.forms import InspectorForm
from gates.triggers.links import Links
from gates.triggers.models import Trigger
from gates.triggers.options import spawn_choices
from gates.triggers.records import TYPES
from gates.triggers.scene import first_view, gate_cells, rows_of, scene_of
from gates.triggers.services import delete_trigger, forget_players, leading_to, save_trigger
from gates.views.common import HtmxRequest, actor_of, for_builders, for_viewers
from gates.views.forms import whole_number
from gates.views.newer_edits import in_one_write


def _refused(refusal: Refusal) -> HttpResponse:
    """The page shows a plain text as a toast."""
    return HttpResponse(refusal.message, status=refusal.status, content_type="text/plain; charset=utf-8")


def _address(world: World, selected: Trigger | None) -> str:
    if selected:
        return reverse("trigger-detail", args=[selected.pk])
    return reverse("trigger-editor", query={"world": world.pk})


def _palette() -> list[tuple[str, list[dict[str, str]]]]:
    categories = list(dict.fromkeys(kind.category for kind in TYPES.values()))
    kinds = sorted(TYPES.values(), key=lambda kind: categories.index(kind.category))
    shown = ("code", "label", "description", "icon", "color")
    return [
        (category, [{name: getattr(kind, name) for name in shown} for kind in members])
        for category, members in groupby(kinds, key=lambda kind: kind.category)
    ]


def _asked_for(request: HttpRequest) -> Point | None:
    """Return the block that a link to the map names."""
    try:
        return required(request.GET, "at", read_point) if "at" in request.GET else None
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return None


def _editor(
    request: HtmxRequest, world: World, selected: Trigger | None = None, form: InspectorForm | None = None
) -> HttpResponse:
    links = Links()
    rows = rows_of(world, links)
    context: dict[str, Any] = {
        "world": world,
        "rows": rows,
        "flagged": sum(bool(row.problems) for row in rows),
        "scene": orjson.dumps(scene_of(world, rows, links) | {"selected": selected and selected.pk}).decode(),
        "selected": next((row for row in rows if row.trigger == selected), None),
    }
    if selected:
        context["form"] = form or InspectorForm(selected, links)
        context["arrivals"] = list(leading_to(selected))
        context["remembered"] = selected.progress.count()
    status = 400 if form else 200
    if request.htmx.target == "trigger-panels":
        response = render(request, "triggers/_panels.html", context, status=status)
        return replace_url(response, _address(world, selected))
    with remote_folders_skipped():  # The map fetches its own blocks.
        start = selected.position if selected else _asked_for(request) or first_view(world, rows, links)
    context |= {
        "worlds": links.worlds.values(),
        "palette": _palette(),
        "start": start,
        "tile_size": terrain.TILE,
        "has_blocks": bool(import_places(world, limit=1)) or has_folder(world),
    }
    return render(request, "triggers/editor.html", context, status=status)


def _done(request: HtmxRequest, message: str, world: World, selected: Trigger | None = None) -> HttpResponse:
    if not request.htmx:
        messages.success(request, message)
        return redirect(_address(world, selected))
    toast = {"message": message, "level": "success"}
    return trigger_client_event(_editor(request, world, selected), "toast", toast)


@require_safe
@for_viewers
def editor(request: HtmxRequest) -> HttpResponse:
    if "world" in request.GET:
        return _editor(request, get_object_or_404(World, pk=whole_number(request.GET["world"])))
    world = World.objects.filter(triggers__isnull=False).first() or World.objects.first()
    return _editor(request, world) if world else render(request, "triggers/no_worlds.html")


@require_safe
@for_viewers
def detail(request: HtmxRequest, pk: int) -> HttpResponse:
    trigger = get_object_or_404(Trigger, pk=pk)
    return _editor(request, trigger.world, trigger)


@require_POST
@for_builders
def place(request: HtmxRequest) -> HttpResponse:
    try:
        trigger = save_trigger(Trigger(), request.POST.dict(), actor=actor_of(request))
    except Refusal as refusal:
        return _refused(refusal)
    return _done(request, f"Placed: {trigger}.", trigger.world, trigger)


@require_POST
@for_builders
@in_one_write
def save(request: HtmxRequest, pk: int) -> HttpResponse:
    trigger = get_object_or_404(Trigger, pk=pk)
    form = InspectorForm(trigger, Links(), request.POST)
    if saved := form.save(actor_of(request)):
        return _done(request, f"Saved: {saved}.", saved.world, saved)
    return _editor(request, trigger.world, trigger, form)


@require_POST
@for_builders
def delete(request: HtmxRequest, pk: int) -> HttpResponse:
    trigger = get_object_or_404(Trigger, pk=pk)
    delete_trigger(trigger, actor=actor_of(request))
    return _done(request, f"Deleted: {trigger}.", trigger.world)


@require_POST
@for_builders
def reset(request: HtmxRequest, pk: int) -> HttpResponse:
    trigger = get_object_or_404(Trigger, pk=pk)
    forget_players(trigger, actor=actor_of(request))
    return _done(request, "It is as new for every player.", trigger.world, trigger)


@require_safe
@for_viewers
def spawn_points(request: HttpRequest) -> HttpResponse:
    """The options of the inspector's select, once another target world is chosen."""
    world_id = whole_number(request.GET.get("target_world_id") or request.GET.get("world"))
    return render(request, "triggers/_options.html", {"choices": spawn_choices(Links(), world_id or 0)})


@require_safe
@for_viewers
def locate(request: HttpRequest) -> HttpResponse:
    """Read pasted coordinates for the map, by the same rules as everywhere."""
    try:
        point = required(request.GET, "at", read_point)
    except Refusal as refusal:
        return _refused(refusal)
    return trigger_client_event(HttpResponse(status=204), "map:goto", {"position": point})


@require_safe
@for_viewers
@gzip_page
def tile(request: HttpRequest, world_id: int) -> HttpResponse:
    """The tile of the map that holds the block `at`."""
    world = get_object_or_404(World, pk=world_id)
    try:
        x, y, z = required(request.GET, "at", read_point)
    except Refusal as refusal:
        return _refused(refusal)
    box = terrain.tile_box(x // terrain.TILE, y, z // terrain.TILE)
    answer = terrain.tile(world_view(world), box, gate_cells(world, box))
    return HttpResponse(orjson.dumps(answer), content_type="application/json")
