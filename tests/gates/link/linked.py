"""Gatesite and a rehearsal server, linked over a real socket, with both clocks in the test's hands."""

from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from gates.link import leases
from gates.link.connection import Connection
from gates.link.models import Server
from gates.link.rcon import Console
from gates.link.services import save_server
from gates.link.status import status_of
from gates.models import AccessGrant, Event, GateGroup
from gates.services.play.datapacks import export_pack
from gates.services.play.grants import set_grant
from gates.services.play.group_records import save_group
from gates.services.play.groups import run_due_sequences
from gates.services.play.runtime import run_due_gates
from gates.services.writes import SERVER
from gates.triggers.models import Trigger
from gates.triggers.services import save_trigger
from tests.builds import PLANKS, fill
from tests.game import Game
from tests.game.sandbox import Sandbox

TICKS_PER_POLL = 4
LEVER = "minecraft:lever[face=floor,facing=north,powered=false]"
BAD_LOGIN = {"sftp_host": "127.0.0.1", "sftp_user": "steve", "sftp_password": "secret"}
FOLLOW_UP = {"Gatesite-Follow-Up": "first", "HX-Request": "true"}

# Runs a test of `linked` with our interpreter, and again with Datapack Sandbox, which shares no code with it.
also_in_sandbox = pytest.mark.parametrize(
    "interpreter",
    [
        pytest.param(Game, id="ours"),
        pytest.param(Sandbox, id="sandbox", marks=[pytest.mark.slow, pytest.mark.once]),
    ],
)


def add_server(world, game, **values):
    """Return a server that leads to the rehearsal server `game`, and has this world."""
    address = {"rcon_host": game.host, "rcon_port": game.port, "rcon_password": game.password}
    server = save_server(Server(), {"name": "Survival"} | address | values)
    world.server = server.name
    world.save()
    return server


def pack_of(world):
    export_pack(world, pack := BytesIO())
    return pack


class Linked:
    """What a worker and the clock do, without their threads. `clock` is a traveller of time_machine."""

    def __init__(self, world, game, clock):
        self.world, self.game, self.clock = world, game, clock
        self.server, self.connection = add_server(world, game), None

    def publish(self, blocks=()):
        """Add blocks to the game, install the world's pack, and connect."""
        with self.game.world() as world:
            world.blocks.update(blocks)
        self.game.install(pack_of(self.world))
        self.game.save()
        if not self.connection:
            self.connect()
        return self.run(12)

    def connect(self):
        self.disconnect()
        self.connection = Connection(Console.of(self.server), leases.claim(self.server.pk))

    def disconnect(self):
        if self.connection:
            self.connection.console.close()
            self.connection.lease.release()
        self.connection = None

    def exchange(self):
        self.connection.pass_on()
        self.connection.poll()
        self.connection.pass_on()

    def run(self, ticks=TICKS_PER_POLL):
        for _ in range(0, ticks, TICKS_PER_POLL):
            if self.connection:
                leases.renew({self.connection.lease: None})
                self.exchange()
            self.game.tick(TICKS_PER_POLL)
            self.clock.shift(timedelta(seconds=TICKS_PER_POLL / 20))
            run_due_gates(timezone.now())
            run_due_sequences(timezone.now())
        with self.game.world():  # So that the players and entities that a test holds are up to date.
            return self

    @property
    def status(self):
        self.server.refresh_from_db()
        return status_of(self.server)


def states(gate):
    """Return the gate's state in the database, and as the game has reported it."""
    gate.refresh_from_db()
    return gate.state, gate.in_game and gate.in_game["state"]


def feed(event_type):
    return [event.data for event in Event.objects.filter(type=event_type)]


def add_control(world, position, kind="SWITCH", **data):
    values = {"world_id": world.pk, "position": list(position), "type": kind, "data": data}
    return save_trigger(Trigger(), values, actor=SERVER)


def allow(gate, player, **values):
    return set_grant(AccessGrant(gate=gate), {"player": player} | values, actor=SERVER)


def group_of(mode, *gates):
    values = {"name": mode, "world_id": gates[0].world_id, "mode": mode, "gate_ids": [g.pk for g in gates]}
    return save_group(GateGroup(), values)


def leaf(plot, *, opened=False):
    """Return the blocks of PORTCULLIS, 16 blocks further east for each plot."""
    x, y = 16 * plot, 68 if opened else 64
    return fill((x, y, 0), (x + 2, y + 3, 0), PLANKS)
