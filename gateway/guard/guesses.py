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
_ET_AL = re.compile(r",? et (?:al\b|coll\b|(?:de )?ses coll)")


def is_guess(finding: Finding) -> bool:
    """Says whether no title, label, shape or known value supports the finding."""
    is_weak = finding.source in ("rules", "repeat") and finding.score <= GUESSED
    return finding.source in _MODELS or (is_weak and finding.entity == "PERSON")


def may_be_no_one(finding: Finding, answer: str) -> bool:
    """Recognises an unlisted eponym, a cited author ("selon Bazett"), or a lone word that a model doubts."""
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
    is_doubted = finding.source in _MODELS and finding.score < _FAIRLY_SURE
    return " " not in name and bool(is_doubted or _CITING.search(before) or _ET_AL.match(answer, finding.end))


def is_opening_verb(finding: Finding, description: str) -> bool:
    written = description[finding.start : finding.end]
    opens = _OPENING.search(description, max(finding.start - 4, 0), finding.start)
    is_one_word = written.istitle() and " " not in written and description.startswith(" ", finding.end)
    return is_guess(finding) and bool(opens) and is_one_word
