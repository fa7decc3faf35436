"""Things on loopback that are no healthy Minecraft server."""

import select
import socket
import struct
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread


def packet(number, text=b"", kind=0):
    return struct.pack("<iii", len(text) + 10, number, kind) + text + b"\0\0"


def next_number(peer):
    return struct.unpack_from("<i", peer.recv(1460), 4)[0]


def sign_in(peer):
    peer.sendall(packet(next_number(peer), kind=2))


def silent(peer):
    while peer.recv(1460):
        pass


def trickling(peer):
    sign_in(peer)
    for byte in packet(next_number(peer), b"x" * 1000):
        peer.sendall(bytes([byte]))
        time.sleep(0.02)


def web_server(peer):
    peer.recv(1460)
    peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")


def huge_packet(peer):
    sign_in(peer)
    next_number(peer)
    peer.sendall(struct.pack("<i", 2**31 - 1))
    silent(peer)


def endless_reply(peer):
    sign_in(peer)
    number = next_number(peer)
    for _ in range(1000):
        peer.sendall(packet(number, b"x" * 4096))


def hanging_up(peer):
    sign_in(peer)


class Relay:
    """Passes all on between a peer and a port of loopback, but only while `flowing` is set."""

    def __init__(self, port):
        self.port, self.flowing = port, Event()
        self.flowing.set()

    def __call__(self, peer):
        with socket.create_connection(("127.0.0.1", self.port)) as target:
            other = {peer: target, target: peer}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                self.flowing.wait()
                other[source].sendall(data)


@contextmanager
def listening(behaviour):
    """Yield the port of a peer that does this with each connection."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError, struct.error):
                behaviour(self.request)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def closed_port():
    """Yield a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
