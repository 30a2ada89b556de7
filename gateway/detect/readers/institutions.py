"""Reads where an institution's name starts and ends."""

import re

from paravent.detect.names import proper_noun
from paravent.detect.page import Page
from paravent.detect.rule import Extent, Reader
from paravent.detect.vocabulary import is_common, is_everyday
from paravent.policies.eponyms import is_eponym

_CLINICAL = re.compile(
    r"\b(?:examen|tableau|signes?|etat|cas|evolution|histoire|plan|suivi|contexte|chef|cheffe|amelioration|"
    r"presentation|surveillance|diagnostic|resume|essai|recherche|"
    r"stade|forme|bilan|observation|synthese)\s(?:de\s)?\Z"
)
_NAME_BEFORE = re.compile(r"(?<![A-Za-z])(?:(?:[A-Z][A-Za-z'-]{1,24}+|St\.|Mt\.|&) ){1,4}\Z")


def read_kind_then_name(page: Page, start: int, end: int) -> Extent | None:
    if _CLINICAL.search(page.before(start)) or page.cased[start:end] in ("ch", "had", "sas", "ete"):
        return None
    quoted = re.match(r""" (?:« ?|")[A-Z][^"»\n]{1,50}(?:»|")""", page.cased[end : end + 60])
    if quoted:
        return start, end + quoted.end()
    if re.match(r" d'[A-Z]{2}", page.cased[end : end + 5]) and page.cased[start].islower():
        return None  # "suspicion clinique d'AVC"
    extent = proper_noun(page, end + (page.folded[start : end + 1] == "hop."), end)
    wrapped = extent and "\n" in page.folded[end : extent[0]] and page.starts_sentence(start)
    return (start, extent[1]) if extent and not wrapped and extent[1] - extent[0] > 1 else None


def read_letterhead(page: Page, start: int, end: int) -> Extent | None:
    return read_kind_then_name(page, start, end) if not page.before(start, 200).strip() else None


def read_name_then_kind(page: Page, start: int, end: int) -> Extent | None:
    found = _NAME_BEFORE.search(page.cased, max(0, start - 100), start)
    if not found or page.cased[start].islower() or page.cased[start:end] == "Sa":
        return None
    words = found[0].split()
    while words and is_common(words[0].lower()):
        words.pop(0)
    return (start - len(" ".join(words)) - 1, end) if words else None


def read_listed(needs_capital: bool) -> Reader:
    def read(page: Page, start: int, end: int) -> Extent | None:
        word = page.folded[start:end]
        small = page.cased[start:end].islower() and (
            needs_capital or word.endswith(("pitie", "tenon", "begin"))
        )
        opening = (is_everyday(word) or word in ("begin", "carrefour")) and page.starts_sentence(start)
        return None if small or opening or is_eponym(page.folded, start, end) else (start, end)

    return read
