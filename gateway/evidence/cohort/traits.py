"""Reads what a pseudonymised record still says about its subject."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from paravent.evidence.cohort.ages import NO_AGE, find_ages
from paravent.evidence.cohort.gaps import NO_DATE, NO_STAY, Gaps, find_days, gaps_of
from paravent.evidence.cohort.phrases import Phrases, shipped
from paravent.finding import Finding
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.titles import AMBIGUOUS, FEMALE, MALE, any_title
from paravent.spans import Cover

KINDS = ("age", "sex", "profession", "place", "nationality", "rare_disease", "description", "other")

_KIND_OF = dict.fromkeys(["LOCATION", "POSTCODE", "HOSPITAL", "ORGANIZATION"], "place") | {
    "PROFESSION": "profession",
    "NATIONALITY": "nationality",
    "DESCRIPTION": "description",
}
_SEXES = {
    "F": re.compile(
        r"\b(?:nee|patiente|agee|femme de \[?\w+|jeune fille de \[?\w+|fillette|salariee|assuree"
        r"|sexe ?:? ?f(?:eminin|emme)?)\b"
    ),
    "M": re.compile(
        r"\b(?:ne le|patient|age de \[?(?:\d+|n|plus)"
        r"|homme|garcon|sexe ?:? ?(?:m|h|masculin)|le salarie)\b(?! ?:)"
    ),
}
_TITLES = {
    "F": re.compile(rf"\b{any_title(FEMALE - AMBIGUOUS)} \["),
    "M": re.compile(rf"\b(?:m\.|{any_title(MALE - AMBIGUOUS)}) \["),
}
_CARED_FOR = r"\b(?:ete|est|sera) (?:hospitalise|admis|adresse|opere|suivi|transfere|revu|sorti)"
_PARTICIPLES = {"F": re.compile(rf"{_CARED_FOR}e\b"), "M": re.compile(rf"{_CARED_FOR}\b")}
_EPONYM = re.compile(
    r"\b(?i:maladie|syndrome) (?i:de |d')(?:la |La |von |van )?(?P<name>[A-ZÀ-Ý][^\W\d_]{2,30})"
)
_DENIED = re.compile(r"\b(?:pas d|absence d|sans |aucun|ni )[^.;,:\n]{0,30}\Z")
_NEGATIVE = re.compile(r"[^.;,\n]{0,20}\b(?:negati|exclu|ecarte|elimine)")
_GENERALISED = {"place": re.compile(r"\[\d\dxxx\]"), "other": re.compile(r"\[(?:19|20)\d\d\]")}
_GONE = re.compile("|".join(map(re.escape, (NO_AGE, NO_DATE, NO_STAY))))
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
    """Holds what could pick a subject out, and the `conditions` that someone might then learn.

    `quoted` has the values of an outside table that the record quotes."""

    traits: frozenset[Trait]
    conditions: frozenset[str] = frozenset()
    gaps: Gaps = ()
    quoted: frozenset[Trait] = frozenset()

    def removable_traits(self) -> frozenset[Trait]:
        """Returns the traits that a mask can remove, which age and sex are not."""
        return frozenset(trait for trait in self.traits if trait.kind not in ("age", "sex"))


class TraitReader:
    def __init__(self, rare_diseases: Iterable[tuple[str, str]] = ()) -> None:
        self._rare = Phrases([*rare_diseases, *shipped("rare_diseases")])
        self._conditions = Phrases(shipped("conditions"))
        self._common = {fold(name) for name, _ in shipped("common_eponyms")}

    def mentions(self, text: str, findings: Sequence[Finding]) -> list[TraitMention]:
        """Finds where a text shows a trait.

        `findings` are what the detector still sees in the pseudonymised text."""
        found = list(self._rare_diseases(text))
        counted_apart = Cover([*find_ages(text), *find_days(text), *(m.span() for m in _GONE.finditer(text))])
        for finding in findings:
            is_trait = finding.entity in _KIND_OF or finding.action == "keep"
            if is_trait and not counted_apart.holds(finding.start, finding.end):
                value = stem(text[finding.start : finding.end])
                found.append(
                    TraitMention(
                        finding.start, finding.end, Trait(_KIND_OF.get(finding.entity, "other"), value)
                    )
                )
        for kind, pattern in _GENERALISED.items():
            found += [TraitMention(*each.span(), Trait(kind, each[0])) for each in pattern.finditer(text)]
        return found

    def profile(self, texts: Sequence[str], mentions: Iterable[TraitMention]) -> Profile:
        folded = [fold(Normalised(text).text) for text in texts]
        ages = {Trait("age", str(each.age)) for text in texts for each in find_ages(text) if each.is_own}
        traits = {*(mention.trait for mention in mentions), *ages, *_sex("\n".join(folded))}
        conditions = {name for text in texts for *_, name in _affirmed(text, self._conditions.find(text))}
        gaps = gaps_of(day for text in texts for day in find_days(text))
        return Profile(frozenset(traits), frozenset(conditions), gaps)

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


def _sex(folded: str) -> Iterator[Trait]:
    """Reads the subject's sex from agreements. Titles, then participles, only break a tie: others have
    them too."""
    folded = folded.replace("l'age de", "")
    hints = (_SEXES, _TITLES, _PARTICIPLES)
    votes = {sex: [len(each[sex].findall(folded)) for each in hints] for sex in _SEXES}
    if votes["F"] != votes["M"]:
        yield Trait("sex", "F" if votes["F"] > votes["M"] else "M")
