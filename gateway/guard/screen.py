"""What the guard sees in a text: identifiers to hide going in, and residue coming out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from paravent.detect.models import rule_analyser, taggers
from paravent.finding import Finding, Known
from paravent.guard.deadline import within_deadline
from paravent.guard.guesses import is_guess, is_opening_verb, may_be_no_one
from paravent.guard.pieces import Page, Piece
from paravent.names import full_name
from paravent.normalise import fold, folded_words
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.spans import within
from paravent.transform.rewrite import rewrite
from paravent.verify.verdict import Residue, Verdict, united

_AFTER_BACKSLASH = re.compile(r"\\([nrt][^\W\d_]{2,})")


@dataclass(frozen=True)
class Reading:
    residues: list[Residue]  # Sorted, and apart.
    passed: Counter[str]  # The quasi-identifiers that may stay, by type.


class Screen:
    def __init__(self, pseudonymiser: Pseudonymiser, scope: Scope) -> None:
        self.pseudonymiser = pseudonymiser
        self.policy = pseudonymiser.policy
        self.scope = scope
        self._of_record = set(scope.known())
        self._guessed: set[str] = set()  # Lone words of the prompt, hidden on a model's word alone.

    def learn(self, known: Sequence[Known]) -> None:
        self.scope = replace(self.scope, declared=list(dict.fromkeys([*self.scope.declared, *known])))

    def find(self, page: Page, scope: Scope | None = None) -> list[Finding]:
        """What the policy hides."""
        scope = scope or self.scope
        findings = [
            each for each in self._detect(_with_whole_names(page, scope), scope) if each.action != "keep"
        ]
        if not any(piece.is_code or piece.role == "schema" for piece in page.pieces):
            return findings
        return [
            replace(finding, start=start + finding.start, end=start + finding.end)
            for piece, (start, end) in zip(page.pieces, page.spans, strict=True)
            for finding in within(findings, start, end)
            if not self._is_programming(finding, piece)
        ]

    def hide(self, page: Page, findings: Sequence[Finding]) -> Page:
        """Piece by piece, in order, so that a later turn never changes the aliases of an earlier one."""
        table, subject = self.scope.table, self.scope.subject
        names = (fold(page.text[each.start : each.end]) for each in findings if is_guess(each))
        self._guessed |= {name for name in names if " " not in name}
        return page.rewritten(
            [
                rewrite(piece.text, within(findings, *span), self.policy, table, subject).text
                for piece, span in zip(page.pieces, page.spans, strict=True)
            ]
        )

    def verify(self, text: str) -> Verdict:
        return self.pseudonymiser.verifier.inspect(text, self.scope.subject, self.scope.known(text))

    def read(self, page: Page) -> Reading:
        """Detector and verifier united: direct identifiers, their shapes, and the subject's known values."""
        text, strict = page.text, self.policy.guard.quasi == "block"
        spellings = text if text == page.written else f"{text}\n{page.written}"  # See _with_whole_names.
        known = [item for item in self.scope.known(spellings) if self._binds_the_answer(item)]
        values = {tuple(folded_words(item.value)) for item in known}
        verdict = self.pseudonymiser.verifier.inspect(text, self.scope.subject, known, quasi_shapes=strict)
        residues, passed = list(verdict.residues), Counter[str]()
        for finding in self.find(page, replace(self.scope, declared=known, declared_only=True)):
            is_known = tuple(folded_words(text[finding.start : finding.end])) in values
            is_direct = finding.kind == "direct" and not may_be_no_one(finding, text)
            if strict or is_known or is_direct or finding.action == "block":
                residues.append(Residue(finding.start, finding.end, finding.entity, certain=False))
            else:
                passed[finding.entity] += 1
        return Reading(united(residues), passed)

    def is_direct(self, known: Known) -> bool:
        rule = self.policy.entities.get(known.entity)
        return rule is None or rule.kind == "direct"

    def _binds_the_answer(self, known: Known) -> bool:
        """The model never saw what the prompt hid. If it writes the same town or word, that is chance."""
        return known in self._of_record or (self.is_direct(known) and fold(known.value) not in self._guessed)

    def _is_programming(self, finding: Finding, piece: Piece) -> bool:
        """Models have learnt French prose, and take max_results or the "Search" of a tool for a name."""
        written = piece.text[finding.start : finding.end]
        if piece.is_code:
            return is_guess(finding) or fold(written) in self._guessed
        return piece.role == "schema" and is_opening_verb(finding, piece.text)

    def _detect(self, text: str, scope: Scope) -> list[Finding]:
        # Loading, and a first download, are not on the clock.
        rule_analyser()
        taggers(self.policy.detectors)
        detect = partial(self.pseudonymiser.find, text, scope, has_aliases=True)
        return within_deadline(detect, self.policy.guard.timeout_seconds)


def masked(text: str, start: int, residues: Sequence[Residue], mask: str) -> str:
    """`text` lies at `start` in what the residues were found in."""
    parts: list[str] = []
    copied = 0
    for residue in within(residues, start, start + len(text)):
        parts += text[copied : residue.start], mask
        copied = residue.end
    return "".join([*parts, text[copied:]])


def _with_whole_names(page: Page, scope: Scope) -> str:
    """In the path dossiers\\renaud.pdf, what looks like an escape is the start of a known name."""
    if not (words := list(_AFTER_BACKSLASH.finditer(page.written))):
        return page.text
    people = [known.value for known in scope.known() if known.entity == "PERSON"]
    names = {*folded_words(" ".join([*people, full_name(scope.subject) if scope.subject else ""]))}
    characters = list(page.text)
    for word in words:
        if fold(word[1]) in names:
            characters[word.start(1)] = word[1][0]
    return "".join(characters)
