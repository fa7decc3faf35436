"""A portal's life, as a plugin sees it."""

from datetime import datetime, timedelta

import pytest

from gates.demo.install import CASTLE_WORLD
from gates.models import World
from gates.portals import demo
from gates.portals.models import Wave
from gates.portals.services import active_portals
from gates.portals.waves import install_default_waves, save_waves, waves_as_text
from gates.services import clock


@pytest.fixture
def plugin(api_as):
    return api_as("plugin")


@pytest.fixture
def body(world):
    return {"worldId": world.pk, "position": [1, 64, -3], "rank": "E"}


def feed(client):
    return [e for e in client.get("/api/events?after=0").json()["events"] if e["type"].startswith("portal.")]


def test_ranks_last_ten_to_sixty_minutes(plugin, body):
    for rank, minutes in zip("edcbas", (10, 20, 30, 40, 50, 60), strict=True):
        response = plugin.post("/api/portals", body | {"rank": rank})
        portal = response.json()
        lifetime = datetime.fromisoformat(portal["expiresAt"]) - datetime.fromisoformat(portal["createdAt"])
        assert (response.status_code, portal["type"], lifetime) == (201, "NORMAL", timedelta(minutes=minutes))
        assert (portal["position"], portal["rank"]) == ([1, 64, -3], rank.upper())
        assert [portal[name] for name in ("bossDefeated", "cleared", "expired")] == [False] * 3


def test_only_a_double_portal_has_two_instances_and_they_are_linked(plugin, body):
    normal, red, (one, other) = (
        plugin.post("/api/portals", body | {"type": kind}).json()["instances"]
        for kind in (None, "red", "DOUBLE")
    )
    assert [instance["linkedInstanceId"] for instance in normal + red] == [None, None]
    assert (one["linkedInstanceId"], other["linkedInstanceId"]) == (other["id"], one["id"])
    assert len(plugin.get(f"/api/portals?type=red&worldId={body['worldId']}").json()) == 1


def test_bad_input_names_its_field_and_a_read_key_spawns_nothing(api_as, plugin, body):
    wrong = {"rank": ["F", None], "type": ["blue"], "worldId": [0, None], "position": ["", "x", [0, 320, 0]]}
    for field, values in wrong.items():
        for value in values:
            response = plugin.post("/api/portals", body | {field: value})
            assert (response.status_code, list(response.json()["errors"])) == (400, [field]), value
    assert api_as("read").post("/api/portals", body).status_code == 403
    assert plugin.get("/api/portals?includeEnded=true").json() == []


def test_a_cleared_or_removed_portal_never_breaks(plugin, spawn, time_machine):
    cleared, removed = spawn(), spawn()
    for _repeat in range(2):
        assert plugin.post(f"/api/portals/{cleared.pk}/boss-defeated").json()["bossDefeated"]
        assert plugin.post(f"/api/portals/{cleared.pk}/clear").json()["cleared"]
    assert [plugin.delete(f"/api/portals/{removed.pk}").status_code for _ in range(2)] == [204, 404]
    assert plugin.get("/api/portals").json() == []
    time_machine.move_to(removed.expires_at + timedelta(hours=1))
    clock.tick()

    assert not plugin.get(f"/api/portals/{cleared.pk}").json()["expired"]
    kinds = ["spawned", "spawned", "boss_defeated", "cleared", "removed"]
    assert [event["type"] for event in feed(plugin)] == [f"portal.{kind}" for kind in kinds]
    time_machine.shift(timedelta(days=7))
    clock.tick()
    assert plugin.get(f"/api/portals/{cleared.pk}").status_code == 404


@pytest.mark.parametrize(("kind", "counts"), [("NORMAL", [50, 3]), ("DOUBLE", [50, 3]), ("RED", [55, 4])])
def test_it_breaks_at_its_deadline_with_the_waves_of_that_moment(plugin, spawn, time_machine, kind, counts):
    portal = spawn(type=kind)
    save_waves(waves_as_text() | {"E": "50 rat\n\n3 x minecraft:husk", "red_factor": "1.1"})
    time_machine.move_to(portal.expires_at - timedelta(milliseconds=1), tick=False)
    plugin.post(f"/api/portals/{portal.pk}/boss-defeated")
    clock.tick()
    assert len(plugin.get("/api/portals").json()) == 1

    time_machine.move_to(portal.expires_at, tick=False)
    assert plugin.post(f"/api/portals/{portal.pk}/clear").status_code == 409
    clock.tick()
    clock.tick()
    (broken,) = [event for event in feed(plugin) if event["type"] == "portal.broken"]
    assert (broken["worldId"], broken["data"]["portalId"]) == (portal.world_id, portal.pk)
    assert broken["data"]["waves"] == [
        {"name": "rat", "count": counts[0]},
        {"name": "minecraft:husk", "count": counts[1]},
    ]
    assert plugin.get("/api/portals").json() == []
    assert plugin.get(f"/api/portals/{portal.pk}").json()["expired"]


def test_default_waves_grow_with_the_rank_and_do_not_come_back(db):
    totals = [sum(wave.count for wave in Wave.objects.filter(rank=rank)) for rank in "EDCBAS"]
    assert totals == sorted(set(totals) - {0})
    Wave.objects.all().delete()
    install_default_waves()
    assert not Wave.objects.exists()


def test_the_demo_has_one_portal_at_every_start(db, time_machine):
    assert demo.install() is None
    castle = World.objects.create(name=CASTLE_WORLD)
    first = demo.install()
    assert demo.install() is None
    time_machine.move_to(first.expires_at + timedelta(days=1))
    assert [demo.install()] == list(active_portals(castle.pk))
