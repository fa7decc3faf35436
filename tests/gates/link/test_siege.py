"""Sieges, against the rehearsal server."""

import pytest
from django.urls import reverse

from gates.datapack.rules import PackLink, PackSwitch, Rules, Target
from gates.datapack.siege import set_health
from gates.models import GateStructure
from gates.services.design.gates import update_gate
from gates.services.play import groups, runtime
from tests.builds import PLANKS, fill
from tests.gates.datapack.ruled import LEVER, ruled_game
from tests.gates.datapack.test_losses import items
from tests.gates.link.linked import feed, group_of, leaf, states

CLOSED = fill((0, 64, 0), (2, 67, 0), PLANKS)
MIDDLE = (1, 65, 0)


@pytest.fixture
def gate(gate, actor):
    siege = {"is_invincible": False, "health_max": 100, "hit_damage": 7, "explosion_damage": 40}
    more = {"name": 'The "$(big)" gate', "respawn_rate_seconds": 3, "animation_duration_ticks": 16}
    return update_gate(gate.pk, siege | more, actor=actor)


@pytest.fixture
def eve(linked, gate):
    eve = linked.game.join("Eve", 1.5, 64, -2.5)
    linked.publish(CLOSED)
    return eve


def health(gate):
    gate.refresh_from_db()
    return gate.health_current


def bar(linked):
    (shown,) = linked.game.game.bossbars.values()
    return shown


def test_hits_and_tnt_break_a_gate_which_respawns_and_leaves_no_items(linked, gate, eve):
    assert linked.game.hit(eve, MIDDLE)
    linked.run(12)
    assert health(gate) == 93
    assert feed("gate.damaged")[0]["by"] == "Eve"

    for left in 53, 13:
        linked.game.light_tnt(1.5, 64, -0.5, fuse=2)
        assert linked.run(12).game.blocks == CLOSED
        assert health(gate) == left
    linked.game.light_tnt(1.5, 64, -0.5, fuse=2)
    assert linked.run(28).game.blocks == {}
    assert states(gate) == ("BROKEN", "BROKEN")
    assert bar(linked)["players"] == []
    assert not linked.game.hit(eve, MIDDLE)

    assert linked.run(60).game.blocks == CLOSED
    assert (states(gate), health(gate), bar(linked)["value"]) == (("CLOSED", "CLOSED"), 100, 100)
    assert items(linked.game.game) == {}


def test_only_those_nearby_see_the_bar_and_it_is_right_after_a_reconnect(linked, gate, eve, actor):
    linked.game.join("Far", 90, 64, 0)
    linked.disconnect()
    runtime.damage_gate(gate.pk, amount=30.5, actor=actor)
    linked.connect()
    linked.run(12)
    shown = {key: bar(linked)[key] for key in ("name", "value", "max", "players")}
    assert shown == {"name": 'The "$(big)" gate: 70 / 100', "value": 70, "max": 100, "players": [eve]}

    eve.move((90, 64, 0))
    assert bar(linked.run(16))["players"] == []


def test_clicking_faster_lands_no_more_than_two_hits_a_second(linked, gate, eve):
    for _ in range(40):
        linked.game.hit(eve, MIDDLE)
        linked.game.tick(1)
    linked.run(8)
    assert 4 <= len(feed("gate.damaged")) <= 5


def test_a_creeper_and_a_pickaxe_count_and_distant_tnt_does_not(linked, gate, eve):
    linked.game.light_tnt(1.5, 64, -6.5, fuse=2)
    assert linked.run(12) and health(gate) == 100
    linked.game.explode(1.5, 64, -0.5)
    assert linked.run(12) and health(gate) == 60
    linked.game.mine(eve, MIDDLE)
    assert linked.run(12).game.blocks == CLOSED
    assert (health(gate), items(linked.game.game)) == (53, {})


def test_an_invincible_gate_cannot_be_mined_away_and_says_nothing_of_it(linked, gate, eve, actor):
    update_gate(gate.pk, {"is_invincible": True}, actor=actor)
    linked.run(16)
    assert (bar(linked)["players"], linked.game.hit(eve, MIDDLE)) == ([], True)
    handled = linked.connection.session.handled

    for cell in CLOSED:  # As if she had got past the cover.
        linked.game.mine(eve, cell)
        linked.game.tick(1)
        assert linked.game.blocks == CLOSED
    linked.game.light_tnt(1.5, 65, -0.5, fuse=1)
    assert linked.run(4).game.blocks == CLOSED
    assert (health(gate), items(linked.game.game), linked.connection.session.handled) == (100, {}, handled)


def test_a_creeper_that_takes_most_of_a_gate_counts_though_the_drops_lie_in_the_wall(
    linked, gate, eve, actor
):
    game = linked.game.game
    game.blocks.update(fill((-1, 64, 0), (-1, 67, 0), PLANKS))
    assert len(CLOSED.keys() & game.explode(1, 66, 0)) > len(CLOSED) / 2
    assert linked.run(12) and health(gate) == 60
    assert len(CLOSED.keys() - game.blocks.keys()) == gate.in_game["holes"] > len(CLOSED) / 2
    runtime.repair_gate(gate.pk, actor=actor)
    assert CLOSED.items() <= linked.run(12).game.blocks.items()
    assert states(gate) == ("CLOSED", "CLOSED")


def test_a_block_that_was_carried_off_is_shown_and_only_a_repair_brings_it_back(
    linked, gate, eve, actor, api, builder_client
):
    linked.game.command("setblock 1 65 0 minecraft:air")
    linked.run(16)
    runtime.damage_gate(gate.pk, amount=100, actor=actor)
    assert len(linked.run(100).game.blocks) == len(CLOSED) - 1
    assert states(gate) == ("CLOSED", "CLOSED")
    assert api.get(f"/api/gates/{gate.pk}").json()["inGame"]["holes"] == 1
    assert "It lacks 1 block." in builder_client.get(gate.get_absolute_url()).text

    builder_client.post(reverse("gate-repair", args=[gate.pk]))
    assert linked.run(12).game.blocks == CLOSED
    assert "It lacks" not in builder_client.get(gate.get_absolute_url()).text


@pytest.mark.parametrize("replaces", [True, False])
def test_the_game_hears_whether_to_replace_lost_blocks_also_after_a_reconnect(
    linked, gate, eve, actor, replaces
):
    def comes_back():
        linked.run(8)
        linked.game.game.blocks.pop(min(linked.game.blocks))
        return linked.run(16).game.blocks == CLOSED

    update_gate(gate.pk, {"replaces_lost_blocks": not replaces}, actor=actor)
    assert comes_back() is not replaces
    linked.disconnect()
    update_gate(gate.pk, {"replaces_lost_blocks": replaces}, actor=actor)
    linked.connect()
    assert comes_back() is replaces


def test_a_gate_that_vanishes_at_once_counts_a_blast_and_stands_still_until_a_repair(
    linked, gate, eve, actor
):
    update_gate(gate.pk, {"replaces_lost_blocks": True}, actor=actor)
    linked.run(12).game.command("fill 0 64 0 2 67 0 minecraft:air")
    assert linked.run(24).game.blocks == {}
    assert (states(gate), gate.in_game["holes"], health(gate)) == (("CLOSED", "NO_POSE"), 12, 60)
    assert "until an admin repairs it" in gate.in_game["detail"]
    runtime.repair_gate(gate.pk, actor=actor)
    assert (linked.run(12).game.blocks, states(gate)) == (CLOSED, ("CLOSED", "CLOSED"))


@pytest.mark.parametrize("mode", ["TOGETHER", "SEQUENCE"])
def test_a_group_of_gates_with_holes_moves_and_gains_no_block(linked, gate_on, actor, mode):
    gates = [gate_on(plot, is_invincible=True) for plot in (1, 2)]
    group = group_of(mode, *gates)
    for x in 17, 33:
        linked.game.join(f"Thief{x}", x, 64, -2.5)
    linked.publish(leaf(1) | leaf(2)).run(24)
    for cell in (17, 65, 0), (33, 67, 0):
        del linked.game.game.blocks[cell]

    for move, state in (groups.open_group, "OPEN"), (groups.close_group, "CLOSED"):
        move(group.pk, actor=actor)
        assert len(linked.run(80).game.blocks) == 2 * 12 - 2
        assert [states(gate) for gate in gates] == [(state, state)] * 2


def test_a_builder_in_creative_mode_can_edit_a_gate(linked, gate, eve):
    eve.gamemode = "creative"
    linked.game.mine(eve, MIDDLE)
    linked.run(12)
    eve.gamemode = "survival"
    assert MIDDLE not in linked.run(24).game.blocks
    assert health(gate) == 100


@pytest.mark.slow
def test_100_linked_gates_at_rest_run_at_most_2_commands_each_in_a_tick():
    corners = {n: (n % 10 * 80, 64, n // 10 * 80) for n in range(1, 101)}
    levers = [PackSwitch(n, (x, y, z - 2), Target(n)) for n, (x, y, z) in corners.items()]
    rules = Rules(controls=levers, link=PackLink(1, 1))
    game = ruled_game(rules, {lever.position: LEVER for lever in levers}, corners=corners)
    for gate_id in corners:
        game.command(set_health(gate_id, 5, 10))
    game.join("Ann", 360, 64, 360)  # In the midst of them, but near none.
    game.tick(10)
    assert max(game.tick() or game.operations for _ in range(10)) <= 2 * len(corners)


def test_the_api_and_the_form_set_and_check_the_amounts(make_gate, api, builder_client):
    gate = make_gate()
    url, page = f"/api/gates/{gate.pk}", reverse("gate-siege", args=[gate.pk])

    def amounts():
        shown = api.get(url).json()
        return shown["hitDamage"], shown["explosionDamage"], shown["isInvincible"]

    assert amounts() == (5, 100, True)
    assert api.put(url, {"hitDamage": -1}).json()["errors"].keys() == {"hitDamage"}
    typed = {"health_max": 80, "hit_damage": 2.5, "explosion_damage": 0, "respawn_rate_seconds": 9}
    assert builder_client.post(page, typed | {"hit_damage": -1}).context["form"].errors.keys() == {
        "hit_damage"
    }
    assert amounts() == (5, 100, True)
    assert "a hit takes 2.5 and an explosion 0" in builder_client.post(page, typed, follow=True).text
    assert amounts() == (2.5, 0, False)


def test_the_admin_has_the_amounts(gate, admin_client):
    page = admin_client.get(reverse("admin:gates_gatestructure_change", args=[gate.pk]))
    shown = page.context["adminform"].form
    assert (shown["hit_damage"].value(), shown["explosion_damage"].value()) == (7, 40)


def test_an_export_carries_the_amounts_and_an_older_one_gets_the_defaults(gate, api):
    file = api.get(f"/api/gates/export?ids={gate.pk}").json()
    (entry,) = file["gates"]
    older = {name: value for name, value in entry.items() if not name.endswith("Damage")}
    for world, sent, expected in ("New", entry, (7, 40)), ("Old", older, (5, 100)):
        api.post("/api/gates/import", file | {"gates": [sent | {"world": {"name": world}}]})
        imported = GateStructure.objects.get(world__name=world)
        assert (imported.hit_damage, imported.explosion_damage) == expected
