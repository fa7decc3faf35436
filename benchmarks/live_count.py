"""The wizard's live count for a 20 x 25 drawbridge, over HTTP: `python -m benchmarks.live_count`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

from tests.servers import ROOT, Site

WIDTH, HEIGHT, ROUNDS = 20, 25, 100
CSRF_TOKEN = "benchmark".ljust(32, "0")


def prepare() -> None:
    """Build the bridge in a tiny world and in a full region. Print a session, and a draft in each."""
    import numpy as np
    from django.conf import settings
    from django.contrib.auth.models import Group, User
    from django.test import Client

    from gates.blocks.state import AIR, Block
    from gates.blocks.volume import Box, Volume
    from gates.models import World
    from gates.services.roles import Role
    from gates.services.world_blocks import store_volume
    from gates.services.writes import SERVER
    from wizard.services import new_draft

    user = User.objects.create_user("builder")
    user.groups.add(Group.objects.get(name=Role.BUILDER))
    design = {
        **{"gate_type": "DRAWBRIDGE", "motion_type": "ROTATION", "open_direction": "OUTWARD"},
        **{"anchor_point": "100 64 100", "reference_point1": "119 64 100", "reference_point2": "100 64 101"},
        **{"geometry_width": str(WIDTH), "animation_duration_ticks": "60"},
    }
    urls = []
    for name, box in (
        ("tiny", Box((96, 48, 64), (127, 95, 111))),
        ("region", Box((0, -64, 0), (511, 319, 511))),
    ):
        world = World.objects.create(name=name)
        ground = (np.arange(box.min[1], box.max[1] + 1) < 64).astype(np.int32)[None, :, None]
        land = Volume(box.min, np.broadcast_to(ground, box.size), [AIR, Block("minecraft:stone")])
        leaf = Volume((100, 64, 100), np.zeros((WIDTH, HEIGHT, 1), np.int32), [Block("minecraft:oak_planks")])
        for volume in land, leaf:
            store_volume(world, volume, name=name, actor=SERVER)
        draft = new_draft(user.pk, str(world.pk))
        draft.entries |= design
        draft.save()
        urls.append(draft.url_of(3))
    client = Client()
    client.force_login(user, backend=settings.AUTHENTICATION_BACKENDS[-1])
    print(json.dumps([client.cookies[settings.SESSION_COOKIE_NAME].OutputString(attrs=[]), *urls]))


def measure() -> list[tuple[str, float, float]]:
    """Return a label, our seconds and those of the baseline."""
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.run("migrate")
        code = "import django; django.setup(); from benchmarks import live_count; live_count.prepare()"
        env = site.env | {"DJANGO_SETTINGS_MODULE": "gatesite.settings"}
        session, *drafts = json.loads(
            subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env)
        )
        connection = HTTPConnection("127.0.0.1", site.serve().port, timeout=120)
        headers = {"Cookie": f"{session}; csrftoken={CSRF_TOKEN}", "X-CSRFToken": CSRF_TOKEN}
        headers |= {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}

        def seconds(path: str, expected: str, body: str = "") -> float:
            start = time.perf_counter()
            connection.request("POST" if body else "GET", path, body or None, headers if body else {})
            answer = connection.getresponse().read()
            took = time.perf_counter() - start
            assert expected.encode() in answer, answer[:500]
            return took

        typed = f"touched=geometry_height&geometry_height={HEIGHT}"
        # In turns, so that other work on the machine slows all three alike.
        rounds = [
            [
                seconds("/api/health", "ok"),
                *(seconds(url, f"{WIDTH * HEIGHT} blocks", typed) for url in drafts),
            ]
            for _ in range(ROUNDS)
        ]
    health, tiny, region = map(statistics.median, zip(*rounds, strict=True))
    return [
        ("Live count in a full region against /api/health", region, health),
        ("Live count in a full region against a tiny world", region, tiny),
    ]


if __name__ == "__main__":
    for label, ours, baseline in measure():
        print(f"{label}: {ours:.4f} against {baseline:.4f}, ratio {ours / baseline:.3f}")
