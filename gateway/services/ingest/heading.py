"""What a text says of whose it is: a labelled name, patient number or birth date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import chain, islice, takewhile

from paravent.connectors.sources.identity import birth_date
from paravent.detect.vocabulary import is_common
from paravent.errors import InputError
from paravent.names import is_same_name
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.titles import CIVIL, DOCTOR
from paravent.policies.words import word_list
from paravent.subject import Subject, identifiers_of

_DAY = r"[\d/. -]{8,10}|\d\d?(?:er)? \w+\.? \d{4}"
_BORN = re.compile(
    rf"\b(?:(?:nee [a-z'-]{{2,30}}|nee?|ne\(e\)) le|date de naissance|ddn)\W{{1,4}}(?=\d)({_DAY})"
)
_PATIENT_NUMBER = re.compile(r"\b(?:ipp|nip)\b[^\w\n]{0,4}(?:n ?° ?:? ?)?([a-z]{0,3}\d{5,})\b(?! ?(?:ui|mg))")
# It opens a line or a cell: "Fils de la patiente : ..." is about someone else.
_NAMED = re.compile(
    r"(?:^|[|\t]| [-–—] |  )[#*_> -]{0,6}"
    r"(?:(?:(?:nom|identite)(?: et prenom)? d(?:u|e la) )?(?:patient|resident)(?:e|\(e\))?|concerne)"
    r"[*_ ]{0,4}[:|\t][*_ \t]{0,8}\n?(?=([^\d,;(|\t\n]{3,80}))",
    re.MULTILINE,
)
# A line that opens with a name, then an age or a date: "Mme Odile Vasseur, 73 ans".
_INTRODUCED = re.compile(
    r"^(?:objet ?: ?)?([a-z][a-z .'-]{4,60})[,( -]{1,3}(?:\d{1,3} ans\b|\d\d?[/.-]\d\d?[/.-]\d\d)",
    re.MULTILINE,
)
# Weaker labels, which count only in a text that does not name its own subject.
_REFERRED = re.compile(
    r"(?:^[#*_> ]{0,4}(?:objet|re|ref|nom(?: et prenom|,? prenom)?) ?:|\b(?:votre|notre) patiente?\b,?)"
    r"[*_ \t]{1,8}(?=([a-z][a-z .'-]{4,60}))",
    re.MULTILINE,
)
_FORM = re.compile(
    r"\b(?:nom|prenom) ?: ?([a-z][a-z '-]{1,40}?)[\s,;|]{1,12}(?:prenom|nom) ?: ?([a-z'-]{2,40})"
)
_KIN = (
    r"fille|fils|garcon|mere|pere|maman|papa|parents?|soeur|frere|jumeau|jumelle|epoux|epouse|mari"
    r"|(?:sa|votre) femme|compagne|compagnon|conjointe?|tante|oncle|niece|neveu|cousine?|enfants|bebe"
    r"|(?:son|un|premier|second|deuxieme|dernier) enfant|nouveau.ne|proche|tuteur|tutrice|curat(?:eur|rice)"
    r"|aidante?|donneur|donneuse|de confiance|a prevenir|ayant droit|cas index"
)
# "Karim Benali, fils de Nadia" is about Karim, and a sentence that has ended is about nobody.
_RELATIVE = re.compile(rf"\b(?:{_KIN})\b(?! d[e'])(?:[^\n.]|(?<!\w{{4}})\.|(?<=:)\n){{0,70}}\Z")
_NAME_ENDS = re.compile(rf"ne|nee|ipp|nip|ddn|date|age|chambre|{_KIN}")
_MOST_READ = 20


class Heading:
    """Finds the patients that a text gives with a label. A relative, whatever is said of them, is not one."""

    def __init__(self, text: str) -> None:
        self._folded = folded = fold(Normalised(text).text)
        self.numbers = {match[1] for match in self._own(_PATIENT_NUMBER)}
        self.births: dict[date, list[str]] = {}  # With the words around each.
        for match in islice(self._own(_BORN), _MOST_READ):
            with suppress(InputError):
                if day := birth_date(match[1]):
                    self.births[day] = folded_words(folded[max(match.start() - 200, 0) : match.end() + 100])
        written = dict.fromkeys(match[1] for match in _NAMED.finditer(folded))
        self.names = list(filter(None, map(_name, islice(written, _MOST_READ))))
        openings = (islice(self._own(pattern), _MOST_READ) for pattern in (_INTRODUCED, _REFERRED, _FORM))
        introduced = (_name(" ".join(match.groups()))[:4] for match in chain(*openings))
        self.introduced = [name for name in introduced if len(name) > 1 and DOCTOR.isdisjoint(name)]

    def mentions(self, subject: Subject) -> bool:
        numbers = (fold(each.number) for each in identifiers_of(subject) if len(each.number) > 4)
        if subject.birth_date in self.births or any(number in self._folded for number in numbers):
            return True
        return bool(subject.family_name) and is_named_in(subject, self.words)

    @cached_property
    def words(self) -> list[str]:
        return folded_words(self._folded)

    def _own(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in pattern.finditer(self._folded):
            if not _RELATIVE.search(self._folded, max(match.start() - 100, 0), match.start()):
                yield match


def _name(written: str) -> list[str]:
    words = [word for word in folded_words(written) if word not in CIVIL]
    return list(takewhile(lambda word: not _NAME_ENDS.fullmatch(word), words))[:6]


def is_named_in(subject: Subject, words: Sequence[str]) -> bool:
    given = folded_words(subject.given_name or "")[:1]
    families = [folded_words(name) for name in (subject.family_name, subject.birth_name) if name] or [[]]
    return any(name and set(name) <= set(words) for name in ([*family, *given] for family in families))


def is_a_strangers_name(words: Sequence[str], subject: Subject) -> bool:
    """Tells a whole name that has nothing in common with the subject's. It needs no look-up."""
    own = folded_words(" ".join(filter(None, (subject.given_name, subject.family_name, subject.birth_name))))
    is_whole = 1 < len(words) < 5 and any(word in word_list("given") and len(word) > 3 for word in words)
    is_whole = is_whole and not any(is_common(word) and word not in word_list("given") for word in words)
    if not (is_whole and subject.given_name and subject.family_name):
        return False
    return not any(is_same_name(word, name) for word in words for name in own)
