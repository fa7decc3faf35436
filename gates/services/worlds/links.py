"""Linking a world to a server's folder. The pages and the admin offer this to superusers only."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from django.conf import settings
from django.core.exceptions import ValidationError

from gates.errors import Invalid
from gates.models import World
from gates.models.sources import WorldLink
from gates.services.values import read_value
from gates.services.worlds.imports import blocks_changed
from gates.services.writes import Actor, write
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.folder import Chunk, RegionFolder

LINKING_IS_OFF = (
    "Linking is off. Set GATESITE_WORLDS_ROOT to the folder of your server, and restart Gatesite."
)


class Servers(Protocol):
    """What the app that knows of servers does for the worlds that name one."""

    def has_folder(self, world: World) -> bool: ...

    def is_remote(self, world: World) -> bool: ...

    def is_down(self, world: World) -> bool: ...

    def reserve(self, world: World) -> None: ...

    def regions(self, world: World) -> RegionFolder | None:
        """Return None if its server has no folder, and raise a Refusal if that cannot be read."""

    def can_save(self, world: World) -> bool: ...

    def save(self, worlds: list[World]) -> None: ...


_servers: list[Servers] = []
_skipping: ContextVar[bool] = ContextVar("skipping", default=False)
kept_chunks: ContextVar[dict[object, Chunk | None] | None] = ContextVar("kept_chunks", default=None)


@contextmanager
def remote_folders_skipped() -> Iterator[None]:
    """For a page that must not wait: a remote world has only its uploads. Save nothing from them."""
    token = _skipping.set(True)
    try:
        yield
    finally:
        _skipping.reset(token)


@contextmanager
def remote_chunks_kept() -> Iterator[None]:
    """For a page whose parts all look at one place: a host sends each chunk once."""
    token = kept_chunks.set({})
    try:
        yield
    finally:
        kept_chunks.reset(token)


def register_servers(servers: Servers) -> None:
    _servers.append(servers)


def has_folder(world: World) -> bool:
    """Tell whether a world is read from a folder: one of its own, or its server's."""
    return hasattr(world, "link") or any(servers.has_folder(world) for servers in _servers)


def is_remote(world: World) -> bool:
    """Tell whether a world is read from another machine, which may be slow."""
    return any(servers.is_remote(world) for servers in _servers) and not hasattr(world, "link")


def is_skipped(world: World) -> bool:
    return _skipping.get() and is_remote(world)


def host_is_down(world: World) -> bool:
    """Tell, without waiting, whether a remote world's host has failed and has not answered since."""
    return any(servers.is_down(world) for servers in _servers)


def reserve_host(world: World) -> None:
    """Raise Busy now, and not halfway through, if this request may not wait for a remote world's host."""
    if is_remote(world):
        for servers in _servers:
            servers.reserve(world)


def regions_of(world: World, link: WorldLink | None) -> RegionFolder | None:
    """Return a world's regions if it has a folder, or raise a Refusal. A link goes before its server's."""
    if link:
        return region_folder(world, link.folder)
    if is_skipped(world):
        return None
    return next(filter(None, (servers.regions(world) for servers in _servers)), None)


def _saved_worlds(gate_ids: Iterable[int]) -> list[World]:
    wanted = set(gate_ids)
    return [
        world
        for world in World.objects.exclude(server="")
        if has_folder(world) and not wanted.isdisjoint(world.gates.values_list("pk", flat=True))
    ]


def would_save_in_game(gate_ids: Iterable[int]) -> bool:
    """Tell whether `save_in_game` has a server to wait for."""
    return any(servers.can_save(world) for world in _saved_worlds(gate_ids) for servers in _servers)


def save_in_game(gate_ids: Iterable[int]) -> None:
    """Before a recapture, have the gates' servers save. Refuses if their files would be out of date."""
    worlds = _saved_worlds(gate_ids)
    for servers in _servers:
        servers.save(worlds)


def region_folder(world: World, folder: str) -> RegionFolder:
    """Find the regions. Every read does so anew, since the root, a symlink or the layout may have changed."""
    if settings.WORLDS_ROOT is None:
        raise Invalid(errors={"folder": LINKING_IS_OFF})
    try:
        return RegionFolder.find(settings.WORLDS_ROOT, folder, world.dimension, world.name)
    except WorldFileError as error:
        raise Invalid(errors={"folder": str(error)}) from error


def link_folder(world: World, folder: str, *, actor: Actor) -> WorldLink:
    """Link a world to a folder below the root, in place of any earlier one."""
    try:
        folder = read_value(WorldLink._meta.get_field("folder"), folder)
    except ValidationError as error:
        raise Invalid(errors={"folder": error.messages}) from error
    region_folder(world, folder)
    link, _created = write(WorldLink.objects.update_or_create)(world=world, defaults={"folder": folder})
    blocks_changed(world, actor)
    return link


@write
def unlink_folder(world: World) -> None:
    WorldLink.objects.filter(world=world).delete()
