"""Writes the text of a Word story, such as the body or a footer, as its page shows it."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

from paravent.connectors.sources.grid import Cell, repeated, table_text
from paravent.connectors.sources.limits import MAX_COLUMNS
from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import Run, in_font, is_symbol_font, kept_apart, marked, shifted
from paravent.connectors.sources.numerals import before_item
from paravent.connectors.sources.office.docx_drawn import APART, SPELT
from paravent.connectors.sources.office.docx_styles import Look, Numbering, Styles, attribute, setting

Piece = Run | str  # A run's origin is its text's element.

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnote": "note", "endnote": "note de fin"}
# A text box is there twice, once for old programs; moved text is also where it went.
_UNSEEN = frozenset(["pPr", "rPr", "sdtPr", "sectPr", "Fallback", "del", "moveFrom"])
_MORE_THAN_LETTERS = """strike dstrike vanish vertAlign position rStyle ptab cr noBreakHyphen txbxContent
    Fallback del moveFrom footnoteReference endnoteReference drawing oMathPara rt""".split()  # noqa: SIM905


def text_of(pieces: list[Piece]) -> str:
    return "".join([piece if isinstance(piece, str) else piece.text for piece in pieces])


class StoryWriter:
    def __init__(self, styles: Element | None, numbering: Callable[[], Element | None]) -> None:
        self.styles = Styles(styles)
        self.hidden: list[list[Run]] = []  # By paragraph.
        self._numbering = cache(lambda: Numbering(numbering(), self.styles))  # Most documents have no list.
        self._styled: set[Element] | None = None
        self._letter_tags: list[str] = []
        self._notes: dict[tuple[str, str | None], str] = {}

    def text(self, story: Element) -> str:
        """Returns a story's text. Most paragraphs have only letters to give, and are read the quick way."""
        namespace = str(story.tag)[1:].partition("}")[0]
        self._letter_tags = [f"{{{namespace}}}{name}" for name in ("t", "tab", "br")]
        fonts = (each for each in story.iter("{*}rFonts") if any(map(is_symbol_font, each.values())))
        spelt = story.xpath(f"//@w:{SPELT}/..", namespaces={"w": namespace})
        self._styled = {
            paragraph
            for element in chain(story.iter(*(f"{{*}}{name}" for name in _MORE_THAN_LETTERS)), fonts, spelt)
            for paragraph in element.iterancestors("{*}p")
        }
        return text_of(self.pieces(story))

    def pieces(self, block: Element) -> list[Piece]:
        """Returns the text in the pieces that Word has cut it into, even within a word."""
        pieces: list[Piece] = []
        for child in block:
            name = tag(child)
            if name == "p":
                pieces += self.paragraph(child)
            elif name == "tbl":
                pieces += self.table(child)
            elif name not in _UNSEEN and attribute(child, "type") in (None, "normal"):
                if name == "comment":
                    pieces.append("Commentaire : ")
                elif name in _NOTES:
                    pieces.append(self.note_mark(name, child))
                pieces += self.pieces(child)
        return pieces

    def table(self, table: Element) -> list[Piece]:
        rows: list[list[Cell]] = []
        above: dict[int, str] = {}
        for row in rows_of(table):
            column = columns_skipped(row)
            cells = [Cell("", column)] if column else []
            for cell in cells_of(row):
                text, width, is_continued = text_of(self.pieces(cell)).strip(), 1, False
                if (properties := next(cell.iterchildren("{*}tcPr"), None)) is not None:
                    for said in properties.iterchildren("{*}gridSpan", "{*}vMerge", "{*}hMerge"):
                        if tag(said) == "gridSpan":
                            width = max(1, whole_number(attribute(said)))
                        elif attribute(said) != "restart" and not text:
                            is_continued = tag(said) == "hMerge" and bool(cells)
                            text = repeated(above.get(column, ""))
                if is_continued:
                    cells[-1] = cells[-1]._replace(columns=cells[-1].columns + width)
                else:
                    cells.append(Cell(text, width))
                above[column] = text
                column += width
            rows.append(cells)
        return [table_text(rows), "\n"]

    def paragraph(self, paragraph: Element) -> list[Piece]:
        style, listed = self.styles.usual, None
        if len(paragraph) and tag(first := paragraph[0]) == "pPr":
            for said in first.iterchildren("{*}pStyle", "{*}numPr"):
                style, listed = (attribute(said), listed) if tag(said) == "pStyle" else (style, said)
        is_listed = listed is not None or self.styles.list_of(style)[0]
        is_styled = self._styled is None or paragraph in self._styled
        if not (is_styled or is_listed) and self.styles.is_plain(style):
            return [in_font("".join(map(_letters, paragraph.iter(*self._letter_tags))), ""), "\n"]
        line = _Line(self, style)
        line.read(paragraph, self.styles.look(style, None))
        pieces = list(marked(line.runs))
        if line.hidden:
            self.hidden.append(line.hidden)
        is_gone = not pieces and (line.hidden or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None)
        if not is_gone and is_listed:
            label, level = self._numbering().label(style, listed)
            if label and pieces:
                pieces.insert(0, self.label(before_item(label, text_of(pieces)), level, paragraph))
        pieces.append("\n")
        for box in line.boxes:
            pieces += self.pieces(box)
        return pieces

    def label(self, text: str, level: Element | None, paragraph: Element) -> Piece:
        return text

    def note_mark(self, kind: str, element: Element) -> str:
        """Names a note in words. Raised, its number would read as a power."""
        key = kind, attribute(element, "id")
        return self._notes.setdefault(key, f"[{_NOTES[kind]} {len(self._notes) + 1}]")


class _Line:
    def __init__(self, writer: StoryWriter, style: str | None) -> None:
        self.runs: list[Run] = []
        self.hidden: list[Run] = []
        self.boxes: list[Element] = []
        self._writer, self._style, self._stands_apart = writer, style, False

    def read(self, element: Element, look: Look) -> None:
        for child in element:
            name = tag(child)
            if name == "t":
                self._text(child, look)
            elif name == "rPr":
                look = self._writer.styles.look(self._style, child)
            elif name in _CHARACTERS:
                self.runs.append(Run(_CHARACTERS[name], struck=look.struck and name == "noBreakHyphen"))
            elif name == "txbxContent":
                self.boxes.append(child)
            elif name in ("footnoteReference", "endnoteReference"):
                self.runs.append(Run(" " + self._writer.note_mark(name.removesuffix("Reference"), child)))
            elif name not in _UNSEEN:
                self.read(child, look)
                if name in ("p", "oMathPara", "rt"):  # Of a drawing, or set off from the line.
                    self._stands_apart = True

    def _text(self, element: Element, look: Look) -> None:
        text, spelt = element.text or "", attribute(element, SPELT) if element.attrib else None
        text = in_font(text, look.font) if spelt is None else text
        run = Run(text, look.level or shifted(text, look.shift), look.struck, element)
        if look.hidden:
            self.hidden.append(run)
        elif text:
            if (self._stands_apart or spelt == APART) and self.runs:
                run = run._replace(text=kept_apart(self.runs[-1].text, text) + text)
            self.runs.append(run)
            self._stands_apart = spelt == APART


def _letters(element: Element) -> str:
    if text := element.text:
        return text
    name = tag(element)
    return "" if name == "tab" and element.attrib else _CHARACTERS.get(name, "")  # That one is a tab stop.


def rows_of(table: Element) -> Iterator[Element]:
    return (row for row in _parts(table, "tr") if row.find("{*}trPr/{*}del") is None)


def cells_of(row: Element) -> Iterator[Element]:
    return _parts(row, "tc")


def columns_skipped(row: Element) -> int:
    return min(whole_number(setting(row, "trPr", "gridBefore")), MAX_COLUMNS + 1)


def _parts(holder: Element, kind: str) -> Iterator[Element]:
    for child in holder:
        name = tag(child)
        if name == kind:
            yield child
        elif name in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from _parts(child, kind)
