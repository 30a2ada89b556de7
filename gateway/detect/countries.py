"""Tells a country, which identifies nobody, from other places and from a place of birth."""

import re
from collections.abc import Iterable, Iterator

from paravent.detect.page import Page
from paravent.detect.phrases import any_of
from paravent.detect.span import Span
from paravent.policies.words import word_list

_COUNTRY = any_of(word_list("countries"))
_COUNTRIES = re.compile(rf"(?:l[ae]s? |l')?{_COUNTRY}(?:(?:, | et | ou | ?[/-] ?){_COUNTRY}){{0,5}}")
_BORN = re.compile(
    r"\b(?:nee?s?|ne ?\(e\)|natif|native|naquit|naissance|born|birth|birthplace)\b"
    r"(?:(?!\. [a-z]|\n[^\n]*:)[^;]){0,70}\Z"
)
_PLACES = ("LOCATION", "COUNTRY", "ORGANIZATION", "HOSPITAL")
_WENT = re.compile(
    r"\b(?:sejour|voyag|retour|vacances|transfer|vit|vecu|vivai|travaill|arriv|habit|resid|demeur|domicil|"
    r"adresse)"
)


def with_countries(spans: Iterable[Span], page: Page) -> Iterator[Span]:
    """Retypes each place that is a country. Where someone was born is a place like any other."""
    for span in spans:
        # A column or another mention has settled the type already.
        open_to_doubt = span.entity in _PLACES and span.rule not in ("table", "repeat")
        if open_to_doubt and _COUNTRIES.fullmatch(page.folded, span.start, span.end):
            born = _BORN.search(page.before(span.start, 90))
            is_birthplace = born and not _WENT.search(born[0])
            yield span._replace(entity="LOCATION" if is_birthplace else "COUNTRY")
        else:
            yield span
