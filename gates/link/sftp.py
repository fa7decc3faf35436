"""An SFTP connection. Whatever the host does, a call gives up when none has ended for TIMEOUT_SECONDS."""

import hashlib
import socket
from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import Any, Self, TypeVar

import paramiko

from gates.link.errors import LinkError, check_may_connect
from gates.link.models import Server

T = TypeVar("T")

TIMEOUT_SECONDS = 8.0
IDLE_SECONDS = 60.0


class SftpError(LinkError):
    """The host cannot be used. What is wrong with one file is an OSError instead."""


class LoginRefused(SftpError):
    """Hosts ban an address that keeps trying a wrong password."""


class HostKeyChanged(SftpError):
    def __init__(self, address: str, pinned: str, offered: str) -> None:
        super().__init__(
            f"The SFTP host key of {address} has changed from {fingerprint(pinned)} to "
            f"{fingerprint(offered)}, so Gatesite did not sign in. If your host has moved or reinstalled "
            "the server, accept the new key on the server's page."
        )
        self.offered = offered


def fingerprint(host_key: str) -> str:
    """Return what `ssh-keygen -l` shows for a key such as "ssh-ed25519 AAAA..."."""
    digest = hashlib.sha256(b64decode(host_key.split()[1])).digest()
    return "SHA256:" + b64encode(digest).decode().rstrip("=")


def _as_text(key: paramiko.PKey) -> str:
    return f"{key.get_name()} {key.get_base64()}"


@dataclass(frozen=True)
class Login:
    host: str
    port: int
    user: str
    host_key: str  # Empty: any is taken.
    password: str = field(repr=False)
    private_key: str = field(repr=False)

    @classmethod
    def of(cls, server: Server) -> Self:
        secrets = server.secret("sftp_password"), server.secret("sftp_private_key")
        return cls(server.sftp_host, server.sftp_port, server.sftp_user, server.sftp_host_key, *secrets)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def key(self) -> paramiko.PKey | None:
        if not self.private_key:
            return None
        for kind in paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey:
            with suppress(paramiko.SSHException, ValueError, IndexError):
                return kind.from_private_key(StringIO(self.private_key.strip()), self.password or None)
        raise SftpError(
            "The SFTP private key cannot be read. Paste the whole file, from its BEGIN line to its END "
            "line, in OpenSSH's format. If it has a passphrase, give that as the SFTP password."
        )


class Connection:
    """It connects at its first call, and ends at its first SftpError or when it has long been idle.

    A thread of its own makes the calls, one at a time. Paramiko's time-outs count from the last byte, so
    only a caller that waits outside can give up on a host that sends a trickle.
    """

    def __init__(self, login: Login) -> None:
        check_may_connect()
        self.login, self.is_closed = login, False
        self.host_key = ""  # The host's, once Gatesite has signed in.
        self._ssh = paramiko.SSHClient()
        self._calls: SimpleQueue[tuple[Callable[[paramiko.SFTPClient], Any], Future[Any]]] = SimpleQueue()
        self._starting = Lock()
        self._is_serving = False
        self._began_at = 0.0  # Of the call that is being made.

    def call(self, function: Callable[[paramiko.SFTPClient], T]) -> T:
        outcome: Future[T] = Future()
        with self._starting:
            if self.is_closed:
                raise self._lost()
            self._calls.put((function, outcome))
            if not self._is_serving:
                self._is_serving = True
                Thread(target=self._serve, name="sftp", daemon=True).start()
        try:
            # The time that the calls before it take does not count, or a slow host would pass for silent.
            left = TIMEOUT_SECONDS
            while left > 0 and not wait([outcome], left).done:
                left = self._began_at + TIMEOUT_SECONDS - monotonic()
            return outcome.result(0)
        except TimeoutError:
            self.close()
            raise SftpError(
                f"{self.login.address} did not answer over SFTP in {TIMEOUT_SECONDS:g} seconds. "
                "Check the SFTP host and port in your host's panel, and that it is not overloaded."
            ) from None

    def close(self) -> None:
        self._end(self._lost())
        self._calls.put((lambda _sftp: None, Future()))  # Wakes the thread.

    def _end(self, error: SftpError) -> None:
        with self._starting, suppress(Empty):
            self.is_closed = True
            while True:
                self._calls.get_nowait()[1].set_exception(error)
        self._ssh.close()

    def _serve(self) -> None:
        try:
            sftp = self._connect()
        except SftpError as error:
            self._end(error)
            return
        with suppress(Empty):
            while not self.is_closed:
                function, outcome = self._calls.get(timeout=IDLE_SECONDS)
                self._began_at = monotonic()
                try:
                    outcome.set_result(function(sftp))
                except Exception as error:
                    # Paramiko raises OSError both for a refused file and for a dead socket.
                    is_alive = (channel := sftp.get_channel()) is not None and not channel.closed
                    if not (isinstance(error, OSError) and is_alive):
                        self.is_closed = True
                    outcome.set_exception(self._lost() if self.is_closed else error)
        self._end(self._lost())

    def _connect(self) -> paramiko.SFTPClient:
        login, ssh = self.login, self._ssh
        name = login.host if login.port == 22 else f"[{login.host}]:{login.port}"
        if login.host_key:
            kind, data = login.host_key.split()
            ssh.get_host_keys().add(name, kind, paramiko.PKey.from_type_string(kind, b64decode(data)))
        else:
            ssh.set_missing_host_key_policy(paramiko.AutoAddPolicy())
        key = login.key()
        try:
            ssh.connect(
                login.host,
                login.port,
                login.user,
                login.password or None,
                key,
                sock=socket.create_connection((login.host, login.port), TIMEOUT_SECONDS),
                # Never the keys of the account that runs Gatesite.
                allow_agent=False,
                look_for_keys=False,
            )
            sftp = ssh.open_sftp()
            self.host_key = _as_text(next(iter(ssh.get_host_keys()[name].values())))
        except Exception as error:  # What a stranger's bytes make paramiko raise has no common base.
            raise self._why_not(error) from error
        return sftp

    def _why_not(self, error: Exception) -> SftpError:
        login = self.login
        if isinstance(error, paramiko.BadHostKeyException):
            return HostKeyChanged(login.address, login.host_key, _as_text(error.key))
        if isinstance(error, paramiko.AuthenticationException):
            return LoginRefused(
                f"{login.address} refuses the SFTP user {login.user} with this password or key. "
                "Copy them again from your host's panel."
            )
        if isinstance(error, socket.gaierror | UnicodeError):
            return SftpError(f"The name {login.host} is unknown. Check the spelling of the SFTP host.")
        return SftpError(
            f"No SFTP server answers at {login.address}. Give the SFTP host and port that your host's "
            "panel shows. Plain FTP will not do."
        )

    def _lost(self) -> SftpError:
        return SftpError(f"The SFTP connection to {self.login.address} was lost. Try again.")
