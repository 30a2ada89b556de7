"""Turns a written name into words that can be compared."""

import re
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from paravent.finding import Known
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.words import word_list
from paravent.subject import INS, Subject, identifiers_of

_PARTICLES = frozenset(["de", "du", "des", "le", "la", "el", "al", "da", "di", "van", "von", "der", "dos"])
_SHORTEST_MISSPELT = 5


@dataclass(frozen=True)
class Name:
    """Holds a name: `parts` keeps "Jean-Pierre" together, and `initials` are the letters that stand alone."""

    parts: tuple[tuple[str, ...], ...] = field(repr=False)
    initials: tuple[str, ...] = field(repr=False)

    @classmethod
    def parse(cls, written: str) -> "Name":
        text = re.sub(r"\b[dl]'|(?<=\w)'(?=\w)|(?<=\w-)\n", "", fold(Normalised(written).text))
        parts = [part.split("-") for part in re.findall(r"[^\W_]+(?:-[^\W_]+)*", text)]
        words = [word for part in parts for word in part]
        ignored = _PARTICLES if any(len(word) > 1 and word not in _PARTICLES for word in words) else ()
        long = [tuple(word for word in part if len(word) > 1 and word not in ignored) for part in parts]
        return cls(tuple(part for part in long if part), tuple(word for word in words if len(word) == 1))

    @property
    def words(self) -> list[str]:
        return [word for part in self.parts for word in part]

    def respelt_as(self, subject: Subject) -> "Name":
        """Puts right a typo or a missing space in the subject's own name."""
        spellings: dict[str, tuple[str, ...]] = {}
        for written in filter(None, (subject.given_name, subject.family_name, subject.birth_name)):
            words = tuple(Name.parse(written).words)
            spellings |= {word: (word,) for word in words} | {"".join(folded_words(written)): words}

        def respell(word: str) -> tuple[str, ...]:
            close = (words for spelling, words in spellings.items() if is_same_name(word, spelling))
            return spellings.get(word) or next(close, (word,))

        parts = tuple(tuple(right for word in part for right in respell(word)) for part in self.parts)
        return Name(parts, self.initials)


def full_name(subject: Subject) -> str:
    return " ".join(filter(None, (subject.given_name, subject.family_name)))


def own_names(subject: Subject) -> list[str]:
    """Returns the full name, then the one that the subject was born with."""
    born = " ".join(filter(None, (subject.given_name, subject.birth_name))) if subject.birth_name else ""
    return [name for name in dict.fromkeys((full_name(subject), born)) if name]


def own_numbers(subject: Subject) -> list[Known]:
    return [
        Known("FR_NIR" if one.authority == INS else "PATIENT_ID", one.number)
        for one in identifiers_of(subject)
    ]


def identifiers(subject: Subject) -> list[Known]:
    """Returns what to hide when this person appears in someone else's record."""
    names = [Known("PERSON", name) for name in own_names(subject)]
    birth = [Known("BIRTH_DATE", f"{subject.birth_date:%d/%m/%Y}")] if subject.birth_date else []
    return [*names, *birth, *own_numbers(subject)]


def is_misspelling(word: str, name: str) -> bool:
    """Allows one slip at most, in a name long enough for a slip to leave it recognisable."""
    return len(name) >= _SHORTEST_MISSPELT and OSA.distance(word, name, score_cutoff=1) <= 1


def is_same_name(word: str, name: str) -> bool:
    """Forgives a slip, unless it makes another given name: Julien is Julie's brother."""
    return word == name or (is_misspelling(word, name) and not {word, name} <= word_list("given"))
