"""Where the rest of the pack joins in with a gate's motion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gates.datapack.account import Account
from gates.datapack.commands import Function, PackGate, charged

EVENTS = ("started", "moving", "opened", "closed", "jammed", "broken", "respawned", "worked")
MOVING_EVERY = 8  # Ticks.


@dataclass(frozen=True)
class Hooks:
    """Commands. Each list becomes a function of its own, and the events run in the gate's dimension."""

    before_open: Sequence[str] = ()  # `return fail` refuses the request.
    started: Sequence[str] = ()  # It sets off or turns round. The score `goal` says which way.
    moving: Sequence[str] = ()  # Every MOVING_EVERY ticks of motion.
    opened: Sequence[str] = ()
    closed: Sequence[str] = ()
    jammed: Sequence[str] = ()  # The obstacle is at `gate<id>` in the storage OBSTACLES.
    broken: Sequence[str] = ()
    respawned: Sequence[str] = ()
    worked: Sequence[str] = ()  # After each tick in which it has looked, checked, moved or mended.
    on_trigger: str = ""  # Run as the player who typed /trigger, in place of `toggle`.
    account: Account | None = None  # With one, the gate sets only the blocks that it has.

    def functions(self, gate: PackGate) -> Iterator[Function]:
        if self.before_open:
            yield gate.inner("on/before_open"), [*self.before_open, "return 1"]
        for event in EVENTS:
            if lines := getattr(self, event):
                yield gate.inner(f"on/{event}"), charged(list(lines))

    def calls(self, gate: PackGate, event: str) -> list[str]:
        """Return the command that runs an event's lines, if it has any."""
        return [gate.call(f"on/{event}")] if getattr(self, event) else []
