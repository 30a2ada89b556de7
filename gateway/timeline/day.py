"""A document's own day, among all the dates that it gives.

Rules make a first guess (first_guess.py). Learnt weights then score the clues of each day (clues.py), and
overrule the guess where the wording or the layout is unusual.
"""

import json
from datetime import date
from functools import cache
from math import exp
from pathlib import Path

from paravent.timeline.clues import clues_by_day
from paravent.timeline.first_guess import MOST_DOUBT, FoundDay
from paravent.timeline.outline import Outline

__all__ = ["WEIGHTS", "FoundDay", "find_day"]

WEIGHTS = Path(__file__).with_name("day_weights.json")
# The training text has more traps than a real record, so the guess counts for more than training says.
_HEAD_START = 1
_NO_DAY_DESPITE_A_GUESS = -2
_LIKELY = 0.5  # Below it, no day is better than a wrong one.


def find_day(outline: Outline, document_type: str | None, born: date | None = None) -> FoundDay | None:
    clues, guess = clues_by_day(outline, document_type, born)
    weights = _weights()
    scores: dict[date | None, float] = {None: _NO_DAY_DESPITE_A_GUESS if guess else 0}
    scores |= {day: sum(weights.get(clue, 0) for clue in own) / 100 for day, own in clues.items()}
    scores[guess.day if guess else None] += _HEAD_START
    best = max(scores, key=scores.__getitem__)
    if best is None or 1 / sum(exp(score - scores[best]) for score in scores.values()) < _LIKELY:
        return None
    # The doubt is the guess's, even if overruled: learnt scores do not compare from one page to the next.
    return FoundDay(best, guess.doubt if guess else MOST_DOUBT)


@cache
def _weights() -> dict[str, int]:
    """Loads them in hundredths, so that a sum does not depend on the order of a set."""
    weights: dict[str, int] = json.loads(WEIGHTS.read_bytes())
    return weights
