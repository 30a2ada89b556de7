"""What the spelling of a word suggests, before any context: a name, a town, a drug, a disease."""

from collections.abc import Sequence

import numpy as np

from paravent.normalise import fold

HINTS = (
    "first name",
    "common first name",
    "surname",
    "common surname",
    "commune",
    "large commune",
    "drug",
    "disease word",
)
BUCKET_BITS = 18
_LETTERS = 18
_MIX = np.uint64(0x9E3779B97F4A7C15)
_WHOLE_WORD_HASHES = 4


def hash_ngrams(words: Sequence[str]) -> np.ndarray:
    """Returns, for each word, the buckets of its 3- and 5-grams and of itself. Bucket 0 is padding."""
    marked = np.array([f"<{fold(word)[: _LETTERS - 2]}>" for word in words], dtype=f"<U{_LETTERS}")
    letters = marked.view(np.uint32).reshape(len(words), _LETTERS).astype(np.uint64)
    columns = []
    rolling = letters * _MIX
    for size in range(2, _LETTERS + 1):
        last = letters[:, size - 1 :]
        rolling = ((rolling[:, :-1] ^ (rolling[:, :-1] >> np.uint64(29))) + last) * _MIX
        if size in (3, 5):
            columns.append(rolling * (last > 0))
    for _ in range(_WHOLE_WORD_HASHES):
        rolling = (rolling ^ (rolling >> np.uint64(29))) * _MIX
        columns.append(rolling)
    return np.asarray(np.hstack(columns) >> np.uint64(64 - BUCKET_BITS), dtype=np.int32)
