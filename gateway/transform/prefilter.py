"""Which of a record's many known values a text may hold, so that reading it costs no more as they grow."""

import re
from collections import defaultdict
from datetime import date

from paravent.dates import WRITTEN_DAY, parse_date
from paravent.finding import Known
from paravent.normalise import Normalised, fold

_PART = re.compile(r"[^\W\d_]+|\d+")
_MARKUP = re.compile(r"</?[a-z][^<>]{0,300}>|\\[nrt]")
_ANY_DAY = re.compile(f"(?=({WRITTEN_DAY}))")  # Overlapping, so that none hides another.
_AS_OCR_MAY_READ = str.maketrans("oilsb", "01158")
_OPENING = 6
# With fewer values than this, or more text for each, prefiltering costs more than it saves.
_FEW_VALUES, _CHARACTERS_A_VALUE = 80, 30


class Prefilter:
    """Lets through more than is there, and must never stop what the detector or verifier would find."""

    def __init__(self) -> None:
        self._known: dict[str, Known] = {}
        self._ranks: dict[str, int] = {}
        self._unread: dict[str, None] = {}
        self._by_opening: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)

    def add(self, alias: str, known: Known) -> None:
        """Adds a value, unless it is a year or an age, which would match any text."""
        if self._known.get(alias) == known or known.entity == "AGE":
            return
        if not known.entity.endswith("DATE") or parse_date(known.value):
            self._known[alias], self._unread[alias] = known, None
            self._ranks.setdefault(alias, len(self._ranks))

    def candidates(self, text: str | None) -> list[Known]:
        if text is None or len(self._known) < _FEW_VALUES + len(text) / _CHARACTERS_A_VALUE:
            return list(self._known.values())
        while self._unread:
            alias, _ = self._unread.popitem()
            for clue in _clues(self._known[alias]):
                self._by_opening[clue[:_OPENING]].add((alias, clue))
        folded = fold(Normalised(text).text)
        spellings = {"".join(_parts(each)) for each in (folded, _MARKUP.sub("", folded))}
        days = {_day_clue(day) for match in _ANY_DAY.finditer(folded) if (day := parse_date(match[1]))}
        squeezed = " ".join([*spellings, *days])
        pieces = {squeezed[at : at + size] for size in range(_OPENING + 1) for at in range(len(squeezed) + 1)}
        found = {
            alias
            for opening in pieces & self._by_opening.keys()
            for alias, clue in self._by_opening[opening]
            if clue == opening or clue in squeezed
        }
        return [self._known[alias] for alias in sorted(found, key=self._ranks.__getitem__)]


def _clues(known: Known) -> list[str]:
    """Returns the strings of which a text must have one to hold this value."""
    parts = _parts(fold(Normalised(known.value).text))
    if known.entity == "PERSON":
        return ["".join(parts), *(part for part in parts if len(part) > 1)]
    if known.entity == "DATE" and (day := parse_date(known.value)):
        return ["".join(parts), _day_clue(day)]
    return ["" if known.entity.endswith("DATE") else "".join(parts)]  # A birth date is always looked for.


def _day_clue(day: date) -> str:
    return f"{day.toordinal():x}#"


def _parts(folded: str) -> list[str]:
    return " ".join(_PART.findall(folded)).translate(_AS_OCR_MAY_READ).split()
