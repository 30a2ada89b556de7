"""Spells the fields that Word draws from their code alone, in DOCX and in RTF."""

import re

from paravent.connectors.sources.notation import UNKNOWN_SYMBOL, Level, Run, fraction, in_font

_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})(?:.{0,40}?\\f\s*(?:"([^"]*)"|(\w+)))?', re.I)
_FRACTION = re.compile(r"\\f\s*\(([^();]*);([^();]*)\)|\\f\s*\(([^(),]*),([^(),]*)\)", re.I)
_SCRIPT = re.compile(r"\\s\s*\\(up|do)\s*\d*\s*\(([^()]*)\)", re.I)


def drawn_by(code: str) -> Run | None:
    """Returns what a SYMBOL or an EQ field shows, and None for any other field."""
    if symbol := _SYMBOL.match(code):
        place = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return Run(in_font(chr(place), symbol[2] or symbol[3] or "") if place >= 32 else UNKNOWN_SYMBOL)
    name, _, formula = code.strip().partition(" ")
    if name.upper() != "EQ":
        return None
    if script := _SCRIPT.fullmatch(formula.strip()):
        level: Level = "raised" if script[1].lower() == "up" else "lowered"
        return Run(script[2], level)
    formula = _SCRIPT.sub(lambda found: f"{'^' if found[1].lower() == 'up' else '_'}({found[2]})", formula)
    return Run(
        _FRACTION.sub(lambda found: fraction(found[1] or found[3] or "", found[2] or found[4] or ""), formula)
    )
