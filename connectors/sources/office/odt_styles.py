"""Works out how an OpenDocument text shows a span and numbers a paragraph."""

from collections.abc import Iterable
from typing import NamedTuple

from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import Level, in_font
from paravent.connectors.sources.numerals import bullet, numeral

_LONGEST_STYLE_CHAIN = 32
_DEEPEST_LEVEL = 10


def attributes(element: Element | None) -> dict[str, str]:
    """Returns the attributes by their names without a namespace."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


class SpanLook(NamedTuple):
    font: str = ""
    level: Level = ""
    struck: bool = False
    hidden: bool = False


class OdtStyles:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles: dict[tuple[str, str], Element] = {}
        self._fonts: dict[str, str] = {}
        self._said: dict[tuple[str, str], dict[str, str]] = {}
        for root in roots:
            for style in root.iter("{*}style", "{*}list-style", "{*}outline-style", "{*}font-face"):
                said, name = attributes(style), tag(style)
                if name == "font-face":
                    self._fonts[said.get("name", "")] = said.get("font-family", "")
                else:
                    key = "" if name == "outline-style" else said.get("name", "")
                    self._styles[said.get("family", "list"), key] = style

    def said(self, family: str, name: str) -> dict[str, str]:
        """Returns what a style and those that it is based on say of text."""
        if (family, name) not in self._said:
            said, key = dict[str, str](), (family, name)
            for _ in range(_LONGEST_STYLE_CHAIN):
                if (style := self._styles.get(key)) is None:
                    break
                said = attributes(style) | self._of_text(style) | said
                key = family, attributes(style).get("parent-style-name", "")
            self._said[family, name] = said
        return self._said[family, name]

    def look(self, around: SpanLook, family: str, name: str) -> SpanLook:
        said, look = self.said(family, name), around
        if "font-family" in said:
            look = look._replace(font=said["font-family"])
        if position := said.get("text-position"):
            shift = {"sup": 1, "sub": -1}.get(position[:3]) or whole_number(position)
            look = look._replace(level="raised" if shift > 0 else "lowered" if shift else "")
        if stroke := said.get("text-line-through-style") or said.get("text-line-through-type"):
            look = look._replace(struck=stroke != "none")
        return look._replace(hidden=said["display"] == "none") if "display" in said else look

    def label(self, list_style: str, counts: list[int]) -> str:
        """Returns the label of the last of the counts. Headings have the list style ""."""
        level = self.level(list_style, len(counts))
        said = attributes(level)
        if level is None or tag(level) == "list-level-style-image":
            return "•" * bool(list_style)
        if "bullet-char" in said:
            return bullet(in_font(said["bullet-char"], self._of_text(level).get("font-family", "")))
        first = max(0, len(counts) - whole_number(said.get("display-levels"), 1))
        forms = [
            attributes(self.level(list_style, depth + 1)).get("num-format", "")
            for depth in range(len(counts))
        ]
        numbers = [
            numeral(count, "01" if form.startswith("01") else form)
            for count, form in zip(counts, forms, strict=True)
        ]
        if pattern := said.get("num-list-format"):
            for depth, number in enumerate(numbers, 1):
                pattern = pattern.replace(f"%{depth}%", number)
            return pattern[:200]
        return (
            said.get("num-prefix", "") + ".".join(filter(None, numbers[first:])) + said.get("num-suffix", "")
        )[:200]

    def count(self, list_style: str, counts: list[int], depth: int, restart: str | None) -> None:
        """Counts one more item at this depth, from 1."""
        depth = min(max(depth, 1), _DEEPEST_LEVEL)
        del counts[depth:]
        if len(counts) == depth:
            counts[-1] += 1
        while len(counts) < depth:
            counts.append(
                whole_number(attributes(self.level(list_style, len(counts) + 1)).get("start-value"), 1)
            )
        counts[-1] = whole_number(restart, counts[-1])

    def level(self, list_style: str, depth: int) -> Element | None:
        levels = self._styles.get(("list", list_style))
        return (
            None
            if levels is None
            else next((each for each in levels if attributes(each).get("level") == str(depth)), None)
        )

    def _of_text(self, style: Element) -> dict[str, str]:
        said = attributes(style.find("{*}text-properties"))
        if "font-name" in said:
            said["font-family"] = self._fonts.get(said["font-name"]) or said["font-name"]
        return said
