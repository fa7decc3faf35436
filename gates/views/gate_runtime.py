"""Live state on the gates' pages, and the buttons that change it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from gates.errors import Refusal
from gates.models import Event, Feed, GateStructure, State
from gates.services.design.animations import gates_with_captures
from gates.services.play import runtime
from gates.services.play.states import tick_of, why_immobile
from gates.views.common import actor_of, for_builders, for_viewers
from gates.views.forms import ids_in, whole_number

COMMANDS: dict[str, Callable[..., object]] = {
    "open": runtime.open_gate,
    "close": runtime.close_gate,
    "lock": partial(runtime.set_lock, locked=True),
    "unlock": partial(runtime.set_lock, locked=False),
    "repair": runtime.repair_gate,
}

# What a linked game reports of a gate that it cannot move.
STANDSTILLS = {
    "UNLOADED": "Not loaded",
    "NO_POSE": "Not found",
    "OTHER_EXPORT": "Left by an older pack",
    "NO_DIMENSION": "No such dimension",
    "LACKS_BLOCK": "Unknown block",
}


@dataclass(frozen=True)
class Live:
    """What the templates show of a gate right now."""

    gate: GateStructure

    @property
    def obstacle(self) -> str | None:
        return why_immobile(self.gate)

    @property
    def tick(self) -> int:
        return tick_of(self.gate, timezone.now())

    @property
    def in_game(self) -> dict[str, Any] | None:
        if not (report := self.gate.in_game):
            return None
        shown = {"at": datetime.fromisoformat(report["at"]), "standstill": STANDSTILLS.get(report["state"])}
        return {**report, **shown}

    @property
    def next_move(self) -> str:
        return "close" if self.gate.state in (State.OPEN, State.OPENING, State.JAMMED) else "open"

    @property
    def needs_repair(self) -> bool:
        gate = self.gate
        # A pack cannot count every hole, so a linked gate is never known to be whole.
        return bool(gate.in_game) or gate.is_jammed or gate.health_current < gate.health_max

    @property
    def is_unharmable(self) -> bool:
        """An invincible gate can still be given a lower health, which must show."""
        return self.gate.is_invincible and self.gate.health_current == self.gate.health_max


def feed_cursor() -> int:
    """Read this before the gates, so that a change in between is shown twice and not never."""
    return Feed.objects.get().last_event_id


def watching(gates: Iterable[GateStructure], cursor: int) -> dict[str, Any]:
    """Return the context of `gates/_poller.html`."""
    return {"cursor": cursor, "watched": ",".join(str(gate.pk) for gate in gates)}


def filters_in(request: HttpRequest) -> QueryDict:
    """Return a query without what the poller has added to it."""
    query = request.GET.copy()
    for name in "cursor", "id", "revision":
        query.pop(name, None)
    return query


@require_GET
@for_viewers
def gates_live(request: HttpRequest) -> HttpResponse:
    """Answer with the gates that have changed since a cursor. A gate's own page sends its `revision`."""
    cursor, feed = whole_number(request.GET.get("cursor")) or 0, Feed.objects.get()
    if cursor == feed.last_event_id:
        return HttpResponse(status=204)
    ids = ids_in(request.GET)
    changed = set(ids)
    # Outside this range the events are pruned, or the database was restored from a backup.
    if feed.pruned_through <= cursor < feed.last_event_id:
        events = Event.objects.filter(id__gt=cursor, gate_id__in=ids)
        changed &= set(events.order_by().values_list("gate_id", flat=True).distinct())
    gates = list(gates_with_captures().filter(pk__in=changed))
    context = {
        "cursor": feed.last_event_id,
        "watched": ",".join(map(str, ids)),
        "revision": whole_number(request.GET.get("revision")),
        "filters": filters_in(request),
        "changed": map(Live, gates),
        "deleted": changed - {gate.pk for gate in gates},
    }
    return render(request, "gates/_changes.html", context)


@require_POST
@for_builders
def gate_command(request: HttpRequest, pk: int, command: str) -> HttpResponse:
    return run_command(request, COMMANDS[command], pk, "gate")


def run_command(request: HttpRequest, service: Callable[..., object], pk: int, kind: str) -> HttpResponse:
    """Call a service for a gate or a group. The page's poller shows the result, at once."""
    try:
        service(pk, actor=actor_of(request))
    except Refusal as refusal:
        return HttpResponse(refusal.message, status=refusal.status, content_type="text/plain; charset=utf-8")
    except ObjectDoesNotExist:
        return HttpResponse(f"This {kind} has been deleted.", status=404, content_type="text/plain")
    return trigger_client_event(HttpResponse(status=204), "gate-changed")


urlpatterns = [
    path("gates/live/", gates_live, name="gates-live"),
    *(
        path(f"gates/<int:pk>/{name}/", gate_command, {"command": name}, name=f"gate-{name}")
        for name in COMMANDS
    ),
]
