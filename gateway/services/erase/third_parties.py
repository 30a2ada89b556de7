"""Telling a subject's own identifiers from other people's, for a copy that goes to the subject (art. 15(4)).

What cannot be shown to be theirs is withheld. An address or a number is theirs if their identity has it, if
the operator says so, if its label does ("Téléphone du patient"), or if it follows their full name with
nothing but labels between, as in a header.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from paravent.names import Name, own_names
from paravent.normalise import fold, folded_words
from paravent.policies.entities import KINDS
from paravent.subject import Subject, identifiers_of
from paravent.transform.aliases import AliasTable, comparable, is_birth_date
from paravent.transform.cues import cues_before
from paravent.transform.spellings import Place

# These say where and when care was given, which is the subject's own data.
_NOBODYS = frozenset({"DATE", "AGE", "HOSPITAL", "FR_FINESS"})
_CONTACTS = frozenset({"ADDRESS", "PHONE", "EMAIL", "FR_NIR", "PATIENT_ID", "STAY_ID"})
_LABELS = frozenset(
    re.findall(
        r"\w+",
        """ne nee e le la l a au d de du et date lieu naissance ddn age agee ans sexe f m feminin masculin
        demeurant domicilie domiciliee habitant adresse domicile tel telephone portable mobile fixe joignable
        courriel email mail ipp ins nir nda nss ss n no numero securite sociale sejour dossier
        sec secu insee matricule identifiant permanent postale personnel personnelle coordonnees e
        reside residant demeure habite est patient patiente assure assuree femme homme
        born on aged address phone number""",
    )
)
_MAX_GAP = 80  # Characters.
_PATIENT = r"(?:du patient|de la patiente|patiente?)"
_SAID_TO_BE_THEIRS = re.compile(
    rf"(?:^|[\n.;|] ?)\W*(?:(?:adresse|domicile|tel(?:ephone)?|portable|courriel|e-?mail|coordonnees|nir|ins)"
    rf"\.? {_PATIENT}|(?:le patient|la patiente) (?:est joignable|habite|demeure|reside)(?: au)?)\W{{0,4}}\Z"
)
# In "Personne à prévenir pour Odile Vasseur : 06…", what follows her name is not hers.
_ABOUT_SOMEONE_OF_THEIRS = re.compile(
    r"\b(?:de|d'|pour|par|avec|chez)\s*(?:(?:mme|madame|m|mr|monsieur|mlle|l'enfant)\.?\s*)?\Z"
)
_THEIR_OWN_PAPER = re.compile(
    r"\b(?:rendu|dossier|adresse|coordonnees|hospitalisation|consultation|sejour|resultats|ordonnance|sortie"
    r"|identite) (?:de|d'|pour)[^\n:,]{0,12}\Z"
)


class Written(NamedTuple):
    """Holds a replacement of a stored text, with what it stands for."""

    place: Place
    entity: str
    value: str | None  # None once its mapping is gone.
    before: str  # The text since the previous replacement.


class Ownership:
    """Says which values may be shown. `learn` all of a record's texts before asking about any."""

    def __init__(self, subject: Subject, table: AliasTable, declared: Sequence[str] = ()) -> None:
        """Takes in `declared` the addresses and numbers that the operator knows to be the subject's."""
        self._declared = declared
        self._subject, self._table, self._mapping = subject, table, table.mapping()
        self._names = [set(Name.parse(name).words) for name in own_names(subject)]
        self._numbers = {one.number for one in identifiers_of(subject)}
        self._own: set[tuple[str, str]] = set()
        self._name_words = cache(lambda value: set(Name.parse(value).respelt_as(subject).words))

    def read(self, text: str, places: Sequence[Place]) -> Iterator[Written]:
        copied = 0
        for place in places:
            known = self._mapping.get(place.name or "")  # The first release stored no type.
            entity = place.entity or (known.entity if known else "OTHER_ID")
            yield Written(place, entity, self._table.spelling(place.name), text[copied : place.start])
            copied = place.end

    def learn(self, values: Iterable[Written]) -> None:
        follows_name = False
        for one in values:
            follows_name = follows_name and _is_label(one.before)
            if one.entity == "PERSON":
                cues = cues_before(one.before, len(one.before))
                is_in_full = any(
                    name <= self._name_words(one.value or "") for name in self._names if len(name) > 1
                )
                is_anothers = cues.is_relative or cues.is_doctor or _introduces_another(one)
                follows_name = is_in_full and self.is_own(one.entity, one.value or "") and not is_anothers
            elif one.value and one.entity in _CONTACTS and (follows_name or _says_theirs(one.before)):
                follows_name = self._may_be_theirs(one.entity, one.value)
                if follows_name:
                    self._own.add((one.entity, comparable(one.entity, one.value)))
            elif one.entity not in ("LOCATION", "POSTCODE", "AGE"):
                follows_name = follows_name and self.is_own(one.entity, one.value or "")

    def _may_be_theirs(self, entity: str, value: str) -> bool:
        """A child's header often gives the social security number of the parent who insures them."""
        born = self._subject.birth_date
        return entity != "FR_NIR" or not born or comparable(entity, value)[1:3] == f"{born:%y}"

    def is_own(self, entity: str, value: str) -> bool:
        if entity == "PERSON":
            words = self._name_words(value)
            return bool(words) and words <= set().union(*self._names)
        if entity == "BIRTH_DATE":
            return is_birth_date(value, self._subject)
        plain = comparable(entity, value)
        if entity == "ADDRESS" and any(_opens(each, value) for each in self._declared):
            return True
        # A phone number may have been taken for another kind of number.
        if any(
            comparable(kind, value) == comparable(kind, each)
            for each in self._declared
            for kind in (entity, "PHONE")
        ):
            return True
        return (entity, plain) in self._own or any(plain == comparable(entity, n) for n in self._numbers)

    def judge(self, values: Iterable[Written]) -> Iterator[tuple[Written, bool]]:
        """Yields each value, and whether it is withheld."""
        withheld = False
        for one in values:
            if KINDS.get(one.entity, "direct") == "direct" or one.entity == "URL":
                withheld = not self.is_own(one.entity, one.value or "")
            else:  # A town or a firm goes with the person or the address just before it.
                withheld = withheld and one.entity not in _NOBODYS and _is_label(one.before)
            yield one, withheld


def _opens(address: str, street: str) -> bool:
    """Tells whether an address, which may go on to its town, starts with this street."""
    words = folded_words(street)
    return len(words) > 1 and folded_words(address)[: len(words)] == words


def _says_theirs(before: str) -> bool:
    return bool(_SAID_TO_BE_THEIRS.search(fold(before), max(len(before) - _MAX_GAP, 0)))


def _introduces_another(name: Written) -> bool:
    particle = re.match("(?:d['’]|de )?", name.value or "")  # It may have been taken for part of the name.
    ending = fold(name.before[-_MAX_GAP:] + (particle[0] if particle else "")).replace("’", "'")
    return bool(_ABOUT_SOMEONE_OF_THEIRS.search(ending)) and not _THEIR_OWN_PAPER.search(ending)


def _is_label(gap: str) -> bool:
    """Says whether two values belong to one statement: no blank line, and no word but labels and an age."""
    if len(gap) > _MAX_GAP or re.search(r"\n\s*\n", gap):
        return False
    return all(word in _LABELS or (word.isdigit() and len(word) <= 3) for word in folded_words(gap))
