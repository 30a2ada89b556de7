"""One plain spelling of a text, with the way back to its offsets."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

import regex

_LOOKALIKES = str.maketrans(
    dict.fromkeys("’‘ʼ´`′", "'")
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("\u2028\u2029\x85\x0b\x0c\r", "\n")
    | {"œ": "oe", "Œ": "OE", "æ": "ae", "Æ": "AE", "⁄": "/", "º": "°"}
)
# UTF-8 that some program read as Windows-1252 or Latin-1: "HÃ©lÃ¨ne" must still be found as a name.
_AS_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xC0)}
_TRAILING = f"[\x80-\x9f{''.join(map(chr, _AS_BYTES))}]"
_GARBLED = re.compile(f"[ÂÃÅ]{_TRAILING}|â[€\x80]{_TRAILING}")
# A letter, a space or a sign of a web address, percent-encoded.
_ENCODED = re.compile(r"(?i:%c[2-5]%[89ab][0-9a-f]|%e2%80%[9a][0-9a-f]|%2[07b-f]|%3a|%40)")
_MAY_CHANGE = regex.compile(
    f"{_GARBLED.pattern}|{_ENCODED.pattern}|"
    r"\r\n|&#?\w{2,8};|\\u[0-9a-fA-F]{4}|\\/|\P{M}?\p{M}{1,30}(?<=\p{M})|[^\t\n -_a-~À-ÅÇ-åç-ÿ]"
)
# Wherever that one may match, or just after, and quicker to look for.
_UNUSUAL = re.compile(r"[^\t\n -$'-\[\]-_a-~À-ÅÇ-åç-ÿ]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Cs}\x00]")


@lru_cache(maxsize=4096)
def _plain(piece: str) -> str:
    if piece == "\r\n":
        return "\n"
    if _GARBLED.fullmatch(piece):
        piece = piece.translate(_AS_BYTES).encode("latin-1").decode()
    elif _ENCODED.fullmatch(piece):
        # An underscore parts words as a space does, and keeps a web address in one piece.
        piece = unquote(piece).replace(" ", "_")
    elif piece.startswith("&"):
        piece = html.unescape(piece)
    elif re.fullmatch(r"\\u[0-9a-fA-F]{4}", piece):
        piece = chr(int(piece[2:], 16))
    elif piece == "\\/":
        return "/"
    piece = _INVISIBLE.sub("", piece).translate(_LOOKALIKES)
    return unicodedata.normalize("NFKC", piece).translate(_LOOKALIKES)


def _candidates(text: str) -> Iterator[regex.Match[str]]:
    position = 0
    for unusual in _UNUSUAL.finditer(text):
        # An accent goes with the letter before it.
        for start in (unusual.start() - 1, unusual.start()):
            if start >= position and (match := _MAY_CHANGE.match(text, start)):
                position = match.end()
                yield match


class Normalised:
    """`text` has composed accents, ASCII spaces, digits, quotes and dashes, "\\n" for every line break,
    no invisible character, and HTML, JSON and percent escapes and garbled accents decoded."""

    def __init__(self, original: str) -> None:
        pieces: list[str] = []
        # Each change as (start, end) here and (start, end) in the original. Between changes, text is copied.
        self._changes = [(0, 0, 0, 0)]
        copied = length = 0
        for match in _candidates(original):
            plain = _plain(match[0])
            if plain == match[0]:
                continue
            pieces += original[copied : match.start()], plain
            length += match.start() - copied
            self._changes.append((length, length + len(plain), *match.span()))
            length += len(plain)
            copied = match.end()
        self.text = "".join([*pieces, original[copied:]])
        self._starts = [change[0] for change in self._changes]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The smallest span of the original that covers the non-empty `text[start:end]`."""
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _origin(self, offset: int) -> tuple[int, int]:
        _, end, original_start, original_end = self._changes[bisect_right(self._starts, offset) - 1]
        if offset < end:
            return original_start, original_end
        position = original_end + offset - end
        return position, position + 1


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        base = unicodedata.normalize("NFD", character.lower())[0]
        self[code] = base if base.isascii() else character.lower()[0]
        return self[code]


_FOLDING = _Folding(str.maketrans({"ø": "o", "Ø": "o", "ł": "l", "Ł": "l", "đ": "d", "Đ": "d", "ı": "i"}))


def fold(text: str) -> str:
    """Lower case without accents, one character for one, so that offsets hold. Normalise first."""
    return text.translate(_FOLDING)


def folded_words(text: str) -> list[str]:
    """The runs of letters or digits of any text, in a form fit for comparing."""
    return re.findall(r"[^\W_]+", fold(Normalised(text).text))
