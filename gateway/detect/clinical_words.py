"""Says whether a word is medicine, by the lists that search uses. It serves against a model's guess only."""

import re
from functools import cache

from paravent.detect.vocabulary import ORDINARY, is_given
from paravent.normalise import fold
from paravent.policies.vocabulary_files import SHIPPED_LISTS, read_entries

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
    words = filter(_WORD.fullmatch, _names("drugs"))
    return frozenset(fold(word) for word in words if word[0].isupper() or len(word) >= _SHORTEST)


@cache
def _terms() -> frozenset[str]:
    return frozenset(fold(word) for name in _names("*") for word in _WORD.findall(name) if word.islower())


def _names(lists: str) -> list[str]:
    entries = read_entries(SHIPPED_LISTS.glob(f"{lists}.txt"))
    return [
        name.removesuffix("!") for each in entries for name in (*each.names, *each.broader, *each.related)
    ]
