"""An RCON client. Whatever the other end does, a call takes bounded time and memory."""

import socket
import struct
from math import inf
from time import monotonic
from typing import Self

from django.utils.functional import cached_property  # That of Python 3.11 has one lock for all instances.

from gates.link.errors import LinkError, Unreachable, WrongPassword, check_may_connect
from gates.link.models import Server

LONGEST_COMMAND = 1446  # In bytes. The game hangs up on a longer one.
FRAGMENT = 4096  # The game cuts a reply after this many characters, each of up to three bytes.
LONGEST_REPLY = 256 * 1024
TIMEOUT_SECONDS = 5.0
_REPLY, _COMMAND, _LOGIN, _UNKNOWN = 0, 2, 3, 200
_EMPTY = 10  # The length of a packet without text: its id, its type and two zeros.


def is_unknown(reply: str) -> bool:
    """Tell whether the game could not read a command."""
    return "<--[HERE]" in reply or reply.startswith("Unknown command")


class Console:
    """One connection, for one thread. After a LinkError it is closed."""

    def __init__(self, host: str, port: int, password: str) -> None:
        check_may_connect()
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self.timeout = TIMEOUT_SECONDS  # For each command.
        self.give_up_at = inf  # For all of them, by `monotonic`.
        self._number, self._deadline = 0, monotonic() + self.timeout
        try:
            self._socket = socket.create_connection((host, port), self.timeout)
        except (OSError, UnicodeError) as error:
            raise Unreachable(self._why_unreachable(host, error)) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._send(_LOGIN, password)
        number, _ = self._receive()
        if number == -1:
            self.close()
            raise WrongPassword(
                "The server refuses the password. Give the value of rcon.password in its server.properties, "
                "and restart the server if you have changed that."
            )
        self._expect(number == self._number)

    @classmethod
    def of(cls, server: Server) -> Self:
        return cls(server.rcon_host, server.rcon_port, server.secret("rcon_password"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._socket.close()

    @property
    def is_closed(self) -> bool:
        return self._socket.fileno() < 0

    def run(self, command: str) -> str:
        """Run a command, and return its whole reply. After a LinkError, it may have run or not."""
        if len(command.encode()) > LONGEST_COMMAND:
            raise ValueError(f"The game takes commands of at most {LONGEST_COMMAND} bytes.")
        self._deadline = monotonic() + self.timeout
        self._send(_COMMAND, command)
        number, reply = self._receive()
        self._expect(number == self._number)
        if len(reply) >= FRAGMENT:
            reply += self._read_to_end()
        return reply.decode(errors="replace")

    def run_vanilla(self, command: str) -> str:
        """Run the game's own command of a name that Paper or a plugin may have taken, such as `reload`."""
        return self.run(f"minecraft:{command}" if self._has_plugins else command)

    @cached_property
    def _has_plugins(self) -> bool:
        return not is_unknown(self.run("minecraft:list"))

    def check_end_mark(self) -> None:
        """Raise LinkError unless the server gives the answer by which a long reply's end is found."""
        self._deadline = monotonic() + self.timeout
        self._read_to_end()

    def _read_to_end(self) -> bytes:
        """A reply has no end mark. The answer to a packet of an unknown type comes after its last part."""
        asked, rest = self._number, bytearray()
        self._send(_UNKNOWN, "")
        while (packet := self._receive())[0] != self._number:
            rest += packet[1]
            self._expect(packet[0] == asked and len(rest) <= LONGEST_REPLY)
        return bytes(rest)

    def _send(self, kind: int, text: str) -> None:
        self._number = self._number % 1_000_000 + 1
        body = struct.pack("<ii", self._number, kind) + text.encode() + b"\0\0"
        try:
            self._socket.settimeout(self.timeout)
            # In one write: the game hangs up unless each of its reads holds exactly one packet.
            self._socket.sendall(struct.pack("<i", len(body)) + body)
        except OSError as error:
            raise self._lost(error) from error

    def _receive(self) -> tuple[int, bytes]:
        (length,) = struct.unpack("<i", self._read(4))
        self._expect(_EMPTY <= length <= _EMPTY + 3 * FRAGMENT)
        packet = self._read(length)
        number, kind = struct.unpack_from("<ii", packet)
        self._expect(kind in (_REPLY, _COMMAND))
        return number, packet[8:-2]

    def _read(self, size: int) -> bytes:
        data = b""
        try:
            while len(data) < size:
                # One deadline for the whole reply, or a trickle of bytes could go on for ever.
                if (left := min(self._deadline, self.give_up_at) - monotonic()) <= 0:
                    raise TimeoutError
                self._socket.settimeout(left)
                if not (part := self._socket.recv(size - len(data))):
                    raise ConnectionResetError
                data += part
        except OSError as error:
            raise self._lost(error) from error
        return data

    def _expect(self, is_rcon: bool) -> None:
        if not is_rcon:
            self.close()
            raise Unreachable(
                f"What answers at {self.address} does not speak RCON. "
                "Give the value of rcon.port in server.properties, not the port that players join."
            )

    def _lost(self, error: OSError) -> LinkError:
        self.close()
        what = f"did not answer in {self.timeout:g} seconds" if isinstance(error, TimeoutError) else "hung up"
        return Unreachable(
            f"{self.address} {what}. The server may be stopping or overloaded. If this lasts, check that "
            "the port is the value of rcon.port in server.properties."
        )

    def _why_unreachable(self, host: str, error: Exception) -> str:
        if isinstance(error, ConnectionRefusedError):
            return (
                f"Nothing listens at {self.address}. Start the server, with enable-rcon=true, an "
                "rcon.password and this rcon.port in its server.properties."
            )
        if isinstance(error, socket.gaierror | UnicodeError):
            return f"The name {host} is unknown. Check its spelling, or give the IP address."
        return (
            f"There is no route to {self.address}. Check the address, and that the server's firewall or "
            "its host's panel lets this machine reach the RCON port."
        )
