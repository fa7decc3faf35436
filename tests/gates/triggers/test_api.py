"""Creating and changing triggers, and what becomes of their links."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gates.models import Domain, Event
from gates.triggers import services
from gates.triggers.models import KeyItem, Trigger

HERE = [1, 64, 2]


def put(api, trigger, **body):
    return api.put(f"/api/triggers/{trigger['id']}", body)


def test_a_warp_gets_its_defaults_and_what_get_returns_put_accepts(api, place, world, to_cave):
    warp = place("warp", {"x": 1, "y": 64, "z": 2}, **to_cave, colour="ignored")

    defaults = {"activationMode": "ON_ENTER", "transition": "FADE", "oneShot": False, "playerOnly": True}
    assert warp == {
        "id": warp["id"],
        "worldId": world.pk,
        "position": HERE,
        "type": "WARP",
        "firesOn": "ON_ENTER",
        "problems": [],
        "data": to_cave | defaults,
    }
    assert put(api, warp, **warp).json() == warp
    assert not Event.objects.filter(type="trigger.updated").exists()


def test_put_keeps_what_is_not_sent_and_null_restores_a_default(api, place, to_cave):
    warp = place("WARP", HERE, **to_cave, transition="none")
    changed = put(api, warp, data={"oneShot": "true", "transition": None}).json()
    assert changed == warp | {"data": warp["data"] | {"oneShot": True, "transition": "FADE"}}


def test_another_type_starts_afresh(api, place, fire, to_cave):
    warp = place("WARP", HERE, **to_cave, oneShot=True)
    fire(warp)
    stairs = put(api, warp, type="stairs").json()
    assert stairs["data"] == {"elevationChanges": {}, "oneShot": False, "playerOnly": True}
    assert not Trigger.objects.get(pk=warp["id"]).progress.exists()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"type": "TRAP"}, "type"),
        ({"type": None}, "type"),
        ({"worldId": 10**15}, "worldId"),
        ({"position": [1, 2]}, "position"),
        ({"position": [0, 320, 0]}, "position"),
        ({"position": HERE}, "position"),
        ({"data": [1]}, "data"),
        ({"data": {"gateId": 1e300}}, "gateId"),
        ({"data": {"locked": "maybe"}}, "locked"),
        ({"data": {"requiredKey": "a\0b"}}, "requiredKey"),
        ({"data": {"spawnPointId": "x" * 256}}, "spawnPointId"),
        ({"data": {"activationMode": "ON_JUMP"}}, "activationMode"),
        ({"type": "STAIRS", "data": {"elevationChanges": {"up": 1}}}, "elevationChanges"),
        ({"type": "STAIRS", "data": {"elevationChanges": {"north": 65}}}, "elevationChanges"),
        ({"type": "SPAWN_POINT", "data": {"spawnPointId": " HALL "}}, "spawnPointId"),
    ],
)
def test_bad_input_names_its_field_and_saves_nothing(api, place, world, change, field):
    place("SPAWN_POINT", HERE, spawnPointId="hall")
    response = api.post(
        "/api/triggers", {"worldId": world.pk, "position": [0, 64, 0], "type": "DOOR"} | change
    )
    assert (response.status_code, list(response.json()["errors"])) == (400, [field])
    assert Trigger.objects.count() == 1


def test_what_is_unconfigured_or_broken_is_saved_flagged_and_silent(place, fire, to_cave):
    for x, (code, data) in enumerate(
        [
            ("WARP", {}),
            ("DOOR", {}),
            ("STAIRS", {"elevationChanges": {"north": 0}}),
            ("SPAWN_POINT", {}),
            ("SPAWN_POINT", {}),
            ("WARP", {"spawnPointId": "entrance"}),
            ("WARP", to_cave | {"targetWorldId": 10**12}),
            ("DOOR", to_cave | {"gateId": 10**12}),
            ("DOOR", to_cave | {"locked": True}),
        ]
    ):
        trigger = place(code, [x, 64, 0], **data)
        assert len(trigger["problems"]) == 1, trigger
        assert fire(trigger, trigger["firesOn"] or "ON_ENTER", direction="north") == []


def test_a_link_works_as_soon_as_its_spawn_point_exists(place, reread):
    warp = place("WARP", HERE, spawnPointId="Hall")
    place("SPAWN_POINT", [0, 64, 0], spawnPointId="hall")
    assert reread(warp)["problems"] == []


def test_links_follow_a_spawn_point_that_is_renamed_or_moved(api, place, reread, world, cave, spawn, to_cave):
    linked = [place("WARP", HERE, **to_cave), place("DOOR", HERE, cave, spawnPointId="ENTRANCE")]
    namesake = place("SPAWN_POINT", [0, 64, 0], spawnPointId="entrance")
    other = place("WARP", [5, 64, 5], spawnPointId="entrance")

    put(api, spawn, data={"spawnPointId": "mouth"})
    assert [(t["data"]["spawnPointId"], t["problems"]) for t in map(reread, linked)] == [("mouth", [])] * 2
    assert (reread(other), reread(namesake)) == (other, namesake)

    put(api, spawn, worldId=world.pk)
    assert [(t["data"]["targetWorldId"], t["problems"]) for t in map(reread, linked)] == [(world.pk, [])] * 2


@pytest.mark.parametrize("gone", ["world", "spawn point", "gate", "key item"])
def test_deleting_a_target_flags_the_door(api, place, fire, reread, gate, cave, spawn, to_cave, gone):
    door = place("DOOR", HERE, **to_cave, gateId=gate.pk, locked=True, requiredKey="key")
    address = {
        "world": f"worlds/{cave.pk}",
        "spawn point": f"triggers/{spawn['id']}",
        "gate": f"gates/{gate.pk}",
        "key item": f"key-items/{KeyItem.objects.get().pk}",
    }[gone]
    assert api.delete(f"/api/{address}").status_code == 204

    [problem] = reread(door)["problems"]
    assert gone in problem.lower()
    assert put(api, door, data={"oneShot": True}).json()["problems"] == [problem]
    assert fire(door, items=["key"], permissions=["*"]) == []


def test_a_new_key_joins_the_list_and_doors_follow_its_name(api, place, reread, to_cave):
    doors = [
        place("DOOR", [x, 64, 0], **to_cave, requiredKey=key) for x, key in enumerate(["key", "KEY", "b"])
    ]
    items = api.get("/api/key-items").json()
    assert [item["name"] for item in items] == ["key", "b"]

    assert api.put(f"/api/key-items/{items[0]['id']}", {"name": "B"}).status_code == 400
    api.put(f"/api/key-items/{items[0]['id']}", {"name": "gold"})
    assert [reread(door)["data"]["requiredKey"] for door in doors] == ["gold", "gold", "b"]


def test_the_feed_tells_of_each_change(api, place, world):
    cursor = api.get("/api/sync").json()["cursor"]
    warp = place("WARP", HERE)
    put(api, warp, position=[3, 64, 3])
    api.delete(f"/api/triggers/{warp['id']}")

    events = api.get(f"/api/events?after={cursor}&worldId={world.pk}").json()["events"]
    assert [(e["type"], e["data"]["triggerId"], e["data"]["position"]) for e in events] == [
        ("trigger.created", warp["id"], HERE),
        ("trigger.updated", warp["id"], [3, 64, 3]),
        ("trigger.deleted", warp["id"], [3, 64, 3]),
    ]


def test_a_world_takes_its_triggers_along_in_parts_unless_it_must_stay(api, place, cave, monkeypatch):
    monkeypatch.setattr(services, "_AT_ONCE", 2)
    ids = [place("WARP", [x, 64, 0], cave)["id"] for x in range(5)]
    domain = Domain.objects.create(name="Deep", world=cave)
    assert (api.delete(f"/api/worlds/{cave.pk}").status_code, Trigger.objects.count()) == (409, 5)

    domain.delete()
    assert (api.delete(f"/api/worlds/{cave.pk}").status_code, Trigger.objects.count()) == (204, 0)
    assert sorted(event.data["triggerId"] for event in Event.objects.filter(type="trigger.deleted")) == ids


def test_the_list_is_filtered(api, place, cave, spawn):
    warp = place("WARP", HERE)
    assert api.get(f"/api/triggers?worldId={cave.pk}").json() == [spawn]
    assert api.get("/api/triggers?type=warp").json() == [warp]
    assert api.get("/api/triggers?type=trap").status_code == 400


def test_more_triggers_need_no_more_queries(api, builder_client, place, gate, world, to_cave):
    def count():
        with CaptureQueriesContext(connection) as queries:
            assert api.get("/api/triggers").status_code == 200
            assert builder_client.get(f"/triggers/?world={world.pk}").status_code == 200
        return len(queries)

    counts = []
    for xs in ([0], range(1, 10)):
        for x in xs:
            place("DOOR", [x, 64, 5], **to_cave, gateId=gate.pk, requiredKey=f"key {x}")
        counts.append(count())
    assert counts[0] == counts[1]


def test_a_plugin_may_fire_but_not_edit(api_as, world):
    reader, plugin = api_as("read"), api_as("plugin")
    body = {"worldId": world.pk, "position": HERE, "type": "WARP", "event": "on-enter"}
    assert reader.post("/api/triggers/fire", body).status_code == 403
    assert plugin.post("/api/triggers/fire", body).json() == {"actions": []}
    assert plugin.post("/api/triggers", body).status_code == 403
