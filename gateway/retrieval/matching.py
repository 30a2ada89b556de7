"""Matching a question's words and concepts, which finds the drug name or the code that an embedder blurs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from paravent.retrieval.collection import UnitCollection, greatest
from paravent.retrieval.question import Facet
from paravent.retrieval.words import Stems

_K1, _B = 1.2, 0.75  # BM25's usual constants.
_UNIT_B = 0.2  # A long sentence is hardly less about its words than a row of a table.
_OF_TYPE, _OF_HEADING = 1.0, 0.7  # How much the gist of a document has what the document as a whole is.
_SHORTEST_TRUNCATION, _SHORTEST_ROOT, _MOST_KINDRED = 4, 6, 12
_SEEDS = 6


class Matches(NamedTuple):
    """Holds three scores from 0 to 1 for each unit: its own, its chunk's and its document's."""

    unit: np.ndarray
    chunk: np.ndarray
    document: np.ndarray


def match(facets: Sequence[Facet], collection: UnitCollection) -> Matches:
    """Sums the facets that a text has, each weighed by its rarity, as BM25 does."""
    stems, traits = Stems(), collection.traits
    wanted = [_kindred(facet, collection.words, stems) | facet.terms for facet in facets]
    found = collection.occurrences([term for terms in wanted for term in terms])
    chunks, members = collection.first_chunk_of_member[-1], len(collection.members)
    chunk_lengths = np.bincount(collection.chunk, traits["length"], chunks)
    damping = _K1 * (1 - _B + _B * chunk_lengths / chunk_lengths.mean())
    counted = np.where(traits["stationery"], 0.3, 1)
    by_unit, by_chunk, by_member = np.zeros(len(collection)), np.zeros(chunks), np.zeros(members)
    for facet, terms in zip(facets, wanted, strict=True):
        has = np.zeros(len(collection))
        for term in terms.keys() & found.keys():
            units, weights = found[term]
            has[units] = np.maximum(has[units], weights * terms[term])
        has = _with_whole_documents(has * collection.is_own if facet.is_alias else has, facet, collection)
        units = np.flatnonzero(has)
        if not len(units):
            continue
        own = has[units] * counted[units]
        in_chunk = np.bincount(collection.chunk[units], own, chunks)
        in_member = greatest(own, collection.member[units], members)
        weight = facet.worth * _rarity(float(own @ own), len(collection))
        by_unit[units] += weight * has[units]
        saturated = in_chunk * (_K1 + 1) / (in_chunk + damping)
        by_chunk += facet.worth * _rarity(np.minimum(in_chunk, 1).sum(), chunks) * saturated
        by_member += weight * in_member
    by_unit /= 1 - _UNIT_B + _UNIT_B * np.maximum(traits["length"] / 100, 1)
    # Against the best, unless that is short of half a rare word: a vague word alone is no full match.
    least = _rarity(1, len(collection)) / 2
    return Matches(
        by_unit / max(by_unit.max(), least),
        (by_chunk / max(by_chunk.max(), _rarity(1, chunks) / 2))[collection.chunk],
        (by_member / max(by_member.max(), least))[collection.member],
    )


def kinship(facets: Sequence[Facet], words: np.ndarray, collection: UnitCollection) -> np.ndarray:
    """Scores from 0 to 1 the units that lack the question's words and have those that go with them: the
    vocabulary's hints, and the rare terms of the units that match best."""
    best = [unit for unit in np.argsort(-words, kind="stable")[:_SEEDS] if words[unit] > 0.6 * words.max()]
    seen = Counter(term for unit in best for term in collection.terms_of(unit))
    wanted = {term: 0.25 + 0.35 * (count > 1) for term, count in seen.items()}
    wanted |= {term: 1.0 for facet in facets for term in facet.hints}
    total, rarest = np.zeros(len(collection)), _rarity(1, len(collection))
    for term, (units, weights) in collection.occurrences(list(wanted)).items():
        total[units] += wanted[term] * weights * (_rarity(len(units), len(collection)) / rarest) ** 2
    return np.asarray(np.minimum(total, 1))


def _rarity(count: float, total: int) -> float:
    return float(np.log1p((total - count + 0.5) / (count + 0.5)))


def _with_whole_documents(has: np.ndarray, facet: Facet, collection: UnitCollection) -> np.ndarray:
    """Lets "hospitalisations" or "néphro" find the gist of such documents, which need not say the word."""
    traits = collection.traits
    is_about = _OF_HEADING * collection.best_by_member(has * traits["heading"])
    if facet.type:
        is_about[[member.type == facet.type for member in collection.members]] = _OF_TYPE
    if not is_about.any():
        return has
    gist = np.where(traits["standing"], 0, traits["salience"])
    return np.asarray(np.maximum(has, is_about[collection.member] * gist))


def _kindred(facet: Facet, words: Sequence[str], stems: Stems) -> dict[int, float]:
    """Finds the record's words that are this one cut short, made longer, compounded or mistyped."""
    word = facet.word
    if len(word) < 3 or not word.isalpha() or facet.worth < 1:
        return {}
    if len(word) < _SHORTEST_TRUNCATION:  # An acronym with a letter before it: "eDFG", "bHCG".
        return {stems[each]: 0.5 for each in words if each[1:] == word and stems[each]}
    near = _starting(words, word[:_SHORTEST_TRUNCATION])
    root = word.rstrip("se")
    weights = {
        each: 0.5
        for each in near
        if len(root) > _SHORTEST_ROOT and each[:_SHORTEST_ROOT] == word[:_SHORTEST_ROOT]
    }
    weights |= {each: 0.6 for each in near if word.startswith(each) and len(word) - len(each) > 2}
    weights |= {each: 0.85 for each in near if each.startswith(word)}
    again = _starting(words, f"re{word[:3]}")  # "Réopéré" for "opéré".
    weights |= {each: 0.85 for each in again if each[2:].rstrip("ser") == word.rstrip("ser")}
    if len(root) >= _SHORTEST_ROOT:  # "Hyperkaliémie" for "kaliémie".
        compounds = (each for each in words if root in each[2:][-len(root) - 2 :])
        weights |= dict.fromkeys(compounds, 0.6)
        if not weights and not facet.concepts:
            weights = dict.fromkeys(get_close_matches(word, _starting(words, word[:2]), 2, 0.85), 0.8)
    closest = sorted(weights, key=weights.__getitem__)[-_MOST_KINDRED:]
    # Where the vocabulary knows the word, it knows better what stands for it.
    trust = 0.7 if max(facet.concepts.values(), default=0) == 1 else 1
    return {stems[each]: trust * weights[each] for each in closest if stems[each]}


def _starting(words: Sequence[str], start: str) -> Sequence[str]:
    return words[bisect_left(words, start) : bisect_left(words, start + "\uffff")]
