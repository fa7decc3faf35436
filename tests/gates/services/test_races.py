"""Writers at the same moment. These run on SQLite and on a database server alike."""

from datetime import timedelta
from time import sleep

import pytest
from django.utils import timezone

from gates.errors import Invalid, StaleRevision
from gates.models import Event, GateStructure
from gates.services import clock
from gates.services.design.gates import update_gate
from gates.services.play import runtime
from tests.builds import PLANKS, fill
from tests.races import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def count(event_type):
    return Event.objects.filter(type=event_type).count()


def test_twenty_opens_start_one_animation(gate, actor):
    update_gate(gate.pk, {"animation_duration_ticks": 1200}, actor=actor)
    results = at_once(20, lambda n: runtime.open_gate(gate.pk, actor=actor)[0])

    assert (results.count(True), results.count(False), count("gate.opening")) == (1, 19, 1)


def test_every_hit_counts_and_one_breaks_the_gate(gate, actor):
    update_gate(gate.pk, {"is_invincible": False}, actor=actor)
    at_once(20, lambda n: runtime.damage_gate(gate.pk, amount=7, actor=actor))
    assert GateStructure.objects.get().health_current == 500 - 20 * 7

    at_once(8, lambda n: runtime.damage_gate(gate.pk, amount=200, actor=actor))
    assert count("gate.destroyed") == 1


def test_many_clocks_respawn_a_gate_once(gate, actor):
    runtime.set_health(gate.pk, health=0, actor=actor)
    GateStructure.objects.update(due_at=timezone.now() - timedelta(seconds=1))

    assert at_once(8, lambda n: clock.tick()) == [None] * 8
    assert count("gate.respawned") == 1


def test_two_gates_cannot_claim_one_cell_at_once(build, make_gate):
    build(fill((0, 64, 0), (2, 67, 0), PLANKS))
    results = at_once(6, lambda n: make_gate(name=f"Gate {n}"))
    assert sorted(type(result).__name__ for result in results) == ["GateStructure"] + [Invalid.__name__] * 5


def test_of_edits_from_one_revision_one_wins(gate, actor):
    results = at_once(6, lambda n: update_gate(gate.pk, {"name": f"Gate {n}"}, actor=actor, seen_revision=1))
    assert sum(isinstance(result, StaleRevision) for result in results) == 5


def test_the_running_clock_settles_a_motion_unasked(gate, actor, running_clock):
    update_gate(gate.pk, {"animation_duration_ticks": 4}, actor=actor)
    runtime.open_gate(gate.pk, actor=actor)
    for _ in range(300):
        if count("gate.opened"):
            break
        sleep(0.1)
    assert GateStructure.objects.get().state == "OPEN"
