"""Reading a world from the folder of its server."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from time import monotonic, time

from gates.errors import Conflict
from gates.link.errors import LinkError
from gates.link.files import has_folder, local_files
from gates.link.jobs import job, run_job
from gates.link.models import LinkState, Server, is_linked, server_of
from gates.link.rcon import Console
from gates.link.seats import take_seat
from gates.link.sftp_files import SftpFiles, forget_failure, shared_host
from gates.link.status import status_of
from gates.models import World
from gates.services.worlds.links import kept_chunks
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.folder import Chunk, ChunkFault, RegionFolder
from gates.worldfiles.region_file import chunk_name

SAVE_SECONDS = 60
_LAYOUT_SECONDS = 60
_MOST_KEPT = 64  # Chunks, for one page.

# Where each world's regions were found over SFTP, and until when that holds. Finding takes many round trips.
_found: dict[int, tuple[object, float, PurePosixPath]] = {}


@dataclass(frozen=True)
class _RemoteRegions(RegionFolder):
    """A host that fails midway leaves the rest unknown. It is not the chunks' fault, so none is listed."""

    def chunk(self, x: int, z: int, on_fault: Callable[[ChunkFault], None] | None = None) -> Chunk | None:
        kept, key = kept_chunks.get(), (self.path, x, z)
        if kept and key in kept:
            return kept[key]
        faults: list[ChunkFault] = []
        try:
            chunk = super().chunk(x, z, faults.append)
        except LinkError:
            what = f"{chunk_name(x, z)} (the SFTP host did not send it)"
            chunk, faults = None, [ChunkFault(what, time(), "Try again, or see why on the world's page.")]
        if faults and on_fault:
            on_fault(faults[0])
        if not faults and kept is not None and len(kept) < _MOST_KEPT:
            kept[key] = chunk
        return chunk

    def last_saved(self) -> float | None:
        with suppress(LinkError):
            return super().last_saved()
        return None


def _regions(server: Server, world: World, *, afresh: bool = False) -> RegionFolder:
    place = server.world_folder, world.dimension, world.name
    try:
        if not server.sftp_host:
            return RegionFolder.find_in(local_files(), *place)
        host = shared_host(server)
        asked, until, path = _found.get(world.pk, (None, 0, PurePosixPath()))
        if afresh or host.failure or asked != (host, place) or monotonic() > until:
            path = RegionFolder.find_in(SftpFiles(host), *place).path
            _found[world.pk] = (host, place), monotonic() + _LAYOUT_SECONDS, path
        return _RemoteRegions(SftpFiles(host), path)
    except WorldFileError as error:
        raise LinkError(str(error)) from error


def _reading_server(world: World) -> Server | None:
    server = server_of(world)
    return server if server and server.enabled and has_folder(server) else None


class ServerFolders:
    """See `gates.services.worlds.links.Servers`."""

    def has_folder(self, world: World) -> bool:
        return _reading_server(world) is not None

    def is_remote(self, world: World) -> bool:
        server = _reading_server(world)
        return bool(server and server.sftp_host)

    def is_down(self, world: World) -> bool:
        with suppress(LinkError):  # Its settings are at fault, which no waiting mends.
            if (server := _reading_server(world)) and server.sftp_host:
                return bool(shared_host(server).known_failure())
        return False

    def reserve(self, world: World) -> None:
        if server := _reading_server(world):
            take_seat(server.pk)

    def regions(self, world: World) -> RegionFolder | None:
        server = _reading_server(world)
        return _regions(server, world) if server else None

    def can_save(self, world: World) -> bool:
        return is_linked(world)

    def save(self, worlds: list[World]) -> None:
        servers = {world: server for world in worlds if (server := server_of(world)) and server.enabled}
        for server in servers.values():  # All first, or each retry would have the others save again.
            take_seat(server.pk)
        for server in set(servers.values()):
            forget_failure(server)
            try:
                run_job(server, _save_all, timeout=SAVE_SECONDS)
            except LinkError as error:
                # A server that has stopped has saved, and its files can still be read.
                if status_of(server).state == LinkState.CONNECTED:
                    raise Conflict(f"The game could not be made to save. {error.message}") from error
        for world, server in servers.items():
            if server.sftp_host and not hasattr(world, "link"):
                _regions(server, world, afresh=True)  # Or an old upload could pass for the world.


@job
def _save_all(console: Console, server: Server) -> None:
    if "Unable to save" in console.run_vanilla("save-all flush"):
        raise LinkError("Its disk may be full. Look at its console, and try again.")
