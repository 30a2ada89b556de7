"""What typists, exports and scanners do to a text."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

from paravent.detect.training.pieces import LabelledText

_ACCENTS = re.compile("[\u0300-\u036f]")
_MISREAD = {
    "o": "0", "O": "0", "0": "Oo", "l": "1I", "I": "1l", "1": "lI", "i": "1lí", "S": "5", "5": "S", "B": "8",
    "8": "B", "e": "cé", "é": "eè", "m": ("rn",), "u": "nv", "n": "u", "E": "F3", "A": "4", "G": "6",
    "2": "Z",
}  # fmt: skip
_SIGN = re.compile(r" ?([^\w\s]) ?")


class Noise:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._on_documents: list[tuple[float, Callable[[str], str]]] = [
            (0.04, str.upper),
            (0.06, str.lower),
            (0.1, _without_accents),
            (0.04, lambda text: self._misread(text, 0.04)),
            (0.05, lambda text: self._spaces(text, "\n", 0.1)),
            (0.03, lambda text: self._spaces(text, "  ", 0.3)),
            (0.02, lambda text: self._spaces(text, "", 0.1)),
            (0.08, lambda text: text.replace("\n", " ")),
            (0.02, lambda text: text.replace("\n", "\n\n")),
            (0.03, lambda text: _SIGN.sub(r" \1 ", text)),
            (0.03, lambda text: _SIGN.sub(r"\1", text)),
            (0.02, lambda text: re.sub("[:,;]", "", text)),
        ]
        self._on_identifiers: list[tuple[float, Callable[[str], str]]] = [
            (0.03, str.upper),
            (0.025, str.lower),
            (0.02, lambda text: self._misread(text, 0.15)),
            (0.02, lambda text: self._spaces(text, "\n", 0.4)),
            (0.006, lambda text: " ".join(text) if len(text) < 16 else text),
            (0.025, lambda text: re.sub(r"(?<=\d)(?=[\d/.-])|(?<=[/.-])(?=\d)", " ", text)),
            (0.012, lambda text: text.replace(" ", "")),
            (0.015, self._broken),
            (0.03, self._regrouped),
        ]

    def apply(self, pieces: list[LabelledText]) -> list[LabelledText]:
        pieces = [
            piece._replace(text=_through(piece.text, self._draw(self._on_identifiers)))
            if piece.marked
            else piece
            for piece in pieces
        ]
        changes = self._draw(self._on_documents)
        return (
            [LabelledText(_through(text, changes), allowed) for text, allowed in pieces]
            if changes
            else pieces
        )

    def _draw(self, changes: list[tuple[float, Callable[[str], str]]]) -> list[Callable[[str], str]]:
        return [change for rate, change in changes if self._random.random() < rate]

    def _misread(self, text: str, rate: float) -> str:
        chance, choice = self._random.random, self._random.choice
        return "".join(choice(_MISREAD[c]) if c in _MISREAD and chance() < rate else c for c in text)

    def _spaces(self, text: str, other: str, rate: float) -> str:
        return re.sub(" ", lambda _: other if self._random.random() < rate else " ", text)

    def _regrouped(self, text: str) -> str:
        """Spaces a long number where nobody should."""
        digits = text.replace(" ", "")
        if len(digits) < 8 or not digits.isdigit():
            return text
        return "".join(digit + " " * (self._random.random() < 0.25) for digit in digits).strip()

    def _broken(self, text: str) -> str:
        if len(text) < 5:
            return text
        place = self._random.randint(2, len(text) - 2)
        return text[:place] + self._random.choice(("-\n", "-\n", " ", "\n")) + text[place:]


def _through(text: str, changes: list[Callable[[str], str]]) -> str:
    for change in changes:
        text = change(text)
    return text


def _without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))
