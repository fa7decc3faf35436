import gzip
import json
from datetime import timedelta
from threading import Event as Signal
from unittest.mock import patch

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from gates.api import feed as feed_api
from gates.models import Event, Feed, World
from gates.services import clock
from gates.services.events import KEEP_EVENTS, emit, prune_events
from gates.services.play import feed
from gates.services.play.runtime import damage_gate, open_gate
from tests.builds import PLANKS, fill
from tests.races import at_once


def shifted(x):
    return {"anchor_point": (x, 64, 0), "reference_point1": (x + 2, 64, 0), "reference_point2": (x, 64, 1)}


def poll(api, after, **query):
    return api.get("/api/events", {"after": after, **query})


def cursor_of(api):
    return api.get("/api/sync?animations=false").json()["cursor"]


def test_sync_is_each_gate_with_its_animation(api, gate, make_gate):
    pending = make_gate(name='Far "away" ☃', is_active=False, **shifted(500))
    first, second = (api.get(f"/api/gates/{each.pk}").json() for each in (gate, pending))
    animation = api.get(f"/api/gates/{gate.pk}/animation").json()
    cursor = Event.objects.last().pk

    def gates(query):
        answer = api.get(f"/api/sync?{query}").json()
        assert answer["cursor"] == cursor
        return answer["gates"]

    assert gates("") == [first | {"animation": animation}, second | {"animation": None}]
    assert gates("animations=false") == [first, second]
    assert gates(f"isActive=false&worldId={gate.world_id}") == [second | {"animation": None}]
    assert gates("worldId=99999") == gates("worldId=99999&animations=false") == []


@pytest.mark.parametrize("most", [64, 2**20])
def test_gzip_and_a_file_give_the_same_bytes(api, gate, monkeypatch, most):
    expected = api.get("/api/sync").content
    monkeypatch.setattr(feed_api, "MAX_BYTES_IN_MEMORY", most)
    offers = {
        "gzip": True,
        "br, GZIP;q=0.5": True,
        "gzip;q=0": False,
        "gzip; q=0.0": False,
        "identity": False,
    }
    for offer, zipped in offers.items():
        answer = api.get("/api/sync", HTTP_ACCEPT_ENCODING=offer)
        body = answer.getvalue()
        assert answer.streaming == (most == 64)
        assert (answer.get("Content-Encoding") == "gzip") == zipped
        assert int(answer["Content-Length"]) == len(body)
        assert (gzip.decompress(body) if zipped else body) == expected
        assert "Accept-Encoding" in answer["Vary"]


def test_the_etag_holds_until_anything_in_the_answer_changes(api, gate):
    url = f"/api/gates/{gate.pk}"
    changes = [
        lambda: api.put(url, {"name": "Renamed", "isInvincible": False}),
        lambda: api.post(f"{url}/damage", {"amount": 1}),
        lambda: api.put(url, {"isLocked": True}),
        lambda: api.put(f"/api/worlds/{gate.world_id}", {"name": "overworld"}),
        lambda: api.delete(f"{url}/snapshots"),
        lambda: api.delete(url),
    ]
    for change in changes:
        etag = api.get("/api/sync")["ETag"]
        unchanged = api.get("/api/sync", HTTP_IF_NONE_MATCH=etag)
        assert (unchanged.status_code, unchanged.content, unchanged["ETag"]) == (304, b"", etag)
        assert api.get("/api/sync?animations=false", HTTP_IF_NONE_MATCH=etag).status_code == 200
        assert change().status_code < 300
        assert api.get("/api/sync", HTTP_IF_NONE_MATCH=etag).status_code == 200


def test_the_etag_follows_the_tick_of_a_moving_gate(api, gate, actor):
    with time_machine.travel(timezone.now(), tick=False) as time:
        open_gate(gate.pk, actor=actor)
        etag = api.get("/api/sync")["ETag"]
        assert api.get("/api/sync", HTTP_IF_NONE_MATCH=etag).status_code == 304
        time.shift(1.01)
        assert api.get("/api/sync", HTTP_IF_NONE_MATCH=etag).json()["gates"][0]["tick"] == 20
        time.shift(5)
        clock.tick()
        etag = api.get("/api/sync")["ETag"]
        time.shift(5)
        assert api.get("/api/sync", HTTP_IF_NONE_MATCH=etag).status_code == 304


def test_a_cursor_that_comes_round_again_after_a_restore_has_another_etag(api, gate):
    lost = emit("gate.updated", world_id=gate.world_id)
    etag = api.get("/api/sync")["ETag"]
    Feed.objects.update(last_event_id=lost.pk - 1)
    lost.delete()
    api.put(f"/api/gates/{gate.pk}", {"name": "Another history"})
    assert api.get("/api/sync", HTTP_IF_NONE_MATCH=etag).status_code == 200


def test_query_counts_do_not_grow_with_gates_or_events(api, build, make_gate):
    def queries(url, **headers):
        with CaptureQueriesContext(connection) as captured:
            assert api.get(url, **headers).status_code in (200, 304)
        return len(captured)

    build(fill((0, 64, 0), (29, 67, 0), PLANKS))
    for numbers in range(1), range(1, 10):
        for number in numbers:
            make_gate(name=f"Gate {number}", scan_material_whitelist=[PLANKS], **shifted(3 * number))
        etag, cursor = api.get("/api/sync")["ETag"], cursor_of(api)
        # Each starts with the key and the feed's position.
        assert queries("/api/sync") == 4
        with patch.dict(feed._kept, clear=True):
            assert queries("/api/sync") == 5
        assert queries("/api/sync", HTTP_IF_NONE_MATCH=etag) == 2
        assert queries(f"/api/events?after={cursor}") == 2
        assert queries("/api/events?after=0") == 4


def test_events_follow_a_sync_in_order(api, gate):
    cursor = cursor_of(api)
    assert poll(api, cursor).json() == {"cursor": cursor, "hasMore": False, "events": []}
    api.post(f"/api/gates/{gate.pk}/open")
    api.put(f"/api/gates/{gate.pk}/state", {"isOpened": True})

    answer = poll(api, cursor).json()
    opening, opened = answer["events"]
    assert opening.keys() == {"id", "type", "worldId", "gateId", "at", "data"}
    assert (opening["type"], opening["worldId"], opening["gateId"]) == (
        "gate.opening",
        gate.world_id,
        gate.pk,
    )
    assert opening["at"].endswith("Z") and opening["data"]["tick"] == 0
    assert (opened["type"], opened["id"], answer["cursor"]) == ("gate.opened", cursor + 2, cursor + 2)


def test_pages_of_one_world_pass_over_the_others(api, world):
    nether = World.objects.create(name="nether")
    places = [world.pk, nether.pk, None, nether.pk, world.pk, nether.pk, nether.pk]
    ids = [emit("test", world_id=place).pk for place in places]

    first = poll(api, ids[0] - 1, worldId=world.pk, limit=2).json()
    second = poll(api, first["cursor"], worldId=world.pk, limit=2).json()
    assert ([event["id"] for event in first["events"]], first["hasMore"]) == ([ids[0], ids[2]], True)
    assert ([event["id"] for event in second["events"]], second["hasMore"]) == ([ids[4]], False)
    assert second["cursor"] == ids[-1]


def test_a_page_is_bounded(api):
    Event.objects.bulk_create(Event(id=n, type="test", at=timezone.now(), data={}) for n in range(1, 1_003))
    Feed.objects.update(last_event_id=1_002)
    page = poll(api, 0).json()
    assert (len(page["events"]), page["cursor"], page["hasMore"]) == (1_000, 1_000, True)


def test_a_pruned_or_future_cursor_is_gone_and_a_sync_mends_it(api, world):
    old = [emit("old", world_id=world.pk).pk for _ in range(2)]
    with time_machine.travel(timezone.now() + KEEP_EVENTS + timedelta(seconds=1)):
        new = emit("new", world_id=world.pk).pk
        prune_events(timezone.now())

    assert [poll(api, after).status_code for after in (*old, new, new + 1)] == [410, 200, 200, 410]
    assert "/api/sync" in poll(api, old[0]).json()["detail"]
    assert poll(api, old[1]).json() == api.get("/api/events").json()
    assert [event["id"] for event in poll(api, old[1]).json()["events"]] == [new]

    prune_events(timezone.now() + 3 * KEEP_EVENTS)
    assert not Event.objects.exists()
    assert poll(api, cursor_of(api)).json() == {"cursor": new, "hasMore": False, "events": []}


def test_pruning_in_the_middle_of_a_poll_is_never_a_silent_gap(api, world):
    first = emit("old", world_id=world.pk).pk
    pruned = Signal()

    def prune_before_reading(execute, sql, *arguments):
        if "gates_event" in sql and not pruned.is_set():
            pruned.set()
            prune_events(timezone.now() + 2 * KEEP_EVENTS)
        return execute(sql, *arguments)

    with connection.execute_wrapper(prune_before_reading):
        assert poll(api, first - 1).status_code == 410


def test_a_bad_query_names_its_field(api):
    for query in (
        "events?after=-1",
        "events?after=x",
        "events?limit=0",
        "events?limit=1001",
        "sync?isActive=2",
    ):
        answer = api.get(f"/api/{query}")
        assert (answer.status_code, list(answer.json()["errors"])) == (
            400,
            [query.split("?")[1].split("=")[0]],
        )


@pytest.mark.server_db
@pytest.mark.django_db(transaction=True)
def test_beside_concurrent_writers_no_event_is_missed_and_every_sync_fits_its_cursor(
    api_as, make_gate, actor
):
    writers, hits = 6, 40
    gates = [make_gate(name=f"Gate {n}", is_invincible=False, **shifted(4 * n)) for n in range(writers)]
    poller, syncer = api_as("read"), api_as("read")
    start = cursor_of(poller)
    finished, events, syncs = [], [], []

    def work(number):
        if number < writers:
            try:
                for _ in range(hits):
                    damage_gate(gates[number].pk, amount=1, actor=actor)
            finally:
                finished.append(number)
        elif number == writers:
            cursor, last_round = start, False
            while not last_round:
                all_written = len(finished) == writers
                page = poll(poller, cursor, limit=7).json()
                events.extend(page["events"])
                cursor, last_round = page["cursor"], all_written and not page["hasMore"]
        else:
            while len(finished) < writers:
                syncs.append(json.loads(syncer.get("/api/sync").getvalue()))

    assert at_once(writers + 2, work) == [None] * (writers + 2)
    assert [event["id"] for event in events] == list(range(start + 1, start + writers * hits + 1))
    for gate in gates:
        healths = [event["data"]["healthCurrent"] for event in events if event["gateId"] == gate.pk]
        assert healths == list(range(499, 499 - hits, -1))
    # Each event is one point of damage, so a sync must show exactly as much as its cursor counts.
    assert len({sync["cursor"] for sync in syncs}) > 3
    for sync in syncs:
        assert sum(500 - gate["healthCurrent"] for gate in sync["gates"]) == sync["cursor"] - start
