import pytest

from gates.portals.services import spawn_portal
from gates.portals.signals import portal_broken


@pytest.fixture
def spawn(world, actor):
    def spawn(**values):
        return spawn_portal({"world": world, "position": (1, 64, -3), "rank": "E"} | values, actor=actor)

    return spawn


@pytest.fixture
def listen():
    """Return a function that connects a receiver to `portal_broken` for this test."""
    receivers = []

    def listen(receiver):
        receivers.append(receiver)
        portal_broken.connect(receiver)

    yield listen
    for receiver in receivers:
        portal_broken.disconnect(receiver)
