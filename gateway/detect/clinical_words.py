"""Says whether a word is medicine, by the lists that search uses. It serves against a model's guess only."""

import re
from functools import cache
from pathlib import Path

from paravent.detect.vocabulary import ORDINARY, is_given
from paravent.normalise import fold

_LISTS = Path(__file__).parents[1] / "retrieval" / "vocabulary_lists"
# Shorter plain words are often surnames too: "paquet", "caillot".
_WORD = re.compile(r"\b(?:[A-ZÉ][^\W\d_]{4,}|[^\W\d_]{8,})")
_INFLECTION = re.compile(r"(?:ne|e)?s?\Z")


def is_clinical(written: str) -> bool:
    """Accepts a drug in any case, and another term in lower case: with a capital, it may be a surname."""
    word = written.lower()
    if is_given(word) or word in ORDINARY:
        return False
    forms = {word, _INFLECTION.sub("", word)}
    return word in _drugs() or (written.islower() and not forms.isdisjoint(_terms()))


@cache
def _drugs() -> frozenset[str]:
    return frozenset(fold(entry) for entry in _entries(_LISTS / "drugs.txt") if _WORD.fullmatch(entry))


@cache
def _terms() -> frozenset[str]:
    entries = (entry for path in _LISTS.glob("*.txt") for entry in _entries(path))
    return frozenset(fold(word) for entry in entries for word in _WORD.findall(entry) if word.islower())


def _entries(path: Path) -> list[str]:
    text = re.sub("#.*", "", path.read_text(encoding="utf-8"))
    return [entry.strip(" !") for entry in re.split("[,~>\n]", text)]
