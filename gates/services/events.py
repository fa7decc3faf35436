"""Adding to the feed, and pruning it."""

from datetime import datetime, timedelta
from typing import Any

import orjson
from django.db.models import F, Max
from django.utils import timezone

from gates.models import Event, Feed
from gates.services.writes import write

KEEP_EVENTS = timedelta(days=7)


@write
def emit(event_type: str, *, world_id: int | None, gate_id: int | None = None, **data: Any) -> Event:
    """Add an event. It commits or rolls back with the write that it tells of."""
    Feed.objects.update(last_event_id=F("last_event_id") + 1)
    return Event.objects.create(
        id=Feed.objects.get().last_event_id,
        type=event_type,
        world_id=world_id,
        gate_id=gate_id,
        at=timezone.now(),
        data=orjson.loads(orjson.dumps(data, option=orjson.OPT_UTC_Z)),
    )


def prune_events(now: datetime) -> None:
    newest_old = Event.objects.filter(at__lt=now - KEEP_EVENTS).aggregate(id=Max("id"))["id"]
    if newest_old is not None:
        _prune_through(newest_old)


@write
def _prune_through(event_id: int) -> None:
    Feed.objects.filter(pruned_through__lt=event_id).update(pruned_through=event_id)
    Event.objects.filter(id__lte=event_id).delete()
