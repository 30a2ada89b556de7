"""Hiding the identifiers of what is about to be sent. Of a long conversation, only the end is read again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from paravent.finding import Finding, Known
from paravent.guard.earlier_turns import FindingCache, Findings, Wording
from paravent.guard.fragments import Fragment, Layout, readable
from paravent.guard.guesses import is_lone_guess
from paravent.guard.screen import NAME_SLOT, Screen
from paravent.spans import range_of, within, without
from paravent.verify.verdict import Verdict

_LONG = 1500  # In characters. A shorter conversation is read whole.
_CONTEXT = 200  # Of the known turns, read again for what they say of the new ones.


class Outgoing:
    """Serves one call of `Guard.send`. `admit` may refuse what it hides; `is_spoken` is for turns,
    and `indexed` for the store's own passages."""

    def __init__(
        self,
        screen: Screen,
        admit: Callable[[Sequence[Finding]], None],
        *,
        day_counts: bool,
        is_spoken: bool,
        indexed: bool,
    ) -> None:
        self._screen, self._admit = screen, admit
        self._day_counts, self._is_spoken, self._indexed = day_counts, is_spoken, indexed
        self.texts: list[str] = []  # Verified, unless the verdict has residues.
        self.findings: list[Findings] = []  # What is hidden in each fragment.
        self.verdict = Verdict([])

    def hide(self, fragments: Sequence[Fragment], open_cache: Callable[[], FindingCache]) -> None:
        if not self._is_spoken or sum(len(each.text) for each in fragments) < _LONG:
            return self._read(fragments)
        cache = open_cache()
        keys = cache.keys(fragments, "inside" if self._day_counts else "outside")
        earlier = cache.longest(keys)
        if not (earlier and self._resume(fragments, earlier)):
            self._read(fragments)
        if not self.verdict.residues:
            cache.keep(keys, tuple(self.findings))

    def _read(self, fragments: Sequence[Fragment], settled: Sequence[Findings] = ()) -> None:
        """Detects, hides and verifies. `settled` has what is known to be hidden in the first fragments."""
        screen, layout = self._screen, Layout(fragments)
        findings = screen.find(layout)
        if self._indexed:  # The models read these words better in their whole document.
            findings = [each for each in findings if not is_lone_guess(each, layout.text)]
        if self._is_spoken:
            findings = screen.with_likely_names(layout, findings)
        if settled:
            kept = [
                replace(each, start=start + each.start, end=start + each.end)
                for own, (start, _) in zip(settled, layout.spans, strict=False)
                for each in own
            ]
            findings = sorted([*kept, *without(findings, map(range_of, kept), layout.text)], key=range_of)
        self.texts, draft = screen.settle(layout, findings, self._admit, day_counts=self._day_counts)
        hidden = [each for each in draft.findings if each.action != "keep"]
        self.findings = [tuple(within(hidden, *span)) for span in layout.spans]
        self.verdict = draft.verdict

    def _resume(self, fragments: Sequence[Fragment], earlier: Sequence[Findings]) -> bool:
        """Reads the new turns alone. Returns False if what they bring may change an earlier one."""
        screen, cut, context = self._screen, len(earlier), 0
        while cut and (context < _CONTEXT or fragments[cut].role == "field"):
            cut -= 1
            context += len(fragments[cut].text)
        old, recent, old_findings = fragments[:cut], fragments[cut:], earlier[:cut]
        placed = [(each.text, found) for each, own in zip(old, old_findings, strict=True) for found in own]
        if any(
            found.rule == NAME_SLOT and screen.is_plain(text[found.start : found.end])
            for text, found in placed
        ):
            return False  # This turn's passages show that it is no name.

        # The same findings under the same aliases give the text that was verified.
        self._admit([found for _, found in placed])
        texts = [
            screen.rewritten(each.text, own, day_counts=self._day_counts).text if own else each.text
            for each, own in zip(old, old_findings, strict=True)
        ]
        # What an earlier turn hid is looked for in the new ones, even if it has no alias.
        scope, known = screen.scope, _values(old, old_findings)
        screen.learn(list(filter(Wording(Layout(recent).text).may_carry, known)))
        self._read(recent, earlier[cut:])
        screen.scope = scope
        # What a new turn hides must not be in clear in an earlier one.
        learnt = _values(recent, self.findings) - known - _values(recent, earlier[cut:])
        if learnt and any(map(Wording(readable("\n\n".join(texts))).may_carry, learnt)):
            return False
        self.texts, self.findings = [*texts, *self.texts], [*old_findings, *self.findings]
        return True


def _values(fragments: Sequence[Fragment], findings: Sequence[Findings]) -> set[Known]:
    """Returns the hidden values. Dates are left out: they are found by their shape, wherever they are."""
    return {
        Known(found.entity, fragment.text[found.start : found.end])
        for fragment, own in zip(fragments, findings, strict=False)
        for found in own
        if found.entity != "DATE"
    }
