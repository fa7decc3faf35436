"""Timing works against each other, and writing down the result."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

Work = Callable[[], object]

HEADER = "| Work | Measured | Baseline | Ratio | Target | Holds |\n|---|--:|--:|--:|---|---|"


class Target(NamedTuple):
    """Bounds on measured / baseline, or with `inverse` on baseline / measured."""

    words: str
    low: float = 0
    high: float = float("inf")
    inverse: bool = False


def times_faster(factor: float) -> Target:
    return Target(f"{factor:g} times faster", low=factor, inverse=True)


def at_most(factor: float) -> Target:
    return Target(f"at most {factor:g} times", high=factor)


@dataclass(frozen=True)
class Figure:
    work: str
    measured: float
    baseline: float
    target: Target
    unit: str = "ms"

    @property
    def ratio(self) -> float:
        return self.baseline / self.measured if self.target.inverse else self.measured / self.baseline

    @property
    def holds(self) -> bool:
        return self.target.low <= self.ratio <= self.target.high

    def __str__(self) -> str:
        amounts = (f"{_rounded(amount)} {self.unit}".strip() for amount in (self.measured, self.baseline))
        cells = self.work, *amounts, _rounded(self.ratio), self.target.words, "yes" if self.holds else "NO"
        return f"| {' | '.join(cells)} |"


def _rounded(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def milliseconds(work: Work, clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return 1000 * (clock() - start)


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def in_turns(rounds: int, *works: Work, clock: Callable[[], float] = time.perf_counter) -> list[float]:
    """Return each work's median milliseconds. They take turns, so that a busy spell falls on all alike."""
    return medians([[milliseconds(work, clock) for work in works] for _ in range(rounds)])
