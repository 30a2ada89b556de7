"""What is drawn from one document's text to rank its units. It lives in memory, as long as that text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from paravent.alias_format import ALIAS, placeholders
from paravent.retrieval.units import RELATIVE, Span, Unit, cut_units
from paravent.retrieval.vocabulary import ClinicalVocabulary
from paravent.retrieval.words import WORD, WRITTEN_LETTER, Stems, concept_term, unaccented
from paravent.timeline.sections import Section

TRAITS = np.dtype(
    [
        ("length", "i4"),
        ("chunk", "i4"),  # The one that holds its middle.
        ("copy", "i8"),  # The same for a unit and its copies.
        ("salience", "f4"),  # From 0 to 1: how much of its document it sums up.
        ("stationery", "?"),  # A letterhead, a signature or a footer.
        ("heading", "?"),  # It says what the whole document is: a service, the name of an examination.
        ("title", "?"),
        ("row", "?"),  # Of a table.
        ("standing", "?"),  # It is carried from letter to letter, and is no event of this one's day.
        ("family", "?"),
        ("medication", "?"),
        ("doses", "i4"),
        ("figure", "?"),
    ]
)

_MOST_REMEMBERED = 2000
_FROM_TITLE = 0.7  # How much a unit has the words of what stands over it.
_SHORTEST_COPY = 60  # Two short sentences may be alike by chance, and each is then a finding of its day.
_STATIONERY = ("letterhead", "signature")
_STANDING = (*_STATIONERY, "history", "family_history", "allergies")
_SECTION_CONCEPTS = {
    "treatment": "médicament",
    "allergies": "allergie",
    "family_history": "antécédents familiaux",
}
_SALIENCE = {"conclusion": 0.9, "allergies": 0.6, "treatment": 0.55, "history": 0.5, "family_history": 0.2}
_PURPOSE = re.compile(
    r"\W*(?:motif|indication|objet|diagnostic|intervention|conclusion|ccl|au total|decision)"
)
_DOSE = re.compile(r"\d ?(?:[mμ]?g|mcg|ui|cp|gouttes?|bouffees?)\b(?! ?/ ?(?:[dm]?l|mmol|g|24))")
_CHANGE = re.compile(
    r"\b(?:arret|stop|suspen|debut|introdu|instaur|remplac|relai|augment|major|diminu|redui|baiss|ajout|retiens|retenu)"
)
_OF_RELATIVE = re.compile(rf"\W*(?:(?:chez )?(?:sa|son|ses|une?|la|le) )?(?:grand-)?{RELATIVE.pattern}")


@dataclass(frozen=True, repr=False, eq=False)
class DocumentIndex:
    units: list[Unit]
    traits: np.ndarray  # Of each unit: see TRAITS.
    terms: np.ndarray  # The hashes of stems, concepts and aliases, unit after unit.
    weights: np.ndarray  # Of each term.
    term_counts: np.ndarray  # Of each unit.
    words: str  # Each word once, unaccented, with spaces between.


class _ReadText(NamedTuple):
    plain: str  # In lower case, without accents or aliases.
    terms: dict[int, float]
    words: list[str]


class Indexer:
    """Indexes the documents of one request."""

    def __init__(self, vocabulary: ClinicalVocabulary, mask: str) -> None:
        self._vocabulary, self._placeholders, self._stems = vocabulary, placeholders(mask), Stems()
        self._recent: dict[str, _ReadText] = {}  # A third of a record's lines are copies.

    def index(
        self, chunks: Sequence[str], sections: Sequence[Section] = (), type: str | None = None
    ) -> DocumentIndex:
        text = "".join(chunks)
        units = cut_units(text, sections or [Section(0, len(text), "body", "")])
        read = {span: self._read(text[slice(*span)]) for unit in units for span in (unit.span, *unit.titles)}
        terms = [self._with_context(unit, read) for unit in units]

        traits = np.zeros(len(units), TRAITS)
        paragraphs = {
            span: hash(_squeezed(text[slice(*span)])) for span in {unit.paragraph for unit in units}
        }
        has_begun = False
        for place, unit in enumerate(units):
            written, (plain, own, _) = text[slice(*unit.span)], read[unit.span]
            # The days of a stay stand in the letterhead, and nowhere else.
            is_stationery = unit.kind in _STATIONERY and not (
                unit.kind == "letterhead" and _dates_a_stay(written)
            )
            is_opening = (
                not has_begun and unit.kind == "body" and not unit.is_title and len(plain.split()) > 6
            )
            has_begun |= is_opening
            is_medication = bool(_DOSE.search(plain)) or own.get(concept_term("médicament"), 0) > 0.5
            has_figure = bool(re.search(r"\b\d", plain))
            is_result = has_figure and (type == "biologie" or unit.kind == "results")
            traits[place] = (
                len(written),
                0,
                _copy_key(unit, written, paragraphs[unit.paragraph], is_result and not is_stationery),
                0 if is_stationery else _salience(unit, plain, is_opening, is_medication),
                is_stationery,
                not has_begun and (unit.kind == "letterhead" or unit.is_title) and type != "biologie",
                unit.is_title,
                unit.is_row,
                unit.kind in _STANDING,
                unit.kind == "family_history" or bool(_OF_RELATIVE.match(plain)),
                is_medication and unit.kind not in _STANDING and type != "biologie",
                len(_DOSE.findall(plain)),
                has_figure,
            )
        middles = [sum(unit.span) // 2 for unit in units]
        traits["chunk"] = np.searchsorted([*accumulate(map(len, chunks))], middles, side="right")
        return DocumentIndex(
            units,
            traits,
            np.fromiter(chain(*terms), np.int64),
            np.fromiter(chain.from_iterable(map(dict.values, terms)), np.float32),
            np.fromiter(map(len, terms), np.int64),
            " ".join({word for each in read.values() for word in each.words}),
        )

    def _read_anew(self, written: str) -> _ReadText:
        plain = unaccented(self._placeholders.sub(" ", written))
        words = WORD.findall(lower := plain.lower())
        own = [*map(self._stems.__getitem__, words), *self._stems.lettered(plain, WRITTEN_LETTER)]
        aliases = [hash(each["name"]) for each in ALIAS.finditer(written)]
        terms = dict.fromkeys([*filter(None, own), *aliases], 1.0)
        terms |= {
            concept_term(concept): weight for concept, weight in self._vocabulary.in_text(plain).items()
        }
        return _ReadText(lower, terms, words)

    def _read(self, written: str) -> _ReadText:
        if written not in self._recent:
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent.clear()
            self._recent[written] = self._read_anew(written)
        return self._recent[written]

    def _with_context(self, unit: Unit, read: dict[Span, _ReadText]) -> dict[int, float]:
        if not unit.titles and unit.kind not in _SECTION_CONCEPTS:
            return read[unit.span].terms
        terms = {
            term: _FROM_TITLE * weight for span in unit.titles for term, weight in read[span].terms.items()
        }
        if unit.kind in _SECTION_CONCEPTS:
            terms[concept_term(_SECTION_CONCEPTS[unit.kind])] = _FROM_TITLE
        return terms | {
            term: max(weight, terms.get(term, 0)) for term, weight in read[unit.span].terms.items()
        }


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _dates_a_stay(line: str) -> bool:
    return bool(re.search(r"(?i)s[ée]jour|entr[ée]e|sortie|admis|hospitalis", line) and ALIAS.search(line))


def _copy_key(unit: Unit, written: str, paragraph: int, is_result: bool) -> int:
    """Gives 0 to what is never a copy: a value that was measured twice is two results."""
    if is_result:
        return 0
    if unit.kind in _STANDING:
        return hash((unit.kind, _squeezed(written)))
    # A list of drugs with some lines taken out would read as another list.
    if len(written) >= _SHORTEST_COPY and unit.kind != "treatment" and not _DOSE.search(written.lower()):
        return hash(_squeezed(written))
    return (
        hash((paragraph, _squeezed(written)))
        if unit.paragraph[1] - unit.paragraph[0] >= _SHORTEST_COPY
        else 0
    )


def _salience(unit: Unit, plain: str, is_opening: bool, is_medication: bool) -> float:
    if unit.is_title:
        return 0.2
    if _PURPOSE.match(plain):
        return 1
    is_decision = unit.kind not in _STANDING and _CHANGE.search(plain)
    decision = (0.75 if is_medication else 0.5) if is_decision else 0
    return max(_SALIENCE.get(unit.kind, 0.3), 0.85 * is_opening, decision)
