"""Using a server's one connection from any process.

    @job
    def save_world(console: Console, server: Server) -> str:
        return console.run_vanilla("save-all flush")

    run_job(server, save_world, timeout=60)

The link stands still while a job runs, so do slow work such as SFTP in the caller. Arguments and results
pass through the database as JSON, so they must hold no secret. Define jobs in a module that `apps.py`
imports, and never run one inside a write: every other write would wait for the game.
"""

import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar, cast

from django.utils import timezone

from gates.errors import Refusal
from gates.link.errors import LinkError
from gates.link.models import Job, LinkState, Server
from gates.link.rcon import TIMEOUT_SECONDS, Console
from gates.link.seats import take_seat
from gates.link.status import status_of
from gates.services.wakeups import wake_all

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

logger = logging.getLogger(__name__)
_jobs: dict[str, Callable[..., Any]] = {}


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def job(function: F) -> F:
    """Register `function(console, server, **arguments)`."""
    _jobs[_name_of(function)] = function
    return function


def run_job(server: Server, function: Callable[..., R], *, timeout: float = 10, **arguments: Any) -> R:
    """Run a job at most once, and return its result, or raise LinkError.

    While the server is connected, the holder of that connection runs it. Otherwise it gets a short
    connection of its own, so that the error has the present cause.
    """
    take_seat(server.pk)
    server = Server.objects.get(pk=server.pk)
    if status_of(server).state == LinkState.CONNECTED:
        return cast(R, _hand_over(server, _name_of(function), arguments, timeout))
    with Console.of(server) as console:
        console.timeout, console.give_up_at = timeout, time.monotonic() + timeout
        return function(console, server, **arguments)


def run_commands(server: Server, commands: Sequence[str], *, timeout: float = 10) -> list[str]:
    """Run commands in order, and return their replies. See `run_job`."""
    return run_job(server, _run_commands, timeout=timeout, commands=list(commands))


@job
def _run_commands(console: Console, server: Server, commands: list[str]) -> list[str]:
    return [console.run(command) for command in commands]


def _hand_over(server: Server, name: str, arguments: dict[str, Any], timeout: float) -> Any:
    deadline = timezone.now() + timedelta(seconds=timeout)
    server.jobs.filter(deadline__lt=timezone.now() - timedelta(minutes=1)).delete()  # Of callers that died.
    row = Job.objects.filter(pk=server.jobs.create(name=name, arguments=arguments, deadline=deadline).pk)
    wake_all()
    try:
        while not (outcome := row.values_list("outcome", flat=True).first()):
            if timezone.now() > deadline:
                raise LinkError(
                    f"{server} did not answer in {timeout:g} seconds. It may be stopping or overloaded. "
                    "Look at its console, and try again."
                )
            time.sleep(0.05)
    finally:
        row.delete()
    if "error" in outcome:
        raise LinkError(outcome["error"])
    return outcome["result"]


def run_next_job(console: Console, server: Server) -> None:
    """For the holder of the connection."""
    waiting = server.jobs.filter(started=False, deadline__gt=timezone.now())
    # Marked first, so that a worker that dies leaves nothing to be done a second time.
    if (found := waiting.first()) is None or not waiting.filter(pk=found.pk).update(started=True):
        return
    console.timeout = max(TIMEOUT_SECONDS, (found.deadline - timezone.now()).total_seconds())
    try:
        outcome = {"result": _jobs[found.name](console, Server.objects.get(pk=server.pk), **found.arguments)}
    except Refusal as refusal:
        outcome = {"error": refusal.message}
    except Exception:
        logger.exception("The job %s failed.", found.name)
        outcome = {"error": "Gatesite met a fault of its own. Its log has the details."}
    finally:
        console.timeout = TIMEOUT_SECONDS
    Job.objects.filter(pk=found.pk).update(outcome=outcome)
