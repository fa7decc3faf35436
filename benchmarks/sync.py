"""The sync and the event poll of a real server with 200 gates: `python -m benchmarks.sync`.

Ours is timed over HTTP, to the last byte. The nested serializer is timed in its own process without HTTP.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from tests.servers import ROOT, Site

GATES, WIDTH, HEIGHT = 200, 20, 25
AT_ONCE = 8
MEMORY_LIMIT_MB = 250


def add_gates() -> None:
    """Create the gates, every other one a drawbridge, each of three materials in a pattern."""
    from gates.blocks.state import Block
    from gates.geometry import BlockSet
    from gates.models import District, Domain, World
    from gates.services.gates import create_gate
    from gates.services.writes import SERVER

    domain = Domain.objects.create(name="Kingdom", world=World.objects.create(name="world"))
    district = District.objects.create(name="Castle", domain=domain)
    blocks = [Block(f"minecraft:{name}") for name in ("oak_planks", "spruce_planks", "iron_block")]
    for number in range(GATES):
        left = number * 2 * WIDTH
        leaf = {
            (left + x, 64 + y, 0): blocks[2 if y % 6 == 0 else x % 2]
            for x in range(WIDTH)
            for y in range(HEIGHT)
        }
        values = {
            "name": f"Gate {number}",
            "domain_id": domain.pk,
            "district_id": district.pk,
            "gate_type": "DRAWBRIDGE" if number % 2 else "SLIDING",
            "anchor_point": [left, 64, 0],
            "reference_point1": [left + WIDTH - 1, 64, 0],
            "reference_point2": [left, 64, 1],
            "geometry_width": WIDTH,
            "geometry_height": HEIGHT,
            "geometry_depth": 1,
            "animation_duration_ticks": 60,
            "is_active": True,
        }
        create_gate(values, actor=SERVER, snapshot=BlockSet.of(leaf))


def time_nested_serializer() -> None:
    """Print the seconds that the usual DRF code takes for the same gates and their snapshot rows."""
    from rest_framework import renderers, serializers

    from gates.models import GateBlockSnapshot, GateStructure

    class Row(serializers.ModelSerializer[GateBlockSnapshot]):
        class Meta:
            model = GateBlockSnapshot
            fields = "__all__"

    class Gate(serializers.ModelSerializer[GateStructure]):
        snapshots = Row(many=True)

        class Meta:
            model = GateStructure
            fields = "__all__"

    gates = GateStructure.objects.prefetch_related("snapshots")
    print(median(lambda: renderers.JSONRenderer().render(Gate(gates.all(), many=True).data), 3))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median(work: Callable[[], object], runs: int) -> float:
    return statistics.median(seconds(work) for _ in range(runs))


class Client:
    def __init__(self, port: int, key: str) -> None:
        self.connection, self.key = HTTPConnection("127.0.0.1", port, timeout=120), key

    def call(self, path: str, headers: dict[str, str], status: int = 200, put: object = None) -> bytes:
        method, body = ("GET", None) if put is None else ("PUT", json.dumps(put))
        headers = headers | {"X-API-Key": self.key, "Content-Type": "application/json"}
        self.connection.request(method, f"/api/{path}", body, headers)
        self.response = self.connection.getresponse()
        content = self.response.read()
        assert self.response.status == status, content[:500]
        if self.response.will_close:
            self.connection.connect()  # Waitress hangs up after a 304: that call pays, not the next one.
        return content

    def sync(self, encoding: str) -> bytes:
        return self.call("sync", {"Accept-Encoding": encoding})


def _in_site(site: Any, function: Callable[[], None]) -> str:
    code = f"import django; django.setup(); from benchmarks import sync; sync.{function.__name__}()"
    env = site.env | {"DJANGO_SETTINGS_MODULE": "gatesite.settings"}
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env, text=True)


def _polls(client: Client) -> list[tuple[str, float, float]]:
    cursor = json.loads(client.call("sync?animations=false", {}))["cursor"]
    client.sync("gzip")
    unchanged = {"If-None-Match": client.response.headers["ETag"]}
    calls = [
        lambda: client.call("health", {}),
        lambda: client.call("sync", unchanged, 304),
        lambda: client.call(f"events?after={cursor}", {}),
    ]
    # In turns, so that other work on the machine slows all three alike.
    rounds = [[seconds(call) for call in calls] for _ in range(300)]
    health, sync, poll = map(statistics.median, zip(*rounds, strict=True))
    return [
        ("Unchanged sync against /api/health", sync, health),
        ("Empty poll against /api/health", poll, health),
    ]


def _peak_megabytes(server: Any, key: str) -> float:
    """Return the most that the server holds while several clients sync at once, plain and with gzip."""
    process, peak = psutil.Process(server.pid), 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        syncs = [
            pool.submit(lambda encoding: len(Client(server.port, key).sync(encoding)), encoding)
            for encoding in ["identity", "gzip"] * 2 * AT_ONCE
        ]
        while wait(syncs, timeout=0.005).not_done:
            peak = max(peak, process.memory_info().rss)
    assert all(sync.result() for sync in syncs)
    return peak / 1e6


def measure() -> list[tuple[str, float, float]]:
    """Return a label, our figure and its baseline: seconds, except for the memory and its limit in MB."""
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.run("migrate")
        _in_site(site, add_gates)
        key, figures = site.key(), []
        nested = float(_in_site(site, time_nested_serializer))
        for encoding, label in ("identity", "Sync"), ("gzip", "Sync with gzip"):
            server = site.serve()
            client = Client(server.port, key)

            def sync(client: Client = client, encoding: str = encoding) -> None:
                client.sync(encoding)

            figures += [
                (f"{label}, first after a restart", seconds(sync), nested),
                (label, median(sync, 9), nested),
            ]
            client.call("gates/2", {}, put={"name": f"Edited before {encoding}"})
            figures.append((f"{label}, first after an edit", seconds(sync), nested))
            if encoding == "identity":
                server.stop()
        figures += _polls(client)
        return [
            *figures,
            (f"Resident MB, {AT_ONCE} syncs at once", _peak_megabytes(server, key), MEMORY_LIMIT_MB),
        ]


if __name__ == "__main__":
    for label, ours, baseline in measure():
        print(f"{label}: {ours:.4f} against {baseline:.4f}, ratio {ours / baseline:.3f}")
