"""Text as words, numbers and signs, with the kind of white space between them."""

from typing import NamedTuple

import numpy as np
import regex

# Words also break where the case turns, which parts "MmeRoux" and "ROUXAnne".
_TOKEN = regex.compile(
    r"\p{Lu}{2,40}(?=\p{Lu}\p{Ll}{2})|\p{Lu}{0,40}[\p{Ll}\p{Lo}\p{Lm}\p{M}]{1,40}|\p{Lu}{1,40}"
    r"|\d{1,40}|(\S)\1{0,200}"
)
GLUED, SPACE, WIDE, LINE, PARAGRAPH, EDGE = GAPS = range(6)
_COMMON_GAPS = {"": GLUED, " ": SPACE}


class Tokens(NamedTuple):
    """Holds the words of a text. `gaps[i]` comes before word i, and `gaps[i + 1]` after it."""

    words: list[str]
    starts: list[int]
    gaps: np.ndarray

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])


def tokenise(text: str) -> Tokens:
    words, starts, gaps = [], [], []
    previous_end = 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        space = text[previous_end:start]
        gaps.append(_COMMON_GAPS[space] if space in _COMMON_GAPS else WIDE + min(space.count("\n"), 2))
        words.append(match[0])
        starts.append(start)
        previous_end = end
    return Tokens(words, starts, np.array([EDGE, *gaps[1:], EDGE], dtype=np.int64))
