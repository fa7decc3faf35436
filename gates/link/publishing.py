"""Putting a server's packs into its datapacks folder, and reloading.

A running server holds its zips open, so none is ever written into. Each version of a pack gets a file name
of its own, and a file is given a name that the game reads only once it is whole.
"""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

from gates.errors import Conflict
from gates.link.errors import LinkError
from gates.link.files import ServerFiles, exists, files_of, has_folder, main_world
from gates.link.jobs import job, run_job
from gates.link.models import LinkState, Server
from gates.link.publishing_lease import publishing_lease
from gates.link.rcon import Console
from gates.link.status import pack_is_up_to_date, status_of
from gates.link.swapping import Swap, Versions, gates_away, versions_of
from gates.services.play.datapacks import export_pack, pack_name
from gates.services.writes import Actor

RELOAD_SECONDS = 60
_HEARING_SECONDS = 3.0
# `pack_name`, then the mark of a published version or that of a browser's second download.
_OWN_PACK = re.compile(
    r"gatesite-(?:[a-z0-9_-]+-)?(?P<world>\d+)(?:(?P<version>\.[0-9a-f]{10})| ?\(\d+\))?"
    r"\.zip(?P<aside>\.part|\.old)?"
)


@dataclass(frozen=True)
class Published:
    packs: list[str]  # File names.
    moved: list[str]  # The names of the changed gates that were moved for the swap.


@dataclass(frozen=True)
class _LeasedFiles:
    """Changes files only while this Publish has the lease. Once overtaken, it does not even undo anything."""

    files: ServerFiles
    renew: Callable[[], None]

    def create(self, path: PurePosixPath, data: bytes) -> None:
        self.renew()
        self.files.create(path, data)

    def rename(self, path: PurePosixPath, to: PurePosixPath) -> None:
        self.renew()
        self.files.rename(path, to)

    def remove(self, path: PurePosixPath) -> None:
        self.renew()
        self.files.remove(path)


def publish(server: Server, *, actor: Actor) -> Published:
    """Replace the server's packs by its worlds' present ones. After a refusal it has its old ones."""
    if not has_folder(server):
        raise Conflict(
            f"{server} has no world folder, so Gatesite cannot put the pack there. Give it one, or download "
            "the pack from the server's page and install it by hand."
        )
    if not server.enabled:
        raise Conflict(f"{server} is switched off. Enable it, and publish again.")
    with publishing_lease(server) as renew:
        versions, packs = versions_of(server), _export(server)
        if versions != versions_of(server):
            raise Conflict("A gate was edited just then, so nothing was published. Publish again.")
        swap = Swap(server, versions, actor, renew)
        try:
            with files_of(server) as files:
                _replace_packs(_LeasedFiles(files, renew), server, packs, swap)
            _wait_for_link(server)
        finally:
            swap.put_gates_back()
    return Published(list(packs), [gate.name for gate in swap.moved.values()])


def _export(server: Server) -> dict[str, bytes]:
    packs, worlds = {}, server.worlds()
    if not worlds:
        raise Conflict(f"No world belongs to {server}. Edit the server, and tick its worlds.")
    for world in worlds:
        file = BytesIO()
        with suppress(Conflict):  # It has nothing to put in a pack.
            export_pack(world, file)
            version = hashlib.sha256(file.getvalue()).hexdigest()[:10]
            packs[f"{pack_name(world).removesuffix('.zip')}.{version}.zip"] = file.getvalue()
    return packs


def _replace_packs(leased: _LeasedFiles, server: Server, packs: dict[str, bytes], swap: Swap) -> None:
    files = leased.files
    folder = files.resolve(main_world(files, server) / "datapacks")
    if not exists(files, folder):
        files.make_folder(folder)
    present = _own_packs(leased, folder, server)
    new, old = [name for name in packs if name not in present], [n for n in present if n not in packs]
    if not packs and not present:
        raise Conflict("There is nothing to publish yet. Create a gate in one of the server's worlds.")

    def remove(name: str) -> None:
        with suppress(OSError, LinkError):  # The next Publish removes what is left.
            leased.remove(folder / name)

    with ExitStack() as undo:

        def rename(name: str, to: str) -> None:
            leased.rename(folder / name, folder / to)
            undo.callback(leased.rename, folder / to, folder / name)

        for name in new:
            undo.callback(remove, f"{name}.part")
            leased.create(folder / f"{name}.part", packs[name])
        swap.bring_gates_home()
        for name in new:
            rename(f"{name}.part", name)
        for name in old:
            with suppress(OSError):  # Windows refuses while the game has it open. The job disables it.
                rename(name, f"{name}.old")
        leased.renew()
        run_job(server, _reload, timeout=RELOAD_SECONDS, packs=list(packs), old=old, changed=swap.changed)
        undo.pop_all()
    for name in old:
        remove(f"{name}.old")
        remove(name)


def _own_packs(leased: _LeasedFiles, folder: PurePosixPath, server: Server) -> list[str]:
    """Return the packs that were published, or downloaded for the server's worlds. Remove any leftovers."""
    worlds, names = {world.pk for world in server.worlds()}, []
    for entry in list(leased.files.list(folder)):
        found = _OWN_PACK.fullmatch(entry.name)
        if found and not entry.is_folder and (found["version"] or int(found["world"]) in worlds):
            if found["aside"]:
                leased.remove(folder / entry.name)
            else:
                names.append(entry.name)
    return names


@job
def _reload(console: Console, server: Server, packs: list[str], old: list[str], changed: Versions) -> None:
    # Asked again here, where the link stands still and so cannot set a gate off before the reload.
    if gates_away(console, server, changed):
        raise Conflict("A changed gate set off just then, so nothing was published. Publish again.")
    console.run_vanilla("reload")
    enabled = console.run_vanilla("datapack list enabled")
    if disabled := [name for name in packs if f"file/{name}" not in enabled]:
        for name in disabled:
            console.run_vanilla(f'datapack enable "file/{name}"')
        enabled = console.run_vanilla("datapack list enabled")
    if any(f"file/{name}" not in enabled for name in packs):
        raise Conflict(
            "The game did not load the pack, so it was taken away again. Check that the world folder is "
            "that of the running server's main world, and look for an error in the server's console."
        )
    for name in old:
        if f"file/{name}" in enabled:
            console.run_vanilla(f'datapack disable "file/{name}"')


def _wait_for_link(server: Server) -> None:
    """Give the link a moment to meet the new pack, so that the next page does not call it out of date."""
    deadline = time.monotonic() + _HEARING_SECONDS
    while time.monotonic() < deadline:
        server.refresh_from_db()
        if status_of(server).state != LinkState.CONNECTED or pack_is_up_to_date(server):
            return
        time.sleep(0.1)
