"""Writes the numbers and bullets that a program puts before a list's items."""

import re

_ROMAN = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip
_LARGEST_IN_LETTERS = 3999
_TELLING_BULLETS = re.compile(r"[☐☑☒□❏❑✓✔✗✘✕✖←↑↓↗↘+]|\w{2,}")


def numeral(number: int, style: str) -> str:
    """Writes a number in the style that is named by its first: 1, 01, 1er, a, A, i or I. "" has none."""
    if style in ("a", "A", "i", "I") and 0 < number <= _LARGEST_IN_LETTERS:
        capitals = _roman(number) if style in "iI" else chr(65 + (number - 1) % 26) * ((number + 25) // 26)
        return capitals.lower() if style.islower() else capitals
    if style == "1er":
        return "1er" if number == 1 else f"{number}e"
    return style and f"{number:0{2 if style == '01' else 1}}"


def _roman(number: int) -> str:
    letters = ""
    for letter, value in _ROMAN.items():
        count, number = divmod(number, value)
        letters += letter * count
    return letters


def bullet(drawn: str) -> str:
    """Keeps a bullet that says something, such as a tick. A dash would pass for a minus sign."""
    return drawn if not drawn.strip() or _TELLING_BULLETS.search(drawn) else "•"


def label_of(drawn: str) -> str:
    """Reads a label that may be a number or a bullet. Word's second bullet is the letter o."""
    return drawn.strip() if any(map(str.isalnum, drawn.strip().strip("o"))) else bullet(drawn.strip())


def before_item(label: str, item: str) -> str:
    """Returns the label with its gap: a tab between two numbers, or item 1, 500 mg would read 1 500 mg."""
    label = label.strip()
    return label and label + ("\t" if label[-1].isdigit() and item.lstrip()[:1].isdigit() else " ")
