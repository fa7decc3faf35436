"""Adding many gates, all or none, in short writes.

One transaction would keep every timer waiting. So each gate is stored hidden, and one last write shows them
all. If that is never reached, the gates go again, with the worlds, places and materials added for them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.apps import apps
from django.db import models
from django.db.models import Q
from django.utils import timezone

from gates.errors import Conflict
from gates.models import GateCapture, GateStructure, Staging
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import sign
from gates.services.events import emit_all
from gates.services.play.runtime import news_of
from gates.services.writes import Actor, write

# Longer than any one gate takes. After this long without a word, the process is taken for dead.
SILENCE = timedelta(seconds=50)


@contextmanager
def staged() -> Iterator[Staging]:
    """Give a staging, and take back all of it if it is not published inside the `with`."""
    staging = write(Staging.objects.create)()
    try:
        yield staging
    finally:
        _take_back(Q(pk=staging.pk))


@write
def keep_alive(staging: Staging, added: Iterable[models.Model] = ()) -> None:
    """Note progress and new records, or stop an import that has been given up for dead."""
    staging.added += [[record._meta.label_lower, record.pk] for record in added]
    running = Staging.objects.filter(pk=staging.pk, alive_at__isnull=False)
    if not running.update(added=staging.added, alive_at=timezone.now()):
        raise Conflict("The import was stopped before it finished, and none of it was added. Try again.")


@write
def publish(staging: Staging, *, actor: Actor, reason: str) -> list[GateStructure]:
    """Show the staged gates, each with its first record in the history and its event."""
    keep_alive(staging)
    gates = list(gates_with_captures(staged=True).filter(staging=staging))
    GateStructure.with_staged.filter(staging=staging).update(staging=None)
    Staging.objects.filter(pk=staging.pk).delete()
    for gate in gates:
        gate.staging = None
        sign(gate, actor, reason)
    signature = {"history_actor": actor.name, "history_door": actor.door}
    GateStructure.history.bulk_history_create(gates, custom_historical_attrs=signature)
    emit_all([news_of(gate, "gate.created", actor) for gate in gates])
    return gates


def tidy_stagings(now: datetime) -> None:
    """Take back the imports whose process has died."""
    _take_back(Q(alive_at=None) | Q(alive_at__lt=now - SILENCE))


def _take_back(which: Q) -> None:
    if not Staging.objects.filter(which).exists():
        return
    for staging in _give_up(which):
        for gate_id in list(GateStructure.with_staged.filter(staging=staging).values_list("pk", flat=True)):
            _remove_gate(gate_id)
        for model, pk in reversed(staging.added):
            # Somebody may have begun to use it.
            with suppress(models.ProtectedError):
                write(apps.get_model(model)._base_manager.filter(pk=pk).delete)()
        write(staging.delete)()


@write
def _give_up(which: Q) -> list[Staging]:
    found = list(Staging.objects.filter(which))
    Staging.objects.filter(which).update(alive_at=None)
    return found


@write
def _remove_gate(gate_id: int) -> None:
    GateStructure.with_staged.filter(pk=gate_id).delete()
    GateStructure.history.filter(id=gate_id).delete()  # Deleting has just begun it.
    GateCapture.objects.filter(gate_id=gate_id).defer(*GateCapture.BLOBS).delete()
