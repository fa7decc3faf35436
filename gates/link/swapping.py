"""Getting the game's gates ready for a new pack.

A pack takes over a changed gate only where it was captured, and only the old pack can take it there. The
game's own scores say where each gate stands, so this also holds for a pack that was installed by hand.
"""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from gates.datapack.commands import INNER
from gates.datapack.looking import version_of
from gates.datapack.scores import READY, STANDING
from gates.errors import Conflict, Refusal
from gates.link.errors import LinkError
from gates.link.jobs import job, run_job
from gates.link.models import Server
from gates.link.rcon import Console
from gates.link.reports import ends_open
from gates.models import GateStructure
from gates.services.play.airlocks import check_airlocks
from gates.services.play.runtime import current_gate, move_gates
from gates.services.play.states import Cause, why_immobile
from gates.services.writes import Actor, write

STILL_SECONDS = 4.0  # A gate that has not moved for this long is not going to.
LONGEST_WAIT_SECONDS = 120.0
_GATES_PER_JOB = 40  # The link stands still during a job.
_TRIES = 3
_LEFT_OUT = -1  # The version of a gate that the new pack lacks. It only has to come to rest.

Versions = list[tuple[int, int]]  # Gate ids, each with the score `animation` that the new pack has for it.


class Away(NamedTuple):
    """A changed gate that the new pack could not take over as it stands."""

    gate_id: int
    opens: bool  # Whether it was captured open.
    clock: int


def versions_of(server: Server) -> Versions:
    return [
        (pk, version_of(animation_id, world.dimension) if is_active and animation_id else _LEFT_OUT)
        for world in server.worlds()
        for pk, is_active, animation_id in world.gates.values_list("pk", "is_active", "capture__animation_id")
    ]


def _score(console: Console, gate_id: int, name: str) -> int | None:
    """Return None if it is not set. A reply that got lost must not pass for that."""
    for _ in range(_TRIES):
        reply = console.run_vanilla(f"scoreboard players get #{gate_id} gatesite.{name}")
        if found := re.search(rf"#{gate_id} has (-?\d{{1,10}}) \[gatesite\.{name}\]", reply):
            return int(found[1])
        if f"#{gate_id}; none is set" in reply or f"Unknown scoreboard objective 'gatesite.{name}'" in reply:
            return None
    raise LinkError(
        "The game did not say where its gates stand, so nothing was published. "
        "Stop any other program that is using its RCON, and publish again."
    )


@job
def changed_gates(console: Console, server: Server, versions: Versions) -> Versions:
    return [(pk, new) for pk, new in versions if _score(console, pk, "animation") not in (None, new)]


@job
def gates_away(console: Console, server: Server, versions: Versions) -> list[Away]:
    away = []
    for pk, new in versions:
        if _score(console, pk, "ready") != READY:
            continue  # The present pack cannot move it either.
        phase, pos, home, clock = (_score(console, pk, name) for name in ("phase", "pos", "home", "clock"))
        if phase != STANDING or (new != _LEFT_OUT and pos != home):
            away.append(Away(pk, bool(home), clock or 0))
    return away


@job
def _send(console: Console, server: Server, gate_id: int, goal: int) -> None:
    # By its id, since the old pack may know it by another slug.
    console.run_vanilla(f"scoreboard players set #{gate_id} gatesite.goal {goal}")
    console.run(f"function {INNER}:{gate_id}/accept")


def _in_parts(versions: Versions) -> Iterable[Versions]:
    return (versions[start : start + _GATES_PER_JOB] for start in range(0, len(versions), _GATES_PER_JOB))


@write
def _move(gate_id: int, *, opens: bool, actor: Actor) -> None:
    """A lock does not count, since the gate ends where it was. It stays locked for everybody else."""
    with suppress(Refusal, GateStructure.DoesNotExist):
        gate = current_gate(gate_id)
        unlocked = copy(gate)
        unlocked.is_locked = False
        if not why_immobile(unlocked):
            if opens:
                check_airlocks(gate)
            move_gates([gate], Cause.OPEN if opens else Cause.CLOSE, actor)


class Swap:
    def __init__(
        self, server: Server, versions: Versions, actor: Actor, renew_lease: Callable[[], None]
    ) -> None:
        self.server, self.actor, self.renew_lease = server, actor, renew_lease
        self.changed = [
            (pk, new)
            for part in _in_parts(versions)
            for pk, new in run_job(server, changed_gates, versions=part)
        ]
        self.moved: dict[int, GateStructure] = {}  # As they were before.

    def _away(self) -> list[Away]:
        parts = (run_job(self.server, gates_away, versions=part) for part in _in_parts(self.changed))
        return [Away(*row) for part in parts for row in part]

    def bring_gates_home(self) -> None:
        """Have the old pack take each changed gate to where it was captured, or raise Conflict."""
        started = moved_at = time.monotonic()
        before: list[Away] = []
        while away := self._away():
            if away != before:
                before, moved_at = away, time.monotonic()
            now = time.monotonic()
            if now > moved_at + STILL_SECONDS or now > started + LONGEST_WAIT_SECONDS:
                raise Conflict(_stuck(away))
            for gate_id, opens, _clock in away:
                if gate_id not in self.moved and (gate_id, _LEFT_OUT) not in self.changed:
                    self.renew_lease()
                    self.moved |= GateStructure.objects.in_bulk([gate_id])
                    _move(gate_id, opens=opens, actor=self.actor)
                    # Also if that was refused, or Gatesite took the gate to be there already.
                    run_job(self.server, _send, gate_id=gate_id, goal=int(opens))
            time.sleep(0.1)

    def put_gates_back(self) -> None:
        for gate in self.moved.values():
            _move(gate.pk, opens=ends_open(gate.state, gate.is_opened), actor=self.actor)


def _stuck(away: list[Away]) -> str:
    names = GateStructure.objects.filter(pk__in=[gate.gate_id for gate in away]).values_list(
        "name", flat=True
    )
    return (
        f"Nothing was published. A changed gate must first go back to where it was captured, and "
        f"{', '.join(names[:5])} did not get there. Stand near it in the game, so that the server runs and "
        "has its chunks loaded, clear its way, and publish again."
    )
