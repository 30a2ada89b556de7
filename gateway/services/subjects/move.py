"""Moving a misfiled document. It is read again for its true subject, whose identity now counts."""

from dataclasses import dataclass, replace
from datetime import date

from paravent.alias_format import ALIAS
from paravent.audit.receipt import Receipt
from paravent.connectors.document import SourceDocument
from paravent.errors import InputError
from paravent.services.context import Context
from paravent.services.erase.erase import erase_document, matching_documents
from paravent.services.ingest.pipeline import ingest_documents
from paravent.services.ingest.quarantine import RESIDUE, held_cause
from paravent.services.reasons import require_reason
from paravent.services.reidentify import metadata_as_written, text_as_written, text_places
from paravent.services.timeline import real_day
from paravent.store import HeldContent, Record, StoredDocument, require_no_hold, unpack_finding, unpack_known
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.spellings import map_leaves

_FOUND_AGAIN = (None, "DATE", "BIRTH_DATE", "AGE")  # Which of these a value is depends on the subject.


@dataclass(frozen=True)
class Moved:
    """Counts the parts that were moved. The receipt is for their erasure from the wrong record."""

    indexed: int
    held: int
    receipt: Receipt


def move_document(
    context: Context, subject: Subject | str, document: str, *, to: Subject | str, reason: str
) -> Moved:
    """Files a document, given its id or source, under another subject. After a crash, ask again."""
    source, target = context.record(subject, "erase"), context.record(to, "erase")
    reason = require_reason(reason)
    if source == target:
        raise InputError("Both ids lead to one record, so there is nothing to move.")
    require_no_hold(source.legal_holds())
    ids = matching_documents(context, source, document)
    table = context.aliases(source, source.aliases())
    # A held version is the newer one, unless it is a rare case: that is the indexed text again.
    held = {one["id"]: one for one in source.held().values() if "indexed_report" not in one}
    parts = [_from_held(held[id]) for id in ids if id in held]
    parts += [_from_indexed(context, one, table) for id in ids if id not in held and (one := source.get(id))]
    before = [str(part.id) for part in parts]
    for part in parts:
        part.id = _free_id(context, target, part, source)

    context.log("document.move_in", target, reason=reason, documents=len(parts))
    # Filed first, erased next: a crash between the two loses nothing.
    outcomes = list(ingest_documents(_may_ingest(context), parts, [target.identity]))
    if refused := next((one for one in outcomes if one.status == "rejected"), None):
        raise InputError(f"The document stays where it is. {refused.reason}", code=refused.code)
    for old, part in zip(before, parts, strict=True):
        target.copy_marks(str(part.id), source, old)
    context.log("document.move_out", source, reason=reason, documents=len(parts))
    receipt = erase_document(context, source.identity.id, document, "misfiled document, moved")
    held_count = sum(one.status == "quarantined" for one in outcomes)
    return Moved(len(outcomes) - held_count, held_count, receipt)


def _may_ingest(context: Context) -> Context:
    """Lets a caller who may erase in both records file this one document."""
    return replace(
        context, caller=replace(context.caller, permissions={*context.caller.permissions, "ingest"})
    )


def _from_held(content: HeldContent) -> SourceDocument:
    """Keeps what its reader found and doubted, which the text alone does not show: a move is no review."""
    day, cause = content.get("day"), held_cause(content)
    findings = map(unpack_finding, content["findings"])
    return SourceDocument(
        id=content["id"],
        page_content=content["text"],
        metadata=content["metadata"],
        origin=content.get("origin"),
        known=tuple(map(unpack_known, content["known"])),
        day=date.fromisoformat(day) if day else None,
        kind=content.get("kind"),
        fields=tuple((one.start, one.end, one.entity) for one in findings if one.source == "field"),
        needs_review=None if cause.code == RESIDUE else cause,
    )


def _from_indexed(context: Context, stored: StoredDocument, table: AliasTable) -> SourceDocument:
    """Puts the values back, and declares where they are, so that what a reviewer hid stays hidden."""
    text, mapping, mask = "".join(stored.chunks), table.mapping(), context.policy.mask
    if ALIAS.search(text) and text_as_written(stored, table) == text:
        raise InputError(
            "This document's values are no longer kept, so it cannot be read again for another subject. "
            "Erase it, and ingest it from its source.",
            code="no_mapping",
        )
    pieces, fields, copied, length = [], [], 0, 0
    for place in text_places(stored.content, text):
        written = table.spelling(place.name)
        # An alias that has lost its value would name someone else in the other record.
        value = ALIAS.sub(lambda _: mask, text[place.start : place.end]) if written is None else written
        pieces += [text[copied : place.start], value]
        length += place.start - copied + len(value)
        entity = place.entity or (mapping[place.name].entity if place.name in mapping else None)
        if written is not None and entity not in _FOUND_AGAIN and entity in context.policy.entities:
            fields.append((length - len(value), length, entity))
        copied = place.end
    metadata = map_leaves(
        metadata_as_written(stored, table),
        lambda leaf, *_: ALIAS.sub(lambda _: mask, leaf) if isinstance(leaf, str) else leaf,
    )
    timeline = stored.content.get("timeline", {})
    return SourceDocument(
        id=stored.id,
        page_content="".join([*pieces, text[copied:]]),
        metadata=metadata,
        origin=stored.content["source"],  # It keeps a file's pages together, and apart from a namesake's.
        fields=tuple(fields),
        day=real_day(timeline, table),
        kind=timeline.get("type"),
    )


def _free_id(context: Context, target: Record, part: SourceDocument, source: Record) -> str:
    """Keeps the document's id, unless another document of the target has it."""
    id = str(part.id)
    if target.fingerprint(id) is None:
        return id
    table = context.aliases(target, target.aliases())
    there = [one["text"] for one in target.held().values() if one["id"] == id]
    there += [text_as_written(one, table) for one in filter(None, [target.get(id)])]
    return id if there == [part.page_content] else f"{id}~{source.tag[:8]}"
