"""Gives each rate with its counts and its interval."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Any

_Z = NormalDist().inv_cdf(0.975)


def interval(count: int, total: int) -> tuple[float, float]:
    """Returns Wilson's 95 % interval. It takes the trials as independent, which spans nearly are."""
    if not total:
        return 0.0, 1.0
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def rate(count: int, total: int) -> dict[str, Any]:
    figures = (
        [round(figure, 6) for figure in (count / total, *interval(count, total))] if total else [None] * 3
    )
    return {"count": count, "total": total, **dict(zip(("rate", "low", "high"), figures, strict=True))}


def written(figures: dict[str, Any], digits: int = 1) -> str:
    if not figures["total"]:
        return "none to count"
    share, low, high = (f"{100 * figures[name]:.{digits}f}" for name in ("rate", "low", "high"))
    return f"{share} % ({figures['count']}/{figures['total']}; {low} to {high})"


@dataclass
class Tally:
    count: int = 0
    total: int = 0

    def add(self, count: int, total: int = 1) -> None:
        self.count += count
        self.total += total

    def rate(self) -> dict[str, Any]:
        return rate(self.count, self.total)
