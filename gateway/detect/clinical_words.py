"""Says whether a word is medicine, by the lists that search uses. It serves against a model's guess only."""

import re
from functools import cache

from paravent.detect.vocabulary import ORDINARY, is_common, is_given
from paravent.normalise import fold
from paravent.policies.vocabulary_files import SHIPPED_LISTS, read_entries
from paravent.policies.words import word_list

# Shorter plain words are often surnames too: "paquet", "caillot".
_SHORTEST = 8
_WORD = re.compile(r"[^\W\d_]{5,}")
_CAPITALS = re.compile(r"[A-Z]{2,4}")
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


def is_abbreviation(written: str) -> bool:
    """Accepts two to four capitals that are a known short form, though they may be someone's initials too."""
    word = written.lower()
    if not (_CAPITALS.fullmatch(written) and not is_given(word) and word not in ORDINARY):
        return False
    return written in _short_forms() or word in word_list("abbreviations") or is_common(word)


@cache
def _short_forms() -> frozenset[str]:
    return frozenset(word for name in _names("*") for word in name.split() if _CAPITALS.fullmatch(word))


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
