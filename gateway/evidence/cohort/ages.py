"""Finds the ages that a text shows, exact or in bands, and writes a band."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from paravent.alias_format import OLD_AGE
from paravent.dates import NUMBER_WORDS
from paravent.normalise import Normalised, fold

OLDEST = 130
NO_AGE = "[n ans]"
_OLD, _ADULT = 90, 18
_DURATION = (
    r"(?:depuis|il y a|pendant|durant|dans|apres|tous les|sur|pour|en|duree de|recul de|plus de|moins de"
    r"|(?:survie|controle|recul|risque|recidive|suivi|rappel) a)(?: environ| pres de)? "
)
_EARLIER = r"(?:a l'age de|vers|(?<!\bil )(?<!elle )(?<!patient )(?<!patiente )a) "
_RELATIVE = (
    r"(?:sa|son|leur|\d) (?:fils|fille|enfant|pere|mere|frere|soeur|epoux|epouse|mari)s?"
    r"[ ,(]{1,3}(?:\[\w{1,30}\][ ,(]{1,3})?(?:(?:agee? )?de )?"
)
_WORD = "|".join(
    sorted((word for word, value in NUMBER_WORDS.items() if value <= 100), key=len, reverse=True)
)
_NOT_ELAPSED = r"(?! (?:d'evolution|d'anciennete|de tabagisme|plus tot|plus tard|auparavant|apres|avant)\b)"
_YEARS = (
    r"\[(?P<low>\d\d?)-(?P<high>\d\d?) ans\]"
    r"|\[(?P<least>\d\d) ans et plus\]"
    rf"|(?P<old>{re.escape(OLD_AGE)})"
    rf"|(?<![\d.,-])\b(?:(?P<digits>1?\d?\d)(?:[.,]\d)?"
    rf"|(?P<words>(?:{_WORD})(?:[ -](?:et[ -])?(?:{_WORD})){{0,3}}))"
    rf"[ -]?ans\b{_NOT_ELAPSED}(?: et demi| (?:et )?\d\d? mois)?"
)
_AGE = re.compile(
    rf"(?:\b(?:(?P<duration>{_DURATION})|(?P<other>{_EARLIER}|{_RELATIVE})))?(?P<shown>{_YEARS})"
    r"|\b(?:agee?|nourrisson|bebe|enfant|nouveau-nee?|garcon|fillette|age ?:)(?: de)? "
    r"(?P<infant>(?P<count>\d\d?) (?P<unit>mois|semaines?|jours?|ans?))\b(?<!ans)"
    r"|\b(?:age(?: \((?:en )?(?:ans|annees)\))? ?[:=|] ?|agee? de )"
    r"(?P<field>1?\d?\d)\b(?! ?(?:mois|j|sem|ans?\b))"
)
_CHILD = re.compile(
    r"(?:^|\]|\b(?:agee?|enfant|garcon|fille|fillette|fils|adolescente?|patiente?|nourrisson|bebe|jeune|homme"
    r"|femme|frere|soeur|eleve|collegien(?:ne)?|lyceen(?:ne)?|masculin|feminin"
    r"|[fmh]|(?:il|elle|patiente?) a)s?\b)"
    r"[\s,(:|=–-]*(?:de )?\Z",
    re.MULTILINE,
)
_PER_YEAR = {"m": 12, "s": 52, "j": 365, "a": 1}


class Age(NamedTuple):
    """Holds an age as it is shown: from `low` to `high` years, and for an infant the `detail` given too."""

    low: int
    high: int
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.low}-{self.high} {self.detail}".strip()

    @classmethod
    def read(cls, value: str) -> "Age":
        years, _, detail = value.partition(" ")
        low, high = years.split("-")
        return cls(int(low), int(high), detail)


class AgeMention(NamedTuple):
    start: int
    end: int
    age: Age
    is_own: bool  # Not a relative's, nor the subject's at an earlier event.


def find_ages(text: str) -> Iterator[AgeMention]:
    normalised = Normalised(text)
    folded = fold(normalised.text)
    for match in _AGE.finditer(folded):
        group, age = next(name for name in ("shown", "infant", "field") if match[name]), _age(match)
        start, end = match.span(group)
        is_small = (match["digits"] or match["words"]) and age.low < _ADULT
        # "Valable 5 ans" is a duration. A child's age follows the child.
        if not match["duration"] and (not is_small or _CHILD.search(folded, max(start - 40, 0), start)):
            yield AgeMention(*normalised.original_span(start, end), age, not match["other"])


def band(years: int, width: int) -> Age:
    """Returns the band of an age. The one that reaches 90 has no upper end."""
    low = min(years, _OLD) // width * width
    return Age(low, OLDEST if low + width > _OLD else low + width - 1)


def written_band(age: Age) -> str:
    if age.high < OLDEST:
        return f"[{age.low}-{age.high} ans]"
    return OLD_AGE if age.low == _OLD else f"[{age.low} ans et plus]"


def _age(match: re.Match[str]) -> Age:
    if match["low"]:
        return Age(int(match["low"]), int(match["high"]))
    if match["least"] or match["old"]:
        return Age(int(match["least"] or _OLD), OLDEST)
    if match["infant"]:
        unit = match["unit"][0]
        years = int(match["count"]) // _PER_YEAR[unit]
        return Age(years, years, "" if unit == "a" else match["count"] + unit)
    years = int(match["digits"] or match["field"] or _spelt_number(match["words"]))
    return Age(years, years)


def _spelt_number(words: str) -> int:
    values = [NUMBER_WORDS.get(word, 0) for word in re.split("[ -]", words)]
    return 80 + sum(values[2:]) if values[:2] == [4, 20] else sum(values)
