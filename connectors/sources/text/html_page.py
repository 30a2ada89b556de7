"""Writes the text of an HTML page as a browser shows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from lxml import etree

from paravent.connectors.sources.equations import equation_text
from paravent.connectors.sources.grid import Cell, table_text
from paravent.connectors.sources.markup import Element, whole_number
from paravent.connectors.sources.notation import Level, Run, box, in_font, shifted, written
from paravent.connectors.sources.numerals import before_item, label_of, numeral
from paravent.connectors.sources.source import ENTITIES
from paravent.connectors.sources.text.css import Declared, styles_of
from paravent.errors import InputError

_INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span
    strike strong sub sup time tspan tt u var wbr""".split()  # noqa: SIM905
)
_SPACED = frozenset(["label", "input", "img", "select", "button", "output", "math", "meter", "progress"])
_UNSEEN = frozenset(["script", "style", "template", "datalist", "xml"])
_STRUCK = ("s", "strike", "del")
_LEVELS: dict[str, Level] = {"sup": "raised", "super": "raised", "sub": "lowered"}
_MARKERS = {
    "decimal": "1",
    "decimal-leading-zero": "01",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "none": "",
    **dict.fromkeys(("disc", "circle", "square"), "•"),
}
_DEEPEST = 2048  # The parser's own limit. Old pages open many tags that they never close.
_FOR_PROGRAMS = re.compile(r"<|\A(?:\Z|\[if |\[endif|\?xml|(?:Start|End)Fragment)")
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b[^<>]{0,2000}/>", re.IGNORECASE)
_NO_STYLE: Declared = {}
_SPACES = re.compile(r"[^\S ]\s*| \s+")


class _Look(NamedTuple):
    font: str = ""
    level: Level = ""
    shift: Level = ""
    struck: bool = False
    keeps_lines: bool = False


@dataclass
class _Flow:
    """Collects the lines of a page, of a cell or of a hidden element."""

    lines: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    label: str = ""
    rows: list[list[Cell]] | None = None  # Of a table, whose own lines are its caption.

    def end_line(self, *, forced: bool = False) -> None:
        text = _SPACES.sub(" ", written(self.runs)).strip() if self.runs else ""
        self.runs = []
        if text:
            self.lines.append(before_item(self.label, text) + text if self.label else text)
            self.label = ""
        elif forced and self.lines and self.lines[-1]:
            self.lines.append("")

    def text(self) -> str:
        self.end_line()
        return "\n".join(self.lines).strip()


class HtmlPage:
    def __init__(self, markup: str, style_sheet: str = "") -> None:
        self.properties: dict[str, str] = {}
        self.pictures: list[str] = []  # The address of each, which may be the picture itself.
        self.has_linked_style = False
        self._asides: list[str] = []
        self._flows = [_Flow()]
        self._lists: list[tuple[str, Iterator[int]]] = []
        root = _parsed(markup)
        if root is not None:
            self._styles = styles_of(root, style_sheet)
            self._read(root)
            self.has_linked_style &= not style_sheet
        self.text = "\n".join([self._flows[0].text(), *[""] * bool(self._asides), *self._asides]).strip()

    def _read(self, root: Element) -> None:
        looks = [_Look()]
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            if event == "start":
                style = self._styles.get(element, _NO_STYLE)
                looks.append(_look(looks[-1], element, style))
                if self._open(element, style, looks[-1]):
                    self._add(element.text, looks[-1])
                else:
                    walk.skip_subtree()
                continue
            if event == "end":
                self._close(element, self._styles.get(element, _NO_STYLE), looks.pop())
            elif event == "comment" and not _FOR_PROGRAMS.search(said := (element.text or "").strip()):
                self._asides.append(f"Commentaire : {' '.join(said.split())}")
            self._add(element.tail, looks[-1])

    def _add(self, text: str | None, look: _Look) -> None:
        if not text:
            return
        flow = self._flows[-1]
        for rank, line in enumerate(text.split("\n") if look.keeps_lines else (text,)):
            if rank:
                flow.end_line(forced=True)
            if flow.runs or not line.isspace():
                flow.runs.append(
                    Run(in_font(line, look.font), look.level or shifted(line, look.shift), look.struck)
                )

    def _open(self, element: Element, style: Declared, look: _Look) -> bool:
        """Starts an element, and tells whether what is inside it is to be read."""
        name = str(element.tag)
        if name in _UNSEEN:
            return False
        if _is_hidden(element, style):
            self._flows.append(_Flow())
        self._edge(name, style)
        flow = self._flows[-1]
        if name == "br":
            flow.end_line(forced=True)
        elif name == "table":
            self._flows.append(_Flow(rows=[]))
        elif name == "tr" and flow.rows is not None:
            flow.rows.append([])
        elif name in ("td", "th"):
            self._flows.append(_Flow())
        elif name in ("ol", "ul"):
            self._lists.append(_list(element, style))
        elif name == "li":
            flow.label = self._marker(element, style)
        elif name == "meta":
            self.properties[element.get("name", "")] = element.get("content", "")
        elif name == "link":
            self.has_linked_style |= "stylesheet" in element.get("rel", "").lower()
        elif name in ("img", "iframe", "embed", "object"):
            self.pictures.append(element.get("src") or element.get("data", ""))
        if style:
            self._add(style.get("before"), look)
        if (name in _SPACED or element.get("aria-checked")) and (drawn := _drawn(element)):
            flow.runs.append(Run(f"{drawn} ", struck=look.struck))
        return name not in ("select", "math")

    def _close(self, element: Element, style: Declared, look: _Look) -> None:
        name = str(element.tag)
        if name in _UNSEEN:
            return
        if style:
            self._add(style.get("after"), look)
        if name == "table":
            table = self._flows.pop()
            self._flows[-1].lines += filter(None, (table.text(), table_text(table.rows or ())))
        elif name in ("td", "th"):
            text, table = self._flows.pop().text(), self._flows[-1]
            if table.rows is None:
                table.lines.append(text)
            else:
                table.rows += [[]] * (not table.rows)
                table.rows[-1].append(Cell(text, whole_number(element.get("colspan"), 1), _height(element)))
        elif name in ("ol", "ul"):
            self._lists.pop()
        self._edge(name, style)
        if _is_hidden(element, style) and (text := self._flows.pop().text()):
            self._asides.append(f"Texte masqué : {text}")

    def _edge(self, name: str, style: Declared) -> None:
        display = style.get("display", "")
        if name in _SPACED or display.startswith(("inline-", "table-cell")):
            self._flows[-1].runs.append(Run(" "))
        elif display in ("block", "flex", "grid", "list-item", "table-row") or not (
            name in _INLINE or name == "br" or ":" in name
        ):
            self._flows[-1].end_line()

    def _marker(self, item: Element, style: Declared) -> str:
        if not self._lists:
            return "•"
        if item.get("value"):
            self._lists[-1] = self._lists[-1][0], count(whole_number(item.get("value")))
        form, numbers = self._lists[-1]
        form, number = _form(item, style, form), next(numbers)
        return f"{numeral(number, form)}." if form in ("1", "01", "a", "A", "i", "I") else label_of(form)


def _parsed(markup: str) -> Element | None:
    if "<!ENTITY" in markup:
        raise InputError(ENTITIES, code="unsupported_format")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True)
    # A browser shows what follows the end of the page, as a mailer's footer does.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", markup)
    markup = _SELF_CLOSED.sub(r"\g<0></\1>", markup)  # As XHTML may write them. They would never end.
    opening = "<html>" if re.search("(?i)<body", markup) else "<html><body>"
    root = etree.fromstring(f"{opening}{markup}".encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError(
            f"The HTML is nested more than {_DEEPEST:,} levels deep. Flatten it.", code="file_too_large"
        )
    return root


def _look(around: _Look, element: Element, style: Declared) -> _Look:
    name = str(element.tag)
    if not style and name not in ("font", "pre", "textarea", "sup", "sub", *_STRUCK):
        return around
    family = style.get("font-family") or element.get("face", "")
    alignment = style.get("vertical-align", "") if name in _INLINE else ""
    lift = _length(alignment)
    if style.get("position") == "relative" and name in _INLINE:
        lift += _length(style.get("bottom", "")) - _length(style.get("top", ""))
    stroke = style.get("text-decoration")
    return _Look(
        family.partition(",")[0] if family not in ("", "inherit") else around.font,
        _LEVELS.get(alignment) or _LEVELS.get(name) or around.level,
        "raised" if lift >= 2 else "lowered" if lift <= -2 else around.shift,
        around.struck or (name in _STRUCK if stroke is None else "line-through" in stroke),
        around.keeps_lines or name in ("pre", "textarea") or style.get("white-space", "").startswith("pre"),
    )


def _length(written_length: str) -> float:
    """Returns a CSS length in points, roughly."""
    found = re.fullmatch(r"(-?\d{0,6}\.?\d{1,6})([a-z%]*)", written_length)
    return (
        float(found[1]) * {"em": 12, "rem": 12, "ex": 6, "%": 0.12, "px": 0.75}.get(found[2], 1)
        if found
        else 0
    )


def _is_hidden(element: Element, style: Declared) -> bool:
    if element.tag in ("input", "head"):  # A styled box hides the real one, which has the state.
        return False
    return (
        style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or element.get("hidden") is not None
    )


def _height(cell: Element) -> int:
    return whole_number(cell.get("rowspan"), 1) or 10**9  # 0 is down to the last row.


def _list(element: Element, style: Declared) -> tuple[str, Iterator[int]]:
    is_reversed = element.get("reversed") is not None
    start = whole_number(element.get("start"), len(element.findall("li")) if is_reversed else 1)
    return _form(element, style, "1" if element.tag == "ol" else "•"), count(start, -1 if is_reversed else 1)


def _form(element: Element, style: Declared, around: str) -> str:
    said = style.get("list-style", "")
    if quoted := re.match(r"""["'](.*)["']""", said):
        return quoted[1]
    return next(
        (_MARKERS[word] for word in said.split() if word in _MARKERS),
        _MARKERS.get(given := element.get("type", around), given),
    )


def _drawn(element: Element) -> str:
    """Returns what a form's control, a picture or an equation shows."""
    name, kind = element.tag, element.get("type", "text").lower()
    if state := element.get("aria-checked"):
        return box(state == "true")
    if name == "input":
        if kind in ("checkbox", "radio"):
            return box(element.get("checked") is not None)
        return "" if kind in ("hidden", "submit", "password") else element.get("value", "")
    if name == "select":
        options = list(element.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        first = options[:1] if element.get("multiple") is None else []
        return " ; ".join("".join(option.itertext()).strip() for option in chosen or first)
    return equation_text(element) if name == "math" else element.get("alt", "")
