"""Tells a phone from a row of readings, and reads an e-mail back from its "@"."""

import re

from paravent.detect.measures import is_code, is_in_row_of_numbers, is_measure
from paravent.detect.page import Page
from paravent.detect.pieces import START
from paravent.detect.rule import Extent
from paravent.policies.readings import is_series

_MAILBOX = r"[a-z0-9][a-z0-9._%+'-]{0,63}+"
DOT = r"(?: ?[\[(] ?(?:point|dot|\.) ?[\])] ?|\s(?:point|dot|tiret(?: du [68]| bas)?|underscore)\s| ?[._-] ?)"
_SPELT_MAILBOX = re.compile(rf"{START}(?:[a-z0-9]{{1,30}}+{DOT}\n?){{0,4}}[a-z0-9]{{1,30}}+\Z")
_WHOLE_MAILBOX = re.compile(rf"{START}(?:{_MAILBOX}(?<=[._-])\n)?{_MAILBOX}\Z")


def read_phone(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if re.fullmatch(r"(?:\d{1,2}\.\d{1,3}\s{1,3}){2,9}[\d.]{1,6}", written) or is_code(page, start):
        return None
    if is_series(page.folded, start, end):
        return None
    if "/" in written and " " in written and not re.search(r"\d\d[ .]\d\d[ .]\d\d|\d{3}", written):
        return None  # "12/07 13/08 14/08"
    spaced = re.fullmatch(r"\d{1,4}(?:(?: |/| ?- | / )\d{1,4}){3,12}", written)
    return (
        None
        if spaced and (is_measure(page, start, end) or is_in_row_of_numbers(page, start, end))
        else (start, end)
    )


def read_with_mailbox(page: Page, at: int, end: int) -> Extent | None:
    """Reads an address backwards from its "@", which is rare and so quick to find."""
    reach = max(0, at - 130)
    found = [form.search(page.raw, reach, at) for form in (_WHOLE_MAILBOX, _SPELT_MAILBOX)]
    starts = [mailbox.start() for mailbox in found if mailbox]
    if not starts:
        return None
    if re.match(r"\s(?:at|chez)\s[a-z0-9.-]+\Z", page.raw[at:end]) and page.raw[min(starts) : at].isalpha():
        return None  # "commandé chez exemple.fr"
    start = starts[0] if page.raw[at] == "@" and " point " not in page.raw[at:end] else min(starts)
    # "l'adresse" keeps its article.
    return start + 2 * bool(re.match(r"[ld]'", page.raw[start : start + 2])), end


def read_without_punctuation(page: Page, start: int, end: int) -> Extent:
    return start, start + len(page.raw[start:end].rstrip(".,;:!?'*"))
