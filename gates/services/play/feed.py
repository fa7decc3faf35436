"""Reading the feed: all gates as of one cursor, and the events that follow a cursor."""

from datetime import datetime
from threading import Lock
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery

from gates.deflated import Deflated
from gates.errors import Gone
from gates.models import Event, Feed, GateCapture, GateStructure
from gates.models.capture import packed_fields

MAX_EVENTS = 1_000
MAX_KEPT_BYTES = 48 * 2**20

_kept: dict[str, Deflated] = {}
_keeping = Lock()


class Position(NamedTuple):
    """Where the feed stands. After a restore a cursor can come round again, but not with the same time."""

    cursor: int
    at: datetime | None  # Of the last event, unless that is pruned.


class EventPage(NamedTuple):
    cursor: int
    has_more: bool
    events: list[dict[str, Any]]


# Built once: an unchanged sync does little else.
_POSITION = Feed.objects.annotate(
    at=Subquery(Event.objects.filter(pk=OuterRef("last_event_id")).order_by().values("at"))
).values_list("last_event_id", "at")


def position() -> Position:
    return Position(*_POSITION.all()[0])


def gates_at_one_moment(
    gates: QuerySet[GateStructure], earlier: Position
) -> tuple[Position, list[GateStructure]]:
    """Return gates with the position that they are exactly as of.

    One statement reads both, so no write comes between them, and no writer has to wait. With no gate to
    carry it, an `earlier` position serves: the client then hears of a gate that has gone already.
    """
    rows = list(
        gates.annotate(
            cursor=Subquery(_POSITION.values("last_event_id")), cursor_at=Subquery(_POSITION.values("at"))
        )
    )
    return Position(rows[0].cursor, rows[0].cursor_at) if rows else earlier, list(rows)


def stored_animations(gates: list[GateStructure]) -> dict[str, Deflated]:
    """Return the gates' animations by their ids. Captures never change, so a later read is as good.

    The process keeps them, so that syncs at the same time share one copy. Ids are hashes: none goes stale.
    """
    wanted = {gate.capture.animation_id: gate.capture.pk for gate in gates if gate.capture}
    with _keeping:
        missing = GateCapture.objects.filter(pk__in=[pk for key, pk in wanted.items() if key not in _kept])
        for key, blob in missing.order_by().values_list("animation_id", "animation_blob"):
            _kept[key] = packed_fields(blob)
        found = {key: _kept[key] for key in wanted}
        if sum(len(animation.data) for animation in _kept.values()) > MAX_KEPT_BYTES:
            _kept.clear()
    return found


def events_after(after: int | None, *, world_id: int | None = None, limit: int = MAX_EVENTS) -> EventPage:
    """Return the next events in order; without a cursor, from the oldest one that is kept."""
    last, pruned_through = Feed.objects.values_list("last_event_id", "pruned_through")[0]
    cursor = pruned_through if after is None else after
    if cursor > last:
        raise Gone("This cursor is ahead of the feed, as after a restored backup. Call /api/sync again.")
    if cursor == last:
        return EventPage(last, False, [])

    # Events commit in the order of their ids, so all up to `last` are there.
    events = Event.objects.filter(pk__gt=cursor, pk__lte=last)
    if world_id is not None:
        events = events.filter(Q(world_id=world_id) | Q(world_id=None))
    rows: list[dict[str, Any]] = [dict(row) for row in events.values()[: limit + 1]]
    # Asked after the read, or pruning could take events between the two.
    if after is not None and Feed.objects.filter(pruned_through__gt=after).exists():
        raise Gone("The events after this cursor are no longer kept. Call /api/sync again.")
    if len(rows) > limit:
        return EventPage(rows[limit - 1]["id"], True, rows[:limit])
    return EventPage(last, False, rows)
