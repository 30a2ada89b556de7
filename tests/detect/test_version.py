"""The declared version of the rules stands for one set of results."""

import hashlib
import json
from datetime import date
from pathlib import Path

from paravent.detect.version import RULES_VERSION
from paravent.policies import words
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.transform.aliases import AliasTable
from tests.detect import corpus
from tests.detect.sentences import rules_alone

CORPUS = "594a149e47606247"
RESULTS = {"3bb88f87": "3bb88f870c796347"}


class FixedDate(date):
    """The century of a year written with two digits depends on today."""

    @classmethod
    def today(cls):
        return cls(2026, 12, 1)


def digest(content):
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def cases():
    """Returns (policy, text, subject). The tagger is left out: its scores vary with the processor."""
    templates = list(corpus.filled_templates())
    return [
        *(("strict" if number % 2 else "hds", text, None) for number, text in enumerate(templates)),
        *(("strict", text, None) for text in corpus.rule_sentences()),
        *((policy, *record) for policy in ("hds", "mask", "business") for record in corpus.records()),
    ]


def results(pseudonymiser, text, subject):
    """Returns what is found and written, and what the verifier says of the output and of the clear text."""
    scope = Scope(AliasTable(lambda *parts: digest(parts)), subject)
    missed = pseudonymiser.apply(text, [], scope)
    findings = pseudonymiser.find(text, scope)
    draft = pseudonymiser.apply(text, findings, scope)
    return [
        [(each.start, each.end, each.entity, each.action, each.score, each.source) for each in findings],
        draft.unverified,
        [(each.start, each.end, each.entity, each.certain) for each in draft.verdict.residues],
        [(each.start, each.end, each.entity, each.certain) for each in missed.verdict.residues],
    ]


def word_lists():
    names = sorted(path.stem for path in Path(words.__file__).parent.glob("*.txt"))
    return {name: sorted(words.word_list(name)) for name in names}


def test_results_change_only_with_the_version(monkeypatch):
    monkeypatch.setattr("paravent.dates.date", FixedDate)
    inputs = cases()
    pseudonymisers = {name: Pseudonymiser(rules_alone(name)) for name in {case[0] for case in inputs}}
    read = digest([text for _, text, _ in inputs])
    found = digest([word_lists(), [results(pseudonymisers[name], *case) for name, *case in inputs]])
    assert read == CORPUS, (
        f'The corpus changed: set CORPUS to "{read}" in this file. If no rule changed with it, also set '
        f'RESULTS["{RULES_VERSION}"] to "{found}". Otherwise run this test again, for the new version.'
    )
    assert RESULTS.get(RULES_VERSION) == found, (
        "Detecting, rewriting or verifying gives other results, or a word list changed. If that is meant, "
        f'raise the version: set RULES_VERSION to "{found[:8]}" in gateway/detect/version.py, and RESULTS to '
        f'{{"{found[:8]}": "{found}"}} in this file. Then run `python -m benchmarks.detection DATA --write`.'
    )
