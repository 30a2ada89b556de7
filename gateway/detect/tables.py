"""Values that only their column or field names: CSV, Markdown and HTML tables, and HL7 segments."""

import re
from collections.abc import Iterator

from paravent.detect.page import Page
from paravent.detect.patterns import dates, institutions, numbers, people, places
from paravent.detect.phrases import phrases, squeeze
from paravent.detect.rule import SHAPED, Extent
from paravent.detect.span import Span
from paravent.detect.vocabulary import is_common

_LABELS = {
    **numbers.LABELS,
    "PERSON": (*people.NAME_LABELS, *people.ROLE_LABELS),
    "BIRTH_DATE": dates.BIRTH_LABELS,
    "ADDRESS": places.ADDRESS_LABELS,
    "POSTCODE": places.POSTCODE_LABELS,
    "LOCATION": places.TOWN_LABELS,
    "ORGANIZATION": institutions.EMPLOYER_LABELS,
    "PHONE": ("tel", "telephone", "portable", "phone"),
    "PROFESSION": ("profession", "metier"),
    "NATIONALITY": ("nationalite",),
    "AGE": ("age",),
}
# These also head the normal ranges of a lab sheet, and lists of drugs.
_AMBIGUOUS = phrases("ref, refs, reference, references, cp, plan, serie, aide, ordre, admission, inclusion")
_COLUMNS = {
    squeeze(label): entity
    for entity, labels in _LABELS.items()
    for label in labels
    if label not in _AMBIGUOUS
}
_WORDED = {"PERSON", "ADDRESS", "LOCATION", "ORGANIZATION", "PROFESSION", "NATIONALITY"}

_CELLS = {
    mark: re.compile(rf'(?:\A|(?<={re.escape(mark)}))(?: ?"[^"]{{0,500}}+"|[^{re.escape(mark)}]*+)')
    for mark in ";\t|,"
}
_HTML_ROW = re.compile(r"<tr\b")
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]{0,200}+>(?:<[a-z]{1,6}>){0,2}([^<]{0,500}+)")
_LINE = re.compile(r"[^\n]+")

_SEGMENT = re.compile(r"(?<![a-z0-9])(pid|nk1|pv1|orc|obr|in1|gt1|rol|prt)\|[^\n]*")
_FIELDS = {
    "pid": {2: "PATIENT_ID", 3: "PATIENT_ID", 4: "PATIENT_ID", 5: "PERSON", 6: "PERSON", 7: "BIRTH_DATE",
            9: "PERSON", 11: "ADDRESS", 13: "PHONE", 14: "PHONE", 18: "STAY_ID", 19: "FR_NIR",
            23: "LOCATION"},
    "nk1": {2: "PERSON", 4: "ADDRESS", 5: "PHONE", 6: "PHONE"},
    "pv1": {7: "STAFF", 8: "STAFF", 9: "STAFF", 17: "STAFF", 19: "STAY_ID"},
    "orc": {10: "STAFF", 11: "STAFF", 12: "STAFF"},
    "obr": {10: "STAFF", 16: "STAFF", 28: "STAFF"},
    "in1": {16: "PERSON", 18: "BIRTH_DATE", 19: "ADDRESS", 36: "OTHER_ID"},
    "gt1": {3: "PERSON", 5: "ADDRESS", 6: "PHONE"},
    "rol": {4: "STAFF"},
    "prt": {5: "STAFF"},
}  # fmt: skip
_COMPONENTS = {
    "PERSON": ("PERSON",) * 3,
    "STAFF": ("OTHER_ID", "PERSON", "PERSON", "PERSON"),
    "ADDRESS": ("ADDRESS", "ADDRESS", "LOCATION", "LOCATION", "POSTCODE"),
}


def table_spans(page: Page) -> Iterator[Span]:
    for mark, cell in _CELLS.items():
        if mark in page.raw and "\n" in page.raw:
            rows = (_split(page, line, mark, cell) for line in _LINE.finditer(page.raw))
            yield from _under_headers(page, rows)
    if "<tr" in page.raw:
        starts = [row.start() for row in _HTML_ROW.finditer(page.raw)]
        extents = zip(starts, [*starts[1:], len(page.raw)], strict=True)
        yield from _under_headers(
            page, ([cell.span(1) for cell in _HTML_CELL.finditer(page.raw, *row)] for row in extents)
        )
    if "|" in page.raw:
        for segment in _SEGMENT.finditer(page.raw):
            yield from _hl7_fields(page, segment)


def _split(page: Page, line: re.Match[str], mark: str, cell: re.Pattern[str]) -> list[Extent]:
    if mark not in line[0]:
        return []
    return [(line.start() + found.start(), line.start() + found.end()) for found in cell.finditer(line[0])]


def _under_headers(page: Page, rows: Iterator[list[Extent]]) -> Iterator[Span]:
    columns: list[str | None] = []
    for row in rows:
        cells = [page.raw[start:end] for start, end in row]
        named = [_COLUMNS.get(squeeze(cell)) if len(cell) < 60 else None for cell in cells]
        if columns and len(row) == len(columns) and sum(map(bool, named)) < 2:
            for extent, entity in zip(row, columns, strict=True):
                yield from _value(page, extent, entity) if entity else ()
        else:
            # "Nom | Dupont" is a label and its value: a header names two columns, or is plain words only.
            plain = len(row) > 2 and all(len(cell) < 40 and not re.search(r"\d\d|:", cell) for cell in cells)
            plain = plain or (
                bool(row)
                and "<th" in page.raw[max(0, row[0][0] - 60) : row[0][0]]
                and "<th" in page.raw[row[0][1] : row[-1][0]]
            )
            columns = named if sum(map(bool, named)) >= 2 - plain else []


def _value(page: Page, extent: Extent, entity: str) -> Iterator[Span]:
    value = re.search(r"[a-z0-9+](?:.{0,120}[a-z0-9])?", page.folded[slice(*extent)])
    if not value:
        return
    if entity == "AGE":
        fits = re.fullmatch(r"(?:9\d|1[01]\d)(?: ans)?", value[0]) is not None
    elif entity == "PERSON":
        words = re.findall(r"[a-z-]+", value[0])
        fits = (
            not re.search(r"\d", value[0])
            and len(words) < 6
            and not any(is_common(word) for word in words if len(word) > 3)
            and not all(map(is_common, words))
        )
    else:
        fits = (entity in _WORDED and len(value[0]) > 2) or bool(re.search(r"\d.{0,9}\d.{0,9}\d", value[0]))
    if fits:
        yield Span(extent[0] + value.start(), extent[0] + value.end(), entity, SHAPED, "rules")


def _hl7_fields(page: Page, segment: re.Match[str]) -> Iterator[Span]:
    fields = _FIELDS[segment[1]]
    for number, field in enumerate(_pieces(page, segment.span(), "|")):
        if number not in fields:
            continue
        entities = _COMPONENTS.get(fields[number], (fields[number],))
        for repeat in _pieces(page, field, "~"):
            for (start, end), entity in zip(_pieces(page, repeat, "^"), entities, strict=False):
                if any(character.isalnum() for character in page.raw[start:end]):
                    yield Span(start, end, entity, SHAPED, "rules")


def _pieces(page: Page, extent: Extent, mark: str) -> Iterator[Extent]:
    start = extent[0]
    for piece in page.raw[slice(*extent)].split(mark):
        yield start, start + len(piece)
        start += len(piece) + 1
