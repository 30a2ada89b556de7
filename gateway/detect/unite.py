"""From the proposals of all detectors to findings that do not overlap."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from paravent.detect.page import Page
from paravent.detect.rule import GUESSED, Extent
from paravent.detect.span import Span
from paravent.policies.schema import Policy

_WITHIN_NAME = re.compile(r"[ ]{1,2}|-|'|\. ?")
_WITHIN_ADDRESS = re.compile(r"[ ,-]{1,3}")
_KIND = re.compile(r"(?i:hopital|clinique|chu) (?=[A-Z])")
_MODELS = ("tagger", "spacy", "huggingface", "llm")
_NAMED_AFTER_PEOPLE = {"HOSPITAL", "ADDRESS", "LOCATION", "ORGANIZATION"}
_QUASI_NUMBERS = {"DATE", "FR_SIRET", "FR_SIREN", "FR_TVA", "FR_FINESS", "POSTCODE"}


class Cover:
    """Stretches of text, for asking quickly what lies in them."""

    def __init__(self, extents: Iterable[Extent | Span]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(extent[:2] for extent in extents):
            if self._ends and start < self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    def holds(self, start: int, end: int) -> bool:
        place = bisect_right(self._starts, start) - 1
        return place >= 0 and end <= self._ends[place]

    def touches(self, start: int, end: int) -> bool:
        place = bisect_right(self._ends, start)
        return place < len(self._starts) and self._starts[place] < end

    def outside(self, span: Span, text: str) -> Iterator[Span]:
        """The parts of the span that are not covered, from their first letter or digit to their last."""
        if not self.touches(span.start, span.end):
            yield span
            return
        place, start = bisect_right(self._ends, span.start), span.start
        while start < span.end:
            last = place >= len(self._starts)
            end = span.end if last else min(span.end, self._starts[place])
            if part := re.search(r"[^\W_](?:.*[^\W_])?", text[start:end], re.DOTALL):
                yield span._replace(start=start + part.start(), end=start + part.end())
            start, place = span.end if last else self._ends[place], place + 1


def without_explained(spans: list[Span], policy: Policy) -> list[Span]:
    """A guess is no news inside something surer: the name in "rue Victor Hugo", the digits of a SIRET."""
    sure = [span for span in spans if _trust(span) > GUESSED + 0.1]
    hidden = [span for span in sure if policy.entities[span.entity].action != "keep"]
    numbers = Cover(span for span in sure if span.entity in _QUASI_NUMBERS)
    explains = dict.fromkeys(("OTHER_ID", "PHONE", "FR_NIR"), numbers)
    explains["EMAIL"] = Cover(span for span in sure if span.entity == "URL")
    explains["PERSON"] = Cover(span for span in hidden if span.entity in _NAMED_AFTER_PEOPLE)
    return [
        span
        for span in spans
        if span.entity not in explains
        or _trust(span) > GUESSED + 0.1
        or not explains[span.entity].holds(span.start, span.end)
    ]


def unite(spans: Sequence[Span], page: Page, policy: Policy) -> list[Span]:
    hidden = _unions([span for span in spans if policy.entities[span.entity].action != "keep"], page, policy)
    kept = _unions([span for span in spans if policy.entities[span.entity].action == "keep"], page, policy)
    hidden = [_without_kind(_without_open_bracket(span, page), page) for span in hidden]
    cover = Cover(hidden)
    return sorted([*hidden, *(part for span in kept for part in cover.outside(span, page.text))])


def _without_open_bracket(span: Span, page: Page) -> Span:
    """It belongs to "(02) 61 91 47 83", and not to the number in "(02 61 91 47 83)"."""
    is_open = page.text[span.start] == "(" and page.text.find(")", span.start, span.end) < 0
    return span._replace(start=span.start + 1) if is_open else span


def _without_kind(span: Span, page: Page) -> Span:
    kind = _KIND.match(page.cased, span.start, span.end) if span.entity == "HOSPITAL" else None
    return span._replace(start=kind.end()) if kind else span


def _unions(spans: list[Span], page: Page, policy: Policy) -> list[Span]:
    groups: list[list[Span]] = []
    end = 0
    for span in sorted(spans):
        if span.start >= end:
            groups.append([])
        groups[-1].append(span)
        end = max(end, span.end)
    united: list[Span] = []
    for span in (_union(group, policy) for group in groups):
        if united and _are_one(united[-1], span, page):
            span = max(united[-1], span, key=_trust)._replace(start=united.pop().start, end=span.end)
        united.append(span)
    return united


def _union(group: list[Span], policy: Policy) -> Span:
    start, end = group[0].start, max(span.end for span in group)

    def weight(span: Span) -> tuple[bool, bool, bool, float, int]:
        rule, length = policy.entities[span.entity], span.end - span.start
        return (
            rule.action == "block",
            rule.kind == "direct",
            length * 3 >= (end - start) * 2,
            _trust(span),
            length,
        )

    # "tagger" means that nothing else saw it.
    source = min(
        (span.source for span in group),
        key=lambda name: (name != "identity", name in _MODELS, name == "repeat"),
    )
    return max(group, key=weight)._replace(start=start, end=end, source=source)


def _trust(span: Span) -> float:
    """A model names a type better than a rule's guess, and worse than a shape or a label."""
    return GUESSED + span.score / 11 if span.source in _MODELS else span.score


def _are_one(first: Span, second: Span, page: Page) -> bool:
    """The words of one name, or the parts of one street address."""
    if first.entity != second.entity or second.start - first.end > 3:
        return False
    gap = page.text[first.end : second.start]
    if first.entity == "ADDRESS":
        return bool(_WITHIN_ADDRESS.fullmatch(gap))
    if first.entity != "PERSON" or first.end - first.start > 60 or not _WITHIN_NAME.fullmatch(gap):
        return False
    names = page.text[first.start : first.end], page.text[second.start : second.end]
    return not all(" " in name for name in names) and ("." not in gap or len(names[0]) == 1)
