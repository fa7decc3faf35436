"""What Gatesite wants reaches the game, and what happens there comes back."""

import pytest

from gates.link.status import pack_is_up_to_date
from gates.models import GateStructure
from gates.services.design.gates import delete_gate, update_gate
from gates.services.places import save_world
from gates.services.play import runtime
from gates.services.play.groups import open_group
from gates.services.upkeep.history import restore_version
from tests.builds import STONE
from tests.gates.link.linked import allow, also_in_sandbox, feed, group_of, leaf, states

CLOSED, OPEN, SECOND = leaf(0), leaf(0, opened=True), leaf(1)


@pytest.fixture
def gate(gate_on):
    return gate_on(0)


@pytest.fixture
def second(gate_on):
    return gate_on(1)


@also_in_sandbox
def test_a_gate_opens_turns_round_and_closes(linked, gate, actor, api):
    assert api.get(f"/api/gates/{gate.pk}").json()["inGame"] is None
    linked.publish(CLOSED)
    assert states(gate) == ("CLOSED", "CLOSED")

    runtime.open_gate(gate.pk, actor=actor)
    assert linked.run(8).game.blocks not in (CLOSED, OPEN)
    assert states(gate) == ("OPENING", "OPENING")
    runtime.close_gate(gate.pk, actor=actor)
    assert linked.run(16).game.blocks == CLOSED

    runtime.open_gate(gate.pk, actor=actor)
    assert linked.run(24).game.blocks == OPEN
    assert api.get(f"/api/gates/{gate.pk}").json()["inGame"]["state"] == "OPEN"
    assert len(feed("gate.opened")) == 1


@also_in_sandbox
def test_a_broken_gate_is_taken_down_and_respawns(linked, gate, actor):
    linked.publish(CLOSED)

    runtime.damage_gate(gate.pk, amount=9999, actor=actor)
    assert linked.run(12).game.blocks == {}
    assert states(gate) == ("BROKEN", "BROKEN")

    assert linked.run(44).game.blocks == CLOSED
    assert states(gate) == ("CLOSED", "CLOSED")


@also_in_sandbox
def test_a_repair_puts_back_what_was_mined_from_an_open_gate(linked, gate, actor):
    linked.publish(CLOSED)
    runtime.open_gate(gate.pk, actor=actor)
    linked.run(24).game.command("setblock 1 69 0 minecraft:air")
    runtime.damage_gate(gate.pk, amount=1, actor=actor)

    runtime.repair_gate(gate.pk, actor=actor)

    assert linked.run(8).game.blocks == OPEN


@also_in_sandbox
def test_a_jam_comes_back_with_the_obstacle_and_the_gate_moves_once_that_is_gone(linked, gate, actor):
    linked.publish(CLOSED | {(1, 70, 0): STONE})

    runtime.open_gate(gate.pk, actor=actor)
    assert linked.run(24).game.blocks == CLOSED | {(1, 70, 0): STONE}
    assert states(gate) == ("JAMMED", "JAMMED")
    assert gate.in_game["obstacle"] == [1, 70, 0]
    assert [(jam["obstacle"], jam["tick"]) for jam in feed("gate.jammed")] == [([1, 70, 0], 0)]

    linked.game.command("setblock 1 70 0 minecraft:air")
    runtime.open_gate(gate.pk, actor=actor)
    assert linked.run(24).game.blocks == OPEN
    assert states(gate) == ("OPEN", "OPEN")


def test_a_world_without_the_gate_is_reported_and_never_built(linked, gate, actor):
    linked.publish({(9, 64, 9): STONE})

    for service in runtime.open_gate, runtime.close_gate, runtime.repair_gate:
        service(gate.pk, actor=actor)
        linked.run(20)
    runtime.damage_gate(gate.pk, amount=9999, actor=actor)
    linked.run(56)

    assert linked.game.blocks == {(9, 64, 9): STONE}
    assert states(gate) == ("CLOSED", "NO_POSE")
    assert "neither closed nor open" in linked.status.detail


@also_in_sandbox
def test_an_order_waits_for_the_chunks_of_a_gate_that_was_never_seen(linked, gate, actor):
    update_gate(gate.pk, {"can_respawn": False}, actor=actor)
    linked.game.game.unloaded = {(0, 0)}
    linked.publish(CLOSED)
    runtime.damage_gate(gate.pk, amount=9999, actor=actor)
    assert linked.run(12).game.blocks == CLOSED
    assert states(gate) == ("BROKEN", "UNLOADED")

    linked.game.game.unloaded = set()

    assert linked.run(12).game.blocks == {}
    assert states(gate) == ("BROKEN", "BROKEN")


@also_in_sandbox
def test_the_database_follows_an_operator_also_after_a_time_apart(linked, gate):
    linked.publish(CLOSED).game.command(f"function gatesite:{gate.slug}/open")
    linked.run(24)
    assert states(gate) == ("OPEN", "OPEN")

    linked.disconnect()
    linked.run(120).game.command(f"function gatesite:{gate.slug}/close")
    assert linked.run(24).game.blocks == CLOSED
    linked.connect()

    assert linked.run(12).game.blocks == CLOSED
    assert states(gate) == ("CLOSED", "CLOSED")


def test_a_client_that_reports_what_has_not_happened_is_corrected(linked, gate, api):
    linked.publish(CLOSED)

    assert api.put(f"/api/gates/{gate.pk}/state", {"isOpened": True}).json()["state"] == "OPEN"

    assert linked.run(8).game.blocks == CLOSED
    assert states(gate) == ("CLOSED", "CLOSED")


def test_gatesite_closes_a_gate_after_its_time_unless_it_is_locked(linked, gate, actor):
    update_gate(gate.pk, {"auto_close_seconds": 1}, actor=actor)
    linked.publish(CLOSED)
    runtime.open_gate(gate.pk, actor=actor)
    runtime.set_lock(gate.pk, locked=True, actor=actor)
    assert linked.run(60).game.blocks == OPEN

    runtime.set_lock(gate.pk, locked=False, actor=actor)

    assert linked.run(48).game.blocks == CLOSED


@also_in_sandbox
def test_gates_that_move_together_all_stay_if_one_is_blocked(linked, gate, second, actor):
    group, blocks = group_of("TOGETHER", gate, second), CLOSED | SECOND | {(17, 70, 0): STONE}
    linked.publish(blocks)

    open_group(group.pk, actor=actor)

    assert linked.run(24).game.blocks == blocks
    assert [states(gate), states(second)] == [("CLOSED", "CLOSED"), ("JAMMED", "JAMMED")]


def test_an_airlock_holds_in_a_game_that_lags_behind(linked, gate, second, actor):
    group_of("AIRLOCK", gate, second)
    linked.publish(CLOSED | SECOND)
    runtime.open_gate(gate.pk, actor=actor)
    linked.run(24)
    runtime.close_gate(gate.pk, actor=actor)
    linked.exchange()
    linked.clock.shift(1)  # The game takes no tick in this second.
    runtime.current_gate(gate.pk)

    runtime.open_gate(second.pk, actor=actor)

    assert linked.run(12).game.blocks.items() >= SECOND.items()
    linked.run(32)
    assert [states(gate), states(second)] == [("CLOSED", "CLOSED"), ("OPEN", "OPEN")]


def test_the_pack_is_out_of_date_after_an_edit_but_not_after_what_is_decided_live(linked, gate, actor):
    assert pack_is_up_to_date(linked.server) is None
    linked.publish(CLOSED).server.refresh_from_db()
    runtime.set_lock(gate.pk, locked=True, actor=actor)
    allow(gate, "Ann")
    assert pack_is_up_to_date(linked.server) is True

    update_gate(gate.pk, {"travel_blocks": 3}, actor=actor)
    assert pack_is_up_to_date(linked.server) is False
    linked.publish().server.refresh_from_db()
    assert pack_is_up_to_date(linked.server) is True


def test_a_gate_that_has_left_the_pack_has_no_report(linked, gate, second, actor):
    linked.publish(CLOSED | SECOND)
    update_gate(second.pk, {"is_active": False}, actor=actor)

    linked.publish()

    assert [states(gate), states(second)] == [("CLOSED", "CLOSED"), ("CLOSED", None)]


def test_a_world_that_joins_a_connected_server_is_reached_at_once(linked, gate, actor):
    linked.publish(CLOSED)
    save_world(linked.world, {"server": ""})
    linked.connect()
    assert "No world belongs" in linked.run(12).status.detail

    save_world(linked.world, {"server": linked.server.name})
    runtime.open_gate(gate.pk, actor=actor)

    assert linked.run(32).game.blocks == OPEN
    assert (states(gate), linked.status.detail) == (("OPEN", "OPEN"), "")


def test_a_restored_gate_that_is_still_in_the_pack_is_reached_at_once(linked, gate, district, actor):
    linked.publish(CLOSED)
    delete_gate(gate.pk, actor=actor)
    linked.connect()
    linked.run(12)

    choices = {"name": gate.name, "district": district, "seen_revision": None, "force": False}
    restore_version(GateStructure.history.first(), actor=actor, **choices)
    runtime.open_gate(gate.pk, actor=actor)

    assert linked.run(32).game.blocks == OPEN
    assert states(gate) == ("OPEN", "OPEN")
