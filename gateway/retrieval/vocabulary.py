"""Clinicians' words: which concepts a text names, whatever the abbreviation, brand or lay word.

It holds word lists alone, and keeps nothing of the texts that it reads.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from paravent.policies.vocabulary_files import SHIPPED_LISTS, VocabularyEntry, read_entries

_BROADER, _RELATED, _FAINTEST = 0.9, 0.5, 0.3
_DOUBTFUL = 0.6  # A name with several senses, two letters in lower case, or a word cut short.
_SHORTEST_TRUNCATION, _MOST_COMPLETIONS = 5, 3

_WORD = re.compile(r"[^\W\d_]+|\d+")  # "CA125" and "CA 125" are the same two words.
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]|\\b[dlDL]['’]")  # Accents, joiners and elisions.
_VERB_ENDING = re.compile(r"(?<=\w{6})(?:ee?s?|er|ait|ant)$")  # "Convulsé" is the start of "convulsion".
_LINKING_WORDS = frozenset(["de", "du", "des", "le", "la", "les", "au", "aux", "son", "ses"])

_Phrase = tuple[str, ...]


class ClinicalVocabulary:
    """Finds concepts, each with a weight from 0 to 1. It reads no negation: "pas de diabète" names one."""

    def __init__(self, entries: Iterable[VocabularyEntry]) -> None:
        self._senses: dict[_Phrase, dict[str, bool]] = {}  # By concept, whether it needs capitals.
        self._links: dict[str, dict[str, float]] = {}
        self._names: dict[str, list[str]] = {}
        self._longest: dict[str, int] = {}  # Of the phrases that start with a word.
        for entry in entries:
            self._add(entry)
        self._single_words = sorted(phrase[0] for phrase in self._senses if len(phrase) == 1)
        self._reach = {concept: self._reached_from(concept) for concept in self._links}

    def __len__(self) -> int:
        return len(self._links)

    def in_text(self, text: str) -> dict[str, float]:
        """Returns the concepts that a passage names, with those above them: "Tahor" is also a statin."""
        return _strongest(
            (reached, weight * share)
            for concept, weight in self._named(text, truncations=False)
            for reached, share in self._reach[concept].items()
        )

    def in_question(self, question: str) -> dict[str, float]:
        """Returns the concepts that a question names, even by the start of a word, and no broader one."""
        return _strongest(self._named(question, truncations=True))

    def names_of(self, concept: str) -> Sequence[str]:
        return self._names.get(concept, ())

    def knows(self, word: str) -> bool:
        """Tells whether a word or a phrase is by itself the name of a concept."""
        return _phrase(word) in self._senses

    def starts_name(self, text: str) -> bool:
        """Tells whether a text opens with a concept's name of several words."""
        stems = _phrase(text)
        return any(stems[:length] in self._senses for length in range(2, len(stems) + 1))

    def _named(self, text: str, *, truncations: bool) -> Iterator[tuple[str, float]]:
        """Takes the longest name at each place, so that "hémoglobine glyquée" is not haemoglobin."""
        written = _words(text)
        stems = tuple(map(_stem, written))
        end = 0
        for start, stem in enumerate(stems):
            if start < end:
                continue
            for length in range(min(self._longest.get(stem, 0), len(stems) - start), 0, -1):
                senses = self._senses.get(stems[start : start + length])
                if senses and (found := _weighed(senses, "".join(written[start : start + length]))):
                    yield from found
                    end = start + length
                    break
            else:
                if truncations:
                    word = written[start].lower()
                    yield from self._completions(word) or self._completions(_VERB_ENDING.sub("", word))

    def _completions(self, start: str) -> list[tuple[str, float]]:
        if len(start) < _SHORTEST_TRUNCATION:
            return []
        words = self._single_words
        whole = words[bisect_left(words, start) : bisect_left(words, start + "\uffff")]
        concepts = sorted({concept for word in whole for concept in self._senses[word,]})
        return [(concept, _DOUBTFUL) for concept in concepts] if len(concepts) <= _MOST_COMPLETIONS else []

    def _add(self, entry: VocabularyEntry) -> None:
        concept = self._concept(entry.names[0], entry.joins)
        links = self._links.setdefault(concept, {})
        links |= {self._concept(name, entry.joins): _RELATED for name in entry.related}
        links |= {self._concept(name, entry.joins): _BROADER for name in entry.broader}
        self._names.setdefault(concept, []).extend(name.removesuffix("!") for name in entry.names)
        for name in entry.names:
            if phrase := _phrase(name):
                self._senses.setdefault(phrase, {}).setdefault(concept, name.endswith("!"))
                self._longest[phrase[0]] = max(self._longest.get(phrase[0], 0), len(phrase))

    def _concept(self, name: str, joins: bool) -> str:
        """Returns the name of a concept: the known one, if a site's list speaks of it in other words."""
        senses = self._senses.get(_phrase(name), {}) if joins else {}
        return next(iter(senses)) if len(senses) == 1 else name.removesuffix("!")

    def _reached_from(self, concept: str) -> dict[str, float]:
        reached, pending = {concept: 1.0}, [concept]
        while pending:
            lower = pending.pop()
            for upper, share in self._links.get(lower, {}).items():
                if (weight := reached[lower] * share) > reached.get(upper, _FAINTEST):
                    reached[upper] = weight
                    pending.append(upper)
        return reached


@lru_cache(maxsize=4)
def clinical_vocabulary(site_lists: tuple[Path, ...] = ()) -> ClinicalVocabulary:
    """Loads the shipped lists, then a site's own."""
    paths = (*sorted(SHIPPED_LISTS.glob("*.txt")), *site_lists)
    return ClinicalVocabulary(read_entries(paths))


def _weighed(senses: dict[str, bool], written: str) -> Sequence[tuple[str, float]]:
    capitals = written.isupper() or not (written.islower() or written.istitle())
    concepts = [concept for concept, needs_capitals in senses.items() if capitals or not needs_capitals]
    sure = len(concepts) == 1 and (len(written) > 2 or not written.islower())
    return [(concept, 1.0 if sure else _DOUBTFUL) for concept in concepts]


def _strongest(weights: Iterable[tuple[str, float]]) -> dict[str, float]:
    strongest: dict[str, float] = {}
    for concept, weight in weights:
        if weight > strongest.get(concept, 0):
            strongest[concept] = weight
    return strongest


def _phrase(name: str) -> _Phrase:
    return tuple(map(_stem, _words(name)))


def _words(text: str) -> list[str]:
    plain = _UNSEEN.sub("", normalize("NFKD", text)).replace("œ", "oe").replace("Œ", "OE")
    return [word for word in _WORD.findall(plain) if word.lower() not in _LINKING_WORDS]


def _stem(word: str) -> str:
    """Drops number and gender alone. A real stemmer would join "créatine" and "création"."""
    if len(word) <= 3 or (len(word) == 4 and word.isupper()):
        return word.lower()
    word = word.lower()
    if word.endswith("aux") and len(word) > 5:
        return word[:-3] + "al"
    word = word.removesuffix("s") if len(word) > 4 else word
    return word.rstrip("e") if len(word) > 4 else word
