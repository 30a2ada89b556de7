"""Finds values that only their column or field names: in CSV, Markdown and HTML tables, and in HL7."""

import re
from collections.abc import Iterator

from paravent.detect.page import Page
from paravent.detect.patterns import dates, institutions, numbers, people, places
from paravent.detect.phrases import phrases, squeeze
from paravent.detect.rule import SHAPED, Extent
from paravent.detect.span import Span
from paravent.detect.vocabulary import is_common
from paravent.policies.columns import entity_in_text
from paravent.policies.hl7 import FIELDS, NUMBER_ENTITIES

# A word that announces a value in a sentence does so above a column too, and gives it the same type.
_LABELS = {
    **numbers.LABELS,
    "PERSON": (*people.NAME_LABELS, *people.ROLE_LABELS),
    "BIRTH_DATE": dates.BIRTH_LABELS,
    "ADDRESS": places.ADDRESS_LABELS,
    "POSTCODE": places.POSTCODE_LABELS,
    "LOCATION": places.TOWN_LABELS,
    "ORGANIZATION": institutions.EMPLOYER_LABELS,
}
# These also head the normal ranges of a lab sheet, and lists of drugs.
_AMBIGUOUS = phrases("ref, refs, reference, references, cp, plan, serie, aide, ordre, admission, inclusion")
_LABELLED = {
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

_SEGMENTS = {name.lower(): fields for name, fields in FIELDS.items()}
_MOST_FIELDS = max(field.number for fields in FIELDS.values() for field in fields)
# The fields are only looked ahead at, since a pasted message may have all its segments on one line.
_SEGMENT = re.compile(rf"(?<![a-z0-9])({'|'.join(_SEGMENTS)})(?=((?:\|[^|\n]*+){{1,{_MOST_FIELDS}}}))")
_STAFF = ("OTHER_ID", "PERSON", "PERSON", "PERSON")
# The entity type of each component, by the type of the field.
_COMPONENTS: dict[str, tuple[str | None, ...]] = {
    **{kind: (entity,) for kind, entity in NUMBER_ENTITIES.items()},
    "XPN": ("PERSON",) * 3,
    "XCN": _STAFF,
    "NDL": _STAFF,
    "XON": ("HOSPITAL",),
    "XAD": ("ADDRESS", "ADDRESS", "LOCATION", "LOCATION", "POSTCODE"),
    "XTN": ("PHONE", None, None, "EMAIL", None, "PHONE", "PHONE", None, None, None, None, "PHONE"),
    "TS": ("DATE",),
    "born": ("BIRTH_DATE",),
    "town": ("LOCATION",),
}
# An order numbered "L1" identifies nobody, and reads like a vertebra.
_SHAPES = {"TS": r"\A\d{6}", "CX": r"\w.+\w"}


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
        in_message = "msh|" in page.raw or "pid|" in page.raw
        for segment in _SEGMENT.finditer(page.raw):
            if in_message or _stands_alone(page, segment):
                yield from _hl7_fields(page, segment)


def _split(page: Page, line: re.Match[str], mark: str, cell: re.Pattern[str]) -> list[Extent]:
    if mark not in line[0]:
        return []
    return [(line.start() + found.start(), line.start() + found.end()) for found in cell.finditer(line[0])]


def _under_headers(page: Page, rows: Iterator[list[Extent]]) -> Iterator[Span]:
    columns: list[str | None] = []
    for row in rows:
        cells = [page.raw[start:end] for start, end in row]
        labelled = [_LABELLED.get(squeeze(cell)) if len(cell) < 60 else None for cell in cells]
        if columns and len(row) == len(columns) and sum(map(bool, labelled)) < 2:
            for extent, entity in zip(row, columns, strict=True):
                yield from _value(page, extent, entity) if entity else ()
        else:
            named = [
                entity or (entity_in_text(cell) if len(cell) < 60 else None)
                for entity, cell in zip(labelled, cells, strict=True)
            ]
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


def _stands_alone(page: Page, segment: re.Match[str]) -> bool:
    """Tells a segment quoted without its message from a table's row that opens with TXA or SPM."""
    if segment[1][-1].isdigit() or "^" in segment[2]:
        return True
    return "||" in segment[2] and not page.raw.endswith("|", 0, segment.start())


def _hl7_fields(page: Page, segment: re.Match[str]) -> Iterator[Span]:
    fields = list(_pieces(page, segment.span(2), "|"))
    for number, kind, _ in _SEGMENTS[segment[1]]:
        place = number - (segment[1] == "msh")  # MSH-1 is the separator itself.
        if place >= len(fields) or kind not in _COMPONENTS:
            continue
        for repeat in _pieces(page, fields[place], "~"):
            components = _pieces(page, repeat, "^")
            if kind == "NDL":  # The whole name is in its first component.
                components = _pieces(page, next(components), "&")
            for (start, end), entity in zip(components, _COMPONENTS[kind], strict=False):
                value = page.raw[start:end]
                if entity and re.search(_SHAPES.get(kind, r"[^\W_]"), value):
                    yield Span(start, end, entity, SHAPED, "rules")


def _pieces(page: Page, extent: Extent, mark: str) -> Iterator[Extent]:
    start = extent[0]
    for piece in page.raw[slice(*extent)].split(mark):
        yield start, start + len(piece)
        start += len(piece) + 1
