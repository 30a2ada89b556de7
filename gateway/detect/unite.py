"""From the proposals of all detectors to findings that do not overlap."""

import re
from collections.abc import Iterator, Sequence

from paravent.detect.lines import one_person_a_line
from paravent.detect.page import Page
from paravent.detect.pieces import WHOLE_DATE
from paravent.detect.rule import GUESSED
from paravent.detect.span import Span
from paravent.policies.schema import Policy
from paravent.spans import Cover, overlap_groups

_FIRST_TO_LAST = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_WITHIN_NAME = re.compile(r"[ ]{1,2}|[-'_]|\. ?")
_WITHIN_ADDRESS = re.compile(r"[ ,-]{1,3}")
_KIND = re.compile(r"(?i:hopital|clinique|chu) (?=[A-Z])")
_MODELS = ("tagger", "spacy", "huggingface", "llm")
_NAMED_AFTER_PEOPLE = {"HOSPITAL", "ADDRESS", "LOCATION", "ORGANIZATION"}
_ONE_DATE = re.compile(WHOLE_DATE)
_LIKE_DATES = {"DATE", "PHONE", "FR_NIR", "OTHER_ID", "STAY_ID"}
_QUASI_NUMBERS = {"DATE", "FR_SIRET", "FR_SIREN", "FR_TVA", "FR_FINESS", "POSTCODE"}


def outside(cover: Cover, span: Span, text: str) -> Iterator[Span]:
    """Yields the parts of the span that are not covered, from their first letter or digit to their last."""
    if not cover.touches(span.start, span.end):
        yield span
        return
    for start, end in cover.gaps(span.start, span.end):
        if part := _FIRST_TO_LAST.search(text, start, end):
            yield span._replace(start=part.start(), end=part.end())


def without_explained(spans: list[Span], policy: Policy) -> list[Span]:
    """Drops a guess that lies inside something surer: the name in "rue Victor Hugo", a SIRET's digits."""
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


def without_misread_dates(spans: list[Span], page: Page, policy: Policy) -> list[Span]:
    """Drops a model's number, or that of "Séjour :", which is only dates. Each then keeps its offset."""
    if policy.entities["DATE"].action == "keep":
        return spans
    ruled = (span for span in spans if (span.entity, span.source) == ("DATE", "rules"))
    dates = Cover(span for span in ruled if _ONE_DATE.fullmatch(page.folded, span.start, span.end))

    def is_misread(span: Span) -> bool:
        is_doubtful = span.entity == "STAY_ID" if span.source == "rules" else span.source in _MODELS
        return is_doubtful and span.entity in _LIKE_DATES and not any(outside(dates, span, page.text))

    return [span for span in spans if not is_misread(span)]


def unite(spans: Sequence[Span], page: Page, policy: Policy) -> list[Span]:
    hidden = _unions([span for span in spans if policy.entities[span.entity].action != "keep"], page, policy)
    kept = _unions([span for span in spans if policy.entities[span.entity].action == "keep"], page, policy)
    hidden = [_without_kind(_without_open_bracket(span, page), page) for span in hidden]
    hidden = [part for span in hidden for part in one_person_a_line(span, page)]
    cover = Cover(hidden)
    return sorted([*hidden, *(part for span in kept for part in outside(cover, span, page.text))])


def _without_open_bracket(span: Span, page: Page) -> Span:
    """Drops the bracket before the number in "(02 61 91 47 83)", and not that of "(02) 61 91 47 83"."""
    is_open = page.text[span.start] == "(" and page.text.find(")", span.start, span.end) < 0
    return span._replace(start=span.start + 1) if is_open else span


def _without_kind(span: Span, page: Page) -> Span:
    kind = _KIND.match(page.cased, span.start, span.end) if span.entity == "HOSPITAL" else None
    return span._replace(start=kind.end()) if kind else span


def _unions(spans: list[Span], page: Page, policy: Policy) -> list[Span]:
    united: list[Span] = []
    for span in (_union(group, policy) for _, group in overlap_groups(sorted(spans))):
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
    rule = max((span for span in group if span.source == source), key=weight).rule
    typed = _firm(group, start, end) or max(group, key=weight)
    return typed._replace(start=start, end=end, source=source, rule=rule)


def _firm(group: list[Span], start: int, end: int) -> Span | None:
    """Returns the company that a guessed name is only a part of: "Kerbrat SARL"."""
    firms = [span for span in group if span.entity == "ORGANIZATION" and span[:2] == (start, end)]
    others = (span for span in group if span.entity != "ORGANIZATION")
    guessed = all(span.entity == "PERSON" and _trust(span) <= GUESSED + 0.1 for span in others)
    ruled = any(span.source == "rules" for span in firms)
    shorter = all(span[:2] != (start, end) for span in group if span.entity == "PERSON")
    return max(firms, key=_trust) if firms and guessed and (ruled or shorter) else None


def _trust(span: Span) -> float:
    """Ranks a span: a model names a type better than a rule's guess, and worse than a shape or a label."""
    return GUESSED + span.score / 11 if span.source in _MODELS else span.score


def _are_one(first: Span, second: Span, page: Page) -> bool:
    """Tells whether two spans are the words of one name, or the parts of one street address."""
    if first.entity != second.entity or second.start - first.end > 3:
        return False
    gap = page.text[first.end : second.start]
    if first.entity == "ADDRESS":
        return bool(_WITHIN_ADDRESS.fullmatch(gap))
    if first.entity != "PERSON" or first.end - first.start > 60 or not _WITHIN_NAME.fullmatch(gap):
        return False
    names = page.text[first.start : first.end], page.text[second.start : second.end]
    return not all(" " in name for name in names) and ("." not in gap or len(names[0]) == 1)
