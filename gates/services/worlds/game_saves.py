"""Capturing the gates that wait for blocks, once the game has saved those or the gate has come to rest."""

import logging
from collections import defaultdict
from datetime import datetime
from threading import Thread
from typing import NamedTuple

from django.db import connection

from gates.models import GateStructure, State, World
from gates.services.worlds.imports import WAITING, blocks_arrived
from gates.services.worlds.links import has_folder, is_remote
from gates.services.worlds.world_blocks import world_version
from gates.services.writes import SERVER


class Rest(NamedTuple):
    """A gate that waits for blocks, and stands still."""

    gate_id: int
    state: str
    since: datetime | None
    capture_id: int | None


# Per process, and only to save work: a second look at the same files and gates changes nothing.
_looked_at: dict[int, tuple[str, set[Rest]]] = {}
# By world. One on another machine is read by a thread of its own, so that a slow host holds up nothing else.
_readers: dict[int, Thread] = {}
logger = logging.getLogger(__name__)


def capture_after_game_saves(now: datetime) -> None:
    # A gate that stood open when its blocks came could not take them, so each new rest earns a look.
    resting = GateStructure.objects.filter(WAITING, state__in=[State.CLOSED, State.OPEN, State.BROKEN])
    rests: defaultdict[int, set[Rest]] = defaultdict(set)
    for row in resting.values_list("world_id", "pk", "state", "state_since", "capture_id"):
        rests[row[0]].add(Rest(*row[1:]))
    for world in World.objects.filter(pk__in=rests):
        if not is_remote(world):
            _look(world, rests[world.pk])
        elif not (world.pk in _readers and _readers[world.pk].is_alive()):
            _readers[world.pk] = Thread(
                target=_look_remotely, args=[world, rests[world.pk]], name="game saves", daemon=True
            )
            _readers[world.pk].start()


def _look_remotely(world: World, resting: set[Rest]) -> None:
    try:
        _look(world, resting)
    except Exception:
        logger.exception("Could not capture the waiting gates of %s. The clock tries again.", world)
    finally:
        connection.close()


def _look(world: World, resting: set[Rest]) -> None:
    if not has_folder(world):
        # A gate without blocks gets them when an import arrives, whatever its state.
        resting = {rest for rest in resting if rest.capture_id}
    # Read first, so that a save during the capture earns another look.
    version = world_version(world)
    version_before, rested_before = _looked_at.get(world.pk, ("", set()))
    if news := resting - rested_before if version == version_before else resting:
        blocks_arrived.send(World, world=world, actor=SERVER, gate_ids={rest.gate_id for rest in news})
    _looked_at[world.pk] = version, resting
