"""Finds the identifier beside another: the postcode after a town, the next name of a list."""

import re
from collections.abc import Iterator, Sequence

from paravent.detect.measures import has_unit
from paravent.detect.names import name, town, unannounced_name
from paravent.detect.page import Page
from paravent.detect.patterns.traits import CLAUSE, RELATIVE_OF
from paravent.detect.rule import GUESSED, Extent
from paravent.detect.span import Span
from paravent.detect.vocabulary import is_everyday

_POSTCODE = re.compile(r"(?:[\s,(-]{1,4}| dans le )(\d{5}|\d{4}(?= [A-Z][a-z]))(?!\d|[.,/]\d)")
_TO_TOWN = re.compile(r"[ ,-]{1,3}(?:a\s)?(?=[A-Z][a-z]|[A-Z]{3})|\sa\s(?=[A-Z])")
_DOOR = re.compile(
    r"[ ,-]{1,3}((?:\d\d?(?:er|e|eme) etage|(?:etage|porte|"
    r"entree|hall|boite|bte|lot|n ?°) ?(?:\d{1,4}|[a-z])\b"
    r"|rez-de-chaussee|rdc)(?: gauche| droite)?)"
)
_NEXT_NAME = re.compile(r",\s{1,2}|\set\s| ?[/;&] ?| - ")
_SEVERAL = re.compile(
    r"\b(?:(?:drs|prs|mmes|mm|docteurs|messieurs|mesdames)\b[^\n]{1,60}|"
    r"(?:operateurs|chirurgiens|anesthesistes|internes|medecins|presents|excuses|participants)"
    r" ?:[^\n.;:]{1,60})\Z"
)
_INITIAL = re.compile(r"[A-Z]\.")
_REST_OF_WORD = re.compile(r"(?<=[a-z]) ([a-z]{2,4})(?=[.,;]| ?\n)")
_FORMER = re.compile(r"\b(?:ancien|ancienne|ex)[ -]\Z")
_REST_OF_CLAUSE = re.compile(CLAUSE)
_RECORD_NUMBER = re.compile(r" ?[|;] ?(\d{5,20})(?![\d.,/])")
_PHONE = re.compile(r"[ :,(-]{1,4}(0[1-9](?: \d\d){4})(?! ?\d)")
_DEPARTMENT = re.compile(r" \((0[1-9]|[1-8]\d|9[0-5]|2[ab]|97[1-6])\)")
_CALLED = ("PERSON", "HOSPITAL", "ORGANIZATION", "ADDRESS", "LOCATION")
_LONGEST_LIST = 8


def neighbours(spans: Sequence[Span], page: Page) -> Iterator[Span]:
    yield from (_whole_trait(span, page) for span in spans if span.entity in ("PROFESSION", "DESCRIPTION"))
    for end, entity in {(span.end, span.entity) for span in spans}:
        for rule, found, extent in _after(page, end, entity):
            yield Span(*extent, found, GUESSED, "rules", rule)


def _after(page: Page, end: int, entity: str) -> Iterator[tuple[str, str, Extent]]:
    """Yields the rule's name, the type and the place of each identifier that follows one of `entity`."""
    if entity == "PERSON":
        yield from (("next_person_in_list", "PERSON", extent) for extent in _listed_names(page, end))
    if entity == "PERSON" and page.is_mended:  # A scanner that misreads letters also parts words.
        rest = _REST_OF_WORD.match(page.cased, end)
        if rest and not is_everyday(rest[1]):
            yield "rest_of_scanned_name", "PERSON", rest.span(1)
    if entity in ("ADDRESS", "LOCATION", "HOSPITAL"):
        code = _POSTCODE.match(page.cased, end)
        if code and not has_unit(page, code.end()):
            yield "postcode_after_place", "POSTCODE", code.span(1)
    if entity == "LOCATION" and (department := _DEPARTMENT.match(page.folded, end)):
        yield "department_after_town", "POSTCODE", department.span(1)
    # After a name, what could pass for a series of readings is a phone.
    if entity in _CALLED and (phone := _PHONE.match(page.folded, end)):
        yield "phone_after_name", "PHONE", phone.span(1)
    if entity == "ADDRESS":
        if door := _DOOR.match(page.folded, end):
            yield "door_after_address", "ADDRESS", door.span(1)
        elif (gap := _TO_TOWN.match(page.cased, end)) and (extent := town(page, gap.end(), gap.end())):
            yield "town_after_address", "LOCATION", extent
    if entity in ("PERSON", "DATE", "BIRTH_DATE"):
        number = _RECORD_NUMBER.match(page.folded, end)
        if number and not has_unit(page, number.end()):
            yield "number_in_next_cell", "OTHER_ID", number.span(1)


def _whole_trait(span: Span, page: Page) -> Span:
    """Extends a trait to its whole phrase, since "l'épouse du préfet" is as easy to find as he is."""
    described = span.entity == "DESCRIPTION"
    lead = (RELATIVE_OF if described else _FORMER).search(page.folded, max(0, span.start - 50), span.start)
    rest = _REST_OF_CLAUSE.match(page.folded, span.end) if described else None
    return span._replace(start=lead.start() if lead else span.start, end=rest.end() if rest else span.end)


def _listed_names(page: Page, position: int) -> Iterator[Extent]:
    plural = _SEVERAL.search(page.before(position, 70))
    for _ in range(_LONGEST_LIST):
        if not (gap := _NEXT_NAME.match(page.cased, position)):
            return
        extent = (name if plural else unannounced_name)(page, gap.end(), gap.end())
        if not extent or not (plural or _looks_like_name(page, extent)):
            return
        yield extent
        position = extent[1]


def _looks_like_name(page: Page, extent: Extent) -> bool:
    written = page.cased[slice(*extent)]
    if written.startswith("M. "):
        # An initial in a list of initials, and otherwise a title.
        return bool(_INITIAL.search(page.cased, max(0, extent[0] - 25), extent[0]))
    return not any(is_everyday(word) for word in re.findall(r"[a-z-]{4,}", written.lower()))
