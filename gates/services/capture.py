"""Capturing a gate's blocks."""

from gates.models import World
from gates.services.writes import Actor


def capture_waiting_gates(world: World, actor: Actor) -> None:
    """Capture the gates of a world that were waiting for its blocks."""
