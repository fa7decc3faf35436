"""Limits on how many of the web server's threads may wait for servers.

A request takes a seat when it first asks a server for anything, and keeps it until it is answered. If none
is free, it is refused at once: waiting for a seat would take a thread too.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic

from django.http import HttpRequest, HttpResponse

from gates.errors import Busy

View = Callable[[HttpRequest], HttpResponse]


class Seats:
    """A silent server gets at most `each` of them, which leaves the rest to the other servers."""

    def __init__(self, *, total: int, each: int) -> None:
        self.total, self.each = total, each
        self._taken: Counter[int] = Counter()  # By server id.
        self._lock = Lock()

    @contextmanager
    def take(self, server_id: int) -> Iterator[None]:
        with self._lock:
            if self._taken[server_id] >= self.each or self._taken.total() >= self.total:
                raise Busy(
                    "Gatesite is waiting for several answers from servers. Try again in a few seconds."
                )
            self._taken[server_id] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken[server_id] -= 1


# Together they leave a quarter of the threads to pages. They are apart, so that previews keep no action
# out. A browser has six connections to a site, and needs one of them for its next page.
FOR_LOOKING = Seats(total=6, each=4)
FOR_ACTING = Seats(total=6, each=4)


@dataclass
class _Request:
    seats: Seats
    held: ExitStack
    seated_at: dict[int, float] = field(default_factory=dict)  # By server id.


_request: ContextVar[_Request | None] = ContextVar("request", default=None)


def take_seat(server_id: int) -> float:
    """Call this before waiting for a server. Return the seconds that the request has had its seat.

    Raises Busy if it gets none. Outside a request, as in the clock, none is needed.
    """
    if (request := _request.get()) is None:
        return 0
    if server_id not in request.seated_at:
        request.held.enter_context(request.seats.take(server_id))
        request.seated_at[server_id] = monotonic()
    return monotonic() - request.seated_at[server_id]


def free_seats_afterwards(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        seats = FOR_LOOKING if request.method in ("GET", "HEAD") else FOR_ACTING
        with ExitStack() as held:
            held.callback(_request.reset, _request.set(_Request(seats, held)))
            return get_response(request)

    return middleware
