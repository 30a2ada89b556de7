"""The words of a French text, in the form in which they are compared."""

import re
from unicodedata import normalize

from Stemmer import Stemmer

from paravent.policies.titles import CIVIL

# Not an elided word. The same letter alone does count: "hépatite C", "vitamine D".
WORD = re.compile(r"[^\W_]{2,}|[^\W_](?!['’])")
# "hépatite A", "lymphocytes T": these letters are also empty words, and count with the word before them.
_LETTERED = r" ([ATY])(?![\w'’-])"
WRITTEN_LETTER, ASKED_LETTER = re.compile(_LETTERED), re.compile(_LETTERED, re.IGNORECASE)
_LAST_WORD = re.compile(r"[^\W_]+\Z")
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]")  # Accents, soft hyphens and joiners.
_EMPTY_WORDS = (CIVIL - {"ms"}).union(  # "ms" is also a unit.
    WORD.findall(
        "a au aux avec ce ces cet cette chez dans de des du elle en est et etait ete il la le les leur "
        "lui ne on ou par pas pour qu que quel quelle quelles quels qui quoi "
        "sa se ses son sont sur t un une y"
    )
)


def unaccented(text: str) -> str:
    # Coarser than `Normalised` and `fold`, which keep offsets and would double the time to open a record.
    plain = _UNSEEN.sub("", normalize("NFKD", text))
    return plain.replace("œ", "oe").replace("Œ", "OE").replace("’", "'")


class Stems(dict[str, int]):
    """Hashes the stem of a word, or gives 0 for an empty word. One serves one call, and the stemmer's own
    cache is off: either would keep an erased record's words."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(_EMPTY_WORDS, 0))
        self._stem = Stemmer("french", maxCacheSize=0).stemWord

    def __missing__(self, word: str) -> int:
        # People type without accents, so these go first, and the stemmer then leaves "opere(e)".
        stem = self._stem(word).rstrip("e") or word
        # Too short a stem joins strangers, such as "dose" and "dos".
        hashed = self[word] = hash(stem if len(stem) > 3 else word.removesuffix("s") if word[4:] else word)
        return hashed

    def lettered(self, plain: str, letters: re.Pattern[str]) -> list[int]:
        """Returns a term for each letter that qualifies the word before it."""
        terms = []
        for letter in letters.finditer(plain):
            before = _LAST_WORD.search(plain, max(letter.start() - 40, 0), letter.start())
            if before and (stem := self[before[0].lower()]):
                terms.append(hash((stem, letter[1].lower())))
        return terms


def concept_term(concept: str) -> int:
    return hash(("concept", concept))
