"""Leaves out of the proposals what belongs to everyone."""

import re
from collections.abc import Iterable, Iterator

from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.unite import outside
from paravent.policies.public import CITED_TYPES, is_public_phone, public_references
from paravent.spans import Cover

_YEARS = re.compile(r"(?:(?:debut|fin|mi|courant)[ -])?(?:19|20)\d\d(?: ?[/-] ?(?:19|20)\d\d)?")
_BORN = re.compile(r"\bnee?s? en \Z")


class Personal:
    def __init__(self, page: Page, reference: bool) -> None:
        self._page = page
        self._reference = reference
        self._cited = Cover(public_references(page.folded))

    def among(self, spans: Iterable[Span]) -> Iterator[Span]:
        for span in spans:
            if span.entity not in CITED_TYPES:
                yield span
            elif not (self._reference and self._is_general(span)):
                yield from outside(self._cited, span, self._page.text)

    def _is_general(self, span: Span) -> bool:
        folded = self._page.folded
        if span.entity == "DATE" and _YEARS.fullmatch(folded, span.start, span.end):
            return not _BORN.search(self._page.before(span.start))
        return span.entity in ("PHONE", "OTHER_ID") and is_public_phone(folded, span.start, span.end)
