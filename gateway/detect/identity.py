"""Finds the subject's identity and other known values, wherever they occur."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from paravent.dates import parse_date
from paravent.detect.measures import has_unit
from paravent.detect.mentions import mentions
from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.values import Token, occurrences, parts_of
from paravent.detect.vocabulary import is_everyday
from paravent.finding import Known
from paravent.names import own_names, own_numbers
from paravent.policies.eponyms import is_eponym
from paravent.subject import Subject

SOURCE = "identity"
_ID_LABEL = re.compile(
    r"""\b(?:ipp|nip|nda|id|identifiant|patiente?|dossier|sujet|"""
    r"""matricule|mrn|subject)[\s"':=#]{0,6}(?:n ?° ?|no |numero )?\Z"""
)
_STAFF_LABEL = re.compile(r"\b(?:matricule|mat|salariee?|badge|client|contrat|police)\W{1,6}(?:n ?° ?)?\Z")
_SHORTEST_BARE_NUMBER = 5


def known_spans(
    page: Page, tokens: list[Token], subject: Subject | None, known: Sequence[Known]
) -> list[Span]:
    names = [item.value for item in known if item.entity == "PERSON"]
    extents = [*mentions(own_names(subject), page, tokens, misspelt=True)] if subject else []
    extents += mentions(names, page, tokens) if names else ()
    values = {
        "".join(parts_of(item.value)): item.entity for item in known if item.entity not in ("PERSON", "AGE")
    }
    for day in birth_dates(subject, known):
        values |= dict.fromkeys((f"{day:%d%m%Y}", f"{day:%Y%m%d}", f"{day:%d%m%y}"), "BIRTH_DATE")
    if subject:
        values |= {"".join(parts_of(item.value)): item.entity for item in own_numbers(subject)}
    # A value outranks a name, in case the id is made of the name.
    return [
        *(Span(*extent, "PERSON", 0.99, SOURCE, "known_name") for extent in extents),
        *(span._replace(rule="known_value") for span in value_spans(values, page, tokens)),
    ]


def birth_dates(subject: Subject | None, known: Sequence[Known]) -> set[date]:
    days = [parse_date(item.value) for item in known if item.entity == "BIRTH_DATE"]
    return {day for day in (*days, subject.birth_date if subject else None) if day}


def value_spans(entities: dict[str, str], page: Page, tokens: list[Token]) -> Iterator[Span]:
    for start, end, key in occurrences(entities, tokens):
        if _stands_for_value(page, start, end, key, entities[key]):
            of_staff = entities[key] == "PATIENT_ID" and _STAFF_LABEL.search(page.before(start))
            yield Span(start, end, "OTHER_ID" if of_staff else entities[key], 1.0, SOURCE)


def _stands_for_value(page: Page, start: int, end: int, key: str, entity: str) -> bool:
    written = page.folded[start:end]
    if key.isalpha():
        if is_eponym(page.folded, start, end):
            return False
        if len(key) > 2 and not all(map(is_everyday, re.findall("[a-z]+", written))):
            return True
        return not page.cased[start:end].islower() and not page.starts_sentence(start) and len(key) > 2
    if len(key) < _SHORTEST_BARE_NUMBER:
        glued = page.raw[max(0, start - 1) : start].isalnum() or page.raw[end : end + 1].isalnum()
        coded = len(key) > 3 and not key.isdigit() and " " not in written
        labelled = _ID_LABEL.search(page.before(start)) and not re.match(
            r"[.,/]\d| ans\b", page.folded[end : end + 5]
        )
        return not glued and not has_unit(page, end) and bool(coded or (labelled and entity != "DATE"))
    # A few digits can be spelt by chance, across a decimal point or by a dose.
    return len(key) > 8 or not (has_unit(page, end) or re.fullmatch(r"\d+,\d.*", written, re.DOTALL))
