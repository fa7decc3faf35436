"""What a step on a trigger's block sets off."""

import pytest

from gates.models import AccessGrant, Event, GateStructure
from gates.services.play.runtime import set_lock
from gates.triggers import firing
from gates.triggers.models import PlayerProgress
from tests.races import at_once

HERE = [1, 64, 2]
LOCK = {"locked": True, "requiredKey": "gold_key", "consumeKey": True}
EVENTS = ["ON_ENTER", "ON_EXIT", "ON_INTERACT"]


def kinds(actions):
    return [action.get("code", action["type"]) for action in actions]


@pytest.mark.parametrize("mode", EVENTS)
def test_a_warp_fires_on_its_event_alone(place, fire, cave, to_cave, mode):
    warp = place("WARP", HERE, **to_cave, activationMode=mode, transition="portal")
    arrival = {"worldId": cave.pk, "world": "cave", "position": [9, 30, 9], "spawnPointId": "entrance"}
    teleport = {"type": "teleport", "transition": "PORTAL"} | arrival

    assert {event: fire(warp, event) for event in EVENTS} == {e: [teleport] * (e == mode) for e in EVENTS}
    assert fire(warp, position=[1, 65, 2]) == []
    [event] = Event.objects.filter(type="trigger.fired")
    assert (event.data["triggerId"], event.data["actions"]) == (warp["id"], [teleport])


def test_a_spawn_point_does_nothing(fire, spawn):
    assert [fire(spawn, event) for event in EVENTS] == [[], [], []]


def test_mobs_set_off_only_what_is_not_for_players_only(place, fire, to_cave):
    assert fire(place("WARP", HERE, **to_cave), player=None) == []
    warp = place("WARP", [0, 64, 0], **to_cave, playerOnly=False, oneShot=True)
    assert kinds(fire(warp, player=None) + fire(warp, player=None) + fire(warp)) == ["teleport"] * 3


def test_a_one_shot_fires_once_for_each_player_until_it_is_reset(api, place, fire, to_cave):
    warp = place("WARP", HERE, **to_cave, oneShot=True)
    assert [len(fire(warp, player=name)) for name in ("Sam", "sam", "Kim", "Kim")] == [1, 0, 1, 0]

    assert api.post(f"/api/triggers/{warp['id']}/reset", {"player": "SAM"}).json() == {"count": 1}
    assert [len(fire(warp, player=name)) for name in ("Sam", "Kim")] == [1, 0]
    assert api.post(f"/api/triggers/{warp['id']}/reset").json() == {"count": 2}


def test_stairs_go_by_the_direction_of_exit(place, fire):
    stairs = place("STAIRS", HERE, elevationChanges={"NORTH": 1, "south": -2}, activationMode="ON_ENTER")

    assert fire(stairs, "ON_ENTER", direction="north") == []
    assert fire(stairs, "ON_EXIT", direction="North") == [{"type": "changeElevation", "by": 1}]
    assert fire(stairs, "ON_EXIT", direction="south") == [{"type": "changeElevation", "by": -2}]
    assert [fire(stairs, "ON_EXIT", direction=way) for way in ("east", "north-east", "up", None)] == [[]] * 4


def test_leaving_stairs_sideways_spends_no_one_shot(place, fire):
    stairs = place("STAIRS", HERE, elevationChanges={"north": 1}, oneShot=True)
    assert [len(fire(stairs, direction=way)) for way in ("east", "north", "north")] == [0, 1, 0]


@pytest.mark.parametrize("consume", [True, False])
def test_a_door_stays_unlocked_for_the_player_who_had_the_key(place, fire, to_cave, consume):
    door = place("DOOR", HERE, **to_cave, **LOCK | {"consumeKey": consume})

    assert kinds(fire(door, "ON_INTERACT", items=["stick"])) == ["LOCKED"]
    *taken, teleport = fire(door, items=["stick", "GOLD_KEY"])
    assert (taken, teleport["type"]) == ([{"type": "consumeItem", "item": "GOLD_KEY"}] * consume, "teleport")
    assert fire(door) == fire(door, items=["gold_key"]) == [teleport]
    assert kinds(fire(door, player="Sam")) == ["LOCKED"]


def test_a_door_opens_a_gate_by_its_access_rules(place, fire, gate):
    door = place("DOOR", HERE, gateId=gate.pk)
    AccessGrant.objects.create(gate=gate, player="Alex")

    assert kinds(fire(door)) == ["NO_ACCESS"]
    assert GateStructure.objects.get().state == "CLOSED"
    assert fire(door, playerName="alex") == [{"type": "openGate", "gateId": gate.pk}]
    assert GateStructure.objects.get().state == "OPENING"
    assert kinds(fire(door, permissions=[f"knk.gate.open.{gate.pk}"])) == ["openGate"]


def test_a_denied_door_takes_no_key_and_spends_no_one_shot(place, fire, gate, to_cave, actor):
    door = place("DOOR", HERE, **to_cave, **LOCK, gateId=gate.pk, oneShot=True)
    allowed = {"items": ["gold_key"], "permissions": ["knk.gate.open.*"]}

    assert kinds(fire(door, items=["gold_key"])) == ["NO_ACCESS"]
    set_lock(gate.pk, locked=True, actor=actor)
    assert kinds(fire(door, **allowed)) == ["GATE_IMMOBILE"]
    assert not PlayerProgress.objects.exists()
    assert not Event.objects.filter(type__in=["trigger.unlocked", "trigger.fired"]).exists()

    set_lock(gate.pk, locked=False, actor=actor)
    assert kinds(fire(door, **allowed)) == ["consumeItem", "openGate", "teleport"]
    assert fire(door, **allowed) == []


@pytest.mark.parametrize(
    "bad", [{"worldId": 10**12}, {"event": "JUMP"}, {"direction": "left"}, {"player": "a b"}, {"items": [{}]}]
)
def test_a_bad_step_names_its_field(api, world, bad):
    response = api.post(
        "/api/triggers/fire", {"worldId": world.pk, "position": HERE, "event": "ON_EXIT"} | bad
    )
    assert (response.status_code, list(response.json()["errors"])) == (400, list(bad))


@pytest.mark.django_db(transaction=True)
def test_racing_steps_spend_a_one_shot_and_a_key_once_for_each_player(place, world, to_cave, actor):
    place("WARP", [0, 64, 0], **to_cave, oneShot=True)
    place("DOOR", [1, 64, 0], **to_cave, **LOCK, activationMode="ON_ENTER")

    def race(x):
        steps = [firing.Step(world.pk, (x, 64, 0), "ON_ENTER", player=p, items=("gold_key",)) for p in "ab"]
        return sorted(map(kinds, at_once(16, lambda n: firing.fire(steps[n % 2], actor=actor))))

    assert race(0) == [[]] * 14 + [["teleport"]] * 2
    assert race(1) == [["consumeItem", "teleport"]] * 2 + [["teleport"]] * 14
