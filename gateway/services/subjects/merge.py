"""Merging a duplicate into the record that is kept. gateway/store/merging.py has the two steps."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from paravent.alias_format import ALIAS
from paravent.errors import IntegrityError, SubjectError, UnavailableError
from paravent.finding import Known
from paravent.services.context import ORIGIN_SPREAD, Context
from paravent.services.reasons import require_reason
from paravent.services.subjects.matching import completed, is_another_person
from paravent.store import (
    HeldContent,
    Record,
    StoredDocument,
    begin_merge,
    complete_merge,
    pending_merges,
)
from paravent.subject import Identifier, Subject, as_subject, identifiers_of
from paravent.transform.merging import MergedTable, Renamed
from paravent.transform.spellings import Path, Place, map_leaves, path_name


def merge_subjects(context: Context, duplicate: Subject | str, *, into: Subject | str, reason: str) -> None:
    """Makes one record of two. Nothing undoes it, so identities that differ must be corrected first."""
    resume_merges(context)
    going, kept = context.record(duplicate, "erase"), context.record(into, "erase")
    reason = require_reason(reason)
    if going == kept:
        return
    pairs = [(going.identity, kept.identity), (going.identity, duplicate), (kept.identity, into)]
    if any(is_another_person(one, as_subject(other)) for one, other in pairs):
        raise SubjectError(
            "These two records differ by name, birth date or INS. If they are one person, correct the wrong "
            "one with `paravent subject correct`, then merge.",
            code="identity_differs",
        )
    # Whatever would stop the second step must stop the first.
    completed(kept.identity, going.identity)
    going.held(), going.aliases(), kept.aliases()
    context.log(
        "subject.merge", kept, reason=reason, duplicate=going.identity.id, documents=len(going.documents())
    )
    begin_merge(context.store, going, kept)
    try:
        complete_merge(context.store, going.tag, partial(_Translator, context))
    except UnavailableError as error:
        raise UnavailableError(
            f"The merge is recorded, and the next opening of the store completes it. {error}"
        ) from None


def resume_merges(context: Context) -> None:
    """Completes the merges that a crash interrupted, or that a restore took back."""
    for tag in pending_merges(context.store):
        with suppress(UnavailableError, IntegrityError):  # It stays pending, and the store still opens.
            complete_merge(context.store, tag, partial(_Translator, context))


def mapping_under(context: Context, record: Record, subject_id: str, text: str) -> Mapping[str, Known]:
    """Returns the mapping for a text. Under a merged record's id, that is the one that it had."""
    present = context.aliases(record, record.aliases()).restorable()
    number = Identifier.parse(subject_id).number
    if any(Identifier.parse(own).number == number for own in record.scope_ids):
        return present
    # After several merges, the record that first had this number is the one with the fewest others.
    for former in sorted(record.merged(), key=lambda one: len(one.identity.identifiers)):
        if any(one.number == number for one in identifiers_of(former.identity)):
            # The old id also finds the merged record, so the text may well have come from there since.
            is_newer = any(alias["name"] not in former.renaming["names"] for alias in ALIAS.finditer(text))
            if is_newer or any(text in "".join(document.chunks) for document in record.documents()):
                return present
            return context.aliases(former, former.aliases()).restorable()
    return present


class _Translator:
    """Rewrites a duplicate's documents. Their vectors stay, since the embedder never sees an alias."""

    def __init__(
        self, context: Context, duplicate: Record, old: bytes | None, kept: Record, new: bytes | None
    ) -> None:
        policy = context.policy
        self.identity = completed(kept.identity, duplicate.identity)
        self._old = context.aliases(duplicate, old)
        self._table = MergedTable(kept.digest, new, reversible=policy.reversible, origin_spread=ORIGIN_SPREAD)
        self._table.take_in(self._old, self.identity, shifts_dates=policy.entities["DATE"].action == "shift")
        self.names = self._table.names

    def indexed(self, document: StoredDocument) -> StoredDocument:
        renamed, content = self._content("".join(document.chunks), document.content)
        ends = map(renamed.offset, accumulate(map(len, document.chunks), initial=0))
        return replace(document, chunks=[renamed.text[a:b] for a, b in pairwise(ends)], content=content)

    def held(self, content: HeldContent) -> HeldContent:
        if "indexed_report" not in content:  # It is in clear.
            return content
        renamed, changed = self._content(content["text"], content)
        residues = [[*map(renamed.offset, one[:2]), *one[2:]] for one in content["residues"]]
        rare_case: HeldContent = changed | {"text": renamed.text, "residues": residues}
        return rare_case

    def tables(self) -> tuple[bytes, bytes]:
        return self._old.to_bytes(), self._table.to_bytes()

    def _content(self, text: str, stored: Mapping[str, Any]) -> tuple[Renamed, Any]:
        table, content = self._table, dict(stored)
        spellings = stored.get("spellings") or {}
        places = _places(spellings.get("text"))
        renamed = table.rename(text, places)
        by_path, moved = spellings.get("metadata"), {}

        def in_metadata(leaf: Any, _key: str, path: Path) -> Any:
            if not isinstance(leaf, str):
                return leaf
            own = None if by_path is None else _places(by_path.get(path_name(path), []))
            new = table.rename(leaf, own)
            if own:
                moved[path_name(path)] = table.moved(own, new)
            return new.text

        content["metadata"] = map_leaves(stored["metadata"], in_metadata)
        if places is not None:
            content["spellings"] = spellings | {"text": table.moved(places, renamed)}
            content["spellings"] |= {} if by_path is None else {"metadata": moved}
        if timeline := stored.get("timeline"):
            content["timeline"] = self._timeline(timeline, renamed)
        return renamed, content

    def _timeline(self, stored: Mapping[str, Any], renamed: Renamed) -> dict[str, Any]:
        table, timeline = self._table, dict(stored)
        if stored.get("label") and not stored.get("kept"):
            timeline["label"] = table.rename(stored["label"]).text
        if name := stored.get("name"):
            timeline["name"] = table.spelling_for(name) if "/" in name else table.alias_now(name)
        timeline["sections"] = [
            [renamed.offset(start), renamed.offset(end), kind, table.rename(title).text]
            for start, end, kind, title in stored.get("sections", ())
        ]
        return timeline


def _places(stored: list[list[Any]] | None) -> list[Place] | None:
    return None if stored is None else [Place(*each) for each in stored]
