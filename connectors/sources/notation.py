"""Spells in plain text what a page says by position, a stroke, a box or a font.

Marks are only added around a run's text, which never changes: a copy can put it back where it was. They are
ASCII, because detection reads 10⁵ as 105, and would not find a postcode with a footnote's ¹ after it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from paravent.cause import Note
from paravent.connectors.sources.symbols import UNKNOWN_SYMBOL, in_font, is_symbol_font

__all__ = [
    "UNKNOWN_SYMBOL",
    "Level",
    "Run",
    "box",
    "fraction",
    "in_font",
    "is_symbol_font",
    "kept_apart",
    "marked",
    "shifted",
    "symbol_notes",
    "written",
]

STRUCK = "[barré : "  # Opens a struck passage, which a bracket closes.

Level = Literal["", "raised", "lowered"]

_ORDINAL = re.compile(r"(?:i?[eè]re?|re|i?[eè]me|[eè]|nde?|de?|st|rd|th)s?", re.IGNORECASE)
_COUNTED = re.compile(r"(?:(?<![\d/.-])(?<!\d\d )\d{1,3}|\b[IVX]+)\Z")  # Not a date's end, or a number's.
_ABBREVIATION = re.compile(r"(?:m(?:me|lle|gr|e|r)|dre?|pre?|ste?|cie|ets|no|vve|bd)s?", re.IGNORECASE)
_LENGTH = re.compile(r"(?<![^\W\d])[kdcmµμ]?m\Z")
_LAST_WORD = re.compile(r"[^\W\d_]*\Z")
_EXPONENT = re.compile(r"[-−–+]?\d+|[^\W\d_]")
_UNSPELT = Note(
    "symbols_unknown",
    f"Some of its symbols are not known, and are written {UNKNOWN_SYMBOL}. Look at the original.",
    UNKNOWN_SYMBOL,
)
_LONGEST_SYMBOL = 4  # HbA, PaCO, VEMS. A longer word may be a name, to which nothing must be joined.


class Run(NamedTuple):
    """Holds a stretch of text in one style. `origin` is the caller's, and comes back untouched."""

    text: str
    level: Level = ""
    struck: bool = False
    origin: object = None


def box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def fraction(numerator: str, denominator: str) -> str:
    """Writes a fraction, with a space before it so that 1 and ½ do not make 11/2."""
    terms = (term.strip() for term in (numerator, denominator))
    return " " + "/".join(term if re.fullmatch(r"[\w.,]+", term) else f"({term})" for term in terms)


def kept_apart(before: str, after: str) -> str:
    """Returns the space that must stand between two things that the page sets apart, if they would join."""
    return " " * (before[-1:].isalnum() and after[:1].isalnum())


def shifted(text: str, shift: Level) -> Level:
    """Returns the level of text that was moved up or down by hand. More than a few signs is layout."""
    return shift if len(text.strip()) <= _LONGEST_SYMBOL else ""


def symbol_notes(text: str) -> list[Note]:
    """Returns the note to give when the text has a symbol that could not be spelt."""
    return [_UNSPELT] if UNKNOWN_SYMBOL in text else []


def written(runs: Iterable[Run]) -> str:
    """Writes a line or a paragraph: `10^5`, `1er`, `m2`, `HbA1c`, `1 1/2`, `[barré : 10] 5 mg`."""
    return "".join(piece if isinstance(piece, str) else piece.text for piece in marked(runs))


def marked(runs: Iterable[Run]) -> Iterator[Run | str]:
    """Yields each run that has text, and between them the marks that `written` adds."""
    present = [run for run in runs if run.text]
    if not any(run.level or run.struck for run in present):
        yield from present
        return
    stretches = [(struck, list(group)) for struck, group in groupby(present, lambda run: run.struck)]
    standing: list[Run] = []
    corrections: list[Run | str] = []
    for rank, (struck, stretch) in enumerate(stretches):
        if not struck or not _text(stretch).strip():
            standing += stretch
            continue
        before = standing[-1].text[-1] if standing else " "
        after = stretches[rank + 1][1][0].text[0] if rank + 1 < len(stretches) else " "
        note: list[Run | str] = [STRUCK, *_levelled(stretch), "]"]
        if before.isalnum() and after.isalnum() and _text(stretch).isalnum():
            corrections += [" ", *note]  # In its place it would cut a name or a number in two.
            continue
        yield from _levelled(standing)
        yield from [" "] * (not before.isspace()) + note + [" "] * after.isalnum()
        standing = []
    yield from _levelled(standing)
    yield from corrections


def _text(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def _levelled(runs: list[Run]) -> Iterator[Run | str]:
    groups = [(level, list(group)) for level, group in groupby(runs, lambda run: run.level)]
    texts = [_text(group) for _, group in groups] + [""]
    before, denominator = "", -1
    for rank, (level, group) in enumerate(groups):
        text, opening, closing = texts[rank], "", ""
        if rank <= denominator:
            closing = " " * (rank == denominator and texts[rank + 1][:1].isdigit())
        elif level == "raised" and (last := _denominator(groups[rank : rank + 3])):
            opening, denominator = " " * before[-1:].isalnum(), rank + last
        elif level:
            opening, closing = _marks(level, before, text, texts[rank + 1])
        yield from filter(None, (opening, *group, closing))
        before = (before + opening + text + closing)[-20:]


def _denominator(groups: list[tuple[Level, list[Run]]]) -> int:
    """Returns which group ends the fraction that they open, or 0. Its bar may be at any level."""
    last = next((rank for rank, (level, _) in enumerate(groups) if level == "lowered"), 0)
    text = "".join(_text(runs) for _, runs in groups[: last + 1])
    return last if re.fullmatch(r"\s*\d+[/⁄]\d+\s*", text) else 0


def _marks(level: Level, before: str, text: str, after: str) -> tuple[str, str]:
    """Returns what goes before and after raised or lowered text."""
    core = text.strip()
    if not any(map(str.isalnum, core)) or not (before + after).strip():  # Alone, it is only small print.
        return "", ""
    following = (text[len(text.rstrip()) :] + after)[:2]
    apart = " " * bool(re.match(r"[.,]?\d", following))
    word = "" if text[0].isspace() else _LAST_WORD.findall(before)[0]
    if level == "lowered":
        may_be_name = len(word) > _LONGEST_SYMBOL or (len(word) > 2 and word.istitle() and word[1:].islower())
        if word and not may_be_name and len(core) <= _LONGEST_SYMBOL:
            return "", apart
        return "_(", ")"
    is_ordinal = _COUNTED.search(before) and _ORDINAL.fullmatch(core)
    if is_ordinal or (word and _ABBREVIATION.fullmatch(word + core)):
        return "", " " * following[:1].isalnum()
    if core in ("2", "3") and _LENGTH.search(before):
        return "", apart
    if _EXPONENT.fullmatch(text.rstrip()) and not apart and not following[:1].isalnum():
        return "^", ""
    return "^(", ")"
