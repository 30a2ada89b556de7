"""Pseudonymising a stored document again, without its source, under today's policy and detectors.

Its text is unfolded (each replacement gives way to its spelling, if any), then rewritten and verified.
What was hidden stays hidden, unless the policy now keeps its type and no reviewer chose to hide it.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from paravent.alias_format import ALIAS, OLD_AGE
from paravent.finding import Finding, SafeText
from paravent.pseudonymiser import Draft, Pseudonymiser, Scope
from paravent.report import document_report
from paravent.services.ingest.metadata import MetadataCleaner, note_places, text_of
from paravent.services.reidentify import metadata_as_written, metadata_places, text_as_written, text_places
from paravent.services.timeline import read_traits, real_day, stored_sections, stored_timeline
from paravent.spans import range_of, without
from paravent.store import IndexedContent, StoredDocument
from paravent.timeline.day import FoundDay
from paravent.transform.rewrite import rewrite
from paravent.transform.spellings import Path, Place, map_leaves, path_name
from paravent.verify.verdict import Verdict

_SHIFTED = re.compile(r"\b\d\d/\d\d/\d{4}\b")
_GENERALISED = re.compile(r"\[\d{4}\]|\[\d\dxxx\]")
_STAND_IN = date(1900, 1, 1)  # For day J, where the real one is gone: no document is that old.


class Redone(NamedTuple):
    text: SafeText
    content: IndexedContent
    mentions: list[str]


class _Earlier(NamedTuple):
    """Describes one of the stored text's replacements."""

    finding: Finding  # In the unfolded text, with today's action.
    replacement: str
    name: str | None
    is_unfolded: bool


@dataclass(repr=False)
class Rewriting:
    """Rewrites the stored documents of the record whose aliases `scope` has."""

    pseudonymiser: Pseudonymiser
    scope: Scope

    def redo(self, document: StoredDocument, *, was_reviewed: bool = False) -> Redone:
        """`was_reviewed` matters for a first-release document, which does not say what a reviewer hid."""
        content, stored = document.content, "".join(document.chunks)
        places = self._complete(text_places(content, stored), stored, content, was_reviewed)
        text, draft, placed = self._text(stored, places, None)
        spellings: dict[str, Any] = {"text": [list(place) for place in placed], "metadata": {}}
        numbers = content.get("spellings", {}).get("numbers", ())

        def redone(leaf: Any, key: str, path: Path) -> Any:
            if (old := text_of(leaf, key)) is None:
                return leaf
            earlier = self._complete(metadata_places(content, path, old), old, content, was_reviewed)
            _, result, own = self._text(old, earlier, key)
            if own:
                note_places(spellings, path, 0 if path_name(path) in numbers else leaf, own)
            return leaf if result.text == old else result.text

        changed = content.copy()
        changed["metadata"], changed["spellings"] = map_leaves(content["metadata"], redone), spellings
        changed["timeline"] = self._timeline(document, draft.text)
        changed["report"] = self._report(content["report"], draft)
        hidden = (text[f.start : f.end] for f in draft.findings if f.entity == "PERSON")
        return Redone(draft.text, changed, [name for name in dict.fromkeys(hidden) if "[" not in name])

    def _text(self, stored: str, places: Sequence[Place], key: str | None) -> tuple[str, Draft, list[Place]]:
        pseudonymiser, scope = self.pseudonymiser, self.scope
        text, earlier = self._unfold(stored, places)
        found = self._detect(text, key)
        # Today's detectors may know better what a value is: a birth date, or a date that everyone knows.
        retyped = {range_of(each): each for each in found if each.action != "keep"}
        findings, fixed, names = [], {}, {}
        for one in earlier:
            finding = one.finding
            if (replacement := self._unchanged(one)) is not None:
                finding = replace(finding, action="mask")
                fixed[finding], names[finding] = replacement, one.name
            elif finding.source != "reviewer":
                finding = retyped.get(range_of(finding), finding)
            findings.append(finding)
        findings += without(found, map(range_of, findings), text)
        findings.sort(key=range_of)

        hide = partial(
            rewrite, text, policy=pseudonymiser.policy, table=scope.table, subject=scope.subject, fixed=fixed
        )
        rewritten = hide(findings)
        residues = pseudonymiser.verify(text, findings, scope, rewritten, has_aliases=True).residues
        # Nobody is there to ask, so each residue is hidden.
        if left := without(residues, (range_of(f) for f in findings if f.action != "keep"), text):
            spans = [(each.start, each.end, each.entity) for each in left]
            findings = pseudonymiser.also_hiding(findings, spans, text, "verifier")
            rewritten = hide(findings)
            residues = pseudonymiser.verify(text, findings, scope, rewritten, has_aliases=True).residues
        verdict = Verdict([each for each in residues if each.certain])
        draft = Draft(rewritten.text, findings, verdict, rewritten.ends)
        return text, draft, pseudonymiser.keep_spellings(text, draft, scope, names)

    def _detect(self, text: str, key: str | None) -> list[Finding]:
        if key is None:
            return self.pseudonymiser.find(text, self.scope, has_aliases=True)
        return MetadataCleaner(self.pseudonymiser).find(text, key, self.scope, has_aliases=True)

    def _complete(
        self, places: list[Place], text: str, content: IndexedContent, was_reviewed: bool
    ) -> list[Place]:
        """Works out what the first release did not store: each type, and which dates are shifted."""
        if "spellings" in content:
            return places
        policy = self.pseudonymiser.policy
        by_label = {rule.label: entity for entity, rule in policy.entities.items()}
        places = [
            place._replace(
                entity=self.scope.table.entity_of(place.name or "")
                or by_label.get((place.name or "").rpartition("_")[0], "OTHER_ID"),
                is_pinned=was_reviewed,
            )
            for place in places
        ]
        # Dates were hidden and left no trace: those that the text shows are shifted, and must not be again.
        counts = content["report"].get("counts", {})
        marks = (
            policy.mask in text,
            _GENERALISED.search(text),
            any(each.entity == "DATE" for each in places),
        )
        if "DATE" in counts.get("quasi", {}) | counts.get("direct", {}) and not any(marks):
            places += [Place(*found.span(), None, "DATE") for found in _SHIFTED.finditer(text)]
        return sorted(places, key=range_of)

    def _unfold(self, stored: str, places: Sequence[Place]) -> tuple[str, list[_Earlier]]:
        pieces: list[str] = []
        earlier = []
        copied = length = 0
        for place in places:
            replacement, entity = stored[place.start : place.end], place.entity or "OTHER_ID"
            written = self.scope.table.spelling(place.name)
            pieces += stored[copied : place.start], written or replacement
            start = length + len(pieces[-2])
            copied, length = place.end, start + len(pieces[-1])
            rule = self.pseudonymiser.policy.entities[entity]
            action = "mask" if rule.action == "keep" and place.is_pinned else rule.action
            finding = Finding(
                start, length, entity, rule.kind, action, 1.0, "reviewer" if place.is_pinned else "stored"
            )
            earlier.append(_Earlier(finding, replacement, place.name, written is not None))
        return "".join([*pieces, stored[copied:]]), earlier

    def _unchanged(self, one: _Earlier) -> str | None:
        """Gives the replacement for what is not rewritten from its value."""
        policy, finding, alias = self.pseudonymiser.policy, one.finding, ALIAS.fullmatch(one.replacement)
        if one.is_unfolded:
            # Who a name stood for was settled with the whole record in view.
            is_settled = finding.entity == "PERSON" and finding.action == "alias"
            return one.replacement if is_settled and alias else None
        if finding.action == "block":
            return None
        if alias and finding.action in ("alias", "keep"):
            return one.replacement
        is_shifted = bool(_SHIFTED.fullmatch(one.replacement))
        if is_shifted and finding.action in ("shift", "keep"):
            return one.replacement
        is_general = one.replacement == OLD_AGE or _GENERALISED.fullmatch(one.replacement)
        return one.replacement if is_general and finding.action != "mask" else policy.mask

    def _timeline(self, document: StoredDocument, text: str) -> dict[str, Any]:
        old, table, policy = (
            document.content.get("timeline", {}),
            self.scope.table,
            self.pseudonymiser.policy,
        )
        clear, aliases = _with_stand_ins(text_as_written(document, table))
        metadata = metadata_as_written(document, table)
        metadata = {key: _with_stand_ins(str(value), aliases)[0] for key, value in metadata.items() if value}
        traits = read_traits(clear, metadata, self.scope.subject)
        found, label = traits.day, old.get("label")
        if (
            "doubt" in old
        ):  # It was found with the source at hand, and perhaps in a header that is not stored.
            day = real_day(old, table)
            found = FoundDay(day, old["doubt"]) if day else None
        elif found and found.day.year < _STAND_IN.year + 50:
            old, label, found = {"doubt": found.doubt}, aliases.get(found.day), None
        elif found and (shifted := f"{found.day:%d/%m/%Y}") in self._replacements(document):
            old, label, found = {"doubt": found.doubt}, shifted, None
        traits = traits._replace(
            day=found, type=old.get("type") or traits.type, sex=old.get("sex") or traits.sex
        )
        timeline = stored_timeline(traits, text, policy, self.scope.table, self.scope.subject)
        if label and not found:
            action = (
                "alias" if ALIAS.fullmatch(label) else "shift" if _SHIFTED.fullmatch(label) else "generalise"
            )
            if policy.entities["DATE"].action in (action, "keep"):
                timeline |= {"label": label, "doubt": old["doubt"]}
        return timeline

    def _replacements(self, document: StoredDocument) -> set[str]:
        text = "".join(document.chunks)
        places = self._complete(text_places(document.content, text), text, document.content, False)
        return {text[place.start : place.end] for place in places}

    def _report(self, old: Mapping[str, Any], draft: Draft) -> dict[str, Any]:
        new = document_report(draft, self.pseudonymiser)
        if "counts" in old:  # What the first release masked or generalised is not seen again.
            for kind in ("direct", "quasi"):
                new["counts"][kind] = dict(
                    Counter(new["counts"][kind])
                    | Counter(old["counts"][kind]) - Counter(new["counts"]["kept"])
                )
        return {**old, **new, "hashes": old.get("hashes", {}) | new["hashes"]}


def _with_stand_ins(text: str, aliases: dict[date, str] | None = None) -> tuple[str, dict[date, str]]:
    """Writes a date for each "J+14" that is left, so that a document's day can be found with no mapping."""
    aliases = {} if aliases is None else aliases

    def stand_in(alias: re.Match[str]) -> str:
        if not alias["interval"] or abs(days := int(alias["interval"][2:])) > 18_000:
            return alias[0]
        aliases[day := _STAND_IN + timedelta(days)] = alias[0]
        return f"{day:%d/%m/%Y}"

    return ALIAS.sub(stand_in, text), aliases


def after_edits(content: IndexedContent, text: str, edits: Sequence[tuple[int, int, int]]) -> IndexedContent:
    """Follows a change to a stored text, which is now `text`. Each edit is (start, end, new length) in the
    old one, and they are sorted. A replacement that an edit touches loses its spelling."""
    changed = content.copy()
    if "timeline" in content:
        changed["timeline"] = content["timeline"] | {"sections": stored_sections(text)}
    if "spellings" in content:
        ends = [end for _, end, _ in edits]
        shifts = list(accumulate((length - (end - start) for start, end, length in edits), initial=0))
        moved = []
        for place in text_places(content, text):
            before = bisect_right(ends, place.start)
            if before == len(edits) or edits[before][0] >= place.end:
                moved.append([place.start + shifts[before], place.end + shifts[before], *place[2:]])
        changed["spellings"] = content["spellings"] | {"text": moved}
    return changed
