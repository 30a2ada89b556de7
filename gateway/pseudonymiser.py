"""Detect, rewrite, verify: the one path from clear text to text that may leave."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from paravent.alias_format import OLD_AGE, find_aliases
from paravent.deadline import checkpoint
from paravent.detect.detector import Detector
from paravent.errors import BlockedError
from paravent.finding import Finding, Known, SafeText
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.spans import Cover, Range, range_of, within, without
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.rewrite import Rewritten, rewrite
from paravent.transform.spellings import Place, keep_spelling
from paravent.verify.verdict import Residue, Verdict
from paravent.verify.verifier import Verifier

_SURE_SOURCES = ("rules", "site", "presidio")
_GENERALISED_YEAR = re.compile(r"\[(?:19|20)\d\d\]")
_PINNING_SOURCES = ("reviewer", "verifier", "lookalike")

Hide = Callable[[Sequence[Finding]], Rewritten]  # For a text that is rewritten part by part.


@dataclass(frozen=True)
class Scope:
    """Says whose text this is: the aliases to use, and what is known before reading it."""

    table: AliasTable
    subject: Subject | None = None
    declared: Sequence[Known] = ()
    declared_only: bool = False  # The table's own values are not looked for.
    reference: bool = False  # The text is about nobody, so its years and public phone numbers stay.

    def known(self, text: str | None = None) -> list[Known]:
        return [*self.declared, *(() if self.declared_only else self.table.known(text))]

    def clears(self, text: str, span: Finding | Residue) -> bool:
        return self.table.cleared.allow(text, span.start, span.end, span.entity, self.subject)


@dataclass(frozen=True)
class Draft:
    """Holds a rewritten text and its verdict. Offsets, those of the verdict too, are in the original text."""

    unverified: str = field(repr=False)
    findings: Sequence[Finding]
    verdict: Verdict
    ends: Sequence[tuple[int, int]] = ()  # As in `Rewritten`.

    def edits(self) -> list[tuple[int, int, str]]:
        """Returns (start, end, replacement), for a writer that changes a document in place."""
        text = self.text
        return [(found.start, found.end, text[start:end]) for found, start, end in self.replacements()]

    def replacements(self) -> Iterator[tuple[Finding, int, int]]:
        """Yields each hidden finding, with the start and end of what replaced it."""
        hidden = (finding for finding in self.findings if finding.action != "keep")
        for finding, ((reached, copied), (end, _)) in zip(hidden, pairwise(self.ends), strict=True):
            yield finding, reached + finding.start - copied, end

    @property
    def text(self) -> SafeText:
        if self.verdict.residues:
            raise BlockedError(
                f"Blocked: the verifier still finds {self.verdict.describe()} after pseudonymisation. "
                "Remove it from the text, or ingest the document and settle it with `paravent review`."
            )
        return SafeText(self.unverified)


class Pseudonymiser:
    def __init__(self, policy: Policy, settings: Settings | None = None) -> None:
        self.policy = policy
        self.detector = Detector(policy, settings)
        self.verifier = Verifier(policy)
        self.labels = {rule.label for rule in policy.entities.values()}

    def find(self, text: str, scope: Scope, *, has_aliases: bool = False) -> list[Finding]:
        """Detects identifiers. `has_aliases` is for prompts and answers, where clearances also hold.

        In a source document, what looks like an alias is not one, and is hidden like any other number so
        that it can never be restored to someone else's value.
        """
        findings = self.detector.find(text, scope.subject, scope.known(text), reference=scope.reference)
        aliases = [(alias.start, alias.end) for alias in find_aliases(text, self.labels)]
        if has_aliases:
            findings = without(findings, aliases + self._fixed_replacements(text), text)
            return [each for each in findings if each.action == "block" or not scope.clears(text, each)]
        return self.also_hiding(findings, [(*alias, "OTHER_ID") for alias in aliases], text, "lookalike")

    def find_together(self, parts: Sequence[str], scope: Scope) -> list[list[Finding]]:
        """Reads pages and chunks as one text: a name on the first is hidden on the last."""
        findings = self.find("\n".join(parts), scope)
        starts = accumulate((len(part) + 1 for part in parts), initial=0)
        return [within(findings, start, following - 1) for start, following in pairwise(starts)]

    def apply(
        self, text: str, findings: Sequence[Finding], scope: Scope, cleared: Sequence[Range] = ()
    ) -> Draft:
        """Hides and verifies a document. `cleared` has what a reviewer dismissed, which the table remembers
        if the document passes. A certain residue cannot be dismissed."""
        draft, dismissed = self._draft(text, findings, scope), Cover(cleared)
        left = [
            each for each in draft.verdict.residues if each.certain or not dismissed.holds(*range_of(each))
        ]
        # Clearing a whole text at once is no judgement on any value in it.
        if cleared and not left and not dismissed.holds(0, len(text)):
            suspects = [*map(range_of, draft.verdict.residues), *map(range_of, self.find(text, scope))]
            scope.table.cleared.add(text, [*cleared, *(each for each in suspects if dismissed.holds(*each))])
        scope.table.cleared.withdraw(text, (range_of(each) for each in findings if each.action != "keep"))
        return replace(draft, verdict=Verdict(left))

    def settle(
        self,
        text: str,
        findings: Sequence[Finding],
        scope: Scope,
        *,
        has_aliases: bool = False,
        hide: Hide | None = None,
    ) -> Draft:
        """Hides and verifies text that cannot wait for a reviewer: each doubt is hidden too, and the result
        verified again. A certain residue shows that detection failed, and is left to block the text."""
        draft = self._draft(text, findings, scope, has_aliases, hide)
        if draft.verdict.level != "review":
            return draft
        doubts = [(residue.start, residue.end, residue.entity) for residue in draft.verdict.residues]
        return self._draft(
            text, self.also_hiding(findings, doubts, text, "verifier"), scope, has_aliases, hide
        )

    def pseudonymise(self, text: str, scope: Scope, *, has_aliases: bool = False) -> SafeText:
        findings = self.find(text, scope, has_aliases=has_aliases)
        return self.settle(text, findings, scope, has_aliases=has_aliases).text

    def keep_spellings(
        self, text: str, draft: Draft, scope: Scope, names: Mapping[Finding, str | None] | None = None
    ) -> list[Place]:
        """Puts in the table how `text` wrote each hidden value. `names` has those already there."""
        places = []
        for finding, start, end in draft.replacements():
            if names and finding in names:
                name = names[finding]
            else:
                written, replacement = text[finding.start : finding.end], draft.text[start:end]
                name = keep_spelling(written, replacement, finding.entity, self.policy, scope.table)
            places.append(Place(start, end, name, finding.entity, finding.source in _PINNING_SOURCES))
        return places

    def verify(
        self,
        text: str,
        findings: Sequence[Finding],
        scope: Scope,
        rewritten: Rewritten | None = None,
        *,
        has_aliases: bool = False,
        quasi_shapes: bool = True,
    ) -> Verdict:
        """Says what is left in `rewritten`, or else in `text` as it is. The offsets are those of `text`."""
        rewritten = rewritten or Rewritten(text, [(0, 0)])
        seen = self.verifier.inspect(
            rewritten.text,
            scope.subject,
            scope.known(text),
            quasi_shapes=quasi_shapes,
            reference=scope.reference,
        )
        # A company number that the policy keeps still has the shape of some number.
        kept = Cover(range_of(f) for f in findings if f.action == "keep" and f.source in _SURE_SOURCES)

        def is_settled(doubt: Residue) -> bool:
            is_kept = doubt.entity == "OTHER_ID" and kept.holds(doubt.start, doubt.end)
            return is_kept or (has_aliases and scope.clears(text, doubt))

        original = rewritten.original_offset
        residues = (
            replace(each, start=original(each.start), end=original(each.end)) for each in seen.residues
        )
        return Verdict([each for each in residues if each.certain or not is_settled(each)])

    def also_hiding(
        self, findings: Sequence[Finding], spans: Iterable[tuple[int, int, str]], text: str, source: str
    ) -> list[Finding]:
        """Adds `spans` to the findings. They are (start, end, entity), and do not overlap one another."""
        added = []
        for start, end, entity in sorted(spans):
            rule = self.policy.entities[entity]
            action = "mask" if rule.action == "keep" else rule.action
            added.append(Finding(start, end, entity, rule.kind, action, 1.0, source))
        rest = without(findings, map(range_of, added), text)
        return sorted([*rest, *added], key=lambda finding: finding.start)

    def _draft(
        self,
        text: str,
        findings: Sequence[Finding],
        scope: Scope,
        has_aliases: bool = False,
        hide: Hide | None = None,
    ) -> Draft:
        checkpoint()
        rewritten = (
            hide(findings) if hide else rewrite(text, findings, self.policy, scope.table, scope.subject)
        )
        verdict = self.verify(text, findings, scope, rewritten, has_aliases=has_aliases)
        return Draft(rewritten.text, findings, verdict, rewritten.ends)

    def _fixed_replacements(self, text: str) -> list[Range]:
        is_generalised = self.policy.entities["DATE"].action == "generalise"
        found = [year.span() for year in _GENERALISED_YEAR.finditer(text)] if is_generalised else []
        for replacement in (self.policy.mask, OLD_AGE):
            start = text.find(replacement)
            while start >= 0:
                found.append((start, start + len(replacement)))
                start = text.find(replacement, start + len(replacement))
        return found
