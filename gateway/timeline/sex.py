"""What a document says of its subject's sex."""

import re

from paravent.normalise import folded_words
from paravent.subject import Subject
from paravent.timeline.outline import Outline
from paravent.transform.cues import Sex, without_relatives_births

_LINES = 6  # Read below the head.
_STATED = re.compile(r"\bsexe\W{1,4}(?:(?P<f>f|feminin|femme)|(?P<m>m|h|masculin|homme))\b(?! ?/)")
_TITLE = r"\b(?:(?P<f>mme|madame|mlle|mademoiselle)|(?P<m>m|mr|monsieur))"
# Forms print "né le" and "patient :" for everyone, so neither counts.
_AGREEMENT = re.compile(
    r"\b(?:(?P<f>nee le|(?:cette|votre) patiente|(?:femme|patiente) (?:agee )?de \d+ ans)"
    r"|(?P<m>(?:ce|votre) patient|(?:homme|patient) (?:age )?de \d+ ans))\b(?!\()"
)


def find_sex(outline: Outline, subject: Subject | None) -> Sex | None:
    """Takes a stated sex, else the title before the full name, else grammar. A conflict gives none."""
    text = without_relatives_births("\n".join(outline.lines[: outline.head + _LINES]))
    readings = [_STATED.finditer(text)]
    if subject and subject.given_name and subject.family_name:
        given, family = (" ".join(folded_words(name)) for name in (subject.given_name, subject.family_name))
        titled = rf"{_TITLE} (?:{given} {family}|{family} {given})\b"
        readings.append(re.finditer(titled, " ".join(folded_words(text))))
    for matches in (*readings, _AGREEMENT.finditer(text)):
        if said := {match.lastgroup for match in matches}:
            return None if len(said) > 1 else "f" if "f" in said else "m"
    return None
