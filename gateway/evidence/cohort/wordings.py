"""Lists the words by which a record could quote a table's cell. A letter seldom words it as a table does."""

import re
from collections.abc import Iterator
from functools import cache

from paravent.evidence.cohort.phrases import Phrases
from paravent.evidence.cohort.traits import stem
from paravent.normalise import folded_words
from paravent.policies.columns import is_placeholder
from paravent.policies.vocabulary_files import SHIPPED_LISTS, read_entries
from paravent.spans import Cover

_SHORTEST_PHRASE = 4  # "12" would be found in any record, and "ep" or "sep" only counts in capitals.
_SHORTEST_WORD = 8
_UNIT = re.compile(r"[(\[](?:en )?([^\W\d]{1,8})[)\]]")

Wording = tuple[str, str]  # A phrase, and the name of the fact that it states.


def of_text(cell: str) -> Iterator[Wording]:
    """Yields the cell, its long words, and every name of a condition that it names."""
    if is_placeholder(cell):  # "Aucun" is also a negation.
        return
    if len(cell) >= _SHORTEST_PHRASE or (len(cell) > 1 and cell[0].isalpha()):
        yield cell, _fact(cell)
    yield from ((word, _fact(word)) for word in folded_words(cell) if len(word) >= _SHORTEST_WORD)
    finder, names = _conditions()
    written = cell if len(cell) >= _SHORTEST_PHRASE else cell.upper()
    found = [
        (start, end, name) for start, end, name in finder.find(written) if is_quotation(written[start:end])
    ]
    for start, end, condition in found:
        if not Cover(each for each in found if each[:2] != (start, end)).holds(start, end):
            yield from ((name, stem(condition)) for name in names[condition])


def of_number(title: str, number: str) -> Iterator[Wording]:
    """Yields a measurement as a record gives it: after its name, or before the unit in the title."""
    name = next((word for word in folded_words(title) if len(word) > 2 and word.isalpha()), None)
    if name:
        yield from ((f"{name} {link} {number}", f"{name} {number}") for link in ("", "de", "a"))
        if unit := _UNIT.search(title):
            yield from ((f"{number}{space}{unit[1]}", f"{name} {number}") for space in ("", " "))
    if len(number) >= _SHORTEST_PHRASE:
        yield number, stem(number)


def is_quotation(written: str) -> bool:
    """Tells a phrase, or a short code such as "AVC" or "I63", from a small word that is spelt the same."""
    return len(written) >= _SHORTEST_PHRASE or sum(c.isupper() or c.isdigit() for c in written) > 1


def _fact(phrase: str) -> str:
    whole = (name for start, end, name in _conditions()[0].find(phrase) if end - start == len(phrase))
    return stem(next(whole, phrase))


@cache
def _conditions() -> tuple[Phrases, dict[str, list[str]]]:
    """Reads the search vocabulary's conditions, without the organs and fields that they are filed under."""
    entries = (each for each in read_entries([SHIPPED_LISTS / "conditions.txt"]) if each.broader)
    names = {each.names[0]: [name.rstrip("!") for name in each.names] for each in entries}
    return Phrases((name, first) for first, own in names.items() for name in own), names
