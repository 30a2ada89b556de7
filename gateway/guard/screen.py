"""What the guard sees in a text: identifiers to hide going in, and residue coming out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from paravent.detect.rule import GUESSED
from paravent.finding import Finding, Known
from paravent.guard.day_counts import without_day_counts
from paravent.guard.deadline import within_deadline
from paravent.guard.fragments import Fragment, Layout
from paravent.guard.guesses import is_guess, is_opening_verb, may_be_no_one
from paravent.guard.name_slots import likely_names, trimmed
from paravent.names import full_name
from paravent.normalise import fold, folded_words
from paravent.pseudonymiser import Draft, Pseudonymiser, Scope
from paravent.spans import Range, range_of, within, without
from paravent.transform.rewrite import Rewritten, rewrite
from paravent.verify.verdict import Residue, united

NAME_SLOT = "name slot"  # The rule of a finding that only its place makes a name.

_AFTER_BACKSLASH = re.compile(r"\\([nrt][^\W\d_]{2,})")


@dataclass(frozen=True)
class Inspection:
    residues: list[Residue]  # Sorted, and apart.
    passed: Counter[str]  # The quasi-identifiers that may stay, by type.


class Screen:
    def __init__(self, pseudonymiser: Pseudonymiser, scope: Scope) -> None:
        self.pseudonymiser = pseudonymiser
        self.policy = pseudonymiser.policy
        self.scope = scope
        self._of_record = set(scope.known())
        self._guessed: set[str] = set()  # Lone words of the prompt, hidden on a model's word alone.
        self._plain_words = {*folded_words(" ".join(self.policy.keep_words))}

    def note_passages(self, text: str) -> None:
        """Notes the words that the record's passages show in clear: in a question, they are no names."""
        self._plain_words.update(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", fold(text)))

    def is_plain(self, written: str) -> bool:
        return any(word in self._plain_words for word in fold(written).split())

    def with_likely_names(self, layout: Layout, findings: Sequence[Finding]) -> list[Finding]:
        """Adds the unknown words that a question puts in a person's place, wherever else they occur too."""
        text, rule = layout.text, self.policy.entities["PERSON"]
        names = {
            fold(text[start + low : start + high])
            for fragment, (start, end) in zip(layout.fragments, layout.spans, strict=True)
            if fragment.role == "text"
            for low, high in likely_names(text[start:end], self._plain_words)
        }
        if not names or rule.action == "keep":
            return list(findings)
        any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        guesses = [
            Finding(*match.span(), "PERSON", rule.kind, rule.action, GUESSED, "rules", NAME_SLOT)
            for match in re.finditer(rf"(?<!\w)(?:{any_name})(?!\w)", fold(text))
        ]
        places = [*map(range_of, guesses)]
        findings = [each for each in findings if not _overruns(each, places, text)]
        # A model may have taken the name for something that the policy keeps, such as a profession.
        settled = (range_of(each) for each in findings if each.action != "keep" or not is_guess(each))
        added = [guess for guess in without(guesses, settled, text) if not self.scope.clears(text, guess)]
        rest = without(findings, map(range_of, added), text)
        return sorted([*rest, *added], key=lambda finding: finding.start)

    def learn(self, known: Sequence[Known]) -> None:
        self.scope = replace(self.scope, declared=list(dict.fromkeys([*self.scope.declared, *known])))

    def find(self, layout: Layout, scope: Scope | None = None) -> list[Finding]:
        """Detects against the clock, and drops the guesses about a programmer's words."""
        scope = scope or self.scope
        findings = self._detect(_with_whole_names(layout, scope), scope)
        if not any(fragment.is_code or fragment.role == "schema" for fragment in layout.fragments):
            return findings
        return [
            replace(finding, start=start + finding.start, end=start + finding.end)
            for fragment, (start, end) in zip(layout.fragments, layout.spans, strict=True)
            for finding in within(findings, start, end)
            if not self._is_programming(finding, fragment)
        ]

    def settle(
        self,
        layout: Layout,
        findings: Sequence[Finding],
        admit: Callable[[Sequence[Finding]], None],
        *,
        day_counts: bool = True,
    ) -> tuple[list[str], Draft]:
        """Returns each fragment's new text, and the draft. `admit` may refuse what it hides."""
        texts: list[str] = []

        # Fragments are rewritten in order, and again only to hide more, so that a later turn does not change
        # the aliases of an earlier one.
        @cache
        def part(text: str, place: int, *hidden: Finding) -> Rewritten:
            return self.rewritten(text, hidden, day_counts=day_counts)

        def hide(wanted: Sequence[Finding]) -> Rewritten:
            hidden = [each for each in wanted if each.action != "keep"]
            admit(hidden)
            placed = zip(layout.fragments, layout.spans, strict=True)
            parts = [part(each.text, span[0], *within(hidden, *span)) for each, span in placed]
            texts[:] = (each.text for each in parts)
            return _joined(layout, parts)

        return texts, self.pseudonymiser.settle(
            layout.text, findings, self.scope, has_aliases=True, hide=hide
        )

    def rewritten(self, text: str, hidden: Sequence[Finding], *, day_counts: bool) -> Rewritten:
        """Replaces the findings of one fragment. The result is not verified.

        Without `day_counts`, a date becomes a plain alias: its J+n or its shift would give the others away.
        """
        names = (fold(text[each.start : each.end]) for each in hidden if is_guess(each))
        self._guessed.update(name for name in names if " " not in name)
        if day_counts:
            return rewrite(text, hidden, self.policy, self.scope.table, self.scope.subject)
        plain = [replace(each, action="alias") if each.action == "shift" else each for each in hidden]
        rewritten = rewrite(text, plain, self.policy, self.scope.table, self.scope.subject)
        return without_day_counts(rewritten, (each.action == "alias" for each in plain))

    def read(self, layout: Layout) -> Inspection:
        """Finds what an answer may not carry: direct identifiers, their shapes, and known values."""
        text, strict = layout.text, self.policy.guard.quasi == "block"
        spellings = text if text == layout.written else f"{text}\n{layout.written}"  # See _with_whole_names.
        known = [item for item in self.scope.known(spellings) if self._binds_the_answer(item)]
        values = {tuple(folded_words(item.value)) for item in known}
        scope = replace(self.scope, declared=known, declared_only=True)
        findings = self.find(layout, scope)
        verdict = self.pseudonymiser.verify(text, findings, scope, has_aliases=True, quasi_shapes=strict)
        residues, passed = list(verdict.residues), Counter[str]()
        for finding in (each for each in findings if each.action != "keep"):
            is_known = tuple(folded_words(text[finding.start : finding.end])) in values
            is_direct = finding.kind == "direct" and not may_be_no_one(finding, text)
            if strict or is_known or is_direct or finding.action == "block":
                residues.append(Residue(finding.start, finding.end, finding.entity, certain=False))
            else:
                passed[finding.entity] += 1
        return Inspection(united(residues), passed)

    def is_direct(self, known: Known) -> bool:
        rule = self.policy.entities.get(known.entity)
        return rule is None or rule.kind == "direct"

    def _binds_the_answer(self, known: Known) -> bool:
        # The model never saw what the prompt hid. If it writes the same town or word, that is chance.
        return known in self._of_record or (self.is_direct(known) and fold(known.value) not in self._guessed)

    def _is_programming(self, finding: Finding, fragment: Fragment) -> bool:
        # Models have learnt French prose, and take max_results or the "Search" of a tool for a name.
        written = fragment.text[finding.start : finding.end]
        if fragment.is_code:
            return is_guess(finding) or fold(written) in self._guessed
        return fragment.role == "schema" and is_opening_verb(finding, fragment.text)

    def _detect(self, text: str, scope: Scope) -> list[Finding]:
        self.pseudonymiser.detector.load()  # Loading, and a first download, are not on the clock.
        detect = partial(self.pseudonymiser.find, text, scope, has_aliases=True)
        return within_deadline(detect, self.policy.guard.timeout_seconds)


def masked(text: str, start: int, residues: Sequence[Residue], mask: str) -> str:
    """Masks the residues in `text`, which lies at `start` in what they were found in."""
    parts: list[str] = []
    copied = 0
    for residue in within(residues, start, start + len(text)):
        parts += text[copied : residue.start], mask
        copied = residue.end
    return "".join([*parts, text[copied:]])


def _overruns(finding: Finding, names: Sequence[Range], text: str) -> bool:
    """Tells whether a model took the word beside a name for a part of it."""
    is_name = finding.entity in ("PERSON", "ORGANIZATION") and is_guess(finding)
    return is_name and trimmed(text, range_of(finding), names) != range_of(finding)


def _joined(layout: Layout, parts: Sequence[Rewritten]) -> Rewritten:
    """Lays the rewritten fragments out again, so that the verifier reads what will really be sent."""
    sent = layout.rewritten([part.text for part in parts])
    ends = [
        (new_start + end, old_start + old_end)
        for part, (new_start, _), (old_start, _) in zip(parts, sent.spans, layout.spans, strict=True)
        for end, old_end in part.ends
    ]
    return Rewritten(sent.text, ends)


def _with_whole_names(layout: Layout, scope: Scope) -> str:
    """Puts back the first letter of a known name that looked like an escape, as in dossiers\\renaud.pdf."""
    if not (words := list(_AFTER_BACKSLASH.finditer(layout.written))):
        return layout.text
    people = [known.value for known in scope.known() if known.entity == "PERSON"]
    names = {*folded_words(" ".join([*people, full_name(scope.subject) if scope.subject else ""]))}
    characters = list(layout.text)
    for word in words:
        if fold(word[1]) in names:
            characters[word.start(1)] = word[1][0]
    return "".join(characters)
