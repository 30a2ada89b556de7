"""Writes the text of an OpenDocument body, header or footer as its page shows it."""

from collections.abc import Callable, Iterator

from paravent.connectors.sources.equations import equation_text
from paravent.connectors.sources.grid import Cell, require_room, table_text
from paravent.connectors.sources.limits import MAX_COLUMNS
from paravent.connectors.sources.markup import Element, tag, whole_number, words
from paravent.connectors.sources.notation import Run, box, in_font, kept_apart, written
from paravent.connectors.sources.numerals import before_item
from paravent.connectors.sources.office.odt_styles import OdtStyles, SpanLook, attributes

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_UNSEEN = frozenset(
    """forms creator date creator-initials change-info title desc binary-data number note-citation ruby-text
    table-of-content-source""".split()  # noqa: SIM905
)
_FRAMES = ("text-box", "custom-shape", "rect", "ellipse", "circle", "line", "connector", "polygon", "caption")
_AS_SPACES = str.maketrans("\n\t\r", "   ")


class OdtWriter:
    def __init__(self, styles: OdtStyles, root: Element, embedded: Callable[[str], Element | None]) -> None:
        self.asides: list[tuple[str, str]] = []  # With their labels.
        self._styles, self._embedded = styles, embedded
        self._controls = {
            attributes(each).get("id"): each for form in root.iter("{*}forms") for each in form.iter()
        }
        self._counts: dict[str, list[int]] = {}  # By list, and by list style for the last list that had it.
        self._headings: list[int] = []
        self._label, self._notes, self._table_size = "", 0, 0

    def text(self, block: Element) -> str:
        return "\n".join(self._blocks(block))

    def _blocks(self, block: Element) -> Iterator[str]:
        for child in block:
            yield from self._block(child)

    def _block(self, element: Element) -> Iterator[str]:
        name = tag(element)
        if name in ("p", "h"):
            yield from self._paragraph(element)
        elif name == "table":
            yield table_text(self._rows(element))
        elif name == "object":
            frames: list[Element] = []
            yield self._drawn(element, frames) or ""
            yield from map(self.text, frames)
        elif name == "list":
            yield from self._list(element, "", None, 1)
        elif name == "deletion":
            self.asides.append(("Texte supprimé", self.text(element)))
        elif name == "section" and attributes(element).get("display") == "none":
            self.asides.append(("Texte masqué", self.text(element)))
        elif name not in _UNSEEN:
            yield from self._blocks(element)

    def _list(self, element: Element, style: str, counts: list[int] | None, depth: int) -> Iterator[str]:
        said = attributes(element)
        if not (style := said.get("style-name") or style):
            first = attributes(next(element.iter("{*}p", "{*}h"), None)).get("style-name", "")
            style = self._styles.said("paragraph", first).get("list-style-name", "?")
        if counts is None:
            continued = said.get("continue-list") or style * (said.get("continue-numbering") == "true")
            counts = self._counts.get(continued, []) if continued else []
            self._counts[style] = self._counts[said.get("id", style)] = counts
        for item in element:
            if tag(item) == "list-item" and len(item) and tag(item[0]) != "list":
                self._styles.count(style, counts, depth, attributes(item).get("start-value"))
                self._label = self._styles.label(style, counts)
            for child in item:
                yield from (
                    self._list(child, style, counts, depth + 1)
                    if tag(child) == "list"
                    else self._block(child)
                )

    def _rows(self, holder: Element) -> Iterator[list[Cell]]:
        for row in holder:
            if tag(row) in ("table-header-rows", "table-rows", "table-row-group"):
                yield from self._rows(row)
            elif tag(row) == "table-row":
                cells: list[Cell] = []
                for cell in row.iterfind("{*}table-cell"):
                    said = attributes(cell)
                    across, down, times = (
                        whole_number(said.get(f"number-{name}"), 1)
                        for name in ("columns-spanned", "rows-spanned", "columns-repeated")
                    )
                    cells += [Cell(self.text(cell), across, down)] * min(times, MAX_COLUMNS + 1 - len(cells))
                times = whole_number(attributes(row).get("number-rows-repeated"), 1)
                times = times if any(cell.text for cell in cells) else 1
                # A few bytes can repeat a row a billion times, in each of many tables.
                self._table_size += times * sum(len(cell.text) + 1 for cell in cells)
                require_room(len(cells), self._table_size)
                yield from [cells] * times

    def _paragraph(self, paragraph: Element) -> Iterator[str]:
        said, label, self._label = attributes(paragraph), self._label, ""
        style = said.get("style-name", "")
        is_outlined = (
            tag(paragraph) == "h" and self._styles.said("paragraph", style).get("list-style-name") != ""
        )
        if is_outlined and not label and said.get("is-list-header") != "true":
            self._styles.count(
                "", self._headings, whole_number(said.get("outline-level"), 1), said.get("start-value")
            )
            label = self._styles.label("", self._headings)
        frames: list[Element] = []
        runs: list[Run] = []
        hidden: list[Run] = []
        stands_apart = False
        for run in self._runs(paragraph, self._styles.look(SpanLook(), "paragraph", style), frames):
            if run.origin == "hidden":
                hidden.append(run)
            elif run.text:
                if runs and (stands_apart or run.origin == "apart"):
                    runs.append(Run(kept_apart(runs[-1].text, run.text)))
                runs.append(run)
                stands_apart = run.origin == "apart"
        if hidden:
            self.asides.append(("Texte masqué", written(hidden)))
        text = written(runs)
        yield before_item(label, text) + text if text else ""
        for frame in frames:
            yield from self._blocks(frame)

    def _runs(self, element: Element, look: SpanLook, frames: list[Element]) -> Iterator[Run]:
        def shown(text: str | None) -> Run:
            text = (
                in_font(text.translate(_AS_SPACES), look.font)
                if text and text.strip("\n\t")
                else " " * bool(text)
            )
            return Run(text, look.level, look.struck, "hidden" if look.hidden else None)

        yield shown(element.text)
        for child in element:
            name = tag(child)
            if name == "span":
                style = attributes(child).get("style-name", "")
                yield from self._runs(child, self._styles.look(look, "text", style), frames)
            elif name in _CHARACTERS:
                yield Run(_CHARACTERS[name], struck=look.struck and name == "s")
            elif name in _FRAMES:
                frames.append(child)
            elif name == "note":
                self._notes += 1
                mark = f"[note {self._notes}]"
                self.asides.append(("", f"{mark} {self.text(child).strip()}"))
                yield Run(f" {mark}")
            elif name == "annotation":
                self.asides.append(("Commentaire", self.text(child)))
            elif (drawn := self._drawn(child, frames)) is not None:
                yield Run(drawn, struck=look.struck, origin="apart")
            elif name not in _UNSEEN:
                yield from self._runs(child, look, frames)
            yield shown(child.tail)

    def _drawn(self, element: Element, frames: list[Element]) -> str | None:
        """Returns what an equation or a form's control shows, and None for anything else."""
        name, said = tag(element), attributes(element)
        if name == "object":
            content = element[0] if len(element) else self._embedded(said.get("href", ""))
            if content is not None and tag(content) == "math":
                return equation_text(content)
            frames += () if content is None else content.iter("{*}body")
            return ""
        if name == "control":
            return _state(self._controls.get(said.get("control")))
        if name in ("fieldmark", "fieldmark-start"):  # Word's form fields, as LibreOffice keeps them.
            pairs = [(attributes(each).get("name"), attributes(each).get("value", "")) for each in element]
            if said.get("type", "").endswith("FORMCHECKBOX"):
                return box(dict(pairs).get("Checkbox_Checked") == "true")
            entries = [value for key, value in pairs if key == "Dropdown_ListEntry"]
            chosen = whole_number(dict(pairs).get("Dropdown_Selected"))
            return "".join(entries[chosen : chosen + 1])
        return None


def _state(control: Element | None) -> str:
    said = attributes(control)
    if control is None or tag(control) in ("hidden", "password", "button"):
        return ""
    if tag(control) in ("checkbox", "radio"):
        states = (said.get(name) for name in ("current-state", "current-selected", "state", "selected"))
        return f"{box(next(filter(None, states), '') in ('checked', 'true'))} {said.get('label', '')}"
    options = [attributes(option) for option in control.iterfind("{*}option")]
    for state in ("current-selected", "selected"):
        if chosen := [option.get("label", "") for option in options if option.get(state) == "true"]:
            return " ; ".join(chosen)
    return said.get("current-value") or said.get("value") or said.get("label") or words(control)
