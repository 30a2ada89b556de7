"""What the tagger thinks of each word of one text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paravent.detect.span import Span
from paravent.detect.tagger.decode import THRESHOLD, decode
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.spelling import HINTS, hash_ngrams
from paravent.detect.tagger.tokens import Tokens

_FAINTEST = 0.01
_HINTS = [HINTS.index(hint) for hint in ("first name", "surname", "common surname", "drug")]


class Suspect(NamedTuple):
    """Holds a word, the probability that it names a person here, and what its spelling alone suggests."""

    start: int
    end: int
    person: float
    given: bool
    surname: bool
    common_surname: bool
    drug: bool


class Opinion:
    def __init__(
        self, tokens: Tokens, probabilities: np.ndarray, guess_hints: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._tokens = tokens
        self._probabilities = probabilities
        self._suspicion = 1 - probabilities[:, 0]
        self._guess_hints = guess_hints

    def spans(self, threshold: float = THRESHOLD) -> list[Span]:
        return decode(self._tokens, self._probabilities, threshold)

    def suspicion(self, start: int, end: int) -> float:
        """Returns the highest probability that a word of this stretch is anything but plain text."""
        starts = self._tokens.starts
        first = max(0, bisect_right(starts, start) - 1)
        return float(self._suspicion[first : max(first + 1, bisect_left(starts, end))].max(initial=0))

    @cached_property
    def suspects(self) -> list[Suspect]:
        """Gives, in order, the capitalised words, and the others that have a faint chance of being a name."""
        tokens, person = self._tokens, self._probabilities[:, CLASSES.index("PERSON")]
        faint = (person >= _FAINTEST).tolist()
        rows = [
            row for row, word in enumerate(tokens.words) if word.istitle() or (faint[row] and word.isalpha())
        ]
        if not rows:
            return []
        hints = self._guess_hints(hash_ngrams([tokens.words[row] for row in rows]))[:, _HINTS] >= 0.5
        return [
            Suspect(tokens.starts[row], tokens.end(row), float(person[row]), *own)
            for row, own in zip(rows, hints.tolist(), strict=True)
        ]

    def suspects_in(self, start: int, end: int) -> list[Suspect]:
        first, last = (bisect_left(self.suspects, (edge,)) for edge in (start, end))
        return self.suspects[first:last]
