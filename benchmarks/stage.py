"""Real servers on this machine, each with a database of its own, which are filled through the API."""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from http.client import HTTPConnection
from typing import Any
from uuid import uuid4

import orjson
import urllib3

from benchmarks.builds import GROUND, WIDTH, Json, design, leaf_box
from gates.blocks.volume import Point
from tests.servers import PATIENCE_SECONDS, ROOT, DatabaseServer, Site

GATES = 200


def encode(body: Json) -> bytes:
    return orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)


class Client:
    """One connection that stays open. The standard library's client adds the least to what is timed."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self.connection, self.headers = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS), headers

    def call(
        self, method: str, path: str, body: bytes | None = None, headers: Json | None = None, status: int = 0
    ) -> bytes:
        """Return the whole answer, which must have `status`, or else be a success."""
        self.connection.request(method, path, body, self.headers | (headers or {}))
        self.response = self.connection.getresponse()
        content = self.response.read()
        got = self.response.status
        assert got == status if status else got < 300, f"{method} {path} answered {got}: {content[:500]!r}"
        if self.response.will_close:
            self.connection.connect()  # Waitress hangs up after a 304: that call pays, not the next one.
        return content

    def get(self, path: str, headers: Json | None = None, status: int = 200) -> bytes:
        return self.call("GET", path, None, headers, status)

    def send(self, method: str, path: str, body: Json) -> Any:
        return orjson.loads(self.call(method, path, encode(body)))


class Installation:
    """A served data folder with one world, which has a domain and a district."""

    def __init__(self, site: Site) -> None:
        self.site, self.server = site, site.serve()
        self.key = site.key()
        world = self.connect().send("POST", "/api/worlds", {"name": "world"})["id"]
        domain = self.connect().send("POST", "/api/domains", {"name": "Kingdom", "worldId": world})["id"]
        district = self.connect().send("POST", "/api/districts", {"name": "Castle", "domainId": domain})["id"]
        self.place = {"worldId": world, "domainId": domain, "districtId": district}
        self.world_path = f"/api/worlds/{world}"

    def connect(self, server: Any = None) -> Client:
        return Client(
            (server or self.server).port, {"X-API-Key": self.key, "Content-Type": "application/json"}
        )

    def browser(self) -> Client:
        """Return a client that is signed in as a builder."""
        token = "benchmark".ljust(32, "0")
        return Client(
            self.server.port, {"Cookie": f"{self.session}; csrftoken={token}", "X-CSRFToken": token}
        )

    @cached_property
    def session(self) -> str:
        return self.run(_sign_in)

    def restart(self, after_seconds: float = 0) -> None:
        self.server.stop()
        time.sleep(after_seconds)
        self.server = self.site.serve()

    def run(self, function: Callable[[], None]) -> str:
        """Call a function in a process that has this database, and return what it prints."""
        name = function.__name__
        code = (
            f"import sys; sys.path.append({str(ROOT)!r}); from {function.__module__} import {name}; {name}()"
        )
        printed: str = self.site.run("shell", "--no-imports", "-c", code).stdout
        return printed.strip()

    def build_leaf(self, corner: Point, width: int = WIDTH) -> None:
        self.connect().send("PUT", f"{self.world_path}/blocks", leaf_box(corner, width))

    def create_gate(
        self, name: str, corner: Point, gate_type: str = "DRAWBRIDGE", width: int = WIDTH
    ) -> Json:
        values = self.place | design(corner, gate_type, width) | {"name": name, "isActive": True}
        gate: Json = self.connect().send("POST", "/api/gates", values)
        assert gate["captureStatus"] == "CAPTURED", gate
        return gate

    def with_gates(self, count: int) -> "Installation":
        """Build gates in a row, every other one a drawbridge."""
        for number in range(count):
            corner = 2 * WIDTH * number, GROUND, 0
            self.build_leaf(corner)
            self.create_gate(f"Gate {number}", corner, "DRAWBRIDGE" if number % 2 else "SLIDING")
        return self

    def import_region(self, file: bytes) -> Json:
        body, kind = urllib3.encode_multipart_formdata({"file": ("r.0.0.mca", file)})
        answer = self.connect().call("POST", f"{self.world_path}/imports", body, {"Content-Type": kind})
        source: Json = orjson.loads(answer)
        return source


def _sign_in() -> None:
    from django.conf import settings
    from django.contrib.auth.models import Group, User
    from django.test import Client

    from gates.services.accounts.roles import Role

    user, client = User.objects.create_user("builder"), Client()
    user.groups.add(Group.objects.get(name=Role.BUILDER))
    client.force_login(user, backend=settings.AUTHENTICATION_BACKENDS[-1])
    print(client.cookies[settings.SESSION_COOKIE_NAME].OutputString(attrs=[]))


class Stage(ExitStack):
    """Holds the installations of a run. Leaving it stops their servers and deletes their folders."""

    def __init__(self, database: str) -> None:
        super().__init__()
        self.database = database

    @cached_property
    def database_server(self) -> DatabaseServer:
        return self.enter_context(DatabaseServer(mysql=self.database == "mysql"))

    def install(self) -> Installation:
        url = None if self.database == "sqlite" else self.database_server.create_database(uuid4().hex)
        return Installation(self.enter_context(Site(self.enter_context(tempfile.TemporaryDirectory()), url)))

    @cached_property
    def kingdom(self) -> Installation:
        """The installation with 200 gates, which several benchmarks share."""
        return self.install().with_gates(GATES)
