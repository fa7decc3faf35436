"""How much memory the server with 200 gates holds at its peak."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import psutil

from benchmarks.measuring import Figure, Target
from benchmarks.stage import GATES, Installation, Stage

AT_ONCE = 8
LIMIT_MB = 250


def _visit(kingdom: Installation, number: int) -> None:
    """Do what a plugin does as it starts, and what an admin does to look at a drawbridge."""
    client, browser, gate_id = kingdom.connect(), kingdom.browser(), 2 * number % GATES + 2
    client.get("/api/sync", {"Accept-Encoding": "gzip" if number % 2 else "identity"})
    client.send("POST", "/api/geometry/preview", {"id": gate_id, "rotationMaxAngleDegrees": 80})
    browser.get("/")
    browser.get(f"/gates/{gate_id}/")


def resident(stage: Stage) -> Iterator[Figure]:
    kingdom = stage.kingdom
    kingdom.browser()  # Signs in once, before the threads would all try to.
    process, peak = psutil.Process(kingdom.server.pid), 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        visits = [pool.submit(partial(_visit, kingdom, number)) for number in range(4 * AT_ONCE)]
        while wait(visits, timeout=0.005).not_done:
            peak = max(peak, process.memory_info().rss)
    for visit in visits:
        visit.result()
    work = f"Peak resident memory with {GATES} gates and {AT_ONCE} clients at once, against the limit"
    yield Figure(work, peak / 1e6, LIMIT_MB, Target("under the limit", high=1), unit="MB")
