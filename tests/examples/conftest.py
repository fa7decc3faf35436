"""A simulated game whose plugin talks to a live server over HTTP, with time in the test's hands."""

import pytest
import time_machine
from django.utils import timezone

from examples.reference_client.api import Api
from examples.reference_client.game import Block, Game, Player
from examples.reference_client.modules import MODULES
from examples.reference_client.plugin import Plugin
from gates.services import clock
from gates.services.accounts.keys import create_key
from gates.services.play.states import TICK


class Stage:
    def __init__(self, api, folder, world_id, time):
        self.api, self.folder, self.world_id, self.time = api, folder, world_id, time
        self.game = Game()
        self.world = self.game.worlds[world_id]
        self.admin = self.join("Admin", (25.5, 64, 12.5), "knk.gate.admin")
        self.restart()

    def join(self, name, position, *permissions):
        self.game.players.append(Player(name, self.world_id, position, list(permissions)))
        return self.game.players[-1]

    def restart(self):
        """Start a plugin that knows only what the last one saved."""
        self.plugin = Plugin(self.api, self.game, self.folder, MODULES)

    def place(self, blocks):
        self.world.blocks |= {
            cell: Block(b) if isinstance(b, str) else Block(*b) for cell, b in blocks.items()
        }

    @property
    def blocks(self):
        return {cell: block.state for cell, block in self.world.blocks.items()}

    def wait(self, seconds):
        """Let time pass for Gatesite alone."""
        self.time.shift(seconds)
        clock.tick()

    def run(self, ticks=1):
        """Hear the news, then play game ticks."""
        with self.plugin.carrying_on():
            self.plugin.poll()
        for _ in range(ticks):
            self.time.shift(TICK)
            self.plugin.tick()

    def say(self, line, player=None):
        """Type a command, and return the answer in the chat."""
        player = player or self.admin
        self.plugin.command(player, line)
        return player.chat[-1]


@pytest.fixture
def stage(live_server, transactional_db, world, tmp_path):
    api = Api(live_server.url, create_key("Game", "plugin")[1])
    with time_machine.travel(timezone.now().replace(microsecond=0), tick=False) as time:
        yield Stage(api, tmp_path, world.pk, time)


@pytest.fixture
def erect(stage, build, make_gate):
    """Return a function that builds blocks in the game and in Gatesite, and makes a gate of them."""

    def erect(blocks, **values):
        build(blocks)
        stage.place(blocks)
        gate = make_gate(**values)
        stage.run()
        return gate

    return erect
