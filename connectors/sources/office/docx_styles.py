"""Works out how Word shows a run and numbers a paragraph, from their own properties and their styles'."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import Level, in_font, is_symbol_font
from paravent.connectors.sources.numerals import bullet, numeral

_TOGGLES = ("strike", "vanish")  # Set in a paragraph's style and in a run's, they cancel out.
_SWITCHES = (*_TOGGLES, "dstrike")
_LEVELS: dict[str, Level] = {"superscript": "raised", "subscript": "lowered"}
_SMALLEST_SHIFT = 4  # In half points. Less only aligns two fonts.
_LONGEST_STYLE_CHAIN = 32
_NUMERALS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "ordinal": "1er",
    "ordinalText": "1er",
    "none": "",
}


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Returns an attribute in the element's own namespace, which differs in Word's strict format."""
    return None if element is None else element.get(f"{str(element.tag).rpartition('}')[0]}}}{name}")


def setting(element: Element | None, *path: str) -> str | None:
    return None if element is None else attribute(element.find("/".join(f"{{*}}{name}" for name in path)))


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


class Look(NamedTuple):
    font: str = ""
    level: Level = ""
    shift: Level = ""  # Moved up or down by hand, which may also be a whole line's layout.
    struck: bool = False
    hidden: bool = False


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {} if root is None else {attribute(s, "styleId"): s for s in root.iterfind("{*}style")}
        self._defaults = _said(None if root is None else root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        usual = (name for name, style in self._styles.items() if attribute(style, "default") in ("1", "true"))
        self.usual = next(
            (name for name in usual if attribute(self._styles[name], "type") == "paragraph"), None
        )
        self._inherited: dict[str | None, dict[str, str]] = {}
        self._plain: dict[str | None, bool] = {}
        self._looks: dict[object, Look] = {}
        self._lists: dict[str | None, tuple[str | None, str | None]] = {}

    def look(self, paragraph_style: str | None, properties: Element | None) -> Look:
        own = _said(properties)
        key = (paragraph_style, *own.items())
        if key not in self._looks:
            outer, inner = self._said_by(paragraph_style), self._said_by(own.get("rStyle"))
            cancelled = {name: "" for name in _TOGGLES if outer.get(name) and inner.get(name)}
            said = self._defaults | outer | inner | cancelled | own
            shift = whole_number(said.get("position"))
            self._looks[key] = Look(
                said.get("font", ""),
                _LEVELS.get(said.get("vertAlign", ""), ""),
                "" if abs(shift) < _SMALLEST_SHIFT else "raised" if shift > 0 else "lowered",
                bool(said.get("strike") or said.get("dstrike")),
                bool(said.get("vanish")),
            )
        return self._looks[key]

    def is_plain(self, paragraph_style: str | None) -> bool:
        if paragraph_style not in self._plain:
            look = self.look(paragraph_style, None)
            self._plain[paragraph_style] = not any(look[1:]) and not is_symbol_font(look.font)
        return self._plain[paragraph_style]

    def list_of(self, name: str | None) -> tuple[str | None, str | None]:
        """Returns the list and the level that a style gives its paragraphs."""
        if name not in self._lists:
            found = [
                next(filter(None, (setting(style, "pPr", "numPr", part) for style in self.chain(name))), None)
                for part in ("numId", "ilvl")
            ]
            self._lists[name] = found[0], found[1]
        return self._lists[name]

    def chain(self, name: str | None) -> Iterator[Element]:
        for _ in range(_LONGEST_STYLE_CHAIN):
            if name is None or name not in self._styles:
                return
            yield self._styles[name]
            name = setting(self._styles[name], "basedOn")

    def _said_by(self, name: str | None) -> dict[str, str]:
        if name not in self._inherited:
            self._inherited[name] = {}
            for style in reversed(list(self.chain(name))):
                self._inherited[name] |= _said(style.find("{*}rPr"))
        return self._inherited[name]


def _said(properties: Element | None) -> dict[str, str]:
    said = {}
    for child in () if properties is None else properties:
        name = tag(child)
        if name in _SWITCHES:
            said[name] = "on" * is_on(child)
        elif name in ("rStyle", "vertAlign", "position"):
            said[name] = attribute(child) or ""
        elif name == "rFonts":
            if attribute(child, "asciiTheme"):
                said["font"] = ""
            elif font := attribute(child, "ascii") or attribute(child, "hAnsi"):
                said["font"] = font
    return said


def text_styles(part: bytes) -> bytes:
    """Cuts the styles of tables out of the part before it is parsed: they are most of it."""
    *styles, end = part.split(b"</w:style>")
    kept = (each for each in styles if not each.lstrip().startswith(b'<w:style w:type="table"'))
    before, _, latent = b"</w:style>".join([*kept, end]).partition(b"<w:latentStyles")
    _, closing, after = latent.partition(b"</w:latentStyles>")
    return before + after if closing or not latent else part


class Numbering:
    """Counts numbered paragraphs, which must be given in their order."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = {} if root is None else {attribute(n, "numId"): n for n in root.iterfind("{*}num")}
        definitions = () if root is None else root.iterfind("{*}abstractNum")
        self._definitions = {attribute(each, "abstractNumId"): each for each in definitions}
        self._levels: dict[str, tuple[str | None, dict[int, Element], dict[int, int]]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}

    def label(self, style: str | None, own: Element | None) -> tuple[str, Element | None]:
        """Counts a paragraph, and returns its number or bullet with the level that defines it."""
        name, written_depth = self._styles.list_of(style)
        if own is not None:
            name, written_depth = setting(own, "numId") or name, setting(own, "ilvl") or written_depth
        if name is None or name not in self._lists:
            return "", None
        definition, levels, restarts = self._levels.get(name) or self._read(name)
        linked = (depth for depth, level in levels.items() if style and setting(level, "pStyle") == style)
        depth = whole_number(written_depth) if written_depth else next(linked, 0)
        if depth not in levels:
            return "", None
        counts, level = self._counts.setdefault(definition, {}), levels[depth]
        for upper in range(depth):
            counts.setdefault(upper, whole_number(setting(levels.get(upper), "start")))
        following = counts[depth] + 1 if depth in counts else whole_number(setting(level, "start"))
        counts[depth] = restarts.pop(depth, following)
        for deeper in [each for each in counts if each > depth]:
            if depth < whole_number(setting(levels.get(deeper), "lvlRestart"), deeper):
                del counts[deeper]
        pattern = (setting(level, "lvlText") or "")[:200]
        if setting(level, "numFmt") == "bullet":
            return bullet(in_font(pattern, _said(level.find("{*}rPr")).get("font", ""))), level

        def number(place: re.Match[str]) -> str:
            shown = int(place[1]) - 1
            form = "decimal" if is_on(level.find("{*}isLgl")) else setting(levels.get(shown), "numFmt")
            return numeral(counts.get(shown, 1), _NUMERALS.get(form or "", "1"))

        return re.sub(r"%(\d)", number, pattern), level

    def _read(self, name: str) -> tuple[str | None, dict[int, Element], dict[int, int]]:
        definition = setting(self._lists[name], "abstractNumId")
        if link := setting(self._definitions.get(definition), "numStyleLink"):
            definition = setting(self._lists.get(self._styles.list_of(link)[0]), "abstractNumId")
        holders = [
            holder for holder in (self._definitions.get(definition), self._lists[name]) if holder is not None
        ]
        levels = {
            whole_number(attribute(level, "ilvl")): level for each in holders for level in each.iter("{*}lvl")
        }
        restarts = {
            whole_number(attribute(override, "ilvl")): whole_number(start)
            for override in self._lists[name].iterfind("{*}lvlOverride")
            if (start := setting(override, "startOverride"))
        }
        self._levels[name] = (
            definition,
            {depth: levels[depth] for depth in range(9) if depth in levels},
            restarts,
        )
        return self._levels[name]
