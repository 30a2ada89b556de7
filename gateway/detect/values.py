"""Finding given values in a text, however they are spaced, cut or glued."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from paravent.normalise import Normalised, fold

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_WIDEST_GAP = 4
_MOST_TOKENS = 64

Token = tuple[int, int, str]


def tokens_of(folded: str) -> list[Token]:
    return [(*token.span(), token[0]) for token in _TOKEN.finditer(folded)]


def parts_of(value: str) -> list[str]:
    """Returns the runs of letters and the runs of digits of any text, folded."""
    return _TOKEN.findall(fold(Normalised(value).text))


def occurrences(keys: Iterable[str], tokens: list[Token]) -> Iterator[tuple[int, int, str]]:
    """Yields each run of whole tokens that spells a key.

    It compiles no expression, since `re` would cache the values.
    """
    ordered = sorted(keys)
    if not ordered:
        return
    openings = {key[:length] for key in ordered for length in (1, 2, 3)}
    for first, (start, end, spelt) in enumerate(tokens):
        if spelt[:3] not in openings:
            continue
        for following in range(first + 1, first + _MOST_TOKENS + 1):
            place = bisect_left(ordered, spelt)
            if place == len(ordered) or not ordered[place].startswith(spelt):
                break
            if ordered[place] == spelt:
                yield start, end, spelt
            if following == len(tokens) or tokens[following][0] - end > _WIDEST_GAP:
                break
            end, spelt = tokens[following][1], spelt + tokens[following][2]
