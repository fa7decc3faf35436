"""Gates that open and close without rest, and a client that notes how late it hears of each timer."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from threading import Event

import orjson

from benchmarks.builds import GROUND, Json, slab, slab_box
from benchmarks.stage import Installation

MOVING_GATES = 20
POLL_SECONDS = 0.02
_MOTION_SECONDS, _OPEN_SECONDS = 0.5, 1


def seconds_of(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()


class Timekeeper:
    """Keeps about 30 timers a second falling due: the end of a motion, an auto-close, and its end."""

    def __init__(self, site: Installation) -> None:
        self.site, self.gate_ids = site, []
        timing = {"animationDurationTicks": int(20 * _MOTION_SECONDS), "autoCloseSeconds": _OPEN_SECONDS}
        client = site.connect()
        client.send("PUT", f"{site.world_path}/blocks", slab_box((0, GROUND, -100), (2 * MOVING_GATES, 2, 1)))
        for number in range(MOVING_GATES):
            values = site.place | slab((2 * number, GROUND, -100), (1, 2, 1)) | timing
            gate = client.send("POST", "/api/gates", values | {"name": f"Timer {number}", "isActive": True})
            self.gate_ids.append(gate["id"])

    def latest_during(self, work: Callable[[], object]) -> float:
        """Return the most milliseconds that lay between a timer's moment and its event's arrival."""
        done, delays = Event(), list[float]()
        with ThreadPoolExecutor(2) as pool:
            threads = pool.submit(self._listen, done, delays), pool.submit(self._keep_opening, done)
            try:
                time.sleep(2)
                work()
                time.sleep(0.5)
            finally:
                done.set()
        for thread in threads:
            thread.result()
        return 1000 * max(delays)

    def _keep_opening(self, done: Event) -> None:
        client, pause = self.site.connect(), (2 * _MOTION_SECONDS + _OPEN_SECONDS + 0.1) / MOVING_GATES
        while True:
            for gate_id in self.gate_ids:
                client.call("POST", f"/api/gates/{gate_id}/open")
                if done.wait(pause):
                    return

    def _listen(self, done: Event, delays: list[float]) -> None:
        """Work out from each event when the gate's next one is due, and wait until the last has come."""
        client, due = self.site.connect(), dict[int, float]()
        cursor = orjson.loads(client.get("/api/sync?animations=false&worldId=0"))["cursor"]
        while due or not done.is_set():
            page = orjson.loads(client.get(f"/api/events?after={cursor}"))
            cursor, now = page["cursor"], time.time()
            for event in page["events"]:
                if event["gateId"] in self.gate_ids:
                    was_due = due.pop(event["gateId"], None)
                    if was_due and event["type"] != "gate.opening":
                        delays.append(now - was_due)
                    if moment := _next_due(event, was_due):
                        due[event["gateId"]] = moment
            time.sleep(POLL_SECONDS)


def _next_due(event: Json, was_due: float | None) -> float | None:
    data = event["data"]
    if event["type"] == "gate.opened":
        return was_due and was_due + _OPEN_SECONDS
    if event["type"] == "gate.closed":
        return None
    way = int(data["motionStartTick"]) / 20
    return seconds_of(data["motionStartedAt"]) + (
        way if data["state"] == "CLOSING" else _MOTION_SECONDS - way
    )
