"""Gives each subject of a run of copies, or else each file, its own origin of dates.

One known date beside its J+n reveals all that share its origin. An alias shared by two origins would join
them, so the dates' aliases are apart too.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from paravent.anonymizer import passing_scope
from paravent.finding import Finding
from paravent.policies.schema import Policy
from paravent.pseudonymiser import Draft, Scope
from paravent.spans import overlapping, shifted
from paravent.transform.aliases import AliasTable
from paravent.transform.rewrite import Rewritten, rewrite
from paravent.verify.verdict import Verdict

Owners = Sequence[tuple[int, Hashable]]  # From each offset on, whose dates these are.


class Calendars:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._tables: dict[Hashable, tuple[int, AliasTable]] = {}

    def number(self, owner: Hashable) -> int:
        """Numbers an origin within the run, so that a report can say which copies compare."""
        return self._of(owner)[0]

    def rewrite(self, text: str, findings: Sequence[Finding], scope: Scope, owners: Owners) -> Rewritten:
        dates = [each for each in findings if _follows_an_origin(each)]
        fixed: dict[Finding, str] = {}
        for (start, owner), (end, _) in pairwise([*owners, (len(text), None)]):
            if own := [each for each in overlapping(dates, start, end) if each.start >= start]:
                part, local = text[start : max(end, own[-1].end)], shifted(own, -start)
                done = rewrite(part, local, self._policy, self._of(owner)[1], scope.subject)
                places = Draft(done.text, local, Verdict(), done.ends).edits()
                fixed |= {each: written for each, (_, _, written) in zip(own, places, strict=True)}
        for each in dates:  # The run's table then knows the value, for the verifier to look for.
            if each.action == "alias":
                scope.table.alias_for(
                    each.entity, self._policy.entities[each.entity].label, text[each.start : each.end]
                )
        return rewrite(text, findings, self._policy, scope.table, scope.subject, fixed)

    def _of(self, owner: Hashable) -> tuple[int, AliasTable]:
        if owner not in self._tables:
            self._tables[owner] = len(self._tables) + 1, passing_scope().table
        return self._tables[owner]


def _follows_an_origin(finding: Finding) -> bool:
    return finding.action == "shift" or (finding.entity == "DATE" and finding.action == "alias")
