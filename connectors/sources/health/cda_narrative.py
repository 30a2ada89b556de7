"""Writes what a CDA section says: its narrative, or else its entries."""

import re
from collections.abc import Iterator
from itertools import groupby

from paravent.connectors.sources.form import Form
from paravent.connectors.sources.grid import Cell, table_text
from paravent.connectors.sources.markup import Element, children, tag, words
from paravent.connectors.sources.notation import Level, Run, written

_LEVELS: dict[str, Level] = {"sup": "raised", "sub": "lowered"}
_INLINE = ("content", "linkHtml", "footnoteRef", *_LEVELS)
_STRUCK = re.compile("strike|line-?through|barr[eé]", re.IGNORECASE)
_STATUSES = {"aborted": "arrêté", "suspended": "suspendu", "cancelled": "annulé"}
_VOID = ("nullified", "obsolete")
_STATED = ("code", "value", "text", "doseQuantity", "interpretationCode")


def label(element: Element | None) -> str:
    return "" if element is None else element.get("displayName") or words(element.find("{*}originalText"))


def write_section(form: Form, section: Element) -> None:
    """Writes a section's narrative, which the author signed.

    Entries repeat it, and are read where it is missing."""
    form.add("\n")
    form.line("", words(section.find("{*}title")) or label(section.find("{*}code")))
    narrative = "\n".join(filter(None, map(_text, children(section, "text"))))
    form.line("", narrative)
    for entry in () if narrative else children(section, "entry"):
        for line in _statements(entry):
            form.line("", line)


def _text(block: Element, struck: bool = False) -> str:
    lines: list[str] = []
    for is_run, pieces in groupby(_pieces(block, "", struck), lambda piece: isinstance(piece, Run)):
        if is_run:
            lines.append(" ".join(written(run for run in pieces if isinstance(run, Run)).split()))
        else:
            lines += map(str, pieces)
    return "\n".join(filter(None, lines))


def _pieces(element: Element, level: Level, struck: bool) -> Iterator[Run | str]:
    """Yields the runs of a line, and whole blocks as strings. An empty string only ends a line."""
    level, struck = _LEVELS.get(tag(element), level), struck or _is_struck(element)
    yield Run(element.text or "", level, struck)
    for child in element:
        if tag(child) == "table":
            yield from (_text(caption, struck) for caption in children(child, "caption"))
            yield table_text(_rows(child, struck))
        elif tag(child) in _INLINE:
            yield from _pieces(child, level, struck)
        else:
            yield _text(child, struck)
        yield Run(child.tail or "", level, struck)


def _is_struck(element: Element) -> bool:
    return element.get("revised") == "delete" or bool(_STRUCK.search(element.get("styleCode", "")))


def _rows(parent: Element, struck: bool) -> Iterator[list[Cell]]:
    struck = struck or _is_struck(parent)
    if tag(parent) == "tr":
        cells = children(parent, "th", "td")
        yield [Cell(_text(cell, struck), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in cells]
    # The schema puts the foot before the body.
    for child in sorted(children(parent, "thead", "tbody", "tfoot", "tr"), key=lambda e: tag(e) == "tfoot"):
        yield from _rows(child, struck)


def _span(cell: Element, name: str) -> int:
    count = cell.get(name, "").strip()
    return int(count) if count.isdecimal() else 1


def _statements(element: Element, qualifiers: tuple[str, ...] = ()) -> Iterator[str]:
    """Yields a line for each thing stated. Each bears its negation, for a passage may hold only one."""
    status = next((each.get("code", "") for each in children(element, "statusCode")), "")
    if status in _VOID:
        return
    if {element.get("negationInd"), element.get("valueNegationInd")} & {"true", "1"}:
        denial = "absent, écarté" if tag(element) == "observation" else "non réalisé, non administré"
        qualifiers = (*qualifiers, denial)
    if status in _STATUSES:
        qualifiers = (*qualifiers, _STATUSES[status])
    is_drug = tag(element) == "name" and tag(element.getparent()).startswith("manufactured")
    is_stated = (tag(element) in _STATED or is_drug) and element.get("representation") != "B64"
    if is_stated and (said := label(element) or _quantity(element) or words(element)):
        yield f"{said} ({', '.join(dict.fromkeys(qualifiers))})" if qualifiers else said
    for child in element:
        # Why a drug was not given is not itself denied.
        is_reason = child.get("typeCode") == "RSON"
        for line in _statements(child, () if is_reason else qualifiers):
            yield f"Motif : {line}" if is_reason else f"Normale : {line}" if _is_range(child) else line


def _is_range(element: Element) -> bool:
    return tag(element) == "referenceRange"


def _quantity(element: Element) -> str:
    if tag(element) == "interpretationCode":
        return element.get("code", "")
    if value := element.get("value"):
        return f"{value} {element.get('unit', '')}".strip()
    bounds = {tag(bound): _quantity(bound) for bound in children(element, "low", "high")}
    low, high = bounds.get("low"), bounds.get("high")
    if low and high:
        return f"{low} à {high}"
    return f"au moins {low}" if low else f"au plus {high}" if high else ""
