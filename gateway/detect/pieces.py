"""Holds the pieces of expression that several families of rules share."""

from paravent.dates import NUMBER_WORDS
from paravent.detect.phrases import any_of

START = r"(?<![a-z0-9])"
END = r"(?![a-z0-9])"
# Not inside a longer number or a decimal.
NUMBER_START = r"(?<![0-9])(?<![0-9][.,])"
# A rule that opens with this is tried only where a number starts, which is faster than a search.
AT_NUMBER = rf"(?=\d){NUMBER_START}"
NUMBER_END = r"(?![0-9]|[.,][0-9])"
DAY, MONTH, YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
# With two digits for its year, it must not go on as a phone would: "06.11.22.33.44", "06/11/22 33 44".
_SHORT_DATE = "|".join(
    rf"(?<!\d{mark}){DAY}{mark}{MONTH}{mark}\d\d(?!{mark}\d)" for mark in ("/", "-", r"\.")
)
WHOLE_DATE = (
    rf"(?:{DAY}[./-]{MONTH}[./-]{YEAR}|{YEAR}[/-]{MONTH}[/-]{DAY}"
    rf"|(?:{_SHORT_DATE})(?![ ./-]\d\d[ ./-]?\d\d(?![ ./-]?\d)))(?!\d)"
)
# A footnote's call, as the readers of files write it. It may be absent.
NOTE_MARK = r"(?:\^\d\d?|\[\d\d?\]|\(\d\d?\))?"

# From a label to its value, in prose, a form, a table, JSON or XML.
_FILL = r"""[\s"'«:=|>#°.()\[\]-]{0,60}+"""
TO_VALUE = (
    rf"""(?:\(s\))?{_FILL}(?:(?i:n ?°|no\b|num(?:ero)?\b|number\b|"""
    rf"""est le\b|est\b|is\b|suivant\b|value=){_FILL}){{0,2}}"""
)
# The same where only a mark shows that the word is a label.
TO_FIELD = (
    r"""(?:\(e?s?\))?(?:[ \t"'.]{0,30}+[:=|>\x1f]|\t)[ \t\x1f"'«:|\[.]{0,60}+"""
    r"""(?:\n[ \t\x1f"]{0,20}+(?![A-Za-z' ]{1,24}:)|(?!\n))"""
)
SPACE = r"[ \x1f]{0,20}+(?:\n[ \x1f]{0,20}+)?"

NUMBER_WORD = rf"(?:{any_of({*NUMBER_WORDS, 'zero'})})(?![a-z])"
SPOKEN_NUMBER = rf"{NUMBER_WORD}(?:[\s,.-]{{1,3}}(?:et[ -])?(?:{NUMBER_WORD}|\d{{1,4}}\b)){{2,40}}"
