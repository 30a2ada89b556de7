"""Measures how much of a reference set is hidden, and how much else. The result holds counts, never text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from paravent.evidence.evaluation_rates import Tally, rate
from paravent.evidence.evaluation_set import Example, ReferenceSet
from paravent.finding import Finding
from paravent.normalise import fold
from paravent.policies.schema import Policy

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
# Titles, small words and kinds of institution: they tell nobody apart. The titles are not taken from the
# detector's list: a word added there must not raise the score that judges it.
_MAY_STAY = re.compile(
    "m|mr|mrs|ms|mme|mlle|me|dr|pr|prof|monsieur|madame|mademoiselle|docteur|professeur|maitre|"
    "le|la|les|l|de|du|des|d|a|au|aux|en|et|the|of|ans|"
    "hopital|clinique|centre|hospitalier|universitaire|chu|ch|ehpad|hospital|clinic"
)
_KINDS = ("all", "direct", "quasi")


def mask_of(length: int, extents: Iterable[tuple[int, int]]) -> bytearray:
    mask = bytearray(length)
    for start, end in extents:
        mask[start:end] = b"\x01" * (end - start)
    return mask


def is_hidden(text: str, mask: bytearray, start: int, end: int) -> bool:
    """Tells whether all the letters and digits of the span are masked, apart from words that may stay."""
    words = list(WORD.finditer(text, start, end))
    telling = [word for word in words if not _MAY_STAY.fullmatch(fold(word[0]))]
    # A span that is nothing but "M." or "Le" is an initial or a surname.
    telling = telling or [word for word in words if len(word[0]) < 3]
    return all(0 not in mask[word.start() : word.end()] for word in telling)


def _tallies() -> dict[str, Tally]:
    return defaultdict(Tally)


@dataclass
class _Counts:
    """Keeps the tallies. Recall and precision are keyed by kind and by entity."""

    recall: dict[str, Tally] = field(default_factory=_tallies)
    precision: dict[str, Tally] = field(default_factory=_tallies)
    kept: dict[str, Tally] = field(default_factory=_tallies)
    documents: dict[str, Tally] = field(default_factory=_tallies)
    over_masking: Tally = field(default_factory=Tally)

    def add(self, example: Example, findings: Sequence[Finding], policy: Policy) -> None:
        hidden = [finding for finding in findings if finding.action != "keep"]
        self._add_recall(example, hidden, policy)
        if example.complete:
            self._add_false_alarms(example, hidden)

    def _add_recall(self, example: Example, hidden: list[Finding], policy: Policy) -> None:
        mask = mask_of(len(example.text), ((finding.start, finding.end) for finding in hidden))
        left = set()
        for span in example.spans:
            rule = policy.entities.get(span.label)
            kind = span.kind or (rule.kind if rule else "direct")
            found = is_hidden(example.text, mask, span.start, span.end)
            for key in ("all", kind, span.label):
                self.recall[key].add(found)
            is_kept = bool(rule and rule.action == "keep")
            for key in ("all", kind):
                self.kept[key].add(is_kept and not found)
            left |= set() if found else {kind}
        self.documents["clean"].add(not left)
        self.documents["without_direct"].add("direct" not in left)

    def _add_false_alarms(self, example: Example, hidden: list[Finding]) -> None:
        labelled = mask_of(len(example.text), ((span.start, span.end) for span in example.spans))
        judged = [finding for finding in hidden if finding.entity not in example.unlabelled]
        for finding in judged:
            for key in ("all", finding.kind, finding.entity):
                self.precision[key].add(1 in labelled[finding.start : finding.end])
        masked = mask_of(len(example.text), ((finding.start, finding.end) for finding in judged))
        for word in WORD.finditer(example.text):
            if 1 not in labelled[word.start() : word.end()]:
                self.over_masking.add(1 in masked[word.start() : word.end()])

    def summary(self) -> dict[str, Any]:
        return {
            "left": {
                kind: rate(each.total - each.count, each.total)
                for kind in _KINDS
                for each in [self.recall[kind]]
            },
            "left_on_purpose": {kind: self.kept[kind].rate() for kind in _KINDS},
            "recall": {kind: self.recall[kind].rate() for kind in _KINDS},
            "precision": {kind: self.precision[kind].rate() for kind in _KINDS},
            "documents_clean": self.documents["clean"].rate(),
            "documents_without_direct": self.documents["without_direct"].rate(),
            "over_masking": self.over_masking.rate(),
        }


def evaluate(
    reference: ReferenceSet, find: Callable[[str], Sequence[Finding]], policy: Policy, method: str
) -> dict[str, Any]:
    """Scores a detector on a reference set.

    What the policy keeps is left, like what is missed. Precision is counted on complete documents only."""
    overall = _Counts()
    by_type: dict[str, _Counts] = defaultdict(_Counts)
    for example in reference.examples:
        findings = find(example.text)
        overall.add(example, findings, policy)
        by_type[example.type].add(example, findings, policy)
    entities = sorted({*overall.recall, *overall.precision} - set(_KINDS))
    return {
        "version": 1,
        "method": method,
        "detectors": policy.detectors.model_dump(),
        "policy": policy.name,
        "reference": {
            "name": reference.name,
            "sha256": reference.sha256,
            "documents": len(reference.examples),
        },
        **overall.summary(),
        "kept_and_unlabelled": [
            name for name, rule in policy.entities.items() if rule.action == "keep" and name not in entities
        ],
        "by_entity": {
            entity: {"recall": overall.recall[entity].rate(), "precision": overall.precision[entity].rate()}
            for entity in entities
        },
        "by_document_type": {name: counts.summary() for name, counts in sorted(by_type.items())},
    }
