"""Timing several ways of doing one job, side by side."""

import platform
import re
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Ratio(NamedTuple):
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, above: Sequence[float], below: Sequence[float]) -> "Ratio":
        """Round by round, with the quartiles as its spread."""
        ratios = [a / b for a, b in zip(above, below, strict=True)]
        low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
        return cls(median, low, high)

    def __str__(self) -> str:
        return f"{self.median:.2f}× ({self.low:.2f} to {self.high:.2f})"


def in_turns(
    sides: Mapping[str, Callable[[int], Any]], rounds: int, clock: Callable[[], float] = time.process_time
) -> dict[str, list[float]]:
    """Seconds for each side in each round. A side is given the round's number; round 0 only warms up.
    The sides alternate, so that a change in the machine's load falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds + 1):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            start = clock()
            sides[name](number)
            seconds[name].append(clock() - start)
    return {name: each[1:] for name, each in seconds.items()}


def ms(seconds: Sequence[float], per: int = 1) -> str:
    value = 1000 * statistics.median(seconds) / per
    return f"{value:,.1f} ms" if value < 100 else f"{value:,.0f} ms"


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def processor() -> str:
    described = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", described.read_text()) if described.exists() else None
    return name[1] if name else platform.processor() or platform.machine()


def megabytes(field: str = "VmHWM") -> float:
    """This process's peak resident memory, mapped files included, or another field of its status. Linux."""
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def forget_peak() -> float:
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")
