"""The topic of a question: its words, each with the clinical concept that it is part of."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from paravent.alias_format import placeholders
from paravent.dates import MONTHS
from paravent.retrieval.intent import Intent, type_named
from paravent.retrieval.periods import Period
from paravent.retrieval.vocabulary import ClinicalVocabulary
from paravent.retrieval.words import ASKED_LETTER, WORD, Stems, concept_term, unaccented

CountTokens = Callable[[list[str]], list[int]]

_FREQUENT, _VAGUE = 0.5, 0.25
_PHRASE_REACH = 4  # A concept's name has no more words on either side of one of its own.
# They say when, or that this is a question, and not what about.
_NO_TOPIC = re.compile(
    r"derniere?s?|dernierement|actuel\w*|recente?s?|recemment|maintenant|moment|aujourd|hui|desormais|toujours|encore|"
    r"evolution|evolue\w*|historique|chronologie|liste[rz]?|tou[st]|toutes?|depuis|avant|apres|auparavant|lors|"
    r"pendant|entre|fois|deja|eu|eue|ont|avait|avoir|etre|fait|faite|plus|combien|quand|comment|notion|patiente?|"
    r"dossier|moi|donne[rz]?|peux|tu|vous|je|nous|ca|cela|passe|sous|prend|automne|hiver|printemps|"
    + "|".join(word for word in MONTHS if len(word) > 3 and word != "sept")
)
# They say which side of the topic is wanted, and a record seldom uses them for it.
_VAGUE_WORDS = re.compile(
    r"doses?|posologies?|resultats?|valeurs?|taux|chiffres?|dates?|causes?|raisons?|motifs?|pourquoi|types?|scores?|"
    r"premiere?s?|initiale?s?|recue?s?|antecedents?|atcd|jours?|cours|mois|ans?|annees?|niveau|dosages?|prevue?s?"
)
# How a record gives a reason.
_REASONS = (
    "raison cause devant car suite secondaire attribue lie imputable explique declenchant motif indication"
)
_ASKS_WHY = re.compile(r"pourquoi|causes?|raisons?|motifs?|origine|etiologie")


@dataclass(frozen=True, repr=False)
class Facet:
    """Holds one word of a question. A text has it if it has the word, a kindred word or one of `terms`."""

    word: str
    worth: float  # Less than 1 for a word that says little.
    terms: dict[int, float]  # Each with how surely it stands for the word.
    concepts: dict[str, float] = field(default_factory=dict)
    type: str | None = None  # Of the documents that report what it names.
    hints: Collection[int] = ()  # Terms that are only akin to it: a word of a synonym, a broader concept.
    is_alias: bool = False  # It means something in the subject's own record alone.


@dataclass(frozen=True, repr=False)
class ReadQuestion:
    topic: Sequence[Facet]
    intent: Intent = "fact"
    periods: Sequence[Period] = ()
    earlier_topic: Sequence[Facet] = ()  # Of the turns before it.
    earlier_share: float = 0  # How much that counts, from 0 to 1.

    def names(self, concept: str) -> bool:
        return any(concept in facet.concepts for facet in self.topic)


def read_topic(
    text: str, aliases: Collection[str], vocabulary: ClinicalVocabulary, count_tokens: CountTokens, mask: str
) -> list[Facet]:
    """Reads a pseudonymised question. `aliases` are those of its aliases that are worth looking for."""
    plain, stems = unaccented(placeholders(mask).sub(" ", text)), Stems()
    written, frequent = WORD.findall(plain), frequent_words(text, count_tokens)
    facets: dict[object, Facet] = {}
    for place, word in enumerate(each.lower() for each in written):
        concepts = _concepts_at(written, place, vocabulary)
        # "SA" and "AU" are no empty words in capitals.
        if (not stems[word] or _NO_TOPIC.fullmatch(word)) and not (concepts and written[place].isupper()):
            continue
        worth = (
            _VAGUE if _VAGUE_WORDS.fullmatch(word) else 1 if concepts or word not in frequent else _FREQUENT
        )
        terms = {concept_term(concept): weight for concept, weight in concepts.items()}
        # Where the word stands without its concept, it means something else: "hémoglobine glyquée".
        terms[stems[word]] = 0.75 if max(concepts.values(), default=0) == 1 else 1
        if _ASKS_WHY.fullmatch(word):
            terms = {stems[each]: 1 for each in _REASONS.split()} | terms
        facets.setdefault(
            (stems[word], *concepts),
            Facet(word, worth, terms, concepts, type_named(word), _hints(concepts, vocabulary, stems)),
        )
    lettered = [Facet("", 1, {term: 1}) for term in stems.lettered(plain, ASKED_LETTER)]
    return [*facets.values(), *lettered, *(Facet("", 1, {hash(name): 1}, is_alias=True) for name in aliases)]


def frequent_words(question: str, count_tokens: CountTokens) -> set[str]:
    """Returns the words that the embedder's vocabulary holds whole. One record is too small to show that
    "retour" says less than "MoCA": each may occur in it once."""
    words = [word for word in set(WORD.findall(question.lower())) if len(word) > 3 and word.isalpha()]
    return {unaccented(word) for word, tokens in zip(words, count_tokens(words), strict=True) if tokens == 1}


def _hints(concepts: Collection[str], vocabulary: ClinicalVocabulary, stems: Stems) -> set[int]:
    names = " ".join(name for concept in concepts for name in vocabulary.names_of(concept))
    words = {stems[word] for word in WORD.findall(unaccented(names).lower()) if len(word) > 3}
    return words | {concept_term(above) for concept in concepts for above in vocabulary.in_text(concept)}


def _concepts_at(words: Sequence[str], place: int, vocabulary: ClinicalVocabulary) -> dict[str, float]:
    """Returns the concepts that this word names, alone or with those around it."""
    before, after = words[max(place - _PHRASE_REACH, 0) : place], words[place + 1 : place + 1 + _PHRASE_REACH]
    named = vocabulary.in_question(" ".join([*before, words[place], *after]))
    if not named:
        return {}
    others = vocabulary.in_question(" ".join([*before, "0", *after]))
    alone = vocabulary.in_question(words[place])
    return {concept: weight for concept, weight in named.items() if concept not in others or concept in alone}
