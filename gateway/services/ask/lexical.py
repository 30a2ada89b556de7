"""Matching words (BM25 over French stems), which finds the drug name or the code that an embedder blurs.

Nothing of it is stored. A document's terms are drawn from its text once that is unsealed, and go with it.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize
from weakref import WeakKeyDictionary

import numpy as np
from Stemmer import Stemmer

from paravent.alias_format import ALIAS, DEFAULT_MASK, placeholders
from paravent.policies.titles import CIVIL
from paravent.store import StoredDocument

_K1, _B = 1.2, 0.75  # BM25's usual constants.
_FREQUENT_WEIGHT = 0.5
# Not an elided word. The same letter alone does count: "hépatite C", "vitamine D".
_WORD = re.compile(r"[^\W_]{2,}|[^\W_](?!['’])")
# "hépatite A", "lymphocytes T": these letters are also empty words, and count with the word before them.
_LETTERED = r" ([ATY])(?![\w'’-])"
_WRITTEN_LETTER, _ASKED_LETTER = re.compile(_LETTERED), re.compile(_LETTERED, re.IGNORECASE)
_LAST_WORD = re.compile(r"[^\W_]+\Z")
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]")  # Accents, soft hyphens and joiners.
_EMPTY_WORDS = (CIVIL - {"ms"}).union(  # "ms" is also a unit.
    _WORD.findall(
        "a au aux avec ce ces cet cette chez dans de des du elle en est et etait ete il la le les leur "
        "lui ne on ou par pas pour qu que quel quelle quelles quels qui quoi "
        "sa se ses son sont sur t un une y"
    )
)


class _Terms(NamedTuple):
    hashes: np.ndarray  # Of each term of the text, in order.
    lengths: np.ndarray  # Of each chunk, in terms.


# Weak, so that an entry lasts no longer than the store keeps its document open.
_TERMS: WeakKeyDictionary[StoredDocument, _Terms] = WeakKeyDictionary()


def frequent_words(question: str, count_tokens: Callable[[list[str]], list[int]]) -> list[str]:
    """Returns the words that the embedder's vocabulary holds whole. One record is too small to show that
    "dernier" says less than "MoCA": each may occur in it once."""
    words = [word for word in set(_WORD.findall(question.lower())) if len(word) > 3 and word.isalpha()]
    return [word for word, tokens in zip(words, count_tokens(words), strict=True) if tokens == 1]


def matches(
    question: str,
    aliases: Iterable[str],
    own: Sequence[StoredDocument],
    others: Sequence[StoredDocument],
    frequent: Collection[str] = (),
    mask: str = DEFAULT_MASK,
) -> np.ndarray:
    """Scores each chunk of `own`, then of `others`, from 0 to 1. `aliases` count in `own` alone, since the
    same alias stands for something else in another record."""
    stems = _Stems(mask)
    terms = [_terms_of(document, stems) for document in (*own, *others)]
    hashes = np.concatenate([each.hashes for each in terms])
    lengths = np.concatenate([each.lengths for each in terms])
    words = stems.of(question, _ASKED_LETTER)
    named = [hash(alias) for alias in aliases]

    places = np.flatnonzero(np.isin(hashes, np.array([*words, *named], dtype=np.int64)))
    own_terms = sum(len(each.hashes) for each in terms[: len(own)])
    places = places[(places < own_terms) | ~np.isin(hashes[places], np.array(named, dtype=np.int64))]
    if not len(places):
        return np.zeros(len(lengths))
    chunks = np.searchsorted(lengths.cumsum(), places, side="right")
    found, occurrences = np.unique(hashes[places], return_inverse=True)
    is_frequent = np.isin(found, np.array(stems.of(" ".join(frequent)), dtype=np.int64))
    return _bm25(occurrences, chunks, lengths, np.where(is_frequent, _FREQUENT_WEIGHT, 1))


def _bm25(terms: np.ndarray, chunks: np.ndarray, lengths: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Scores each chunk, given the term and the chunk of each occurrence. `worth` is by term."""
    total = len(lengths)
    pairs, counts = np.unique(terms * total + chunks, return_counts=True)
    terms, chunks = np.divmod(pairs, total)
    damping = _K1 * (1 - _B + _B * lengths[chunks] / lengths.mean())
    weights = (worth * _rarity(np.bincount(terms), total))[terms] * counts * (_K1 + 1) / (counts + damping)
    scores = np.bincount(chunks, weights, minlength=total)
    # Against the best chunk, unless that is short of one rare word: a common word alone is no full match.
    return np.asarray(scores / max(scores.max(), _rarity(np.array(1), total)))


def _rarity(chunks_with_term: np.ndarray, total: int) -> np.ndarray:
    return np.asarray(np.log1p((total - chunks_with_term + 0.5) / (chunks_with_term + 0.5)))


def _terms_of(document: StoredDocument, stems: "_Stems") -> _Terms:
    if document not in _TERMS:
        chunks = [
            stems.of(text) + [hash(a["name"]) for a in ALIAS.finditer(text)] for text in document.chunks
        ]
        hashes = np.fromiter(chain(*chunks), np.int64)
        _TERMS[document] = _Terms(hashes, np.fromiter(map(len, chunks), np.int64))
    return _TERMS[document]


class _Stems(dict[str, int]):
    """Serves one call. The stemmer's own cache is off: it would keep an erased record's words."""

    def __init__(self, mask: str) -> None:
        super().__init__(dict.fromkeys(_EMPTY_WORDS, 0))
        self._stem = Stemmer("french", maxCacheSize=0).stemWord
        self._placeholders = placeholders(mask)

    def of(self, text: str, lettered: re.Pattern[str] = _WRITTEN_LETTER) -> list[int]:
        # Coarser than `Normalised` and `fold`, which keep offsets and would double the time to open a record.
        plain = normalize("NFKD", self._placeholders.sub(" ", text))
        plain = _UNSEEN.sub("", plain).replace("œ", "oe").replace("Œ", "OE")
        terms = list(filter(None, map(self.__getitem__, _WORD.findall(plain.lower()))))
        for letter in lettered.finditer(plain):
            before = _LAST_WORD.search(plain, max(letter.start() - 40, 0), letter.start())
            if before and (stem := self[before[0].lower()]):
                terms.append(hash((stem, letter[1].lower())))
        return terms

    def __missing__(self, word: str) -> int:
        # People type without accents, so these go first, and the stemmer then leaves "opere(e)".
        hashed = self[word] = hash(self._stem(word).rstrip("e") or word)
        return hashed
