"""Training text as a list of pieces, each with the classes that would be right for it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from paravent.detect.tagger.labels import CLASSES, OUTSIDE
from paravent.detect.tagger.tokens import Tokens, tokenise


def classes(*names: str) -> int:
    """Returns a set of classes, as bits."""
    return sum(1 << CLASSES.index(name) for name in set(names))


PLAIN = classes(OUTSIDE)
ANYTHING = classes(*CLASSES)


class LabelledText(NamedTuple):
    """Holds a piece of text and its class, or several where a corpus leaves some of them unlabelled."""

    text: str
    allowed: int = PLAIN

    @property
    def marked(self) -> bool:
        return not self.allowed & PLAIN


class LabelledTokens(NamedTuple):
    tokens: Tokens
    allowed: np.ndarray
    opens: np.ndarray


def text_of(pieces: Iterable[LabelledText]) -> str:
    return "".join(piece.text for piece in pieces)


def to_example(pieces: list[LabelledText]) -> LabelledTokens:
    tokens = tokenise(text_of(pieces))
    ends = np.cumsum([len(piece.text) for piece in pieces])
    allowed = np.array([piece.allowed for piece in pieces], dtype=np.int64)
    starts = np.array(tokens.starts, dtype=np.int64)
    first = np.searchsorted(ends, starts, side="right")
    last = np.searchsorted(ends, starts + [len(word) for word in tokens.words])
    # A word glued to an identifier goes with it.
    owner = np.where(allowed[first] & PLAIN, last, first)
    return LabelledTokens(tokens, allowed[owner], np.diff(owner, prepend=-1) != 0)


def cut(example: LabelledTokens, longest: int) -> list[LabelledTokens]:
    """Cuts an example into parts of about equal length."""
    (words, starts, gaps), count = example.tokens, len(example.allowed)
    bounds = np.linspace(0, count, -(-count // longest) + 1).astype(int).tolist()
    return [
        LabelledTokens(
            Tokens(words[a:b], starts[a:b], gaps[a : b + 1]), example.allowed[a:b], example.opens[a:b]
        )
        for a, b in pairwise(bounds)
    ]
