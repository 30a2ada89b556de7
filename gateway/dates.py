"""The day that a written date stands for."""

import re
from datetime import date

from paravent.normalise import Normalised, fold

_MONTH_SPELLINGS = (
    "janvier janv jan january",
    "fevrier fevr fev february feb",
    "mars mar march",
    "avril avr april apr",
    "mai may",
    "juin jun june",
    "juillet juill juil jul july",
    "aout aou august aug",
    "septembre sept sep september",
    "octobre oct october",
    "novembre nov november",
    "decembre dec december",
)
MONTHS = {word: month for month, words in enumerate(_MONTH_SPELLINGS, 1) for word in words.split()}
# The common ways to write a whole date, in folded text.
WRITTEN_DAY = (
    r"(?:\d{1,4}(?P<gap>[/. -])\d\d?(?P=gap)\d{2,4}|\d{8}"
    rf"|(?:\d\d?|1er)\s(?:{'|'.join(MONTHS)})\.?\s\d{{2,4}})"
)

_UP_TO_SIXTEEN = "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"
NUMBER_WORDS = {word: value for value, word in enumerate(_UP_TO_SIXTEEN.split(), 1)} | {
    "premier": 1, "une": 1, "vingt": 20, "vingts": 20, "trente": 30, "quarante": 40, "cinquante": 50,
    "soixante": 60, "septante": 70, "huitante": 80, "nonante": 90, "cent": 100, "cents": 100,
    "mil": 1000, "mille": 1000,
}  # fmt: skip

_PLAIN = re.compile(r"([0-9]{1,4})[/.-]([0-9]{1,2})[/.-]([0-9]{1,4})")
_OCR_DIGITS = str.maketrans("oil", "011")
_TIME = re.compile(r"(?:(?<=\d)t|\s+)\d\d?(?::\d\d| ?h(?:eures?)?(?![a-z])).*", re.DOTALL)
_TUESDAY = re.compile(r"\Amar\.?,? (?=\d\d?(?:[/.-]\d|(?:er)? [a-z]{3}))")


def parse_date(written: str) -> date | None:
    """None unless day, month and year are all there. The day comes first wherever both orders are valid,
    and a two-digit year is the latest one no more than ten years ahead."""
    if plain := _PLAIN.fullmatch(written):  # Nearly all are, and each request reads a record's dates again.
        return _from_digits(list(plain.groups()))
    text = _TUESDAY.sub("", _TIME.sub("", fold(Normalised(written[:120]).text)))
    text = re.sub(r"(?<![a-z])[\doil]*\d[\doil]*(?![a-z])", lambda run: run[0].translate(_OCR_DIGITS), text)
    words = re.findall(r"\d+|[a-z]+", text)
    # "sept" is a month only when no other word is.
    months = sorted((word == "sept", place) for place, word in enumerate(words) if word in MONTHS)
    for _, place in months:
        if found := _around_month(words[:place], MONTHS[words[place]], words[place + 1 :]):
            return found
    return None if months else _from_digits([word for word in words if word.isdigit()])


def _around_month(before: list[str], month: int, after: list[str]) -> date | None:
    numbers = [*_numbers(before), *_numbers(after)]
    if len(numbers) != 2 or not _numbers(after):  # "12-14 mars" is not in 2014.
        return None
    day, year = reversed(numbers) if numbers[0] > 31 else numbers
    return _valid(year, month, day)


def _numbers(words: list[str]) -> list[int]:
    if digits := [int(word) for word in words if word.isdigit()]:
        return digits
    total = group = 0
    for value in (NUMBER_WORDS[word] for word in words if word in NUMBER_WORDS):
        if value == 1000:
            total, group = max(group, 1) * 1000, 0
        elif value == 100:
            group = max(group, 1) * 100
        else:
            group += 76 if value == 20 and group % 100 == 4 else value  # quatre-vingt
    return [total + group] if total + group else []


def _from_digits(groups: list[str]) -> date | None:
    if len(groups) == 3:
        first, second, third = map(int, groups)
        if len(groups[0]) == 4:
            return _valid(first, second, third)
        return _valid(third, second, first) or _valid(third, first, second)
    digits = "".join(groups)
    if len(digits) not in (6, 8) or len(groups) == 2:
        return None
    day_first = _valid(int(digits[4:]), int(digits[2:4]), int(digits[:2]))
    if day_first or len(digits) == 6:
        return day_first
    return _valid(int(digits[:4]), int(digits[4:6]), int(digits[6:]))


def _valid(year: int, month: int, day: int) -> date | None:
    if year < 100:
        year += 2000 if 2000 + year <= date.today().year + 10 else 1900
    try:
        return date(year, month, day) if 1800 <= year < 2200 else None
    except (ValueError, OverflowError):
        return None
