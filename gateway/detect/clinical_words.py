"""Says whether a word is medicine, by the lists that search uses. It serves against a model's guess only."""

import re
from functools import cache
from pathlib import Path

from paravent.detect.vocabulary import ORDINARY, is_given
from paravent.normalise import fold

_LISTS = Path(__file__).parents[1] / "retrieval" / "vocabulary_lists"
# Shorter plain words are often surnames too: "paquet", "caillot".
_SHORTEST = 8
_WORD = re.compile(r"[^\W\d_]{5,}")
_INFLECTION = re.compile(r"(?:ne|e)?s?\Z")


def is_clinical(written: str) -> bool:
    """Accepts a drug in any case, and another term in lower case: with a capital, it may be a surname."""
    word = written.lower()
    if is_given(word) or word in ORDINARY:
        return False
    forms = {word, _INFLECTION.sub("", word)}
    return word in _drugs() or (
        written.islower() and len(word) >= _SHORTEST and not forms.isdisjoint(_terms())
    )


@cache
def _drugs() -> frozenset[str]:
    words = filter(_WORD.fullmatch, _entries(_LISTS / "drugs.txt"))
    return frozenset(fold(word) for word in words if word[0].isupper() or len(word) >= _SHORTEST)


@cache
def _terms() -> frozenset[str]:
    entries = (entry for path in _LISTS.glob("*.txt") for entry in _entries(path))
    return frozenset(fold(word) for entry in entries for word in _WORD.findall(entry) if word.islower())


def _entries(path: Path) -> list[str]:
    text = re.sub("#.*", "", path.read_text(encoding="utf-8"))
    return [entry.strip(" !") for entry in re.split("[,~>\n]", text)]
