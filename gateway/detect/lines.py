"""Decides whether a name that crosses a line break is wrapped, or has run into the next line."""

import re
from collections.abc import Iterator

from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.vocabulary import FIELD_HEADS, PARTICLES, is_common, is_given

NAMED = ("PERSON", "LOCATION", "HOSPITAL", "ORGANIZATION", "ADDRESS")

_LINE = re.compile(r"[^\W_](?:[^\n]*[^\W_])?")
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_ROW_OF_INITIALS = re.compile(r"[A-Z]{2,3}(?: {2,40}[A-Z]{2,3}){1,60}")
_LABEL_END = re.compile(r" ?:")
# A name cannot end on one of these.
_UNFINISHED = re.compile(
    r"(?:-|\b(?:de|du|des|la|le|les|[dl]'|sur|et|sainte?|rue|avenue|boulevard|place|chemin|allee|impasse|"
    r"route|quai|hopital|clinique|centre|societe))\s{1,10}\Z"
)


def last_line(span: Span, page: Page) -> tuple[Span, Span] | None:
    """Cuts a name before its last line, unless it is on one line or cannot end there."""
    cut = page.folded.rfind("\n", span.start, span.end) if span.entity in NAMED else -1
    if cut < 0 or _UNFINISHED.search(page.before(cut + 1, 24)):
        return None
    lines = list(_LINE.finditer(page.folded, span.start, span.end))
    if len(lines) < 2 or lines[-1].start() < cut:
        return None
    return span._replace(end=lines[-2].end()), span._replace(start=lines[-1].start())


def without_next_line(span: Span, page: Page) -> Span:
    """Gives back the label or the plain words that open the next line."""
    if not (parts := last_line(span, page)):
        return span
    head, tail = parts
    words = _WORD.findall(page.folded, tail.start, tail.end)
    labelled = len(words) == 1 and _LABEL_END.match(page.folded, tail.end) and not is_given(words[0])
    plain = all(is_common(word) or word in FIELD_HEADS for word in words)
    opens = (
        words and page.cased[tail.start].isupper() and not re.search(r"\d", page.text[tail.start : tail.end])
    )
    # "Dr Claire", then "Rouault : …", is still one name.
    return head if opens and (plain or (labelled and not _lacks_surname(head, page))) else span


def one_person_a_line(span: Span, page: Page) -> Iterator[Span]:
    """Parts the names of consecutive lines or cells. All stay hidden, so a wrong cut only costs an alias."""
    if span.entity == "PERSON" and _ROW_OF_INITIALS.fullmatch(page.cased, span.start, span.end):
        cells = _WORD.finditer(page.folded, span.start, span.end)
        yield from (span._replace(start=cell.start(), end=cell.end()) for cell in cells)
        return
    if span.entity != "PERSON" or page.folded.find("\n", span.start, span.end) < 0:
        yield span
        return
    people: list[Span] = []
    for line in _LINE.finditer(page.folded, span.start, span.end):
        part = span._replace(start=line.start(), end=line.end())
        if people and _is_wrapped(people[-1], part, page):
            part = part._replace(start=people.pop().start)
        people.append(part)
    yield from people


def _is_wrapped(first: Span, second: Span, page: Page) -> bool:
    gap = page.folded[first.end : second.start]
    if gap.count("\n") > 1 or gap.strip() not in ("", "-", ".", "'"):
        return False
    before, after = (_WORD.findall(page.folded, part.start, part.end) for part in (first, second))
    if gap.startswith("-") or not before or not after or before[-1] in PARTICLES:
        return True
    if _lacks_surname(first, page):
        return not any(is_given(word) or len(word) == 1 for word in after) and len(_own(after)) == 1
    return len(_own(before)) == 1 and all(map(is_given, after))


def _lacks_surname(span: Span, page: Page) -> bool:
    words = _WORD.findall(page.folded, span.start, span.end)
    return span.entity == "PERSON" and all(is_given(word) or len(word) == 1 for word in words)


def _own(words: list[str]) -> list[str]:
    return [word for word in words if word not in PARTICLES]
