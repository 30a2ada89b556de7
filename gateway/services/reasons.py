"""The reason that an operator gives."""

import re
from collections.abc import Iterable
from datetime import date

from paravent.dates import MONTHS
from paravent.errors import InputError
from paravent.limits import require_text
from paravent.normalise import Normalised, fold, folded_words
from paravent.subject import Subject

_MAX_CHARACTERS = 1000


def require_reason(reason: str) -> str:
    require_text(reason, _MAX_CHARACTERS, "reason")
    plain = "".join(c if c.isprintable() else " " for c in reason)
    if not plain.strip():
        raise InputError('Give a reason, such as "art. 17": the audit log records it.')
    return " ".join(plain.split())


def name_words(names: Iterable[str]) -> list[str]:
    """Those that could stand alone for their bearer."""
    words = (word for name in names for word in folded_words(name))
    return [word for word in words if len(word) > 2 and word not in ("des", "les")]


def without_identity(text: str, subject: Subject | None, values: Iterable[str] = ()) -> str:
    """For text that outlives its subject, and so must not name them. `values` are those of their aliases."""
    hidden = list(values)
    if subject:
        names = [subject.given_name or "", subject.family_name or ""]
        hidden += [subject.id, *names, *name_words(names)]
        if born := subject.birth_date:
            hidden += _spellings(born)
    normalised = Normalised(text)
    folded = fold(normalised.text)
    squeezed = "".join(folded_words(text))
    spellings = {"".join(folded_words(value)) for value in hidden} - {""}
    present = sorted((one for one in spellings if one in squeezed), key=len, reverse=True)
    if not present:
        return text
    any_spacing = "|".join(r"[\W_]*".join(map(re.escape, one)) for one in present)
    for match in reversed(list(re.finditer(rf"(?<![^\W_])(?:{any_spacing})(?![^\W_])", folded))):
        start, end = normalised.original_span(*match.span())
        text = f"{text[:start]}[…]{text[end:]}"
    return text


def _spellings(day: date) -> list[str]:
    days = {f"{day:%d}", str(day.day), *["1er"] * (day.day == 1)}
    months = {f"{day:%m}", str(day.month), *(word for word, month in MONTHS.items() if month == day.month)}
    return [day.isoformat(), *(f"{d} {m} {y}" for d in days for m in months for y in (day.year, f"{day:%y}"))]
