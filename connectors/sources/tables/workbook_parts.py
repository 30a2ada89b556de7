"""Reads what lies over the cells of an XLSX sheet: notes, check boxes and drawings."""

import posixpath
import re
from typing import Any
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils.cell import coordinate_to_tuple

from paravent.connectors.sources.limits import MAX_COLUMNS, MAX_XML_BYTES
from paravent.connectors.sources.markup import parse_xml, tag
from paravent.connectors.sources.notation import box
from paravent.connectors.sources.tables.sheets import DRAWINGS, Sheet
from paravent.errors import InputError


def read_overlays(archive: ZipFile, path: str, sheet: Sheet) -> dict[int, dict[int, str]]:
    """Gives the sheet its notes, counts its drawings, and returns its check boxes by row and column."""
    names = set(archive.namelist())
    listing = "{}/_rels/{}.rels".format(*posixpath.split(path))
    links: Any = get_dependents(archive, listing) if listing in names else ()
    parts = {link.Type.rpartition("/")[2]: link.target for link in links if link.target in names}
    # A threaded comment comes with an old-style copy, which is mostly a warning.
    threaded = _notes(archive, parts.get("threadedComment"), "threadedComment", "text")
    for reference, texts in (_notes(archive, parts.get("comments"), "comment", "t") | threaded).items():
        row, column = coordinate_to_tuple(reference)
        sheet.remark(row, column - 1, " ".join(texts))
    if "drawing" in parts:
        anchors = parse_xml(_read(archive, parts["drawing"]))
        sheet.left_out[DRAWINGS] += sum(tag(anchor).endswith("Anchor") for anchor in anchors)
    return _check_boxes(_read(archive, parts["vmlDrawing"]), sheet) if "vmlDrawing" in parts else {}


def _read(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_XML_BYTES:
        raise InputError(
            f"Its notes or drawings are larger than the limit of {MAX_XML_BYTES // 2**20} MiB. Split it.",
            code="file_too_large",
        )
    return archive.read(name)


def _notes(archive: ZipFile, name: str | None, note: str, text: str) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = {}
    for element in parse_xml(_read(archive, name)).iter(f"{{*}}{note}") if name else ():
        pieces = (piece.text or "" for piece in element.iter(f"{{*}}{text}"))
        notes.setdefault(element.get("ref", "A1"), []).append("".join(pieces))
    return notes


def _check_boxes(drawing: bytes, sheet: Sheet) -> dict[int, dict[int, str]]:
    from lxml.html import fromstring  # Excel's VML is not always well-formed XML.

    boxes: dict[int, dict[int, str]] = {}
    for data in fromstring(b'<meta charset="utf-8">' + drawing).iter():
        if not (kind := data.get("objecttype")) or kind == "Note":
            continue
        values = {str(child.tag).rpartition(":")[2]: child.text or "" for child in data.iter()}
        anchor = [int(number) for number in re.findall(r"\d{1,7}", values.get("anchor", ""))]
        if kind not in ("Checkbox", "Radio") or len(anchor) != 8 or anchor[0] >= MAX_COLUMNS:
            sheet.left_out[DRAWINGS] += 1
            continue
        # It often starts at the foot of the row above its own, or ends in the next. Offsets are in pixels.
        row = anchor[2] + (anchor[6] > anchor[2] and anchor[3] + anchor[7] > 20)
        labels = (child for child in data.itersiblings(preceding=True) if "textbox" in str(child.tag))
        label = " ".join("".join(text for child in labels for text in child.itertext()).split())
        in_row = boxes.setdefault(row + 1, {})
        sign = box(values.get("checked", "0").strip() not in ("0", "2"))
        in_row[anchor[0]] = f"{in_row.get(anchor[0], '')} {sign} {label}".strip()
    return boxes
