"""Keeping slow work out of the write lock, where every timer would wait for it.

A `prepared_write` is written like any other write, and marks its slow steps with `prepared`. At a step that
is not ready, the write is rolled back, the step is done with no lock held, and the write starts again. So
every check still runs under the lock, on the rows as they are then.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection

from gates.errors import Conflict, Refusal
from gates.services.writes import holds_lock, write

P = ParamSpec("P")
R = TypeVar("R")
Check = Callable[[], bool]

MAX_ROUNDS = 30


@dataclass
class _Step:
    value: Any = None
    refusal: Refusal | None = None
    checks: list[Check] = field(default_factory=list)


@dataclass
class _Bench:
    """What one write has prepared so far."""

    done: dict[Hashable, _Step] = field(default_factory=dict)
    running: list[_Step] = field(default_factory=list)  # Steps may call steps.
    following: dict[Hashable, Callable[[], None]] = field(default_factory=dict)

    def do(self, key: Hashable, work: Callable[[], object]) -> _Step:
        step = self.done[key] = _Step()
        self.running.append(step)
        try:
            step.value = work()
        except Refusal as refusal:
            step.refusal = refusal  # Raised inside the write, which may have a use for it.
        finally:
            self.running.pop()
        return step


class _NotReady(Exception):
    def __init__(self, key: Hashable, work: Callable[[], object]) -> None:
        self.key, self.work = key, work


_bench: ContextVar[_Bench | None] = ContextVar("bench", default=None)
# Python would share one core among them anyway, and side by side they could outdate each other's work.
_one_at_a_time = threading.RLock()


@contextmanager
def between_preparations(while_waiting: Callable[[], object] = lambda: None) -> Iterator[bool]:
    """Wait until no other thread is preparing a write, and keep it so. Gives whether that took a wait."""
    if connection.in_atomic_block:  # The other thread may be waiting for this transaction.
        yield False
        return
    waited = not _one_at_a_time.acquire(blocking=False)
    while waited and not _one_at_a_time.acquire(timeout=2):
        while_waiting()
    try:
        yield waited
    finally:
        _one_at_a_time.release()


def prepared_write(service: Callable[P, R]) -> Callable[P, R]:
    """A `write` with slow steps. It may run several times, so it must not change its arguments.

    Inside a plain `write` it runs once, and does its steps under the lock.
    """
    attempt = write(service)

    @wraps(service)
    def persisting(*args: P.args, **kwargs: P.kwargs) -> R:
        if holds_lock():
            return attempt(*args, **kwargs)
        bench = _Bench()
        try:
            return _persist(bench, partial(attempt, *args, **kwargs))
        finally:
            for work in bench.following.values():
                work()

    return persisting


def _persist(bench: _Bench, attempt: Callable[[], R]) -> R:
    with ExitStack() as stack:
        stack.callback(_bench.reset, _bench.set(bench))
        for _ in range(MAX_ROUNDS):
            try:
                return attempt()
            except _NotReady as wanted:
                key, work = wanted.key, wanted.work
            # After a wait, the step may be one that the write no longer needs.
            if not stack.enter_context(between_preparations()):
                bench.do(key, work)
    raise Conflict("The gates or blocks here kept changing meanwhile, so nothing was saved. Try again.")


def prepared(key: Hashable, work: Callable[[], R]) -> R:
    """Return what `work` does; in a `prepared_write`, from a run outside the lock.

    `work` sees nothing that the write has added, and is not undone with it. `key` holds whatever it is given
    that could differ in the write's next round; what it reads for itself, it tells to `depends_on`.
    """
    bench = _bench.get()
    if bench is None:
        return work()
    step = bench.done.get(key)
    if step is None or not all(check() for check in step.checks):
        if holds_lock():
            raise _NotReady(key, work)
        step = bench.do(key, work)
    for check in step.checks:
        depends_on(check)
    if step.refusal:
        raise step.refusal
    value: R = step.value
    return value


def is_preparing() -> bool:
    bench = _bench.get()
    return bool(bench and bench.running)


def depends_on(check: Check) -> None:
    """Have the step that is running done again, unless a quick check still holds under the lock."""
    if (bench := _bench.get()) and bench.running:
        bench.running[-1].checks.append(check)


def afterwards(key: Hashable, work: Callable[[], None]) -> None:
    """Do work once a `prepared_write` has ended, well or not, before it returns. Outside one, do it now."""
    if bench := _bench.get():
        bench.following[key] = work
    else:
        work()
