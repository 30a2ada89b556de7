"""What tells whether a day is a document's own. Each clue is a string, to which training gave a weight."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from paravent.timeline.dated import Dated, read_dates
from paravent.timeline.first_guess import FoundDay, first_guess
from paravent.timeline.outline import Outline

_TODAY = re.compile(r"\bce (?:jour|matin)\b|\baujourd'hui")
_TOKEN = re.compile(r"[a-z]+|\d+|[^\w\s]| {2,}")
_STEM = 6  # Letters.
_GAPS = (-400, -46, -15, -4, -1, 0, 3, 14, 45, 400)  # Days.


def clues_by_day(
    outline: Outline, document_type: str | None, born: date | None = None
) -> tuple[dict[date, set[str]], FoundDay | None]:
    """Returns the clues of each day that the document gives, and the first guess, which is one of them."""
    dates = read_dates(outline, born)
    kind, today = f"type={document_type}", f"today={any(map(_TODAY.search, outline.lines))}"
    clues: defaultdict[date, set[str]] = defaultdict(set)
    for each in dates:
        role, setting = f"role={each.role}", f"setting={each.setting}"
        clues[each.day] |= {"date", role, kind, f"{role} {kind}", f"{role} {setting} {kind}"}
        for clue in (setting, today, *_of_place(each, outline), *_of_time(each, dates)):
            clues[each.day] |= {clue, f"{role} {clue}", f"{kind} {clue}"}
        clues[each.day].update(_of_words(each, outline, kind))
    if guess := first_guess(dates, document_type):
        clues[guess.day].add("first guess")
    return clues, guess


def _of_place(dated: Dated, outline: Outline) -> Iterator[str]:
    yield f"form={dated.form}"
    yield f"line={bisect_left((0, 1, 2, 4, 6, 9, 14), dated.line)}"
    yield f"past_head={bisect_left((-1, 1, 3), dated.line - outline.head)}"
    yield f"to_end={bisect_left((1, 2, 3, 6), len(outline.lines) - dated.line)}"
    yield f"length={bisect_left((25, 50, 90, 160), len(outline.lines[dated.line]))}"


def _of_time(dated: Dated, dates: Sequence[Dated]) -> Iterator[str]:
    days, alike = {each.day for each in dates}, [each for each in dates if each.role == dated.role]
    yield f"later={min(sum(day > dated.day for day in days), 3)}"
    yield f"earlier={min(sum(day < dated.day for day in days), 3)}"
    yield f"later_alike={any(each.day > dated.day for each in alike)}"
    yield f"first_alike={alike[0] is dated}"
    yield f"said={min(sum(each.day == dated.day for each in dates), 3)}"
    others = (each for each in dates if each is not dated)
    for gap, role in {(bisect_left(_GAPS, (each.day - dated.day).days), each.role) for each in others}:
        yield from (f"gap={gap}", f"gap={gap} to={role}")


def _of_words(dated: Dated, outline: Outline, kind: str) -> Iterator[str]:
    before, after = ["^", *_tokens(dated.before)], [*_tokens(dated.after), "$"]
    yield from (f"word before={'+'.join(before[-count:])}" for count in (1, 2, 3))
    yield from (f"word after={'+'.join(after[:count])}" for count in (1, 2))
    yield from (f"word near={word}" for word in before[-8:])
    yield from (f"word next={word}" for word in after[:5])
    yield from (f"word sentence={word}" for word in _tokens(dated.before.rpartition(". ")[2]))
    for word in (*before[-4:], *_tokens(dated.above)):
        yield from (f"word label={word}", f"word label={word} {kind}")
    for at in range(max(dated.line - 1, 0), dated.line + 1):
        yield from (f"word opens{at - dated.line}={word}" for word in _tokens(outline.lines[at][:30])[:1])


def _tokens(text: str) -> list[str]:
    return [
        "0" if each.isdigit() else "|" if each.isspace() else each[:_STEM] for each in _TOKEN.findall(text)
    ]
