"""Reads what a pseudonymised record still says about its subject."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from paravent.alias_format import OLD_AGE
from paravent.evidence.cohort.phrases import Phrases, shipped
from paravent.finding import Finding
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.titles import AMBIGUOUS, FEMALE, MALE, any_title

AGE_BAND = 5  # Dates are hidden, so an age places a birth only within a few years.
KINDS = ("age", "sex", "profession", "place", "nationality", "rare_disease", "description", "other")

_KIND_OF = dict.fromkeys(["LOCATION", "POSTCODE", "HOSPITAL", "ORGANIZATION"], "place") | {
    "PROFESSION": "profession",
    "NATIONALITY": "nationality",
    "DESCRIPTION": "description",
}
_DURATION = (
    r"(?:depuis|il y a|pendant|durant|dans|apres|tous les|a l'age de|vers|sur|pour|en|duree de|recul de"
    r"|plus de|moins de|environ|(?<!\bil )(?<!elle )(?<!patient )(?<!patiente )a) "
)
_RELATIVE = (
    r"(?:sa|son|leur|\d) (?:fils|fille|enfant|pere|mere|frere|soeur|epoux|epouse|mari)s?"
    r"[ ,(]{1,3}(?:\[\w{1,30}\][ ,(]{1,3})?(?:(?:agee? )?de )?"
)
_AGE = re.compile(
    rf"(?P<not_theirs>\b(?:{_DURATION}|{_RELATIVE}))?(?<![\d.,-])\b(?P<age>1?\d?\d) ?ans\b"
    r"|\bage ?: ?(?P<field>1?\d?\d)\b(?! ?(?:mois|j|sem))"
    r"|\b(?:agee?|nourrisson|bebe) de (?P<months>\d\d?) mois"
)
_SEXES = {
    "F": re.compile(
        r"\b(?:nee|patiente|agee|femme de \d+|jeune fille de \d+|fillette|salariee|assuree"
        r"|sexe ?:? ?f(?:eminin|emme)?)\b"
    ),
    "M": re.compile(
        r"\b(?:ne le|patient|age de \d+|homme|garcon|sexe ?:? ?(?:m|h|masculin)|le salarie)\b(?! ?:)"
    ),
}
_TITLES = {
    "F": re.compile(rf"\b{any_title(FEMALE - AMBIGUOUS)} \["),
    "M": re.compile(rf"\b(?:m\.|{any_title(MALE - AMBIGUOUS)}) \["),
}
_EPONYM = re.compile(
    r"\b(?i:maladie|syndrome) (?i:de |d')(?:la |La |von |van )?(?P<name>[A-ZÀ-Ý][^\W\d_]{2,30})"
)
_DENIED = re.compile(r"\b(?:pas d|absence d|sans |aucun|ni )[^.;,:\n]{0,30}\Z")
_NEGATIVE = re.compile(r"[^.;,\n]{0,20}\b(?:negati|exclu|ecarte|elimine)")
_FEMININE = re.compile(r"(?<=ien)ne$|(?<=er)e$|e?s?$")


class Trait(NamedTuple):
    kind: str
    value: str


class TraitMention(NamedTuple):
    start: int
    end: int
    trait: Trait


@dataclass(frozen=True, repr=False)
class Profile:
    """Holds the `traits` that could pick a subject out, and the `conditions` that someone might then
    learn."""

    traits: frozenset[Trait]
    conditions: frozenset[str] = frozenset()


class TraitReader:
    def __init__(self, rare_diseases: Iterable[tuple[str, str]] = ()) -> None:
        self._rare = Phrases([*rare_diseases, *shipped("rare_diseases")])
        self._conditions = Phrases(shipped("conditions"))
        self._common = {fold(name) for name, _ in shipped("common_eponyms")}

    def mentions(self, text: str, findings: Sequence[Finding]) -> list[TraitMention]:
        """Finds where a text shows a trait.

        `findings` are what the detector still sees in the pseudonymised text."""
        found = list(self._rare_diseases(text))
        for finding in findings:
            if finding.entity in _KIND_OF or finding.action == "keep":
                value = stem(text[finding.start : finding.end])
                found.append(
                    TraitMention(
                        finding.start, finding.end, Trait(_KIND_OF.get(finding.entity, "other"), value)
                    )
                )
        found += [
            TraitMention(*area.span(), Trait("place", area[0])) for area in re.finditer(r"\[\d\dxxx\]", text)
        ]
        return found

    def profile(self, texts: Sequence[str], mentions: Iterable[TraitMention]) -> Profile:
        folded = [fold(Normalised(text).text) for text in texts]
        traits = {mention.trait for mention in mentions} | {*_age(folded), *_sex("\n".join(folded))}
        conditions = {name for text in texts for *_, name in _affirmed(text, self._conditions.find(text))}
        return Profile(frozenset(traits), frozenset(conditions))

    def _rare_diseases(self, text: str) -> Iterator[TraitMention]:
        listed = list(self._rare.find(text))
        covered = {place for start, end, _ in listed for place in range(start, end)}
        eponyms = [
            (*match.span(), match["name"])
            for match in _EPONYM.finditer(text)
            if fold(match["name"]) not in self._common
            and not match["name"].isupper()
            and match.start("name") not in covered
        ]
        for start, end, name in _affirmed(text, [*listed, *eponyms]):
            yield TraitMention(start, end, Trait("rare_disease", fold(name)))


def age_band(age: float) -> int:
    return int(min(age, 90)) // AGE_BAND


def stem(written: str) -> str:
    """Returns a form that is the same for "infirmier" and "Infirmières"."""
    words = (re.sub(r"euses?$", "eur", re.sub(r"trices?$", "teur", word)) for word in folded_words(written))
    return " ".join(_FEMININE.sub("", word.removesuffix("s"), count=1) for word in words)


def _affirmed(text: str, found: Iterable[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    for start, end, name in found:
        if not _DENIED.search(fold(text[max(start - 45, 0) : start])) and not _NEGATIVE.match(
            fold(text[end : end + 40])
        ):
            yield start, end, name


def _age(folded: Sequence[str]) -> Iterator[Trait]:
    """Reads the subject's age, which a document gives first. The band that most documents give wins."""
    bands: Counter[int] = Counter()
    for text in folded:
        ages = (match for match in _AGE.finditer(text.replace(OLD_AGE, "90 ans")) if not match["not_theirs"])
        if first := next(ages, None):
            bands[age_band(int(first["age"] or first["field"] or int(first["months"]) // 12))] += 1
    if bands:
        yield Trait("age", str(max(bands, key=lambda band: (bands[band], band))))


def _sex(folded: str) -> Iterator[Trait]:
    """Reads the subject's sex from agreements. Titles, which relatives have too, only break a tie."""
    folded = folded.replace("l'age de", "")
    votes = {sex: (len(_SEXES[sex].findall(folded)), len(_TITLES[sex].findall(folded))) for sex in _SEXES}
    if votes["F"] != votes["M"]:
        yield Trait("sex", "F" if votes["F"] > votes["M"] else "M")
