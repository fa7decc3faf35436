"""Portals, against the rehearsal server."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from gates.datapack.portals import mob_id
from gates.portals.models import Wave
from gates.portals.services import break_due_portals, clear_portal, spawn_portal
from tests.builds import PLANKS, fill
from tests.gates.link.linked import also_in_sandbox

WAVES = {"minecraft:zombie": 3, "minecraft:husk": 2}


@pytest.fixture
def portal(linked, gate, actor):
    Wave.objects.all().delete()
    for name, count in ("minecraft:zombie", 3), ("SkeletonKing", 1), ("minecraft:tnt", 1), ("husk", 2):
        Wave.objects.create(rank="E", name=name, count=count)
    linked.publish(fill((0, 64, 0), (2, 67, 0), PLANKS))
    return spawn_portal({"world_id": gate.world_id, "position": [40, 64, -9], "rank": "E"}, actor=actor)


def monsters(linked):
    linked.run(20)
    return Counter(entity.type for entity in linked.game.game.entities if not entity.is_player)


def drawn_at(linked):
    linked.run(8).game.game.particles.clear()
    return {particle.position for particle in linked.run(12).game.game.particles}


def let_it_break(linked, minutes=11):
    linked.clock.shift(timedelta(minutes=minutes))
    break_due_portals(timezone.now())


@also_in_sandbox
def test_a_portal_is_drawn_for_those_nearby_until_it_is_cleared(linked, portal, actor):
    assert drawn_at(linked) == set()
    linked.game.join("Ann", 45, 64, 0)
    assert drawn_at(linked) == {(40.5, 65.5, -8.5)}

    linked.disconnect()
    clear_portal(portal.pk, actor=actor)
    let_it_break(linked)
    linked.connect()
    assert (drawn_at(linked), monsters(linked)) == (set(), {})


@also_in_sandbox
def test_a_broken_portal_lets_out_the_games_mobs_once(linked, portal):
    linked.game.join("Ann", 45, 64, 0)
    linked.run()
    let_it_break(linked)
    assert monsters(linked) == WAVES
    assert drawn_at(linked) == set()
    linked.connect()
    assert monsters(linked) == WAVES
    assert monsters(linked.publish()) == WAVES


def test_waves_wait_for_a_reconnect_and_for_their_chunk(linked, portal):
    linked.disconnect()
    let_it_break(linked)
    linked.game.game.unloaded = {(2, -1)}
    linked.connect()
    assert monsters(linked) == {}
    linked.game.game.unloaded = set()
    assert monsters(linked) == WAVES


def test_waves_wait_while_the_game_would_remove_them_for_being_far_from_everybody(linked, portal):
    ann = linked.game.join("Ann", 190, 64, -9)
    linked.game.join("Ghost", 40, 64, -9, gamemode="spectator")
    let_it_break(linked)
    assert monsters(linked) == {}
    ann.move((130, 64, -9))
    assert monsters(linked) == WAVES


@also_in_sandbox
def test_a_world_that_is_rolled_back_gets_the_waves_that_it_lost(linked, portal):
    saved = linked.run().game.game.save()
    let_it_break(linked)
    assert monsters(linked) == WAVES
    with linked.game.world() as game:
        game.restore(saved).restart()
    assert monsters(linked) == WAVES


def test_waves_of_days_ago_do_not_come(linked, portal):
    linked.disconnect()
    let_it_break(linked)
    linked.clock.shift(timedelta(days=2))
    linked.connect()
    assert monsters(linked) == {}


def test_the_newest_mob_is_known():
    assert mob_id("Sulfur_Cube") == "minecraft:sulfur_cube"
