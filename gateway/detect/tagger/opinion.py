"""What the tagger thinks of each word of one text."""

from bisect import bisect_left, bisect_right

import numpy as np

from paravent.detect.span import Span
from paravent.detect.tagger.decode import THRESHOLD, decode
from paravent.detect.tagger.tokens import Tokens


class Opinion:
    def __init__(self, tokens: Tokens, probabilities: np.ndarray) -> None:
        self._tokens = tokens
        self._probabilities = probabilities
        self._suspicion = 1 - probabilities[:, 0]

    def spans(self, threshold: float = THRESHOLD) -> list[Span]:
        return decode(self._tokens, self._probabilities, threshold)

    def suspicion(self, start: int, end: int) -> float:
        """Returns the highest probability that a word of this stretch is anything but plain text."""
        starts = self._tokens.starts
        first = max(0, bisect_right(starts, start) - 1)
        return float(self._suspicion[first : max(first + 1, bisect_left(starts, end))].max(initial=0))
