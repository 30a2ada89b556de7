"""Where a detector's guess is too weak to stop an answer or to spoil a tool. Known values never come here."""

import re

from paravent.detect.rule import GUESSED
from paravent.finding import Finding
from paravent.normalise import fold
from paravent.policies.words import word_list

_MODELS = ("tagger", "spacy", "huggingface")
_FAIRLY_SURE = 0.7
_OPENING = re.compile(r"(?:\A|[.!?]\s+|\n\s*)\Z")
_OTHER_AUTHORS = r"(?:[A-ZÀ-Ý][\w-]+(?:,| et| and) ){0,2}(?:Ma?c)?\Z"
_CITING = re.compile(
    rf"\b(?i:selon|d['’]après|according to|(?:travaux|étude|essai) d[e'’]) ?{_OTHER_AUTHORS}"
)
_NAMING = re.compile(
    r"\b(?i:(?:score|critère|règle|formule|équation|séquence|syndrome|signe|échelle|classification)s? d[e'’])"
    rf" ?{_OTHER_AUTHORS}"
)
_STUDY = re.compile(r"\b(?i:essais?|études?|trials?|randomis\w{1,4}|(?:dé)?montr(?:é|e|ent)|bénéfice)\b")
_ET_AL = re.compile(r",? et (?:al\b|coll\b|(?:de )?ses coll)")


def is_guess(finding: Finding) -> bool:
    """Says whether no title, label, shape or known value supports the finding."""
    is_weak = finding.source in ("rules", "repeat") and finding.score <= GUESSED
    return finding.source in _MODELS or (is_weak and finding.entity == "PERSON")


def may_be_no_one(finding: Finding, answer: str) -> bool:
    """Recognises an unlisted eponym, a cited author or trial, or a lone word that a model doubts."""
    if finding.entity != "PERSON" or not is_guess(finding):
        return False
    name, before = (
        fold(answer[finding.start : finding.end]),
        answer[max(finding.start - 64, 0) : finding.start],
    )
    is_given = name.split()[0] in word_list("given") and not before[-1:].isalpha()
    if is_given:
        return False
    if _NAMING.search(before):
        return finding.score < _FAIRLY_SURE or " " not in name
    is_study = answer[finding.start : finding.end].isupper() and bool(
        _STUDY.search(answer, max(finding.start - 40, 0), finding.end + 40)
    )
    is_doubted = finding.source in _MODELS and finding.score < _FAIRLY_SURE
    return " " not in name and bool(
        is_doubted or is_study or _CITING.search(before) or _ET_AL.match(answer, finding.end)
    )


def is_lone_guess(finding: Finding, text: str) -> bool:
    """Recognises a short form or a lower-case word that only a model suspects, and that is no given name.

    A capitalised word does not count: an earlier release may have left that surname in the index.
    """
    word = text[finding.start : finding.end]
    is_unmarked = word.isalpha() and (word.islower() or (word.isupper() and len(word) < 5))
    return finding.source in _MODELS and is_unmarked and fold(word) not in word_list("given")


def is_opening_verb(finding: Finding, description: str) -> bool:
    written = description[finding.start : finding.end]
    opens = _OPENING.search(description, max(finding.start - 4, 0), finding.start)
    is_one_word = written.istitle() and " " not in written and description.startswith(" ", finding.end)
    return is_guess(finding) and bool(opens) and is_one_word
