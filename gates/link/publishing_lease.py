"""One Publish at a time for each server, among all processes that share the database.

The lease is short, and a thread renews it. So a process that is killed is not in the way for long.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import uuid4

from django.db import Error, connection
from django.utils import timezone

from gates.errors import Conflict
from gates.link.models import Server

LEASE = timedelta(seconds=12)  # Longer than any one SFTP call may take.
RENEW_SECONDS = 2.0


class Overtaken(Conflict):
    """This process stood still for so long that another Publish has begun."""

    def __init__(self) -> None:
        super().__init__("This Publish was held up, and a later one has taken its place.")


@contextmanager
def publishing_lease(server: Server) -> Iterator[Callable[[], None]]:
    """Hold the lease, or raise Conflict. Call the `renew` that it yields before each change."""
    now, holder, ended = timezone.now(), uuid4().hex, threading.Event()
    free = Server.objects.filter(pk=server.pk).exclude(publishing_until__gt=now)
    if not free.update(publishing_holder=holder, publishing_until=now + LEASE):
        raise Conflict(
            f"Gatesite is publishing to {server} already. If that was cut short, try again in 15 seconds."
        )
    held = Server.objects.filter(pk=server.pk, publishing_holder=holder)

    def renew() -> None:
        if not held.update(publishing_until=timezone.now() + LEASE):
            raise Overtaken

    def keep_renewing() -> None:
        while not ended.wait(RENEW_SECONDS):
            # The Publish learns of either from its own next `renew`.
            with suppress(Overtaken, Error):
                renew()
            connection.close()

    threading.Thread(target=keep_renewing, name="publishing lease", daemon=True).start()
    try:
        yield renew
    finally:
        ended.set()
        held.update(publishing_holder="", publishing_until=None)
