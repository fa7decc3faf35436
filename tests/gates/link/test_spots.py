"""Warps, doors and stairs, against the rehearsal server."""

import pytest

from gates.link.status import pack_is_up_to_date
from gates.models import AccessGrant, World
from gates.triggers.models import PlayerProgress, Trigger
from gates.triggers.services import save_trigger
from tests.builds import PLANKS, fill
from tests.game.commands.items import with_name
from tests.gates.link.linked import also_in_sandbox, feed, states

SPOT, BESIDE, HALL = (20, 64, -7), (19.5, 64, -6.5), (-40.5, 70, 8.5)
ON_IT = (20.5, 64, -6.5)
KEY = 'Keep "$(key)"'


@pytest.fixture
def place(world, actor):
    def place(kind, position=SPOT, world=world, **data):
        values = {"world_id": world.pk, "position": list(position), "type": kind, "data": data}
        return save_trigger(Trigger(), values, actor=actor)

    place("SPAWN_POINT", (-41, 70, 8), spawnPointId="hall")
    return place


@pytest.fixture
def ann(linked):
    return linked.game.join("Ann", *BESIDE)


def walk(linked, player, *positions):
    for position in positions:
        (player.vehicle or player).move(position)
        linked.run(8)
    return player.position


@also_in_sandbox
def test_a_warp_in_a_world_without_gates_fires_once_for_feet_in_its_block(linked, place, ann):
    place("WARP", spawnPointId="hall", oneShot=True)
    linked.publish()
    assert walk(linked, ann, (19.9, 64, -6.5)) == (19.9, 64, -6.5)
    assert walk(linked, ann, ON_IT) == HALL
    assert walk(linked, ann, BESIDE, ON_IT) == ON_IT
    assert [fired["player"] for fired in feed("trigger.fired")] == [str(ann.uuid)]

    assert pack_is_up_to_date(linked.status and linked.server)
    place("WARP", (0, 64, 9), spawnPointId="hall")
    assert not pack_is_up_to_date(linked.server)


@pytest.mark.parametrize("floor", [15 / 16, 14 / 16], ids=["a dirt path", "soul sand"])
def test_a_warp_fires_on_a_floor_that_is_a_little_low(linked, place, ann, floor):
    place("WARP", (20, -3, -7), spawnPointId="hall")
    too_low, on_it = (20.5, -3.5, -6.5), (20.5, -4 + floor, -6.5)
    assert walk(linked.publish(), ann, too_low) == too_low
    assert walk(linked, ann, on_it) == HALL


def test_a_rider_warps_to_another_dimension_on_the_horse(linked, place, ann):
    nether = World.objects.create(name="nether", server="Survival", dimension_key="minecraft:the_nether")
    place("SPAWN_POINT", (3, 40, 3), nether, spawnPointId="fortress")
    place("WARP", spawnPointId="fortress", targetWorldId=nether.pk)
    linked.game.mount(ann, horse := linked.game.spawn(*BESIDE, type="horse"))
    walk(linked.publish(), ann, ON_IT)
    assert (horse.position, ann.dimension, ann.vehicle) == ((3.5, 40, 3.5), "minecraft:the_nether", horse)


@also_in_sandbox
def test_a_warp_to_another_server_is_refused_and_not_spent(linked, place, ann):
    other = World.objects.create(name="lobby", server="Lobby")
    place("SPAWN_POINT", (3, 40, 3), other, spawnPointId="lobby")
    place("WARP", spawnPointId="lobby", targetWorldId=other.pk, oneShot=True)
    assert walk(linked.publish(), ann, ON_IT) == ON_IT
    assert "another server" in ann.chat[0]
    assert not PlayerProgress.objects.exists()


def test_a_step_from_before_an_outage_moves_nobody(linked, place, ann):
    place("WARP", spawnPointId="hall")
    linked.publish().disconnect()
    walk(linked, ann, ON_IT, BESIDE)
    linked.run(64).connect()
    assert linked.run(12) and ann.position == BESIDE


@also_in_sandbox
def test_stairs_lift_only_in_their_direction(linked, place, ann):
    place("STAIRS", elevationChanges={"east": 3})
    assert walk(linked.publish(), ann, ON_IT, BESIDE) == BESIDE
    assert walk(linked, ann, ON_IT, (21.2, 64, -6.5)) == (21.5, 67, -6.5)


def test_a_door_on_a_gates_own_block_gets_the_click_before_the_gates_cover(linked, gate, place, ann):
    place("DOOR", (1, 64, 0), gateId=gate.pk, locked=True, requiredKey="Trial key")
    linked.publish(fill((0, 64, 0), (2, 67, 0), PLANKS))
    walk(linked, ann, (1.5, 64, -2.5))
    assert linked.game.right_click(ann, (1, 65, 0))
    linked.run(12)
    assert ann.chat == ["It is locked. It needs the key Trial key."]


@pytest.mark.parametrize(
    ("name", "item"), [(KEY, with_name("minecraft:stick", KEY)), ("Trial key", "minecraft:trial_key")]
)
def test_a_door_takes_one_key_once_and_opens_its_gate(linked, gate, place, ann, name, item):
    place("DOOR", gateId=gate.pk, locked=True, requiredKey=name, consumeKey=True)
    linked.publish(fill((0, 64, 0), (2, 67, 0), PLANKS))

    def click():
        assert linked.game.right_click(ann, SPOT)
        linked.run(12)

    ann.inventory = {"minecraft:stick": 5}
    click()
    assert ann.chat == [f"It is locked. It needs the key {name}."]
    ann.inventory[item] = 2
    click()  # She has the key, but no access.
    assert (ann.inventory[item], states(gate)[0]) == (2, "CLOSED")

    AccessGrant.objects.create(gate=gate, player="Ann", can_open=True)
    click()
    click()
    assert (ann.inventory, states(gate)) == ({"minecraft:stick": 5, item: 1}, ("OPENING", "OPENING"))


def test_a_locked_door_holds_back_a_player_who_walks_in(linked, place, ann):
    place("DOOR", spawnPointId="hall", locked=True, requiredKey=KEY, activationMode="ON_ENTER")
    assert walk(linked.publish(), ann, ON_IT) == BESIDE
    ann.inventory[with_name("minecraft:stick", KEY)] = 1
    assert walk(linked, ann, ON_IT) == HALL
