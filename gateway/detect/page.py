"""A normalised text in the plainer spellings that rules read. All of them keep its offsets."""

import re
from collections.abc import Iterable

from paravent.normalise import fold

MARKUP = "\x1f"  # Counts as white space.
ALIAS = "\x02"  # Counts as nothing that a rule can cross.

_TAGS = "b|i|u|em|strong|span|font|mark|sup|small|td|th|dt|dd|label"
_BLOCK_TAGS = "br|p|div|li|tr|h[1-6]"
_STYLE = r"""(?: (?:class|style|colspan|align|scope)=["'][\w :;#%.-]{0,80}["']){0,3}"""
_MARKUP = re.compile(
    rf"</?(?:{_TAGS}|(?P<block>{_BLOCK_TAGS})){_STYLE} ?/?>|(?P<escape>\\[nrt])|\*{{1,3}}|_|`", re.IGNORECASE
)
_ESCAPE = re.compile(r"\\[nrt]")
_BLANK = re.compile(f"{ALIAS}+|{MARKUP}{{2,}}|\t| \\| ")
_NUMBER = re.compile(r"[0-9]+|\d")
_HAS_DIGIT = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{0,30}+[0-9][A-Za-z0-9]{0,40}+")
_MISREAD_NUMBER = re.compile(r"[0-9OolI]{2,}|(?=(?:\D?\d){2})[0-9OolI][0-9OolISB]{2,}")
_AMONG_PAIRS = re.compile(
    r"[SBOolI](?:(?<=\d\d[ .]\d\d[ .].)[\dOl]\b|(?<=\d\d[ .].)"
    r"[\dOl](?=[ .]\d\d[ .]\d)|(?<=\d\d[ .]\d\d[ .]\d.)\b)"
)
_MISREAD_WORD = re.compile(
    r"(?=(?:\d{0,2}[A-Za-z]){4}|[A-Z][a-z]\d[a-z]|[A-Z]\d[a-z]{2})"
    r"[A-Za-z]+(?:(?:[015]|(?<=[a-z])11)[A-Za-z]+){1,2}"
)
_AS_DIGITS = str.maketrans("OolISB", "001158")
_AS_SMALL, _AS_CAPITALS = str.maketrans("015", "ols"), str.maketrans("015", "OIS")


class _Unaccented(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        base = fold(character)
        if character.isalpha() and not base.isascii():
            base = "x"
        self[code] = base.upper() if character.isupper() and base.isascii() else base
        return self[code]


_UNACCENTED = _Unaccented(dict.fromkeys(map(ord, "“”„"), '"'))


class Page:
    """Holds a text in three plainer spellings, each with its aliases blanked.

    `cased` is in ASCII letters, with markup blanked and OCR slips mended; `folded` is its lower case. `raw`
    is lower case with nothing mended, for addresses on the web.
    """

    def __init__(self, text: str, aliases: Iterable[tuple[int, int]] = ()) -> None:
        self.text = text
        plain = _blank(text.translate(_UNACCENTED), aliases)
        self.raw = _ESCAPE.sub(MARKUP + "\n", plain).lower()
        plain = _MARKUP.sub(_blank_markup, plain)
        mended = _HAS_DIGIT.sub(_mend, plain)
        self.cased = _AMONG_PAIRS.sub(lambda pair: pair[0].translate(_AS_DIGITS), mended)
        self.folded = self.cased.lower()
        self.is_mended = self.cased != plain
        self.number_starts = [number.start() for number in _NUMBER.finditer(self.folded)]

    def before(self, position: int, reach: int = 40) -> str:
        return self.folded[max(0, position - reach) : position]

    def blanks(self) -> list[tuple[int, int]]:
        """Returns the aliases, tags and edges of cells, which belong to no identifier."""
        return [blank.span() for blank in _BLANK.finditer(self.folded)]

    def starts_sentence(self, position: int) -> bool:
        before = self.before(position, 12).rstrip(f" \t\"'(«{MARKUP}")
        return not before or before[-1] in ".!?:\n-•|>#"


def _blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    copied = 0
    for start, end in spans:
        pieces += text[copied:start], ALIAS * (end - start)
        copied = end
    return "".join([*pieces, text[copied:]])


def _blank_markup(match: re.Match[str]) -> str:
    last = "\t" if match[0] == "\\t" else "\n" if match["block"] or match["escape"] else MARKUP
    return MARKUP * (len(match[0]) - 1) + last


def _mend(match: re.Match[str]) -> str:
    word = match[0]
    if word.isdigit():
        return word
    if _MISREAD_NUMBER.fullmatch(word):
        return word.translate(_AS_DIGITS)
    if _MISREAD_WORD.fullmatch(word):
        return word.translate(_AS_CAPITALS if word.isupper() else _AS_SMALL)
    return word
