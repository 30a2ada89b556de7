"""Fits the weights of the clues: a logistic regression over each document's days, and none.

A language model wrote `text/` for this project, and its labels are model-labelled. Each document opens with
a line that gives its day, "=== 2024-05-14", or "=== none".
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from paravent.timeline.clues import clues_by_day
from paravent.timeline.outline import Outline
from paravent.timeline.types import find_type

_PENALTY, _PENALTY_OF_WORDS = 2, 0.6  # Chosen by cross-validation.
_LEAST_DOCUMENTS, _LEAST_WEIGHT = 2, 3

Labelled = tuple[date | None, str]


def labelled_texts() -> Iterator[Labelled]:
    for path in sorted(Path(__file__).with_name("text").glob("*.txt")):
        _, *parts = re.split(r"^=== (\S+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for label, text in zip(parts[::2], parts[1::2], strict=True):
            yield None if label == "none" else date.fromisoformat(label), text


def fit(documents: Iterable[Labelled]) -> dict[str, int]:
    """Returns weights in hundredths. A document whose day is not among the dates read teaches nothing."""
    choices: list[tuple[int, bool, set[str]]] = []
    counts: Counter[str] = Counter()
    for number, (day, text) in enumerate(documents):
        clues, _ = clues_by_day(outline := Outline(text), find_type(outline))
        if day is None or day in clues:
            choices += [(number, each == day, own) for each, own in (*clues.items(), (None, set[str]()))]
            counts.update(set().union(*clues.values()))
    names = sorted(clue for clue, count in counts.items() if count >= _LEAST_DOCUMENTS)
    columns = {name: at for at, name in enumerate(names)}
    cells = [(row, columns[clue]) for row, (*_, own) in enumerate(choices) for clue in own if clue in columns]
    has = csr_array((np.ones(len(cells)), np.transpose(cells)), shape=(len(choices), len(names)))
    document, is_right = (np.array([each[at] for each in choices]) for at in (0, 1))
    penalty = np.array([_PENALTY_OF_WORDS if name.startswith("word ") else _PENALTY for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(has @ weights)
        chance = odds / np.bincount(document, odds)[document]
        value = penalty @ weights**2 / 2 - np.log(chance[is_right]).sum()
        return value, has.T @ (chance - is_right) + penalty * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    rounded = zip(names, np.rint(100 * best).astype(int).tolist(), strict=True)
    return {name: weight for name, weight in rounded if abs(weight) >= _LEAST_WEIGHT}
