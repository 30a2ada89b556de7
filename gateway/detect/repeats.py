"""What was found once is hidden wherever else it occurs in the document."""

import re
from collections.abc import Iterator, Sequence

from paravent.detect.identity import value_spans
from paravent.detect.mentions import mentions
from paravent.detect.page import Page
from paravent.detect.rule import GUESSED
from paravent.detect.span import Span
from paravent.detect.values import Token, parts_of
from paravent.normalise import fold

# A short date or a job is found by its context, and means something else without it.
_NOT_REPEATED = {
    "PERSON",
    "DATE",
    "BIRTH_DATE",
    "AGE",
    "PROFESSION",
    "NATIONALITY",
    "DESCRIPTION",
    "SOLE_ROLE",
    "URL",
}
_LONGEST = 100
_KIND = re.compile(r"\A(?:hopital|clinique|ehpad) ")


def repeats(spans: Sequence[Span], page: Page, tokens: list[Token], source: str) -> Iterator[Span]:
    found = {(_value(span, page), span.entity) for span in spans if span.end - span.start < _LONGEST}
    if names := {value for value, entity in found if entity == "PERSON"}:
        yield from (
            Span(*extent, "PERSON", GUESSED, source, "repeat") for extent in mentions(names, page, tokens)
        )
    values = {
        "".join(parts_of(value)): entity for value, entity in sorted(found) if entity not in _NOT_REPEATED
    }
    values |= {
        "".join(parts_of(_KIND.sub("", fold(value)))): entity
        for value, entity in found
        if entity == "HOSPITAL"
    }
    for span in value_spans(values, page, tokens):
        yield span._replace(score=GUESSED - 0.1, source=source, rule="repeat")


def _value(span: Span, page: Page) -> str:
    written = page.text[span.start : span.end]
    misread = span.entity == "PERSON" and any(map(str.isdigit, written))
    return page.cased[span.start : span.end] if misread else written
