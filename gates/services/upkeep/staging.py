"""Adding many gates, all or none, in short writes.

One transaction would keep every timer waiting. So each gate is stored hidden, and one last write shows them
all. If that is never reached, the gates go again, with the worlds, places and materials added for them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.apps import apps
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from gates.errors import Conflict
from gates.models import GateCapture, GateStructure, Staging
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import sign
from gates.services.design.snapshot_rows import thin_out_rows
from gates.services.events import emit_all
from gates.services.play.runtime import news_of
from gates.services.preparing import prepared_write
from gates.services.writes import Actor, write

# Longer than any one gate takes. After this long without a word, the process is taken for dead.
SILENCE = timedelta(seconds=50)


Added = tuple[type[models.Model], range]  # Records, by their ids.


class Overtaken(Conflict):
    """A gate has come to stand beside a staged one, which was checked without it."""


@contextmanager
def staged() -> Iterator[Staging]:
    """Give a staging, and take back all of it if it is not published inside the `with`."""
    staging = write(Staging.objects.create)()
    try:
        yield staging
    finally:
        _take_back(Q(pk=staging.pk))


@write
def keep_alive(staging: Staging, added: Iterable[Added] = ()) -> None:
    """Note progress and new records, or stop an import that has been given up for dead."""
    news: dict[str, object] = {"alive_at": timezone.now()}
    if records := [[model._meta.label_lower, ids.start, ids.stop] for model, ids in added]:
        news["added"] = staging.added = staging.added + records
    running = Staging.objects.filter(pk=staging.pk, alive_at__isnull=False)
    if not running.update(**news):
        raise Conflict("The import was stopped before it finished, and none of it was added. Try again.")


def captures_in_use() -> set[int]:
    return set(GateStructure.objects.filter(capture__isnull=False).values_list("capture_id", flat=True))


def publish(staging: Staging, seen: set[int], *, actor: Actor, reason: str) -> list[GateStructure]:
    """Show the staged gates, each with its first record in the history and its event.

    `seen` is `captures_in_use` from before the first was staged.
    """
    gates = list(gates_with_captures(staged=True).filter(staging=staging))  # Nobody else can change them.
    _show(staging, gates, seen, actor, reason)
    return gates


@write
def _show(staging: Staging, gates: list[GateStructure], seen: set[int], actor: Actor, reason: str) -> None:
    keep_alive(staging)
    for other in gates_with_captures().filter(capture__in=captures_in_use() - seen):
        if any(_meet(gate, other) for gate in gates):
            raise Overtaken(f"{other} changed beside these gates meanwhile, so none was added. Try again.")
    GateStructure.with_staged.filter(staging=staging).update(staging=None)
    Staging.objects.filter(pk=staging.pk).delete()
    for gate in gates:
        gate.staging = None
        sign(gate, actor, reason)
    signature = {"history_actor": actor.name, "history_door": actor.door}
    GateStructure.history.bulk_history_create(gates, batch_size=50, custom_historical_attrs=signature)
    emit_all([news_of(gate, "gate.created", actor) for gate in gates])


def _meet(gate: GateStructure, other: GateStructure) -> bool:
    if gate.world_id != other.world_id or gate.capture is None or other.capture is None:
        return False
    return gate.capture.bounds.grown(1).overlap(other.capture.bounds) is not None


def tidy_stagings(now: datetime) -> None:
    """Take back the imports whose process has died."""
    _take_back(Q(alive_at=None) | Q(alive_at__lt=now - SILENCE))


def _take_back(which: Q) -> None:
    if not Staging.objects.filter(which).exists():
        return
    for staging in _give_up(which):
        for gate_id in list(GateStructure.with_staged.filter(staging=staging).values_list("pk", flat=True)):
            _remove_gate(gate_id)
        for model, start, stop in reversed(staging.added):
            _remove_unused(apps.get_model(model), start, stop)
        write(staging.delete)()


@write
def _give_up(which: Q) -> list[Staging]:
    found = list(Staging.objects.filter(which))
    Staging.objects.filter(which).update(alive_at=None)
    return found


@write
def _remove_unused(model: type[models.Model], start: int, stop: int) -> None:
    """Whatever refers to a record is somebody else's work, and would go with it."""
    unused = model._base_manager.filter(pk__gte=start, pk__lt=stop)
    for link in model._meta.get_fields(include_hidden=True):
        if isinstance(link, models.ForeignObjectRel):
            users = link.field.model._base_manager.filter(**{link.field.attname: OuterRef("pk")})
            unused = unused.filter(~Exists(users))
    unused.delete()


@prepared_write
def _remove_gate(gate_id: int) -> None:
    thin_out_rows(gate_id)
    GateStructure.with_staged.filter(pk=gate_id).delete()
    GateStructure.history.filter(id=gate_id).delete()  # Deleting has just begun it.
    GateCapture.objects.filter(gate_id=gate_id).defer(*GateCapture.BLOBS).delete()
