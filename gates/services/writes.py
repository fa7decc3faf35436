"""What every write has in common: who makes it, and the transaction that it runs in."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import transaction

from gates.models import Feed

P = ParamSpec("P")
R = TypeVar("R")


class Door(StrEnum):
    WIZARD = "wizard"
    PAGES = "pages"
    API = "API"
    ADMIN = "admin"
    SERVER = "server"


@dataclass(frozen=True)
class Actor:
    name: str
    door: Door


SERVER = Actor("Gatesite", Door.SERVER)


def write(service: Callable[P, R]) -> Callable[P, R]:
    """Run a service in one transaction, with no other write beside it.

    SQLite has one writer anyway. On MySQL, one lock for all writes gives the same: no deadlocks, no
    lost hits, no two gates that claim a cell at once, and events that commit in the order of their ids.
    The price is that a write must be short.
    """

    @wraps(service)
    def locked(*args: P.args, **kwargs: P.kwargs) -> R:
        with transaction.atomic():
            Feed.objects.select_for_update().get()
            return service(*args, **kwargs)

    return locked
