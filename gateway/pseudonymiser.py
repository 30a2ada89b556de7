"""Detect, rewrite, verify: the one path from clear text to text that may leave."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from paravent.alias_format import OLD_AGE, find_aliases
from paravent.detect.detector import Detector
from paravent.errors import BlockedError
from paravent.finding import Finding, Known, SafeText
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.spans import Cover, Range, range_of, within, without
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.rewrite import rewrite
from paravent.verify.verdict import Verdict
from paravent.verify.verifier import Verifier


@dataclass(frozen=True)
class Scope:
    """Whose text this is: the aliases to use, and what is known before reading it."""

    table: AliasTable
    subject: Subject | None = None
    declared: Sequence[Known] = ()
    declared_only: bool = False  # The table's own values are not looked for.

    def known(self, text: str | None = None) -> list[Known]:
        return [*self.declared, *(() if self.declared_only else self.table.known(text))]


@dataclass(frozen=True)
class Draft:
    """Offsets, those of the verdict too, are in the original text."""

    unverified: str = field(repr=False)
    findings: Sequence[Finding]
    verdict: Verdict
    ends: Sequence[tuple[int, int]] = ()  # As in `Rewritten`.

    def edits(self) -> list[tuple[int, int, str]]:
        """(start, end, replacement), for a writer that changes a document in place."""
        text, hidden = self.text, (finding for finding in self.findings if finding.action != "keep")
        return [
            (finding.start, finding.end, text[reached + finding.start - copied : end])
            for finding, ((reached, copied), (end, _)) in zip(hidden, pairwise(self.ends), strict=True)
        ]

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
        """`has_aliases` is for prompts and answers. In a source document, what looks like an alias is not
        one, and is hidden like any other number so that it can never be restored to someone else's value."""
        findings = self.detector.find(text, scope.subject, scope.known(text))
        aliases = [(alias.start, alias.end) for alias in find_aliases(text, self.labels)]
        if has_aliases:
            return without(findings, aliases + self._fixed_replacements(text), text)
        return self.also_hiding(findings, [(*alias, "OTHER_ID") for alias in aliases], text, "lookalike")

    def find_together(self, parts: Sequence[str], scope: Scope) -> list[list[Finding]]:
        """Pages and chunks are read as one text: a name on the first is hidden on the last."""
        findings = self.find("\n".join(parts), scope)
        starts = accumulate((len(part) + 1 for part in parts), initial=0)
        return [within(findings, start, following - 1) for start, following in pairwise(starts)]

    def apply(
        self, text: str, findings: Sequence[Finding], scope: Scope, cleared: Sequence[Range] = ()
    ) -> Draft:
        """`cleared` has the doubts that a reviewer dismissed. A certain residue cannot be dismissed."""
        rewritten = rewrite(text, findings, self.policy, scope.table, scope.subject)
        # A company number that the policy keeps still has the shape of some number.
        kept = Cover(range_of(f) for f in findings if f.action == "keep" and f.source in ("rules", "site"))
        dismissed, residues = Cover(cleared), []
        for residue in self.verifier.inspect(rewritten.text, scope.subject, scope.known(text)).residues:
            start, end = rewritten.original_offset(residue.start), rewritten.original_offset(residue.end)
            if residue.entity == "OTHER_ID" and not residue.certain and kept.holds(start, end):
                continue
            if residue.certain or not dismissed.holds(start, end):
                residues.append(replace(residue, start=start, end=end))
        return Draft(rewritten.text, findings, Verdict(residues), rewritten.ends)

    def settle(self, text: str, findings: Sequence[Finding], scope: Scope) -> Draft:
        """For text that cannot wait for a reviewer: each doubt is hidden too, and the result verified again.
        A certain residue shows that detection failed on this text, and is left to block it."""
        draft = self.apply(text, findings, scope)
        if draft.verdict.level != "review":
            return draft
        doubts = [(residue.start, residue.end, residue.entity) for residue in draft.verdict.residues]
        return self.apply(text, self.also_hiding(findings, doubts, text, "verifier"), scope)

    def pseudonymise(self, text: str, scope: Scope, *, has_aliases: bool = False) -> SafeText:
        return self.settle(text, self.find(text, scope, has_aliases=has_aliases), scope).text

    def also_hiding(
        self, findings: Sequence[Finding], spans: Iterable[tuple[int, int, str]], text: str, source: str
    ) -> list[Finding]:
        """`spans` are (start, end, entity) and do not overlap one another."""
        added = []
        for start, end, entity in sorted(spans):
            rule = self.policy.entities[entity]
            action = "mask" if rule.action == "keep" else rule.action
            added.append(Finding(start, end, entity, rule.kind, action, 1.0, source))
        rest = without(findings, map(range_of, added), text)
        return sorted([*rest, *added], key=lambda finding: finding.start)

    def _fixed_replacements(self, text: str) -> list[Range]:
        found = []
        for replacement in (self.policy.mask, OLD_AGE):
            start = text.find(replacement)
            while start >= 0:
                found.append((start, start + len(replacement)))
                start = text.find(replacement, start + len(replacement))
        return found
