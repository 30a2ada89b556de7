"""Finds the initials by which minutes and logs call the people whom they name in full elsewhere."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from paravent.detect.page import Page
from paravent.detect.rule import GUESSED
from paravent.detect.span import Span
from paravent.detect.vocabulary import PARTICLES, is_common

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion

_LEAST_SUSPICION, _LEAST_FOR_A_WORD = 0.03, 0.2  # "NB" and "OS" are also words.
_CAPITALS = re.compile(r"[A-Z](?<![A-Za-z0-9.'].)(?:[A-Z]{1,2}|(?:\.-?[A-Z]){1,2})(?![A-Za-z0-9'])")
_SIGNED_ROW = re.compile(
    r"(?m)^[ |]{0,3}(?i:visas?|paraphes?|initiales|init\.?|signatures?|ide|soignante?)[ :]{0,2}"
    r"((?:[ \t|;/,]{1,12}[A-Z]{2,3}\b){2,60})[ |]{0,9}$"
)
_TO_BRACKET = re.compile(r"(?:, [a-z' -]{3,40})? ?\(")


def initials(spans: Sequence[Span], page: Page, opinion: "Opinion | None") -> Iterator[Span]:
    """Yields those that follow a name or sign a row, and the others where the tagger doubts."""
    fitting: set[str] = set()
    declared: set[str] = set()
    for span in spans:
        if span.entity == "PERSON" and span.end - span.start < 60:
            own = _initials_of(page.cased[span.start : span.end].lower())
            fitting |= own
            bracket = _TO_BRACKET.match(page.cased, span.end)
            if bracket and (given := _CAPITALS.match(page.cased, bracket.end())):
                declared |= own & {_letters(given)}
    declared |= {word.lower() for row in _SIGNED_ROW.findall(page.cased) for word in re.findall(r"\w+", row)}
    if not (fitting or declared):
        return
    for match in _CAPITALS.finditer(page.cased):
        letters = _letters(match)
        least = _LEAST_FOR_A_WORD if is_common(letters) else _LEAST_SUSPICION
        fits = letters in fitting and opinion and opinion.suspicion(*match.span()) >= least
        if letters in declared or fits:
            yield Span(*match.span(), "PERSON", GUESSED, "rules", "initials_of_named_person")


def _letters(match: re.Match[str]) -> str:
    return re.sub(r"\W", "", match[0]).lower()


def _initials_of(name: str) -> set[str]:
    words = name.replace(".", " ").split()
    found = set()
    for order in (words, words[-1:] + words[:-1], words[1:] + words[:1]) if 1 < len(words) < 5 else ():
        parts = re.findall("[a-z]+", " ".join(order))
        found |= {
            "".join(word[0] for word in order),
            "".join(part[0] for part in parts),
            "".join(part[0] for part in parts if part not in PARTICLES),
            order[0][0] + order[-1][:2],
        }
    return found
