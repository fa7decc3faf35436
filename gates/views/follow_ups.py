"""Pages that do not wait for a server.

Such a page is drawn at once, with placeholders and `components/follow_up.html`. That asks for the same page
again, and swaps in the parts that were missing. Only this second request, the follow-up, waits.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from gates.errors import Busy
from gates.models import World
from gates.services.worlds.links import (
    host_is_down,
    is_remote,
    remote_chunks_kept,
    remote_folders_skipped,
    reserve_host,
)

HEADER = "Gatesite-Follow-Up"  # "first", or "again" from a page that shows the host's failure.


def is_follow_up(request: HttpRequest) -> bool:
    return HEADER in request.headers


@dataclass(frozen=True)
class Reading:
    """How far a page is with what it needs from a server. Templates know it as `reading`."""

    pending: bool = False
    remote_world: World | None = None

    @property
    def failed(self) -> bool:
        return not self.pending and self.remote_world is not None and host_is_down(self.remote_world)


@contextmanager
def reading_later(request: HttpRequest, world: World | None) -> Iterator[Reading]:
    """Draw a page within this. While the reading is `pending`, show nothing that blocks decide."""
    if world is None or not is_remote(world):
        yield Reading()
        return
    reading = Reading(not is_follow_up(request), world)
    if request.headers.get(HEADER) == "again" and reading.failed:
        raise Busy("The SFTP host still cannot be read.")
    if not reading.pending:
        reserve_host(world)
    with remote_folders_skipped() if reading.pending else remote_chunks_kept():
        yield reading


def leave_for(request: HttpRequest, url: str) -> HttpResponse:
    """Redirect the whole page, also from its follow-up."""
    return HttpResponseClientRedirect(url) if is_follow_up(request) else redirect(url)


class AnswerBusy(MiddlewareMixin):
    """Tells whoever found a server busy to come back. The pages' scripts do that by themselves."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Busy):
            return None
        if is_follow_up(request):
            return HttpResponse(status=204)
        if request.method == "POST" and "HX-Request" not in request.headers:
            messages.error(request, error.message)
            back = request.headers.get("Referer", "")
            return redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else "/")
        return HttpResponse(error.message, status=429, content_type="text/plain; charset=utf-8")
