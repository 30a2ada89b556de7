"""A first guess at a document's own day, which is right in the usual layouts.

Each date is weighed by its role in that type of document, by how it is set out, and by its place in time.
A document tells of nothing later than its own day, and is written soon after it.
"""

from datetime import date, timedelta
from typing import NamedTuple

from paravent.timeline import types
from paravent.timeline.dated import Dated

_EXAMINED = ("examination", "operation", "visit")
_SEEN = ("visit", "seen", "entry")
# The acts that each type reports, the likeliest first.
_ACTS: dict[str | None, tuple[str, ...]] = {
    types.LABORATORY: ("sampling", "examination", "receipt"),
    types.PATHOLOGY: ("sampling", "operation", "examination", "receipt"),
    types.IMAGING: _EXAMINED,
    types.FUNCTION_TEST: (*_EXAMINED, "receipt"),
    types.OPERATION: ("operation", "examination"),
    types.STAY: ("discharge",),
    types.EMERGENCY: ("visit", "admission", "entry", "seen"),
    types.NURSING: ("shift", "entry", "visit"),
    types.PRESCRIPTION: (),
    types.BOARD: ("meeting",),
    types.MAIL: (),
    types.CERTIFICATE: (),
    types.SUMMARY: (),
    types.CONSULTATION: (*_SEEN, "meeting"),
    types.LETTER: (*_SEEN, "discharge"),
    None: (*_SEEN, "sampling", "examination", "operation", "meeting", "shift", "discharge"),
}
_REPORTS = (types.LABORATORY, types.PATHOLOGY, types.IMAGING, types.FUNCTION_TEST, types.OPERATION)

_PAPERWORK = {"date": 17, "dateline": 16, "writing": 12, "validation": 12, "printed": -20}
_OWN_ACT, _NEXT_ACT = 20, 4  # What the likeliest act weighs, and how much less the others do.
_SEEN_IN_THE_OPENING, _ACT_OF_NO_TYPE = 24, 14
_NOT_ITS_ACT = {"named": 8, "unlabelled": 12, "operation": 5, "told": 4, "admission": 0, "prescription": 0}
_ANOTHER_TYPES_ACT = 10  # The type may have been mistaken.
_SETTING = {"head": 0, "field": 5, "prose": 9}  # What is taken off for it.
_LATEST, _JUST_BEFORE_WRITING, _TOLD_IN_A_REPORT, _OUT_OF_TIME = 3, 5, 10, 14
_SURE, _ENOUGH = 30, 10
MOST_DOUBT = _SURE - _ENOUGH
_SOON, _LONG = timedelta(14), timedelta(45)  # Between an act and its paperwork.


class FoundDay(NamedTuple):
    day: date
    doubt: int  # Among the pages of a file, the lowest wins.


def first_guess(dates: list[Dated], document_type: str | None) -> FoundDay | None:
    dated = _candidates(dates, document_type)
    written = _written(dated)
    acts, is_report = _ACTS[document_type], document_type in _REPORTS
    paperwork = [each.day for each in dated if each.role in _PAPERWORK]
    events = (each.day for each in dated if each.role not in (*_PAPERWORK, "prescription"))
    latest = max((day for day in events if day <= (written or date.max)), default=None)

    def weight(each: Dated) -> int:
        if each.role in _PAPERWORK:
            is_signature = each.role == "validation" or (each.role, each.setting) == ("writing", "field")
            return _PAPERWORK[each.role] - (0 if is_signature else _SETTING[each.setting])
        weight = _worth(each.role, document_type) - _SETTING[each.setting] + _LATEST * (each.day == latest)
        if written and not -_SOON <= written - each.day <= _LONG:
            return weight - _OUT_OF_TIME
        if acts and any(timedelta(0) <= day - each.day <= _SOON for day in paperwork):
            # A report tells of little but its act, whatever it calls it.
            return weight + _JUST_BEFORE_WRITING + _TOLD_IN_A_REPORT * (is_report and each.role == "told")
        return weight

    # Of equals, a mail's first date is its own, above those that it quotes. Any other has the last.
    best = max(dated, key=lambda each: (weight(each), document_type == types.MAIL or each.day), default=None)
    return FoundDay(best.day, _SURE - weight(best)) if best and weight(best) >= _ENOUGH else None


def _written(dated: list[Dated]) -> date | None:
    """Gives the day of writing. What a head says was signed may be another paper, such as a protocol."""
    signed = (
        each
        for each in dated
        if each.role in _PAPERWORK and (each.role, each.setting) != ("validation", "head")
    )
    return max(
        (each.day for each in signed if each.role != "printed" and each.setting != "prose"), default=None
    )


def _candidates(dates: list[Dated], kind: str | None) -> list[Dated]:
    dated = [each for each in dates if each.role not in ("another", "birth") and each.form != "relative"]
    # A date without its year is taken as before the day of writing, or else as a nurse's entry.
    written = _written([each for each in dated if each.form == "whole"]) or date.min
    dated = [
        each
        for each in dated
        if each.form == "whole" or each.day <= written or (each.role, kind) == ("entry", types.NURSING)
    ]
    # Lines that open with a date are a diary if they start at the top, and otherwise a list of past events.
    is_diary = kind in (types.NURSING, types.EMERGENCY) or any(
        (each.role, each.setting) == ("entry", "head") for each in dated
    )
    for at, each in enumerate(dated):
        if each.role == "entry" or (each.role, kind) == ("dateline", types.NURSING):
            dated[at] = (
                each._replace(role="entry", setting="head") if is_diary else each._replace(role="told")
            )
    return dated


def _worth(role: str, document_type: str | None) -> int:
    acts = _ACTS[document_type]
    if role == "seen" and role in acts:
        return _SEEN_IN_THE_OPENING
    if role in acts:
        return _OWN_ACT - _NEXT_ACT * min(acts.index(role), 1) if document_type else _ACT_OF_NO_TYPE
    if role == "prescription" and document_type == types.PRESCRIPTION:
        return _PAPERWORK["writing"]
    return _NOT_ITS_ACT.get(role, _ANOTHER_TYPES_ACT)
