"""Worlds, their imports and their linked folders."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import (
    HttpResponseClientRedirect,
    HttpResponseClientRefresh,
    retarget,
    trigger_client_event,
)

from gates.blocks.volume import Point
from gates.errors import Refusal
from gates.models import World
from gates.models.sources import ImportStatus, WorldImport, WorldLink
from gates.services.places import delete_world, save_world
from gates.services.upkeep.import_moves import gates_in, move_with_gates
from gates.services.worlds.file_imports import WhichSchematic, start_import
from gates.services.worlds.import_options import earlier_copies, read_options, replaceable_imports
from gates.services.worlds.imports import remove_import
from gates.services.worlds.links import has_folder, link_folder, unlink_folder
from gates.views.common import HtmxRequest, actor_of, for_builders, for_superusers, for_viewers, show_refusal
from gates.views.forms import ids_in
from gates.views.newer_edits import in_one_write, keep_newer_edits, shown_values
from gates.views.world_forms import WORLD_FIELDS, UploadForm, WorldForm
from gates.views.world_page import link_form, move_form, render_world


@require_safe
@for_viewers
def world_list(request: HttpRequest) -> HttpResponse:
    # A subquery, since joining both imports and gates would multiply them.
    ready = WorldImport.objects.filter(world=OuterRef("pk"), status=ImportStatus.READY).order_by()
    worlds = World.objects.order_by("name", "server").annotate(
        gate_count=Count("gates"),
        import_count=Subquery(ready.values("world").annotate(count=Count("pk")).values("count")),
        is_linked=Exists(WorldLink.objects.filter(world=OuterRef("pk"))),
    )
    for world in worlds:
        world.is_linked = world.is_linked or bool(world.server and has_folder(world))
    return render(request, "worlds/list.html", {"worlds": worlds})


@require_safe
@for_viewers
def world_detail(request: HttpRequest, world_id: int) -> HttpResponse:
    return render_world(request, get_object_or_404(World, pk=world_id))


@require_http_methods(["GET", "HEAD", "POST"])
@for_builders
@in_one_write
def world_edit(request: HttpRequest, world_id: int | None = None) -> HttpResponse:
    world = World() if world_id is None else get_object_or_404(World, pk=world_id)
    title = f"Edit {world}" if world_id else "Add a world"
    initial = {name: getattr(world, name) for name in WORLD_FIELDS}
    if not World.objects.exists():
        initial["name"] = "world"
    form = WorldForm(request.POST if request.method == "POST" else None, initial=initial, world=world)
    if world_id:
        keep_newer_edits(form)
    if form.is_valid():
        try:
            return redirect("world-detail", save_world(world, form.world_values()).pk)
        except Refusal as refusal:
            show_refusal(form, refusal)
    context = {"form": form, "title": title, "world_id": world_id, "world": world}
    return render(request, "worlds/form.html", context, status=400 if form.errors else 200)


@require_POST
@for_builders
def world_delete(request: HttpRequest, world_id: int) -> HttpResponse:
    world = get_object_or_404(World, pk=world_id)
    try:
        delete_world(world)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect("world-detail", world_id)
    messages.success(request, f"Deleted {world}.")
    return redirect("world-list")


@require_POST
@for_builders
def import_upload(request: HtmxRequest, world_id: int) -> HttpResponse:
    world, form = get_object_or_404(World, pk=world_id), UploadForm(request.POST, request.FILES)
    if form.is_valid():
        upload, origin = form.cleaned_data["file"], form.cleaned_data["origin"]
        try:
            start_import(
                world,
                upload.file,
                name=upload.name,
                origin=origin,
                actor=actor_of(request),
                ask_later=True,
                options=read_options(world, form.option_values()),
            )
        except WhichSchematic as question:
            form.ask_which_schematic(question.choices)
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            url = reverse("world-detail", args=[world_id])
            return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
    return render_world(request, world, upload_form=form)


@require_safe
@for_viewers
def import_progress(request: HttpRequest, world_id: int, import_id: int) -> HttpResponse:
    """Answer a poll with the progress alone, so that the rest of the row keeps its focus, until it ends."""
    source = WorldImport.objects.filter(world_id=world_id, pk=import_id).select_related("world").first()
    if source is None:
        return retarget(HttpResponse(), f"#import-{import_id}")
    context: dict[str, object] = {"source": source, "world": source.world, "move_form": move_form(source)}
    # The page reads the gates again when the polling ends, so that waits until they are captured.
    if source.status == ImportStatus.IMPORTING or source.gates_to_capture:
        return render(request, "worlds/_progress.html", context)
    context["copies"] = earlier_copies(source, replaceable_imports(world_id))
    row = retarget(render(request, "worlds/_import.html", context), f"#import-{import_id}")
    if source.status == ImportStatus.READY and source.replaces:
        return HttpResponseClientRefresh()  # The row of the earlier import has to go too.
    return trigger_client_event(row, "blocks-changed") if source.status == ImportStatus.READY else row


def _ask_about_gates(request: HttpRequest, source: WorldImport, origin: Point | None) -> HttpResponse | None:
    """Name the gates that stand in an import, before it is moved to `origin` or removed."""
    if "gates_seen" in request.POST or origin == source.box.min or not (gates := gates_in(source)):
        return None
    title = "Move its gates too?" if origin else "Remove this import?"
    context = {"title": title, "world": source.world, "source": source, "gates": gates, "origin": origin}
    return render(request, "worlds/import_gates.html", context | {"shown": shown_values(move_form(source))})


@require_POST
@for_builders
def import_move(request: HttpRequest, world_id: int, import_id: int) -> HttpResponse:
    world = get_object_or_404(World, pk=world_id)
    source = get_object_or_404(world.imports, pk=import_id)
    form = move_form(source, request.POST)
    if form.is_valid():
        origin = form.cleaned_data["origin"]
        if question := _ask_about_gates(request, source, origin):
            return question
        try:
            stayed = move_with_gates(source, origin, ids_in(request.POST), actor=actor_of(request))
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, "{} now starts at {} {} {}.".format(source, *origin))
            for reason in stayed:
                messages.warning(request, reason)
            return redirect(reverse("world-detail", args=[world_id], query={"look": import_id}))
    return render_world(request, world, moving=(source, form))


@require_POST
@for_builders
def import_remove(request: HttpRequest, world_id: int, import_id: int) -> HttpResponse:
    source = get_object_or_404(WorldImport, world_id=world_id, pk=import_id)
    if question := _ask_about_gates(request, source, None):
        return question
    remove_import(source)
    messages.success(request, f"Removed {source}.")
    return redirect("world-detail", world_id)


@require_POST
@for_superusers
def folder_link(request: HttpRequest, world_id: int) -> HttpResponse:
    world = get_object_or_404(World, pk=world_id)
    link = WorldLink.objects.filter(world=world).first()
    form = link_form(link, request.POST)
    if form.is_valid():
        try:
            link_folder(world, form.cleaned_data["folder"], actor=actor_of(request))
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, "The folder is linked.")
            return redirect("world-detail", world_id)
    if link:  # The page of a linked world has no form to show an error in.
        messages.error(
            request, f'Nothing was changed: the world is linked to "{link.folder}". Unlink that first.'
        )
        return redirect("world-detail", world_id)
    return render_world(request, world, link_form=form)


@require_POST
@for_superusers
def folder_unlink(request: HttpRequest, world_id: int) -> HttpResponse:
    unlink_folder(get_object_or_404(World, pk=world_id))
    messages.success(request, "The folder is no longer linked.")
    return redirect("world-detail", world_id)


urlpatterns = [
    path("worlds/", world_list, name="world-list"),
    path("worlds/new/", world_edit, name="world-new"),
    path("worlds/<int:world_id>/", world_detail, name="world-detail"),
    path("worlds/<int:world_id>/edit/", world_edit, name="world-edit"),
    path("worlds/<int:world_id>/delete/", world_delete, name="world-delete"),
    path("worlds/<int:world_id>/imports/", import_upload, name="import-upload"),
    path("worlds/<int:world_id>/imports/<int:import_id>/", import_progress, name="import-progress"),
    path("worlds/<int:world_id>/imports/<int:import_id>/move/", import_move, name="import-move"),
    path("worlds/<int:world_id>/imports/<int:import_id>/remove/", import_remove, name="import-remove"),
    path("worlds/<int:world_id>/link/", folder_link, name="folder-link"),
    path("worlds/<int:world_id>/unlink/", folder_unlink, name="folder-unlink"),
]
