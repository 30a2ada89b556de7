"""Finds listed phrases in a text, whatever their case, accents and punctuation."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from paravent.normalise import Normalised, fold, folded_words


class Phrases:
    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        """Takes pairs of a phrase and the name of what it stands for."""
        self._names = {words: name for phrase, name in named if (words := tuple(folded_words(phrase)))}
        self._beginnings = {words[:length] for words in self._names for length in range(1, len(words) + 1)}

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        normalised = Normalised(text)
        matches = list(re.finditer(r"[^\W_]+", fold(normalised.text)))
        words = tuple(match[0] for match in matches)
        for first in range(len(words)):
            last = first
            while last < len(words) and (phrase := words[first : last + 1]) in self._beginnings:
                if phrase in self._names:
                    span = normalised.original_span(matches[first].start(), matches[last].end())
                    yield *span, self._names[phrase]
                last += 1


@cache
def shipped(name: str) -> tuple[tuple[str, str], ...]:
    """Gives each phrase of `<name>.txt`, with the first of its line."""
    lines = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    groups = [line.split(", ") for line in lines if line and not line.startswith("#")]
    return tuple((phrase, group[0]) for group in groups for phrase in group)
