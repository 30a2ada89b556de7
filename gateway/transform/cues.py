"""What the words around a name say about who is meant."""

import re
from typing import Literal, NamedTuple

from paravent.normalise import Normalised, fold
from paravent.policies.titles import AMBIGUOUS, DOCTOR, FEMALE, LAWYER, MALE, any_title

Sex = Literal["f", "m"]

_FEMALE_KIN = "fille|mere|soeur|epouse|femme|compagne|tante|niece|cousine|maman|daughter|mother|wife|sister"
_MALE_KIN = "fils|pere|frere|epoux|mari|compagnon|conjoint|oncle|neveu|cousin|papa|son|father|husband|brother"
_OWNER = r"(?:sa|son|ses|leur|le|la|ma|mon|votre|his|her) (?:(?:petite?|belle|beau|grand|demi)[- ])?"
_BEFORE = re.compile(
    rf"(?:\b{_OWNER}(?:(?P<she>{_FEMALE_KIN})|(?P<he>{_MALE_KIN}))[ ,:(]{{1,3}})?"
    rf"(?:\b(?:(?P<madam>{any_title(FEMALE)})|(?P<sir>{any_title(MALE)})"
    rf"|(?P<doctor>{any_title(DOCTOR | (LAWYER - AMBIGUOUS))}))\b\.?\s{{0,3}})?\Z"
)
_PATIENT_SEX: dict[Sex, re.Pattern[str]] = {
    "f": re.compile(r"\b(?:nee le|(?:la|votre|cette) patiente|patiente ?:|son (?:mari|epoux)\b)"),
    "m": re.compile(r"\b(?:ne le ?:? ?\d|(?:ce|votre) patient\b|son epouse\b|sa femme\b)"),
}
_RELATIVES_BIRTH = re.compile(
    rf"\b(?:{_OWNER}(?:{_FEMALE_KIN}|{_MALE_KIN})|une? (?:fille|fils|garcon))\b"
    r"(?:[ ,(]{1,2}[\w-]{1,30}){0,2}?[ ,(]{1,2}nee? le\b"
)


class Cues(NamedTuple):
    sex: Sex | None = None
    is_relative: bool = False
    is_doctor: bool = False


def cues_before(text: str, start: int) -> Cues:
    match = _BEFORE.search(fold(Normalised(text[max(start - 48, 0) : start]).text))
    said = {name for name, value in match.groupdict().items() if value} if match else set()
    sex: Sex | None = "f" if said & {"she", "madam"} else "m" if said & {"he", "sir"} else None
    return Cues(sex, bool(said & {"she", "he"}), "doctor" in said)


def patient_sex(text: str) -> Sex | None:
    """Guesses from the top of a document, if its hints agree. It only decides who "M. Vasseur" is."""
    head = without_relatives_births(fold(Normalised(text[:2000]).text))
    found = [sex for sex, pattern in _PATIENT_SEX.items() if pattern.search(head)]
    return found[0] if len(found) == 1 else None


def without_relatives_births(folded: str) -> str:
    """Removes "son fils Luc, né le", which says nothing of the patient."""
    return _RELATIVES_BIRTH.sub(" ", folded)
