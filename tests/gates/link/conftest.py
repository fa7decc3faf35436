import os

import pytest
import time_machine
from django.utils import timezone

from gates.blocks.volume import Box
from gates.link import sftp_files, workers
from tests.game import Game
from tests.gates.link.linked import Linked, leaf
from tests.gates.link.sshd import SSHD, Sshd


@pytest.fixture
def interpreter():
    """What runs the packs of `linked`. A test marked with `also_in_sandbox` gets each in turn."""
    return Game


@pytest.fixture
def linked(world, start_rehearsal, interpreter):
    """`world` with a server, whose game ticks only in `linked.run`. Begin with `linked.publish(blocks)`."""
    with time_machine.travel(timezone.now(), tick=False) as clock:
        linked = Linked(world, start_rehearsal(game=interpreter, ticking=False), clock)
        yield linked
        if linked.connection:
            linked.connection.console.close()


@pytest.fixture(autouse=True)
def hang_up():
    yield
    while sftp_files._shared:
        sftp_files._shared.popitem()[1].connection.close()


@pytest.fixture
def sshd():
    if not SSHD and not os.environ.get("CI"):
        pytest.skip("Needs OpenSSH's sshd.")
    server = Sshd()
    yield server
    server.close()


@pytest.fixture
def running_link(transactional_db):
    """Run the link's threads, as a server process does."""
    stop = workers.start()
    yield
    stop()


@pytest.fixture
def gate_on(build, make_gate):
    """Return a function that makes a quick, breakable portcullis on a plot. `leaf` has its blocks."""

    def gate_on(plot, **values):
        x = 16 * plot
        build(leaf(plot), Box((x - 6, 58, -6), (x + 9, 78, 6)))
        points = {"anchor_point": [x, 64, 0], "reference_point1": [x + 2, 64, 0]}
        quick = {"animation_duration_ticks": 16, "is_invincible": False, "respawn_rate_seconds": 2}
        return make_gate(name=f"Gate {plot}", reference_point2=[x, 64, 1], **points | quick | values)

    return gate_on
