"""The reason that an operator gives."""

import re
from collections.abc import Iterable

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


def without_identity(text: str, subject: Subject | None, values: Iterable[str] = ()) -> str:
    """For text that outlives its subject, and so must not name them. `values` are those of their aliases."""
    hidden = list(values)
    if subject:
        names = [subject.given_name or "", subject.family_name or ""]
        hidden += [subject.id, *names, *(word for word in folded_words(" ".join(names)) if len(word) > 2)]
        if born := subject.birth_date:
            hidden += [f"{born:%d/%m/%Y}", born.isoformat()]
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
