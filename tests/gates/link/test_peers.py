"""Whatever answers at a server's address, it costs bounded time and memory."""

from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gates.datapack.linked_gates import Order
from gates.link import protocol, rcon
from gates.link.connection import MOST_MISSES
from gates.link.errors import LinkError, Unreachable
from gates.link.rcon import Console
from gates.link.seats import FOR_ACTING, FOR_LOOKING, Busy
from gates.models import World
from gatesite.server import THREADS
from tests.gates.link import peers
from tests.gates.link.linked import feed, leaf, states


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        (peers.silent, "did not answer in 0.5 seconds"),
        (peers.trickling, "did not answer in 0.5 seconds"),
        (peers.web_server, "does not speak RCON"),
        (peers.huge_packet, "does not speak RCON"),
        (peers.endless_reply, "does not speak RCON"),
        (peers.hanging_up, "hung up"),
    ],
)
def test_a_bad_peer_is_given_up_with_the_cause(behaviour, cause, monkeypatch):
    monkeypatch.setattr(rcon, "TIMEOUT_SECONDS", 0.5 if "0.5" in cause else 30)
    with peers.listening(behaviour) as port, pytest.raises(Unreachable, match=cause):
        Console("127.0.0.1", port, "password").run("list")


@pytest.mark.parametrize("reply", ["", "x" * 4095, "x" * 4096, "é" * 4096, "x" * 8192, "城" * 9000], ids=len)
def test_a_reply_arrives_whole_and_the_next_is_in_step(rehearsal, reply):
    rehearsal.plugins["long"] = lambda _line: reply
    with Console(rehearsal.host, rehearsal.port, rehearsal.password) as console:
        assert console.run("long") == reply
        assert "players online" in console.run("list")


def test_many_orders_are_split_into_commands_that_the_game_takes():
    wanted = [protocol.GateOrder(gate, Order.OPEN, 2**31 - 1) for gate in range(1000, 1200)]

    commands = list(protocol.orders(2**31 - 1, 5, 3, wanted))

    assert max(map(len, commands)) <= 1446
    assert sum(command.count("{g:") for command in commands) == 200
    assert [command.count("lost:3") for command in commands] == [1, 0, 0, 0]


PIECES = ["{", "}", "[", "]", "[I;", ",", ":", "packs", "version", "poll", "events", "1", "1e999", "nan", '"']


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_a_broken_answer_is_no_poll(pieces):
    assert protocol.read_poll("has the following contents: {version:1,packs:[{" + "".join(pieces)) is None


def test_replies_that_make_no_sense_end_the_connection(linked, gate):
    linked.publish(leaf(0)).game.tamper = lambda _line, _reply: "has the following contents: " + "[" * 5000

    with pytest.raises(LinkError, match="make no sense"):
        for _ in range(MOST_MISSES):
            linked.exchange()


def test_events_that_make_no_sense_are_skipped_and_touch_no_other_server(linked, gate_on):
    gate, foreign = gate_on(0), gate_on(1)
    linked.publish(leaf(0) | leaf(1))
    type(foreign).objects.filter(pk=foreign.pk).update(world=World.objects.create(name="other"))
    events = [
        '{kind:"unknown"}',
        '{kind:"gate",gate:[],state:{},motion:"x"}',
        f'{{kind:"gate",gate:{gate.pk},state:[],motion:{{}},tick:"x",player:[1]}}',
        f'{{kind:"gate",gate:{foreign.pk},state:6,motion:0,tick:0,rest:0}}',
        f'{{kind:"request",gate:{foreign.pk},group:0,action:1,sensor:7,trigger:0}}',
        f'{{kind:"request",gate:{gate.pk},group:0,action:1,sensor:7,trigger:0}}',
    ]
    for event in events:
        linked.game.command(f"data modify storage zz_gatesite:io event set value {event}")
        linked.game.command("function zz_gatesite:link/raise")

    linked.run(28)

    assert (states(gate), states(foreign)) == (("OPEN", "OPEN"), ("CLOSED", "CLOSED"))
    assert (len(feed("gate.opening")), feed("gate.destroyed")) == (1, [])


@pytest.mark.parametrize("seats", [FOR_LOOKING, FOR_ACTING])
def test_those_who_wait_for_one_server_leave_room_for_another_and_threads_for_pages(seats):
    def fill(server_id):
        for count in range(THREADS):
            try:
                waiting.enter_context(seats.take(server_id))
            except Busy:
                return count
        return THREADS

    with ExitStack() as waiting:
        silent, other, third = fill(1), fill(2), fill(3)
    assert silent > 1 and other > 0
    assert silent + other + third <= THREADS / 2
    with ExitStack() as waiting:
        assert fill(1) == silent
