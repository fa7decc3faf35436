"""A server's files over SFTP."""

import io
import posixpath
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from threading import Lock, Thread
from time import monotonic
from typing import IO, Any, Protocol, TypeVar, cast
from weakref import WeakKeyDictionary

from paramiko import SFTPAttributes, SFTPClient, SFTPFile

from gates.link.errors import LinkError
from gates.link.models import Server
from gates.link.seats import take_seat
from gates.link.sftp import Connection, Login, LoginRefused, SftpError
from gates.services.writes import is_writing
from gates.worldfiles.file_tree import Entry, OpenFile

T = TypeVar("T")

RETRY_SECONDS = 15.0
RETRY_LOGIN_SECONDS = 900.0
LONGEST_READING_SECONDS = 180.0  # For all that one request reads.
READ_AHEAD = 16 * 1024  # Most chunks are smaller, and so take one round trip.
_PIECE = 128 * 1024  # Each has its own time-out.


class Host(Protocol):
    def call(self, function: Callable[[SFTPClient], T]) -> T: ...


class PinningHost:
    """A connection to a server's host. The key that it meets first is the only one taken from then on."""

    def __init__(self, server: Server) -> None:
        self.server_id, self.login = server.pk, Login.of(server)
        self.connection = Connection(self.login)

    def call(self, function: Callable[[SFTPClient], T]) -> T:
        connection = self.connection
        try:
            return connection.call(function)
        finally:
            if connection.host_key and not self.login.host_key:
                self.login = login = replace(self.login, host_key=connection.host_key)
                Server.objects.filter(
                    pk=self.server_id, sftp_host=login.host, sftp_port=login.port, sftp_host_key=""
                ).update(sftp_host_key=login.host_key)


class SharedHost(PinningHost):
    """For all that read a world. After a failure they are refused at once, until a retry gets through."""

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.failure, self.retry_at, self.lock = "", 0.0, Lock()

    def known_failure(self) -> str:
        """Return why the host cannot be used, if anything. From time to time this starts a retry."""
        with self.lock:
            if self.failure and monotonic() >= self.retry_at:
                self.retry_at = monotonic() + RETRY_SECONDS
                Thread(target=self._retry, name="sftp retry", daemon=True).start()
            return self.failure

    def call(self, function: Callable[[SFTPClient], T]) -> T:
        if is_writing():  # Every timer would wait for the host.
            raise SftpError("The world cannot be read over SFTP during a write.")
        if failure := self.known_failure():
            raise SftpError(failure)
        if take_seat(self.server_id) > LONGEST_READING_SECONDS:
            raise LinkError("The SFTP host is too slow to send all this. Try a smaller area, or try later.")
        with self.lock:
            if self.connection.is_closed:
                self.connection = Connection(self.login)
        try:
            return super().call(function)
        except SftpError as error:
            pause = RETRY_LOGIN_SECONDS if isinstance(error, LoginRefused) else RETRY_SECONDS / 5
            self.failure, self.retry_at = self.failure or error.message, monotonic() + pause
            raise

    def _retry(self) -> None:
        try:
            connection = Connection(self.login)
            connection.call(lambda sftp: sftp.normalize("."))
        except (LinkError, OSError) as error:
            self.failure = str(error)
            if isinstance(error, LoginRefused):
                self.retry_at = monotonic() + RETRY_LOGIN_SECONDS
        else:
            self.connection, self.failure = connection, ""


_shared: dict[int, SharedHost] = {}


def shared_host(server: Server) -> SharedHost:
    host = _shared.get(server.pk)
    if host is None or host.login != Login.of(server):
        host = _shared[server.pk] = SharedHost(server)  # An earlier one hangs up when it is idle.
    return host


def forget_failure(server: Server) -> None:
    """Let the next reader try the host again at once."""
    if host := _shared.get(server.pk):
        host.failure = ""


@dataclass(eq=False)
class _RemoteFile:
    path: str
    written_at: float = 0
    start: bytes = b""  # A region's table, which each of its chunks needs.


# Each connection keeps open the file that it read last. Only its own thread touches its entry.
_open: WeakKeyDictionary[SFTPClient, tuple[_RemoteFile, SFTPFile]] = WeakKeyDictionary()


def _handle(sftp: SFTPClient, file: _RemoteFile) -> SFTPFile:
    if sftp in _open and _open[sftp][0] is not file:
        _open.pop(sftp)[1].close()
    if sftp not in _open:
        _open[sftp] = file, sftp.open(file.path, "rb")
    return _open[sftp][1]


def _read(sftp: SFTPClient, file: _RemoteFile, offset: int, size: int) -> bytes:
    handle = _handle(sftp, file)
    handle.seek(offset)
    return handle.read(size)


def _look_at(sftp: SFTPClient, path: str) -> _RemoteFile:
    status = sftp.stat(path)
    if not stat.S_ISREG(status.st_mode or 0):
        raise PermissionError(path)  # Opening a pipe could wait for ever.
    file = _RemoteFile(path, status.st_mtime or 0)
    file.start = _read(sftp, file, 0, READ_AHEAD // 2)
    return file


class _Reader(io.RawIOBase):
    def __init__(self, host: Host, file: _RemoteFile) -> None:
        self.host, self.file, self.offset = host, file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.offset = offset + (self.offset if whence == io.SEEK_CUR else 0)
        return self.offset

    def readinto(self, buffer: Any) -> int:
        data = self.file.start[self.offset :][: len(buffer)] or self.host.call(
            partial(_read, file=self.file, offset=self.offset, size=min(len(buffer), _PIECE))
        )
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)


@dataclass(frozen=True)
class SftpFiles:
    """A FileTree for one computation: it remembers the start of each file. A lost host raises SftpError."""

    host: Host
    _seen: dict[PurePosixPath, _RemoteFile] = field(default_factory=dict, compare=False, repr=False)

    def resolve(self, path: PurePosixPath) -> PurePosixPath:
        # The host decides what its user may reach.
        return PurePosixPath(posixpath.normpath(path))

    def stat(self, path: PurePosixPath) -> Entry:
        return _entry(path.name, self.host.call(lambda sftp: sftp.stat(str(path))))

    def list(self, folder: PurePosixPath) -> Iterator[Entry]:
        for status in self.host.call(lambda sftp: sftp.listdir_attr(str(folder))):
            yield _entry(status.filename, status)

    @contextmanager
    def open(self, path: PurePosixPath) -> Iterator[OpenFile]:
        # Put back only after a good read: a bad one may come from a table that the game has since changed.
        file = self._seen.pop(path, None) or self.host.call(partial(_look_at, path=str(path)))
        reader = io.BufferedReader(_Reader(self.host, file), READ_AHEAD)
        yield OpenFile(cast(IO[bytes], reader), file.written_at)
        self._seen[path] = file

    def create(self, path: PurePosixPath, data: bytes) -> None:
        file = self.host.call(lambda sftp: sftp.open(str(path), "wxb", 0))

        def write(_sftp: SFTPClient, start: int) -> None:
            file.write(data[start : start + _PIECE])

        for start in range(0, len(data), _PIECE):
            self.host.call(partial(write, start=start))
        self.host.call(lambda _sftp: file.close())
        # Paramiko drops an error at closing, which is when some hosts report a full disk.
        if self.host.call(lambda sftp: sftp.stat(str(path))).st_size != len(data):
            raise OSError("Only a part was stored")

    def make_folder(self, path: PurePosixPath) -> None:
        self.host.call(lambda sftp: sftp.mkdir(str(path)))

    def rename(self, path: PurePosixPath, to: PurePosixPath) -> None:
        self.host.call(lambda sftp: sftp.rename(str(path), str(to)))

    def remove(self, path: PurePosixPath) -> None:
        self.host.call(lambda sftp: sftp.remove(str(path)))


def _entry(name: str, status: SFTPAttributes) -> Entry:
    return Entry(name, stat.S_ISDIR(status.st_mode or 0), status.st_mtime or 0)
