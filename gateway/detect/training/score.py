"""How much of some labelled text a tagger hides."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paravent.detect.tagger import Tagger
from paravent.detect.training.pieces import PLAIN, LabelledText, classes, text_of, to_example


class Score(NamedTuple):
    spans: int
    spans_hidden: int
    other_words: int
    other_words_masked: int

    def __str__(self) -> str:
        return (
            f"{self.spans_hidden} of {self.spans} spans hidden, "
            f"{self.other_words_masked} of {self.other_words} other words masked"
        )


def score(tagger: Tagger, examples: Iterable[list[LabelledText]]) -> Score:
    """Scores a tagger. A span is hidden when all its letters and digits are, under whichever type."""
    totals = np.zeros(4, dtype=int)
    for pieces in examples:
        text, (tokens, allowed, opens) = text_of(pieces), to_example(pieces)
        found = np.zeros(len(text), dtype=int)
        for span in tagger.tag(text):
            found[span.start : span.end] |= classes(span.entity)
        found = found[tokens.starts]
        words = np.array([word.isalnum() for word in tokens.words], dtype=bool)
        marked, piece = words & (allowed & PLAIN == 0), opens.cumsum()
        spans, missed = len(set(piece[marked])), len(set(piece[marked & (found == 0)]))
        others = words & ~marked
        totals += spans, spans - missed, others.sum(), (others & (found & ~allowed != 0)).sum()
    return Score(*totals.tolist())
