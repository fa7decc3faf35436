"""Does whatever falls due. Every server process runs a clock; the write lock makes each thing happen once."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime
from time import monotonic

from django.db import close_old_connections, connection
from django.utils import timezone

INTERVAL_SECONDS = 0.1

Job = Callable[[datetime], None]
logger = logging.getLogger(__name__)
_jobs: dict[Job, float] = {}


def register(job: Job, *, every_seconds: float = 0) -> None:
    """Have the clock call a job with the time. A job that finds due work checks again under the lock.

    Without `every_seconds` it is a timer, which gets a thread of its own. The others are chores: they share
    a thread, and may be slow.
    """
    _jobs[job] = every_seconds


def tick() -> None:
    """Run every job once, now."""
    for job in _jobs:
        job(timezone.now())


def start() -> Callable[[], None]:
    """Start the clock's threads, and return the function that stops them."""
    stopping = threading.Event()
    timers = {job: 0.0 for job, pause in _jobs.items() if not pause}

    def the_rest() -> dict[Job, float]:  # Asked each time, since a job may be registered later.
        return {job: pause for job, pause in _jobs.copy().items() if job not in timers}

    lanes = [the_rest, *({job: 0.0}.copy for job in timers)]
    threads = [
        threading.Thread(target=_run, args=[lane, stopping], name="clock", daemon=True) for lane in lanes
    ]
    for thread in threads:
        thread.start()

    def stop() -> None:
        stopping.set()
        for thread in threads:
            thread.join()

    return stop


def _run(jobs: Callable[[], dict[Job, float]], stopping: threading.Event) -> None:
    next_run: dict[Job, float] = {}
    failing: set[Job] = set()
    while not stopping.wait(INTERVAL_SECONDS):
        for job, every_seconds in jobs().items():
            if monotonic() < next_run.get(job, 0):
                continue
            next_run[job] = monotonic() + every_seconds
            try:
                job(timezone.now())
                failing.discard(job)
            except Exception:
                # Logged once, not ten times a second for as long as the database is away.
                if job not in failing:
                    logger.exception("The clock could not run %s, and keeps trying.", job.__name__)
                failing.add(job)
                close_old_connections()
    connection.close()
