"""Players' commands, against the rehearsal server."""

import pytest

from gates.models import AccessGrant
from gates.services.design.gates import update_gate
from gates.services.play import runtime
from tests.builds import PLANKS, fill
from tests.gates.link.linked import also_in_sandbox, feed, states

NAME = 'North "gate" \\ §c$(x)'
SHOWN = 'North "gate" \\ c$(x)'


@pytest.fixture
def players(linked, gate, actor):
    update_gate(gate.pk, {"name": NAME, "animation_duration_ticks": 8}, actor=actor)
    AccessGrant.objects.create(gate=gate, player="team:red", can_open=True, can_close=True)
    AccessGrant.objects.create(gate=gate, player="Guest", can_open=True, can_close=False)
    joined = [
        linked.game.join(name, 1.5, 64, -4.5, team=team)
        for name, team in [("Ann", "red"), ("Guest", None), ("Eve", None)]
    ]
    linked.publish(fill((0, 64, 0), (2, 67, 0), PLANKS))
    return joined


def says(linked, player, command):
    """Type a command, and return the answer."""
    player.chat.clear()
    player.clicks.clear()
    with linked.game.world() as game:
        assert game.command(command, player).result is not None
    linked.run(32)
    return player.chat


@also_in_sandbox
def test_the_list_has_buttons_that_work_from_anywhere(linked, gate, players):
    ann = players[0]
    ann.move((500, 64, 0))
    assert "No gate is within 32 blocks" in says(linked, ann, "/trigger gate_open")[0]
    assert says(linked, ann, "/trigger gate_list")[1:] == [f"{SHOWN} is closed. [Open] [Close] [Info]"]
    opens, closes, info = ann.clicks

    assert says(linked, ann, opens) == [f"{SHOWN} is opening. [Info]"]
    assert states(gate) == ("OPEN", "OPEN")
    assert feed("gate.opening")[0]["by"] == "Ann"
    assert says(linked, ann, info) == [
        f"{SHOWN} is open. It is invincible. It stands at 0 64 0. [Open] [Close]"
    ]
    says(linked, ann, closes)
    assert states(gate) == ("CLOSED", "CLOSED")


def test_the_access_rules_and_the_lock_decide(linked, gate, players, actor):
    ann, guest, eve = players
    for command in "gate_open", f"gate_open set -{gate.pk}", "gate_info":
        assert says(linked, eve, f"/trigger {command}") == ["You have no access to that gate. Ask its owner."]
    assert says(linked, eve, "/trigger gate_list") == ["No gate around here opens or closes for you."]
    assert "not in use" in says(linked, ann, "/trigger gate_open set -2147483648")[0]
    assert states(gate) == ("CLOSED", "CLOSED")

    says(linked, guest, "/trigger gate_open")
    assert "does not close" in says(linked, guest, "/trigger gate_close")[0]
    runtime.set_lock(gate.pk, locked=True, actor=actor)
    assert "is locked" in says(linked, ann, "/trigger gate_close")[0]
    assert states(gate) == ("OPEN", "OPEN")


@also_in_sandbox
def test_a_player_is_told_while_gatesite_is_away(linked, players):
    linked.disconnect()
    assert "not connected" in says(linked.run(104), players[0], "/trigger gate_open")[0]
