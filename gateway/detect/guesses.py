"""Lets the shipped tagger overrule what a rule merely guessed, where it is sure of plain text."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from paravent.detect.lines import NAMED, last_line
from paravent.detect.page import Page
from paravent.detect.phrases import phrases
from paravent.detect.span import Span
from paravent.detect.vocabulary import is_everyday, is_given

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion

# These read a capital or a row of digits. A title, a label or a checksum is never overruled.
_OPEN_TO_DOUBT = frozenset(
    phrases(
        "spaced_letters, person_after_short_title, person_after_initial, person_after_relative, "
        "person_after_act, person_called, person_around_given_name, person_before_age, next_person_in_list, "
        "person_before_birth_or_role, initials_after_act, login_in_print_footer, listed_employer, "
        "employer_after_working_verb, organisation_kind_then_name, hospital_kind_then_name, listed_place, "
        "town_after_postcode, postcode_before_town, town_after_going_or_working, town_after_address, street, "
        "flat_or_building, year, day_and_month, nir, french_phone, phone_of_wrong_length, foreign_phone, "
        "hospital_in_field, hospital_name_then_kind, organisation_name_then_legal_form, hyphenated_town, "
        "town_named_after_saint, town_in_dateline, town_after_living_verb, town_after_year, "
        "person_after_naming, number_in_spaced_digits, number_with_hyphens, number_in_next_cell, "
        "date_with_loose_separators, year_in_two_digits, british_postcode, postcode_after_place"
    )
)
# The tagger reads words better than digits.
_SURELY_PLAIN, _SURELY_A_READING = 0.05, 0.005
# A phone or a NIR in its usual groups, which the verifier would stop anyway.
_WELL_FORMED = re.compile(r"0\d(?:[ .-]?\d\d){4}|\d(?:[ .-]?\d[\dAB]){3}(?:[ .-]?\d{3}){2}(?:[ .-]?\d\d)?")


def upheld(spans: Iterable[Span], page: Page, opinion: "Opinion | None") -> Iterator[Span]:
    for span in spans:
        if not opinion:
            yield span
        elif not _is_overruled(span, page, opinion):
            parts = last_line(span, page)
            ran_on = parts and opinion.suspicion(parts[1].start, parts[1].end) < _SURELY_PLAIN
            yield parts[0] if parts and ran_on else span


def _is_overruled(span: Span, page: Page, opinion: "Opinion") -> bool:
    if span.rule not in _OPEN_TO_DOUBT or _WELL_FORMED.fullmatch(page.cased, span.start, span.end):
        return False
    if span.entity == "PERSON" and _is_full_name(page.folded[span.start : span.end].split()):
        return False
    limit = _SURELY_PLAIN if span.entity in NAMED else _SURELY_A_READING
    return opinion.suspicion(span.start, span.end) < limit


def _is_full_name(words: list[str]) -> bool:
    """Recognises a given name and a surname, which the tagger may take for an eponym after "score de"."""
    return len(words) > 1 and is_given(words[0]) and not all(map(is_everyday, words[1:]))
