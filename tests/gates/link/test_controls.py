"""A linked pack's sensors ask, and Gatesite decides."""

from datetime import timedelta

import pytest
from django.utils import timezone

from gates.datapack.link import QUEUE_SIZE
from gates.link.models import SeenPlayer
from gates.services.design.gates import update_gate
from gates.services.play import runtime
from tests.game import read_pack
from tests.game.syntax import NEWEST, OLDEST, refused
from tests.gates.link.linked import (
    LEVER,
    add_control,
    allow,
    also_in_sandbox,
    feed,
    group_of,
    leaf,
    pack_of,
    states,
)

AT, BESIDE, AWAY = (1, 64, -3), (1.5, 64, -4.5), (1.5, 64, -30)


@pytest.fixture
def gate(gate_on):
    return gate_on(0)


@pytest.fixture
def pull(linked, gate):
    """Publish a gate with a lever. Return a function that pulls it, and gives the state that follows."""
    add_control(gate.world, AT, gateId=gate.pk)
    linked.publish(leaf(0) | {AT: LEVER})

    def pull(player):
        linked.game.use(player, AT)
        linked.run(28)
        return states(gate)[1]

    return pull


@also_in_sandbox
def test_access_and_the_lock_are_live_and_a_refusal_is_told(linked, gate, pull, actor):
    ann = linked.game.join("Ann", *BESIDE)
    assert pull(ann) == "CLOSED"
    assert "Gate 0 does not move for you" in ann.chat[-1]

    allow(gate, "ann", expires_at=timezone.now() + timedelta(seconds=5))
    assert pull(ann) == "OPEN"
    assert feed("gate.opening")[0]["by"].startswith("Ann")

    runtime.set_lock(gate.pk, locked=True, actor=actor)
    assert pull(ann) == "OPEN"
    assert "locked" in ann.chat[-1]

    runtime.set_lock(gate.pk, locked=False, actor=actor)
    linked.run(48)
    assert pull(ann) == "OPEN"
    assert "expired" in ann.chat[-1]


def test_teams_and_tags_count_and_only_for_the_player_who_acted(linked, gate, pull):
    for holder in "team:red", "tag:guard", *(f"team:other{number}" for number in range(20)):
        allow(gate, holder)
    red, guard = linked.game.join("Ann", *BESIDE, team="red"), linked.game.join("Bob", *BESIDE)
    enemy = linked.game.join("Eve", 4.5, 64, -5.5, team="Red")
    linked.game.command("tag Bob add guard")

    assert [pull(enemy), pull(red), pull(enemy), pull(guard)] == ["CLOSED", "OPEN", "OPEN", "CLOSED"]


@also_in_sandbox
def test_a_signal_without_a_player_counts_only_if_everybody_may(linked, gate, pull):
    allow(gate, "Ann")
    linked.game.power(AT, True)
    linked.run(32)
    assert feed("gate.opening") == []

    allow(gate, "*")
    linked.game.power(AT, False)
    linked.run(36)
    assert states(gate) == ("OPEN", "OPEN")


@also_in_sandbox
def test_a_click_toggles_for_those_who_may(linked, gate, actor):
    update_gate(gate.pk, {"click_to_use": True, "name": 'Gate "}] §4'}, actor=actor)
    allow(gate, "Ann")
    ann, eve = (linked.publish(leaf(0)).game.join(name, *BESIDE) for name in ("Ann", "Eve"))

    for player in eve, ann:
        assert linked.run().game.right_click(player, (1, 65, 0))
        linked.run(28)

    assert eve.chat[0].startswith('Gate "}] 4 does not move for you')
    assert [event["by"] for event in feed("gate.opening")] == ["Ann"]


@also_in_sandbox
def test_proximity_opens_for_a_member_and_an_enemy_neither_opens_nor_closes(linked, gate, actor):
    add_control(gate.world, AT, "PROXIMITY", gateId=gate.pk, radius=3)
    allow(gate, "Ann")
    ann, eve = (linked.publish(leaf(0)).game.join(name, *AWAY) for name in ("Ann", "Eve"))

    def go(player, where):
        player.move(where)
        linked.run(40)
        return states(gate)[1]

    assert [go(eve, BESIDE), go(ann, BESIDE), go(ann, AWAY), go(eve, AWAY)] == [
        "CLOSED",
        "OPEN",
        *["CLOSED"] * 2,
    ]
    runtime.open_gate(gate.pk, actor=actor)
    assert [go(eve, BESIDE), go(eve, AWAY)] == ["OPEN", "OPEN"]


def test_a_player_who_waits_in_an_airlock_is_told_once_and_let_through(linked, gate, gate_on, actor):
    outer = gate_on(1)
    group_of("AIRLOCK", gate, outer)
    add_control(gate.world, AT, "PROXIMITY", gateId=gate.pk, radius=3)
    allow(gate, "Ann")
    linked.publish(leaf(0) | leaf(1))
    runtime.open_gate(outer.pk, actor=actor)
    ann = linked.game.join("Ann", *BESIDE)
    linked.run(40)

    runtime.close_gate(outer.pk, actor=actor)

    assert linked.run(60).game.blocks == leaf(0, opened=True) | leaf(1)
    assert len(ann.chat) == 1 and "airlock" in ann.chat[0]


def test_a_lever_runs_a_sequence(linked, gate, gate_on):
    second = gate_on(1)
    add_control(gate.world, AT, groupId=group_of("SEQUENCE", gate, second).pk)
    allow(gate, "*"), allow(second, "*")
    linked.publish(leaf(0) | leaf(1) | {AT: LEVER})

    linked.game.use(linked.game.join("Ann", *BESIDE), AT)

    assert linked.run(16).game.blocks.items() >= leaf(1).items()
    assert linked.run(36).game.blocks.items() >= (leaf(0, opened=True) | leaf(1, opened=True)).items()


def test_opening_hours_follow_the_games_clock(linked, gate, actor):
    update_gate(gate.pk, {"open_from": 1000, "open_until": 13_000}, actor=actor)
    linked.publish(leaf(0))

    for time, state in (2000, "OPEN"), (14_000, "CLOSED"):
        linked.game.command(f"time set {time}")
        linked.run(36)
        assert states(gate) == (state, state)


@also_in_sandbox
def test_without_gatesite_a_motion_ends_and_players_are_refused(linked, gate, pull, actor):
    allow(gate, "Ann")
    ann = linked.game.join("Ann", *BESIDE)
    runtime.open_gate(gate.pk, actor=actor)
    linked.run().disconnect()
    linked.game.use(ann, AT)  # The pack does not know yet, and queues this.
    linked.run(104)

    pull(ann)
    assert "not connected" in ann.chat[-1]
    linked.run(100).connect()
    linked.run(28)

    assert "Gatesite was away" in ann.chat[-1]
    assert states(gate) == ("OPEN", "OPEN")


@pytest.mark.slow
def test_a_full_queue_is_told_to_the_player_and_the_admin(linked, gate, pull):
    eve = linked.game.join("Eve", *BESIDE)
    for _ in range(QUEUE_SIZE + 3):
        linked.game.use(eve, AT)
    assert sum("too many requests" in line for line in eve.chat) == 3

    for _ in range(20):
        linked.exchange()

    assert sum("does not move for you" in line for line in eve.chat) == QUEUE_SIZE
    assert [event["lost"] for event in feed("server.overflowed")] == [3]
    assert "queue was full" in linked.status.detail


def test_players_who_were_seen_are_offered_in_access_lists(linked, gate, builder_client):
    ann = linked.publish(leaf(0)).game.join("Ann", *BESIDE)
    assert linked.run().status.players == ["Ann"]
    linked.game.leave(ann)
    assert linked.run().status.players == []

    assert list(SeenPlayer.objects.values_list("name", "uuid")) == [("Ann", str(ann.uuid))]
    for path in f"/gates/{gate.pk}/access/", f"/places/domains/{gate.domain_id}/owners/":
        page = builder_client.get(path).text
        assert 'list="seen-players"' in page
        assert f'<option value="Ann">{ann.uuid}</option>' in page
        assert f'<option value="{ann.uuid}">Ann</option>' in page


@pytest.mark.once
@pytest.mark.slow
def test_every_command_of_the_link_parses_in_the_oldest_and_the_newest_game(linked, gate, gate_on, actor):
    group_of("TOGETHER", gate, gate_on(1))
    add_control(gate.world, AT, "PROXIMITY", gateId=gate.pk, radius=3)
    allow(gate, "team:red")
    runtime.set_lock(gate.pk, locked=True, actor=actor)
    linked.publish(leaf(0) | leaf(1)).game.join("Ann", *BESIDE, team="red")
    linked.game.join("Eve", *BESIDE)
    linked.run(12)
    runtime.set_lock(gate.pk, locked=False, actor=actor)
    linked.run(24)

    functions = read_pack(pack_of(gate.world))[0]
    lines = {line for name in functions if "link" in name or "request" in name for line in functions[name]}
    filled = linked.game.game.filled_macros
    commands = {filled[line[1:]] if line[0] == "$" else line for line in lines}
    commands |= set(linked.game.received) - {"minecraft:list"}

    assert [refused(sorted(commands), version) for version in (OLDEST, NEWEST)] == [[], []]


def test_refusals_use_no_command_that_plugins_like_to_take(linked, gate):
    add_control(gate.world, AT, "PROXIMITY", gateId=gate.pk, radius=3)
    eve = linked.publish(leaf(0)).game.join("Eve", *BESIDE)
    linked.run(24)

    assert eve.chat and eve.heard and not any("let_in" in tag for tag in eve.tags)
    assert {"tag", "scoreboard", "playsound"}.isdisjoint(" ".join(linked.game.received).split())
