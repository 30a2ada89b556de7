"""Follows RTF's groups and control words. Libraries that read RTF drop the formatting that changes a dose.

Only striprtf's tables are used: of code pages, of special signs, and of the groups that are not text."""

import codecs
import re
from collections import defaultdict
from dataclasses import dataclass, field

from lxml import etree
from striprtf.striprtf import charset_map, destinations, specialchars

from paravent.connectors.sources.equations import equation_text
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH
from paravent.connectors.sources.markup import Element
from paravent.connectors.sources.notation import (
    Level,
    Run,
    box,
    in_font,
    is_symbol_font,
    kept_apart,
    shifted,
    written,
)
from paravent.connectors.sources.numerals import before_item, label_of
from paravent.connectors.sources.office.fields import drawn_by
from paravent.connectors.sources.office.packaging import xml_safe
from paravent.connectors.sources.office.rtf_table import RtfTable
from paravent.errors import InputError

PROPERTIES = ("title", "subject", "keywords", "author", "operator", "manager")
_ASIDES = {
    **{name: name for name in (*PROPERTIES, "footnote", "annotation", "atnauthor", "revtbl", "shptxt")},
    **{name + side: name for name in ("header", "footer") for side in ("", "l", "r", "f")},
    "dptxbxtext": "shptxt",
}
_GATHERED = ("fonttbl", "fldinst", "ffl", "listtext", "pntext", "pict", "sn", "sv")
_ENTERED = frozenset(
    """info shp shpinst shpgrp shppict sp do field fldrslt formfield result object nesttableprops ud
    upr""".split()  # noqa: SIM905
)
_LEFT_OUT = frozenset([*destinations, "nonshppict", "shprslt", "nonesttables", "mmathPict", "mhtmltag", "pn"])
_SIGNS = specialchars | {"-": "", "_": "-", "\r": "\n", "column": "\n"}
_LEVELS: dict[str, Level] = {"super": "raised", "sub": "lowered", "up": "raised", "dn": "lowered"}
_SMALLEST_SHIFT = 4  # In half points.
_TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])++)|([{}])|\\(.)", re.DOTALL
)
_ESCAPED = re.compile(r"\\'(..)|[\r\n]+")


@dataclass
class _Story:
    lines: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    label: str = ""
    depth: int = 0  # Of the paragraph, in tables.
    tables: list[RtfTable] = field(default_factory=list)
    stands_apart: bool = False

    def add(self, run: Run, *, apart: bool = False) -> None:
        if (apart or self.stands_apart) and self.runs:
            self.runs.append(Run(kept_apart(self.runs[-1].text, run.text)))
        self.runs.append(run)
        self.stands_apart = apart

    def table(self, depth: int) -> RtfTable:
        self.tables += (RtfTable() for _ in range(depth - len(self.tables)))
        return self.tables[depth - 1]

    def end_paragraph(self, depth: int) -> None:
        for inner in range(len(self.tables), depth, -1):
            self._lines(inner - 1).extend(self.tables[inner - 1].take())
        text = written(self.runs)
        self._lines(depth).append(before_item(self.label, text) + text if text else "")
        self.runs, self.label = [], ""

    def text(self) -> str:
        self.end_paragraph(0)
        return "\n".join(self.lines).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _lines(self, depth: int) -> list[str]:
        return self.table(depth).lines if depth else self.lines


@dataclass
class _Field:
    code: str = ""
    choices: list[str] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)
    result_from: int | None = None


@dataclass
class _Group:
    story: _Story
    font: int | None = None
    level: Level = ""
    shift: Level = ""
    struck: bool = False
    hidden: bool = False
    deleted: bool = False
    fallback: int = 1  # How many signs follow a Unicode one, for old programs.
    is_rtf_only: bool = False
    kind: str = ""  # Of this group, or of the nearest around it that has one.
    opened: str = ""  # Of this group alone.
    gathered: list[str] | None = None
    form_field: _Field | None = None
    formula: Element | None = None


class RtfParser:
    def __init__(self, content: bytes) -> None:
        self.asides: list[tuple[str, str]] = []
        self.pictures: list[bytes] = []
        self.objects = 0
        self.html: list[str] | None = None  # Outlook wraps a message's HTML in RTF.
        self._fonts: dict[int | None, str] = defaultdict(str)
        self._encodings: dict[int | None, str] = {}
        self._encoding, self._usual_font = "cp1252", 0
        self._group = _Group(_Story())
        self._around: list[_Group] = []
        self._aside_goes_on = self._is_starred = False
        self._to_skip = self._notes = 0
        self._shape_property = ""
        self._read(content.decode("latin-1"))
        self.body = self._group.story.text()

    def _read(self, content: str) -> None:
        position = 0
        while token := _TOKEN.search(content, position):
            position = token.end()
            word, number, text, brace, sign = token.groups()
            if word == "bin":
                position += max(0, int(number or 0))
                if self._group.kind == "pict" and self._group.gathered is not None:
                    self._group.gathered.append(content[token.end() : position].encode("latin-1").hex())
            elif brace == "{":
                self._open()
            elif brace:
                self._close()
                if not self._around:
                    return
            elif self._group.kind == "left out":
                continue
            elif word:
                self._word(word, int(number) if number else None)
            elif text:
                self._bytes(text)
            elif sign == "*":
                self._is_starred = True
            elif sign in "\r\n":
                self._word("par", None)
            elif sign in "{}\\":
                self._bytes(sign)
            elif sign in _SIGNS:
                self._text(_SIGNS[sign])
        raise InputError("The RTF is truncated. Export it again.", code="file_damaged")

    def _open(self) -> None:
        if len(self._around) >= MAX_MARKUP_DEPTH:
            raise InputError(
                f"The RTF is nested more than {MAX_MARKUP_DEPTH} levels deep. Save it as DOCX.",
                code="file_too_large",
            )
        self._around.append(self._group)
        self._group = _Group(**{**self._group.__dict__, "opened": ""})
        self._to_skip = 0
        if self._around[-1].opened == "upr":  # Its first group is a copy for programs without Unicode.
            self._around[-1].opened, self._group.kind = "", "left out"

    def _close(self) -> None:
        closed, self._group = self._group, self._around.pop()
        self._to_skip, self._is_starred = 0, False
        kind, story = closed.opened, self._group.story
        if not kind:
            return
        gathered = "".join(closed.gathered or ())
        if kind in _ASIDES:
            self.asides.append((_ASIDES[kind], closed.story.text()))
            if kind == "footnote":
                self._notes += 1
                story.add(Run(f" [note {self._notes}]"))
                self.asides[-1] = kind, f"[note {self._notes}] {self.asides[-1][1].strip()}"
        elif kind in ("listtext", "pntext"):
            story.label = label_of(gathered)
        elif kind == "pict":
            digits = re.sub("[^0-9a-fA-F]", "", gathered)
            self.pictures.append(bytes.fromhex(digits[: len(digits) // 2 * 2]))
        elif kind == "sn":
            self._shape_property = gathered.strip()
        elif kind == "sv" and self._shape_property == "gtextUNICODE":  # WordArt.
            self.asides.append(("shptxt", gathered))
        elif kind == "mmath" and closed.formula is not None:
            self._add(equation_text(closed.formula), apart=True)
        elif closed.form_field and kind == "fldinst":
            closed.form_field.code = gathered
        elif closed.form_field and kind == "ffl":
            closed.form_field.choices.append(gathered)
        elif closed.form_field and kind == "field":
            self._end_field(closed.form_field)

    def _end_field(self, ended: _Field) -> None:
        runs, chosen = self._group.story.runs, ended.numbers.get("ffres", 25)
        if chosen == 25:  # Stands for the default.
            chosen = ended.numbers.get("ffdefres", 0)
        if "FORMCHECKBOX" in ended.code:
            drawn: Run | None = Run(box(bool(chosen)))
        else:
            drawn = (
                Run("".join(ended.choices[chosen : chosen + 1])) if ended.choices else drawn_by(ended.code)
            )
        if drawn:
            del runs[len(runs) if ended.result_from is None else ended.result_from :]
            self._add(drawn.text.strip(), drawn.level, apart=len(drawn.text) > 1 and not drawn.level)

    def _word(self, word: str, number: int | None) -> None:
        group, is_starred, self._is_starred = self._group, self._is_starred, False
        if word in _HANDLERS:
            _HANDLERS[word](self, word, number)
        elif group.formula is not None and word[0] == "m" and word != "mmathPict":
            if not group.opened:
                group.opened, group.formula = word, etree.SubElement(group.formula, word[1:] or "m")
        elif word in _SIGNS:
            self._text(_SIGNS[word])
        elif is_starred or word in _LEFT_OUT:
            group.kind = "left out"
            self.objects += word == "objdata"

    def _enter(self, word: str, number: int | None) -> None:
        group = self._group
        group.opened = word
        if word in _ASIDES:
            self._group = _Group(_Story(), fallback=group.fallback, opened=word)
        elif word in _GATHERED:
            group.kind, group.gathered = word, []
        elif word == "field":
            group.form_field = _Field()
        elif word == "fldrslt" and group.form_field:
            group.form_field.result_from = len(group.story.runs)
        elif word == "mmath":
            group.formula = etree.Element("oMath")
        elif word == "htmltag":
            group.kind, group.is_rtf_only = word if self.html is not None else "left out", False

    def _style(self, word: str, number: int | None) -> None:
        group, is_on = self._group, number != 0
        if word == "f":
            group.font = number
        elif word == "plain":
            group.font, group.level, group.shift = None, "", ""
            group.struck = group.hidden = group.deleted = False
        elif word in ("super", "sub", "nosupersub"):
            group.level = _LEVELS.get(word, "") if is_on else ""
        elif word in ("up", "dn"):
            group.shift = _LEVELS[word] if number is None or number >= _SMALLEST_SHIFT else ""
        elif word in ("strike", "striked"):
            group.struck = is_on
        elif word == "v":
            group.hidden = is_on
        elif word == "deleted":
            group.deleted = is_on
        elif word == "htmlrtf":
            group.is_rtf_only = is_on

    def _setting(self, word: str, number: int | None) -> None:
        group, value = self._group, number or 0
        if word == "uc":
            group.fallback = value
        elif word == "deff":
            self._usual_font = value
        elif word == "fromhtml":
            self.html = []
        elif word == "fcharset" and value > 2:
            self._encodings[group.font] = _known(charset_map.get(value, ""), self._encoding)
        elif word in ("ffres", "ffdefres") and group.form_field:
            group.form_field.numbers[word] = value
        elif word in ("ansicpg", "mac", "pc", "pca"):
            named = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}.get(word, f"cp{value}")
            self._encoding = _known(named.replace("cp10000", "mac_roman"), self._encoding)

    def _layout(self, word: str, number: int | None) -> None:
        story = self._group.story
        if self._group.gathered is not None or self._group.formula is not None:
            return
        if self.html is not None:
            self._text("\n" * (word == "par"))
        elif word == "pard":
            story.depth = 0
        elif word == "intbl":
            story.depth = max(story.depth, 1)
        elif word == "itap":
            story.depth = min(max(0, number or 0), MAX_MARKUP_DEPTH)
        elif word in ("par", "sect", "page"):
            story.end_paragraph(story.depth)
            self._aside_goes_on = False
        else:
            is_nested = word.startswith("nest") or self._group.opened == "nesttableprops"
            depth = max(story.depth, 2) if is_nested else 1
            if word in ("cell", "nestcell"):
                story.end_paragraph(depth)
                story.table(depth).end_cell()
            elif word in ("row", "nestrow"):
                story.table(depth).end_row()
            else:
                story.table(depth).define(word, number or 0)

    def _unicode(self, word: str, number: int | None) -> None:
        self._text(chr((number or 32) % 0x10000))
        self._to_skip = self._group.fallback

    def _bytes(self, escaped: str) -> None:
        raw = _ESCAPED.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", escaped)
        raw, self._to_skip = raw[self._to_skip :], max(0, self._to_skip - len(raw))
        font = self._usual_font if self._group.font is None else self._group.font
        if not raw.isascii() and not is_symbol_font(self._fonts[font]):
            raw = raw.encode("latin-1").decode(self._encodings.get(font, self._encoding), "replace")
        if raw:
            self._text(raw)

    def _text(self, text: str) -> None:
        group = self._group
        if group.kind == "fonttbl":
            self._fonts[group.font] = (self._fonts[group.font] + text.replace(";", ""))[:200]
            return
        if group.gathered is None or group.kind in ("listtext", "pntext"):
            text = in_font(text, self._fonts[self._usual_font if group.font is None else group.font])
        if group.gathered is not None:
            group.gathered.append(text)
        elif self.html is not None:
            self.html.append(text * (not group.is_rtf_only))
        elif group.formula is not None:
            etree.SubElement(group.formula, "t").text = xml_safe(text)
        else:
            self._add(text)

    def _add(self, text: str, level: Level = "", *, apart: bool = False) -> None:
        group = self._group
        if group.deleted or group.hidden:
            kind = "deleted" if group.deleted else "hidden"
            is_same = self._aside_goes_on and self.asides[-1][0] == kind and len(self.asides[-1][1]) < 2000
            self.asides.append((kind, (self.asides.pop()[1] if is_same else "") + text))
        else:
            group.story.add(
                Run(text, level or group.level or shifted(text, group.shift), group.struck), apart=apart
            )
        self._aside_goes_on = group.deleted or group.hidden


def _known(encoding: str, default: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return default


_HANDLERS = {
    word: handler
    for handler, words in {
        RtfParser._enter: " ".join([*_ASIDES, *_GATHERED, *_ENTERED, "mmath", "htmltag"]),
        RtfParser._style: "f plain super sub nosupersub up dn strike striked v deleted htmlrtf",
        RtfParser._setting: "uc deff fromhtml fcharset ffres ffdefres ansicpg mac pc pca",
        RtfParser._layout: "pard intbl itap par sect page cell nestcell row nestrow "
        "trowd trleft cellx clmrg clvmrg",
        RtfParser._unicode: "u",
    }.items()
    for word in words.split()
}
