"""Writes a number with what its format adds to its meaning: a unit, a percentage, a fraction, leading zeros.

The digits are those that are stored. A format that only rounds or groups them changes nothing.
"""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from paravent.connectors.sources.tables.cells import PaddedNumber, as_text

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*\]|[_*].'
    r"|\[(?P<test>[<>=]{1,2})(?P<limit>-?\d+(?:\.\d+)?)\]|\[[^]]*\]"
    r"|(?P<digits>(?i:General)|[#?0]+/(?:[#?]+|\d+)|[#?0.][#?0.,]*(?:[Ee][-+]0+)?|@)|(?P<sign>.)",
    re.DOTALL,
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_LONGEST_FORMAT = 255


class _Section(NamedTuple):
    texts: list[str]  # Around and between the groups of digits.
    digits: list[str]
    test: tuple[str, float] | None
    is_percentage: bool


def formatted(value: float, code: str) -> str:
    """Applies an Excel format such as `0.0" mg"`, `0%`, `# ?/?` or `00000`."""
    sections = _sections(code[:_LONGEST_FORMAT])
    section = _section_for(value, sections)
    texts, digits = section.texts, section.digits
    before, after = texts[0].strip(), texts[-1].strip()
    if not digits:
        return before if any(map(str.isalpha, before)) else as_text(value)
    if value < 0 and section is not sections[0]:  # Its sign or its brackets stand for the minus.
        before, after = before.strip("(-"), after.strip(")-")
    if "/" in digits[-1]:
        number = _fraction(value, digits[-1].partition("/")[2], is_mixed=len(digits) > 1)
    elif section.is_percentage:
        number = as_text(float(Decimal(repr(value)) * 100))
    elif digits[-1].endswith(","):  # Shown in thousands, which its unit counts.
        thousands = len(digits[-1]) - len(digits[-1].rstrip(","))
        number = as_text(value / 1000**thousands if before or after else value)
    elif value >= 0 and value == int(value) and digits[0].startswith("0") and "E" not in digits[0].upper():
        number = _padded(int(value), section)
    else:
        number = as_text(value)
    before = "" if before in ("+", "-") else before
    shown = f"{before}{' ' * (bool(before) and texts[0].endswith(' '))}{number} {after}".strip()
    if value < 0 or value != int(value) or shown == (stored := as_text(value)):
        return shown
    padded = PaddedNumber(shown)
    padded.stored = stored
    return padded


def _section_for(value: float, sections: list[_Section]) -> _Section:
    if any(section.test for section in sections):
        fitting = (s for s in sections if not s.test or _TESTS.get(s.test[0], operator.ne)(value, s.test[1]))
        return next(fitting, _sections("General")[0])
    place = 0 if value > 0 else 1 if value < 0 else 2
    return sections[place if place < len(sections) else 0]


@lru_cache(maxsize=256)
def _sections(code: str) -> list[_Section]:
    sections = [_Section([""], [], None, False)]
    for token in _TOKEN.finditer(code):
        section = sections[-1]
        if token["sign"] == ";":
            sections.append(_Section([""], [], None, False))
        elif token["digits"]:
            section.digits.append(token["digits"])
            section.texts.append("")
        elif token["test"]:
            sections[-1] = section._replace(test=(token["test"], float(token["limit"])))
        else:
            section.texts[-1] += (
                token["quoted"] or token["escaped"] or token["currency"] or token["sign"] or ""
            )
            sections[-1] = section._replace(is_percentage=section.is_percentage or token["sign"] == "%")
    return sections


def _fraction(value: float, denominator: str, *, is_mixed: bool) -> str:
    largest = int(denominator) if denominator.isdigit() else 10 ** len(denominator) - 1
    exact = Fraction(abs(value)).limit_denominator(max(largest, 1))
    if abs(exact - abs(value)) > 0.005 or exact.denominator == 1:
        return as_text(value)
    whole = int(exact) if is_mixed else 0
    if denominator.isdigit() and not largest % exact.denominator:  # 8/10 of sight is not 4/5.
        part = f"{int((exact - whole) * largest)}/{largest}"
    else:
        part = str(exact - whole)
    return "-" * (value < 0) + (f"{whole} {part}" if whole else part)


def _padded(value: int, section: _Section) -> str:
    """Writes a postcode or a phone number with the zeros and the gaps of its format."""
    is_grouped = len(section.digits) > 1 or section.digits[0].count(".") > 1
    mask = "".join(map(operator.add, section.digits, [*section.texts[1:-1], ""]))
    mask = mask if is_grouped else mask.partition(".")[0].replace(",", "")
    places = len(re.findall("[#?0]", mask))
    if len(str(value)) > places:
        return str(value)
    digits = iter(str(value).zfill(places))
    return re.sub("[#?0]", lambda _: next(digits), mask)
