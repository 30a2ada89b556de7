"""What the network is told of each distinct word."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from paravent.detect.tagger.spelling import hash_ngrams
from paravent.detect.tagger.subwords import Subwords
from paravent.normalise import fold

FORM_BUCKETS = 2048
WORD_BUCKETS = 2**14
_NUMBER_RANGES = (0, 9, 12, 23, 31, 59, 89, 99, 115, 999, 1899, 1945, 1999, 2045, 9999, 98999)
_LONG_RUNS = re.compile(r"(.)\1{2,}")


class WordFeatures(NamedTuple):
    """Holds one row a word. Training drops `vectors`, `hints` and `spellings` at random, never `forms`."""

    vectors: np.ndarray
    hints: np.ndarray
    spellings: np.ndarray
    forms: np.ndarray


def describe(
    words: Sequence[str], subwords: Subwords, guess_hints: Callable[[np.ndarray], np.ndarray]
) -> WordFeatures:
    cased: dict[str, int] = {}  # A number or a sign has one spelling.
    rows = np.array(
        [[cased.setdefault(one, len(cased)) for one in (w.lower(), w.capitalize())] for w in words]
    )
    vectors, counts = subwords.vectors(list(cased))
    hints = guess_hints(hash_ngrams(words)) * np.array([word.isalpha() for word in words])[:, None]
    # A word that the vocabulary holds whole in lower case alone is seldom a name, and the other way round.
    pieces = np.minimum(counts[rows], 5) @ (6, 1)
    forms = np.column_stack([np.array([_form(word) for word in words]), pieces])
    spellings = np.array([_spelling(word) for word in words])
    return WordFeatures(vectors[rows].reshape(len(words), -1), hints, spellings, forms)


def _form(word: str) -> tuple[int, int]:
    if word.isdecimal():
        size = int(word[:6])
        shape = f"9 {min(len(word), 16)}"
        detail = f"{word[0] == '0'} {min(len(word), 6)} {sum(size > limit for limit in _NUMBER_RANGES)}"
    elif word.isalpha():
        shape = "x" if word.islower() else "X" if word.isupper() else "Xx" if word.istitle() else "XXx"
        detail = f"{shape} {min(len(word), 12)}"
    else:
        shape, detail = "sign", word[:2]
    return _bucket(shape, FORM_BUCKETS), _bucket(f"+{detail}", FORM_BUCKETS)


def _spelling(word: str) -> tuple[int, int, int]:
    plain = fold(word)
    if word.isdecimal():
        keys = word if len(word) < 3 else "9", f"<{word[:2]}", "9>"
    else:
        keys = _LONG_RUNS.sub(r"\1\1\1", plain), f"<{plain[:3]}", f"{plain[-3:]}>"
    return _bucket(keys[0], WORD_BUCKETS), _bucket(keys[1], WORD_BUCKETS), _bucket(keys[2], WORD_BUCKETS)


def _bucket(key: str, buckets: int) -> int:
    return crc32(key.encode(errors="replace")) % buckets
