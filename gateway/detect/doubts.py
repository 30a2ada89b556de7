"""A model's spans, less the medicine that it took for identifiers."""

import re
from collections.abc import Iterable, Iterator

from paravent.detect.measures import has_unit, is_code, is_in_row_of_numbers, is_measure
from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.vocabulary import PARTICLES, TITLES, is_common, is_drug
from paravent.policies.eponyms import may_be_eponym

_NAMES = {"PERSON", "LOCATION", "HOSPITAL", "ORGANIZATION"}
_NUMBERS = {"PHONE", "FR_NIR", "OTHER_ID", "POSTCODE", "DATE", "BIRTH_DATE"}
_WORD = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_TITLED = re.compile(r"\b(?:mr|mme|mlle|dr|pr|madame|monsieur|docteur|professeur|m)\.?\s\Z")


def without_medicine(spans: Iterable[Span], page: Page) -> Iterator[Span]:
    for span in spans:
        if span.entity == "PERSON":
            span = _trimmed(span, page)
        if span.start < span.end and not _is_medicine(span, page):
            yield span


def _trimmed(span: Span, page: Page) -> Span:
    """Without the title before the name, or a drug after it."""
    words = list(_WORD.finditer(page.folded, span.start, span.end))
    while words and words[0][0] in TITLES - {"m"}:
        words.pop(0)
    while words and is_drug(words[-1][0]) and not _TITLED.search(page.before(words[-1].start(), 14)):
        words.pop()
    return (
        span._replace(start=words[0].start(), end=words[-1].end()) if words else span._replace(end=span.start)
    )


def _is_medicine(span: Span, page: Page) -> bool:
    start, end = span.start, span.end
    written = page.folded[start:end]
    if span.entity in _NAMES:
        if _TITLED.search(page.before(start, 14)) and page.cased[start].isupper():
            return False
        words = _WORD.findall(written)
        plain = all((is_common(word) and word not in PARTICLES) or word.isdigit() for word in words)
        return (plain and len(written) > 1) or may_be_eponym(page.folded, start, end)
    if span.entity == "AGE":
        return any(int(number) < 90 for number in re.findall(r"\d{1,3}", written)[:1]) or has_unit(page, end)
    if span.entity in _NUMBERS:
        return is_measure(page, start, end) or is_code(page, start) or is_in_row_of_numbers(page, start, end)
    return False
