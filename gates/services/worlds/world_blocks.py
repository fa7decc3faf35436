"""The blocks of a world. For each cell, the newest of import, upload and linked chunk wins."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any

from django.db.models import Count, Max, Q, QuerySet
from django.utils.functional import cached_property  # That of Python 3.11 has one lock for all instances.

from gates.blocks.view import WorldView
from gates.blocks.volume import SECTION, Box, Point, Volume
from gates.errors import Busy, Refusal
from gates.models import World
from gates.models.boxes import box_columns, box_from, overlapping
from gates.models.sources import ImportStatus, WorldImport, WorldLink, WorldSection
from gates.services.worlds.imports import store_contents
from gates.services.worlds.link_faults import LinkFaults
from gates.services.worlds.links import is_skipped, regions_of
from gates.services.writes import Actor
from gates.worldfiles.contents import WorldFile, moved
from gates.worldfiles.folder import Chunk, RegionFolder
from gates.worldfiles.limits import SPACE
from gates.worldfiles.sections import decode, split

UNREAD = "unread"  # The 3D preview knows this version, and fetches no blocks until it gets another.
_PLACES_PER_QUERY = 10_000  # SQLite takes 32,766 parameters.
_UNMOVED = (0, 0, 0)
_MOST_CHUNKS_AHEAD = 64
_ahead: ContextVar["_Sources | None"] = ContextVar("ahead", default=None)

Dated = tuple[float, Volume]


def world_view(world: World, faults: LinkFaults | None = None) -> WorldView:
    """Return a view for one computation. It reads nothing until it is asked.

    `faults` collects what the world's linked folder could not tell.
    """
    if faults is None and (ahead := _ahead.get()) and ahead.world == world:
        return WorldView(ahead.load)
    return WorldView(_Sources(world, faults).load)


@contextmanager
def chunks_read_ahead(world: World, box: Box) -> Iterator[None]:
    """Read a box's linked chunks now, for the views of a write. Under its lock, SFTP leaves all unknown."""
    sources = _Sources(world)
    xs, zs = (range(box.min[axis] // SECTION, box.max[axis] // SECTION + 1) for axis in (0, 2))
    if folder := sources.folder:
        columns = islice(((x, z) for x in xs for z in zs), _MOST_CHUNKS_AHEAD)
        sources.chunks = {(x, z): folder.chunk(x, z) for x, z in columns}
    token = _ahead.set(sources)
    try:
        yield
    finally:
        _ahead.reset(token)


def store_volume(
    world: World, volume: Volume, *, name: str, actor: Actor, format: str = "generated"
) -> WorldImport:
    """Add blocks that are in memory to a world, as its newest import."""
    contents = WorldFile(format, corners=[volume.box.min, volume.box.max])
    contents.sections = split(volume.origin, volume.cells, volume.palette, {})
    return store_contents(world, contents, name=name, actor=actor)


def world_version(world: World) -> str:
    """Return a text that changes whenever the world's blocks may have, or UNREAD if it is skipped."""
    if is_skipped(world):
        return UNREAD
    imports = _published(world).aggregate(count=Count("id"), changed=Max("updated_at"))
    folder = _linked_folder(world, LinkFaults())
    changed = imports["changed"].timestamp() if imports["changed"] else 0
    return f"{imports['count']}-{changed}-{folder.last_saved() if folder else 0}"


def import_places(world: World, limit: int = 20) -> list[tuple[str, Box]]:
    """Return the newest imports' names, each with the box to look at."""
    return [(source.name, source.focus) for source in _published(world)[:limit]]


def _published(world: World) -> QuerySet[WorldImport]:
    return WorldImport.objects.filter(world=world, status=ImportStatus.READY)


def _linked_folder(world: World, faults: LinkFaults) -> RegionFolder | None:
    link = WorldLink.objects.filter(world=world).first()
    faults.folder, faults.folder_is_lost = link.folder if link else world.server, False
    try:
        return regions_of(world, link)
    except Busy:
        raise
    except Refusal:
        faults.folder_is_lost = True  # The world's page says why.
    return None


class _Sources:
    def __init__(self, world: World, faults: LinkFaults | None = None) -> None:
        self.world, self.faults = world, LinkFaults() if faults is None else faults
        self.chunks: dict[tuple[int, int], Chunk | None] = {}
        self.looked_at: Box | None = None

    @cached_property
    def folder(self) -> RegionFolder | None:
        return _linked_folder(self.world, self.faults)

    @cached_property
    def moved_imports(self) -> list[WorldImport]:
        return list(_published(self.world).exclude(shift_x=0, shift_y=0, shift_z=0))

    @cached_property
    def sections(self) -> "QuerySet[WorldSection, tuple[Any, ...]]":
        # Built once for all loads: Django takes longer to build this query than the database to run it.
        # The flag and the sections come from one statement, so a removal is seen whole or not at all.
        published = WorldSection.objects.filter(source__world=self.world, source__status=ImportStatus.READY)
        of_source = (f"source__{name}" for name in ("published_at", "shift_x", "shift_y", "shift_z"))
        return published.values_list("place", "data", *of_source)

    def load(self, keys: list[Point]) -> list[Volume]:
        low, high = ([at // SECTION for at in corner] for corner in (SPACE.min, SPACE.max))
        keys = [key for key in keys if all(a <= at <= b for a, at, b in zip(low, key, high, strict=True))]
        if not keys:
            return []
        around = Box.around(keys)
        box = Box(Box.of_section(around.min).min, Box.of_section(around.max).max)
        earlier = self.looked_at or box
        self.looked_at = Box.around([earlier.min, earlier.max, box.min, box.max])
        stored = list(self._stored(keys, box))
        dated = [*stored, *self._linked(keys)]
        if self.faults:
            self.faults.uploads += stored
        return [volume for _time, volume in sorted(dated, key=lambda pair: pair[0])]

    def _stored(self, keys: list[Point], box: Box) -> Iterator[Dated]:
        shifts = {_UNMOVED} | {source.shift for source in self.moved_imports if source.box.overlap(box)}
        wanted = {shift: _places(keys, shift) for shift in shifts}
        places = sorted(set().union(*wanted.values()))
        nearby = overlapping(box, "source__")
        for start in range(0, len(places), _PLACES_PER_QUERY):
            rows = self.sections.filter(nearby, place__in=places[start : start + _PLACES_PER_QUERY])
            for place, data, published_at, x, y, z in rows:
                if published_at and place in wanted.get((x, y, z), ()):
                    yield published_at.timestamp(), decode(bytes(data), (x, y, z))

    def _linked(self, keys: list[Point]) -> Iterator[Dated]:
        if self.folder is None:
            return
        for x, y, z in keys:
            if (x, z) not in self.chunks:
                self.chunks[x, z] = self.folder.chunk(x, z, partial(self.faults.chunks.__setitem__, (x, z)))
            if chunk := self.chunks[x, z]:
                yield from (
                    (chunk.saved_at, part) for part in chunk.sections if part.origin[1] == y * SECTION
                )
            elif (x, z) not in self.faults.chunks:
                self.faults.absent.add((x, z))


class WorldWatch:
    """Gives views of a world to a plan, and tells whether what they have read is still the same."""

    def __init__(self, world: World, faults: LinkFaults | None = None) -> None:
        self.sources = _Sources(world, faults)
        self.settings = (world.name, world.dimension_key, world.min_y, world.max_y)
        self.link = WorldLink.objects.filter(world=world).values_list("folder", "linked_at").first()
        self.imports = self._imports(Q())
        if self.link is None and not world.server:
            self.sources.folder = None  # Spares a query.

    def view(self) -> WorldView:
        self.sources.chunks.clear()  # An import of many gates must not keep the chunks of them all.
        return WorldView(self.sources.load)

    def _imports(self, where: Q) -> set[tuple[int, Box]]:
        # A published import never changes, but for its place.
        rows = _published(self.sources.world).filter(where).values_list("pk", *box_columns())
        return {(pk, box_from(corners)) for pk, *corners in rows}

    def unchanged(self) -> bool:
        columns = "name", "dimension_key", "min_y", "max_y", "link__folder", "link__linked_at"
        stored = World.objects.filter(pk=self.sources.world.pk).values_list(*columns).first()
        if stored != (*self.settings, *(self.link or (None, None))):
            return False
        if (box := self.sources.looked_at) is None:
            return True
        before = {(pk, place) for pk, place in self.imports if place.overlap(box)}
        return self._imports(overlapping(box)) == before


def _places(keys: list[Point], shift: Point) -> set[int]:
    """Return the stored sections that cover these sections of the world, for an import that has moved."""
    steps = list(Box.of_size(moved(_UNMOVED, shift, -1), (SECTION,) * 3).section_keys())
    return {WorldSection.place_of((x + a, y + b, z + c)) for x, y, z in keys for a, b, c in steps}
