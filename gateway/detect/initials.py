"""Finds the initials by which minutes and logs call the people whom they name in full elsewhere."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from paravent.detect.clinical_words import is_abbreviation
from paravent.detect.page import Page
from paravent.detect.rule import GUESSED
from paravent.detect.span import Span
from paravent.detect.vocabulary import PARTICLES

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion

_LEAST_SUSPICION, _LEAST_FOR_A_WORD = 0.03, 0.2  # "NB" and "OS" are also words.
_CAPITALS = re.compile(r"[A-Z](?<![A-Za-z0-9.'].)(?:[A-Z]{1,2}|(?:\.-?[A-Z]){1,2})(?![A-Za-z0-9'])")
_SIGNED_ROW = re.compile(
    r"(?m)^[ |]{0,3}(?i:visas?|paraphes?|initiales|init\.?|signatures?|ide|soignante?)[ :]{0,2}"
    r"((?:[ \t|;/,]{1,12}[A-Z]{2,3}\b){2,60})[ |]{0,9}$"
)
_TO_BRACKET = re.compile(r"(?:, [a-z' -]{3,40})? ?\(")
_SIGNED_ENTRY = re.compile(r"(?m)^[\d/ ]{0,11}\d[h:]\d{0,2} [^\n]{12,300} - ([A-Z]{2,3}) ?$")
_SIDES_AND_ROUTES = ("OD", "OG", "ODG", "IV", "IM", "SC", "PO")
_SIGNED_BY = re.compile(
    r"(?:\b(?:par|signee?|visa|paraphe|ide|inf|as|secretariat|vu avec|cordialement)[\s.:,]{1,3}|(?:->|→) ?)\Z"
)
_AFTER_ENTRY = re.compile(r"[^\n]{12}(?:(?:[.;!]| [-/]) {1,9}|[|\t;] ?|  | \()\Z")
_ENTRY_ENDS = re.compile(r"\)?[ .|]{0,9}(?:\n|\Z)")
_TIME = re.compile(r"\b\d\d? ?[h:](?:\d\d)?[ \t|;(-]{1,6}\Z")
_FIELD_ENDS = re.compile(r"\)| ?[|\t;]|  | - | ?: [a-zA-Z]")
_MEASURE_BEFORE = re.compile(r"\d ?(?:[μmc]m|mm ?hg|mg|ml|%|/10)\)? \Z")
# Not a phone, a time, a date or an age.
_MEASURE_AFTER = re.compile(r" ?[:=<>]? ?[+-]?(?!0\d)\d(?!\d?[h:]|\d/\d\d|\d{0,2} ?ans\b)")


def is_short_form(page: Page, start: int, end: int) -> bool:
    """Says whether these capitals are medicine: a known short form that signs nothing, or beside a value."""
    written = page.cased[start:end]
    if is_abbreviation(written):
        return not _signs(page, start, end)
    return len(written) < 4 and written.isupper() and written.isalpha() and _is_measured(page, start, end)


def _signs(page: Page, start: int, end: int) -> bool:
    """Recognises the place of a signature: after "par", at the end of an entry, or after its time."""
    before = page.before(start)
    if _SIGNED_BY.search(before):
        return True
    if page.cased[start:end] in _SIDES_AND_ROUTES:
        return False
    if _TIME.search(before) and _FIELD_ENDS.match(page.cased, end):
        return True
    return end - start == 2 and bool(_AFTER_ENTRY.search(before) and _ENTRY_ENDS.match(page.cased, end))


def _is_measured(page: Page, start: int, end: int) -> bool:
    return bool(_MEASURE_BEFORE.search(page.before(start, 12)) or _MEASURE_AFTER.match(page.folded, end))


def initials(spans: Sequence[Span], page: Page, opinion: "Opinion | None") -> Iterator[Span]:
    """Yields those that follow a name or sign a row or an entry, and others where the tagger doubts."""
    for entry in _SIGNED_ENTRY.finditer(page.cased) if " - " in page.cased else ():
        if not is_short_form(page, *entry.span(1)):
            yield Span(*entry.span(1), "PERSON", GUESSED, "rules", "initials_after_entry")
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
        least = _LEAST_FOR_A_WORD if is_abbreviation(letters.upper()) else _LEAST_SUSPICION
        fits = letters in fitting and opinion and opinion.suspicion(*match.span()) >= least
        if fits and match[0] in _SIDES_AND_ROUTES:
            fits = _signs(page, *match.span())
        fits = fits and not _is_measured(page, *match.span())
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
