"""What a world's page shows. Each of its forms comes back to it when it is refused."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from gates.blocks.volume import SECTION, Box, Point
from gates.errors import Refusal
from gates.inputs import read_point, read_points
from gates.models import GateStructure, World
from gates.models.sources import ImportStatus, WorldImport, WorldLink
from gates.scenes.scene import Marker, make_scene
from gates.scenes.surroundings import SPAWN_COLUMN
from gates.services.worlds.import_options import earlier_copies, replaceable_imports
from gates.services.worlds.links import LINKING_IS_OFF, has_folder, is_remote, regions_of
from gates.services.worlds.world_blocks import import_places, world_version
from gates.views.follow_ups import reading_later
from gates.views.newer_edits import keep_newer_edits
from gates.views.world_forms import LinkForm, MoveForm, UploadForm
from gates.worldfiles.folder import RegionFolder
from gates.worldfiles.limits import MAX_FILE_BYTES

_SHOWN = 20
_MOST_MARKED = 50
_SAVED_COLOR = "#15803d"
_SPAWN = (0, 64, 0)


def move_form(source: WorldImport, data: Any = None) -> MoveForm:
    corner = "{} {} {}".format(*source.box.min) if source.status == ImportStatus.READY else ""
    form = MoveForm(data, initial={"origin": corner}, auto_id=f"move-{source.pk}-%s")
    keep_newer_edits(form)
    return form


def link_form(link: WorldLink | None, data: Any = None) -> LinkForm:
    form = LinkForm(data, initial={"folder": link.folder if link else ""})
    keep_newer_edits(form)
    return form


def render_world(request: HttpRequest, world: World, **refused: Any) -> HttpResponse:
    """`refused` holds a form with errors: `upload_form`, `link_form`, or `moving` as (import, form)."""
    with reading_later(request, world) as reading:
        context = _context(request, world, refused) | {"reading": reading}
        return render(request, "worlds/detail.html", context, status=400 if refused else 200)


def _context(request: HttpRequest, world: World, refused: dict[str, Any]) -> dict[str, Any]:
    page = Paginator(world.imports.all(), _SHOWN).get_page(request.GET.get("page"))
    moves: dict[WorldImport, Form] = {source: move_form(source) for source in page}
    if "moving" in refused:
        moves.update([refused["moving"]])
    link = WorldLink.objects.filter(world=world).first()
    folder, link_problem = _folder_of(world, link)
    gates = [(gate, _chunk_saved(folder, gate)) for gate in world.gates.order_by("name")[:_SHOWN]]
    last_saved = _time(folder.last_saved()) if folder else None
    if folder and is_remote(world):  # Its host may have failed just now.
        folder, link_problem = _folder_of(world, link)
    uploads = list(replaceable_imports(world.pk))
    upload_form = refused.get("upload_form") or UploadForm()
    upload_form.offer_to_replace(uploads[:_SHOWN])
    return {
        "world": world,
        "page": page,
        "imports": [(source, form, earlier_copies(source, uploads)) for source, form in moves.items()],
        "gates": gates,
        "gate_count": world.gates.count(),
        "has_data_pack": world.gates.filter(is_active=True, capture__isnull=False).exists(),
        "link": link,
        "has_folder": has_folder(world),
        "link_problem": link_problem,
        "last_saved": last_saved,
        "unreadable_chunks": folder.unreadable_chunks() if folder else [],
        "worlds_root": settings.WORLDS_ROOT,
        "linking_is_off": LINKING_IS_OFF,
        "max_file_bytes": MAX_FILE_BYTES,
        "upload_form": upload_form,
        "link_form": link_form(link),
        **look_at(request, world, is_linked=folder is not None),
        **refused,
    }


def _folder_of(world: World, link: WorldLink | None) -> tuple[RegionFolder | None, str]:
    """Return the world's regions, or why they cannot be read."""
    try:
        return regions_of(world, link), ""
    except Refusal as refusal:
        return None, refusal.message


def look_at(
    request: HttpRequest, world: World, *, is_linked: bool, marks: Sequence[Marker] = ()
) -> dict[str, Any]:
    """Show the import that `?look=` names, else the newest; in a linked world, a gate or the spawn."""
    ready = world.imports.filter(status=ImportStatus.READY).order_by("-published_at")
    asked = request.GET.get("look", "")[:15]
    source = (ready.filter(pk=asked).first() if asked.isdecimal() else None) or ready.first()
    if source is None and not is_linked:
        return {}
    gates = list(world.gates.order_by("name")[:_MOST_MARKED])
    saved = [Marker(gate.name, _anchor(gate), _SAVED_COLOR) for gate in gates]
    focus = source.focus if source else Box.around([_anchor(gates[0])]).grown(24) if gates else SPAWN_COLUMN
    scene = make_scene(
        world_id=world.pk,
        world_version=world_version(world),
        focus=focus,
        places=import_places(world),
        markers=[*saved, *marks],
    )
    return {"scene": scene, "looking_at": source, "camera_key": f"world-{world.pk}-{focus.min}"}


def _anchor(gate: GateStructure) -> Point:
    points = gate.anchor_point, gate.left_door_seed_block, gate.right_door_seed_block
    return next(filter(None, [*map(read_point, points), *read_points(gate.seed_blocks)]), _SPAWN)


def _chunk_saved(folder: RegionFolder | None, gate: GateStructure) -> datetime | None:
    x, _y, z = _anchor(gate)
    chunk = folder.chunk(x // SECTION, z // SECTION) if folder else None
    return _time(chunk.saved_at) if chunk else None


def _time(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
