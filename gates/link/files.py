"""A server's own folder, on this machine or over SFTP: finding it, and its check."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings

from gates.errors import Conflict
from gates.link.checks import Check
from gates.link.errors import LinkError
from gates.link.models import Server
from gates.link.seats import take_seat
from gates.link.sftp import HostKeyChanged, fingerprint
from gates.link.sftp_files import PinningHost, SftpFiles, forget_failure
from gates.services.writes import write
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.file_tree import FileTree, LocalFiles
from gates.worldfiles.folder import RegionFolder
from gates.worldfiles.layouts import MAX_PROPERTIES_BYTES, level_name


@dataclass(frozen=True)
class WritableLocalFiles(LocalFiles):
    """Its methods take paths in a folder that `resolve` has given."""

    def create(self, path: PurePosixPath, data: bytes) -> None:
        with Path(path).open("xb") as file:
            file.write(data)

    def make_folder(self, path: PurePosixPath) -> None:
        Path(path).mkdir()

    def rename(self, path: PurePosixPath, to: PurePosixPath) -> None:
        Path(path).rename(to)

    def remove(self, path: PurePosixPath) -> None:
        Path(path).unlink()


ServerFiles = WritableLocalFiles | SftpFiles


def has_folder(server: Server) -> bool:
    """Over SFTP, an empty `world_folder` is the folder in which the user starts."""
    return bool(server.world_folder or server.sftp_host)


def local_files() -> WritableLocalFiles:
    if settings.WORLDS_ROOT is None:
        raise LinkError(
            "Gatesite may not read this machine's folders. Set GATESITE_WORLDS_ROOT to the folder of your "
            "server and restart Gatesite, or give the server's SFTP host."
        )
    return WritableLocalFiles(settings.WORLDS_ROOT)


@contextmanager
def files_of(server: Server) -> Iterator[ServerFiles]:
    """Give the server's files, on a connection of their own. Whatever goes wrong is a LinkError."""
    take_seat(server.pk)
    host = None
    try:
        host = PinningHost(server) if server.sftp_host else None
        yield SftpFiles(host) if host else local_files()
        forget_failure(server)
    except WorldFileError as error:
        raise LinkError(str(error)) from error
    except (OSError, ValueError) as error:
        who = f"the SFTP user {server.sftp_user}" if host else "the account that runs Gatesite"
        raise LinkError(
            f"The folder cannot be used ({getattr(error, 'strerror', None) or error}). Check that {who} may "
            "read it and write to its datapacks folder, and that the disk is not full."
        ) from error
    finally:
        if host:
            host.connection.close()


def exists(files: FileTree, path: PurePosixPath) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError):
        return bool(files.stat(path))
    return False


def main_world(files: FileTree, server: Server) -> PurePosixPath:
    """Return the folder with level.dat, given that or the folder with server.properties."""
    folder = files.resolve(PurePosixPath(server.world_folder))
    if not exists(files, folder / "level.dat") and exists(files, folder / "server.properties"):
        with files.open(folder / "server.properties") as properties:
            level = level_name(properties.file.read(MAX_PROPERTIES_BYTES))
        folder = files.resolve(folder / level)
    if not exists(files, folder / "level.dat"):
        raise LinkError(
            f"There is no level.dat in {str(folder)!r}. As the world folder, give the one that holds it, "
            "such as world, or the one that holds server.properties."
        )
    return folder


def check_folder(server: Server) -> Check:
    """It only reads."""
    if not has_folder(server):
        by_hand = "None is given, so you upload builds and install the pack by hand."
        return Check(name="folder", ok=True, detail=by_hand)
    try:
        with files_of(server) as files:
            found = [f"Found {main_world(files, server) / 'level.dat'}."]
            for world in server.worlds():
                try:
                    RegionFolder.find_in(files, server.world_folder, world.dimension, world.name)
                except WorldFileError:  # The game makes a dimension's files when somebody first goes there.
                    found.append(f"It has no saved blocks of {world.name} ({world.dimension}) yet.")
    except LinkError as error:
        return Check(name="folder", ok=False, detail=error.message)
    return Check(name="folder", ok=True, detail=" ".join(found))


def changed_host_key(server: Server) -> str | None:
    """Return the key that the SFTP host shows, if that is not the pinned one."""
    if not server.sftp_host:
        raise Conflict(f"{server} has no SFTP host, and so no host key.")
    try:
        with files_of(server) as files:
            exists(files, PurePosixPath("."))
    except HostKeyChanged as changed:
        return changed.offered
    return None


def accept_host_key(server: Server, seen: str) -> None:
    """Pin the host's present key, if it has the fingerprint that the admin has seen."""
    key = changed_host_key(server) or Server.objects.get(pk=server.pk).sftp_host_key
    if fingerprint(key) != seen:
        raise Conflict(f"The host shows the key {fingerprint(key)}, not that one. Check it, and try again.")
    same_host = Server.objects.filter(pk=server.pk, sftp_host=server.sftp_host, sftp_port=server.sftp_port)
    write(same_host.update)(sftp_host_key=key)
