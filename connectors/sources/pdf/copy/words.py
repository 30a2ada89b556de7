"""Finds a page's words in its text, so that an edit of the text becomes a place on the page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from paravent.connectors.sources.form import Edit
from paravent.connectors.sources.grid import MERGED
from paravent.connectors.sources.notation import STRUCK
from paravent.connectors.sources.pdf.boxes import Area, enclosing
from paravent.spans import Range, overlapping

_ADDED_BY_READERS = re.compile(f"{re.escape(STRUCK)}|{re.escape(MERGED)}")


@dataclass(frozen=True)
class PlacedWord:
    text: str = field(repr=False)
    area: Area
    is_scanned: bool = False
    is_sure: bool = True  # Otherwise it may be handwriting, or part of a picture.
    is_drawn: bool = False  # A sign that is no character of the page, such as a check box.
    slanted: tuple[int, ...] = ()  # If it runs another way, its characters' places in PDFium's text.


@dataclass(frozen=True)
class Stretch:
    """Holds one word that stays, or the words of a line that one replacement hides."""

    words: Sequence[PlacedWord]
    text: str = field(repr=False)  # What the copy says here. It may be empty.
    is_hidden: bool

    @property
    def area(self) -> Area:
        return enclosing(word.area for word in self.words)


Line = Sequence[PlacedWord]
_Places = list[Range | None]  # Of each word of a line. One with no letter or digit has none.


def rewritten_lines(lines: Sequence[Line], text: str, edits: Sequence[Edit]) -> list[list[Stretch]]:
    """Says what each line becomes. A word that is not in `text`, or may be at a hidden place, is hidden.

    The readers set columns and tables in order, so a line is found by its letters and not by its rank."""
    finder = _Finder(text)
    alike: dict[tuple[str, ...], list[int]] = {}
    for rank, line in enumerate(lines):
        alike.setdefault(tuple(_letters(word.text) for word in line), []).append(rank)
    result: dict[int, list[Stretch]] = {}
    for words in sorted(alike, key=lambda words: -len("".join(words))):
        parts = list(finder.parts(words, len(alike[words])))
        for rank in alike[words]:
            result[rank] = [
                stretch
                for first, end, readings in parts
                for stretch in _agreed(lines[rank][first:end], readings, text, edits)
            ]
    return [result[rank] for rank in range(len(lines))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


class _Finder:
    def __init__(self, text: str) -> None:
        own = _ADDED_BY_READERS.sub(lambda added: " " * len(added[0]), text)
        pairs = [(letter, offset) for offset, sign in enumerate(own) for letter in _letters(sign)]
        self._letters = "".join(letter for letter, _ in pairs)
        self._offsets = [offset for _, offset in pairs]
        self._taken = bytearray(len(pairs))

    def parts(
        self, words: Sequence[str], copies: int, first: int = 0
    ) -> Iterator[tuple[int, int, list[_Places]]]:
        """Yields ranges of these words with each place where they may be. A line may be cut into cells."""
        letters = "".join(words)
        starts = self._starts(letters, copies) if letters else [0]
        if starts or len(words) == 1:
            yield first, first + len(words), [self._places(words, start) for start in starts]
            return
        half = len(words) // 2
        yield from self.parts(words[:half], copies, first)
        yield from self.parts(words[half:], copies, first + half)

    def _starts(self, letters: str, copies: int) -> list[int]:
        size, every = len(letters), list[int]()
        while (start := self._letters.find(letters, every[-1] + 1 if every else 0)) >= 0:
            every.append(start)
        whole = [start for start in every if self._is_an_edge(start) and self._is_an_edge(start + size)]
        free = [start for start in whole if not any(self._taken[start : start + size])]
        if len(free) == copies:  # No shorter line can then be there.
            for start in free:
                self._taken[start : start + size] = b"\1" * size
        return free if len(free) >= copies else whole or every

    def _is_an_edge(self, place: int) -> bool:
        return place in (0, len(self._offsets)) or self._offsets[place] - self._offsets[place - 1] > 1

    def _places(self, words: Sequence[str], start: int) -> _Places:
        starts = accumulate(map(len, words), initial=start)
        return [
            (self._offsets[first], self._offsets[first + len(word) - 1] + 1) if word else None
            for word, first in zip(words, starts, strict=False)
        ]


def _agreed(line: Line, readings: Sequence[_Places], text: str, edits: Sequence[Edit]) -> list[Stretch]:
    """Returns what all the readings agree on, and hides with no alias what only some of them hide."""
    if not readings:
        return [Stretch(line, "", is_hidden=True)]
    # 7,5 and 75 have the same letters, so the reading whose signs are the line's own comes first.
    first, *others = sorted(
        (_stretches(line, places, text, edits) for places in readings),
        key=lambda stretches: sum(one.text != one.words[0].text for one in stretches if not one.is_hidden),
    )
    differing = [other for other in others if other != first]
    if not differing:
        return first
    hidden = {word for each in (first, *differing) for one in each if one.is_hidden for word in one.words}
    shared = [one for one in first if one.is_hidden and all(one in other for other in differing)]
    stretches = []
    for one in first:
        is_disputed = one not in shared and not hidden.isdisjoint(one.words)
        stretches.append(Stretch(one.words, "", is_hidden=True) if is_disputed else one)
    return stretches


def _stretches(line: Line, places: _Places, text: str, edits: Sequence[Edit]) -> list[Stretch]:
    stretches: list[Stretch] = []
    opening, since, last = 0, 0, None  # The last hidden stretch: its rank, its offset and its last edit.
    end = 0
    for word, place in zip(line, places, strict=True):
        if not place:
            stretches.append(Stretch([word], word.text, is_hidden=False))
            continue
        start, end = _with_signs(text, *place, end)
        touched = overlapping(edits, *place, key=lambda edit: edit[:2])
        words = [word]
        if touched and touched[0] == last:
            words = [*(each for stretch in stretches[opening:] for each in stretch.words), word]
            del stretches[opening:]
            start = since
        if touched:
            opening, since, last = len(stretches), start, touched[-1]
        stretches.append(Stretch(words, _edited(text, edits, start, end), is_hidden=bool(touched)))
    return stretches


def _with_signs(text: str, start: int, end: int, taken: int) -> Range:
    """Widens a word's letters to the signs that touch them, and to the mark of a struck word."""
    while start > taken and not (text[start - 1].isalnum() or text[start - 1].isspace()):
        start -= 1
    while end < len(text) and not (text[end].isalnum() or text[end].isspace()):
        end += 1
    return start - len(STRUCK) * text.endswith(STRUCK, 0, start), end


def _edited(text: str, edits: Sequence[Edit], start: int, end: int) -> str:
    """Rewrites part of a text. A replacement that runs over several lines goes to its first."""
    pieces: list[str] = []
    for first, last, replacement in overlapping(edits, start, end, key=lambda edit: edit[:2]):
        pieces += text[start:first], "" if _letters(text[first:start]) else replacement
        start = last
    return " ".join("".join([*pieces, text[start:end]]).split())
