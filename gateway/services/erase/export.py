"""All that is held on a subject (art. 15), in clear."""

from dataclasses import asdict
from typing import Any

from paravent.audit.signing import now
from paravent.errors import PermissionDeniedError
from paravent.services.context import Context
from paravent.services.erase.mentions import find_traces
from paravent.services.reasons import require_reason
from paravent.services.reidentify import metadata_as_written, text_as_written
from paravent.services.timeline import read_timeline
from paravent.store import Record
from paravent.subject import Subject

_FORMAT = 1


def record_to_export(context: Context, subject: Subject | str) -> Record:
    """Refuses an emergency access, which is for care: an export also shows held documents and the log."""
    record = context.record(subject, "reidentify")
    if not context.reaches(record):
        raise PermissionDeniedError(
            "An emergency access does not allow an export. Ask the subject's care team, or the DPO.",
            code="emergency_export",
        )
    return record


def export(context: Context, subject: Subject | str, reason: str) -> dict[str, Any]:
    """Returns the whole record. It names relatives and staff too: read it before handing it over."""
    record, reason = record_to_export(context, subject), require_reason(reason)
    store, identity = context.store, record.subject
    assert identity
    documents = record.documents()
    table = context.aliases(record, record.aliases())
    mapping, timeline = table.mapping(), read_timeline(documents, table)
    held = list(record.held_or_damaged().values())
    mentions = find_traces(context, record, remove=False).counts()
    exported = {
        "format": _FORMAT,
        "exported_at": now(),
        "subject": {
            "id": identity.id,
            "given_name": identity.given_name,
            "family_name": identity.family_name,
            "birth_date": identity.birth_date.isoformat() if identity.birth_date else None,
            "birth_name": identity.birth_name,
            "identifiers": list(identity.identifiers),
        },
        "documents": [
            {
                "id": document.id,
                "text": text_as_written(document, table),
                "text_as_indexed": "".join(document.chunks),
                "metadata": metadata_as_written(document, table),
                "day": entry.day.isoformat() if entry.day else None,
                "type": entry.type,
                "report": document.content.get("report"),
            }
            for document, entry in zip(documents, timeline.entries, strict=True)
        ],
        "held_documents": [
            {key: content.get(key) for key in ("id", "text", "metadata", "since", "reason")}
            for content in filter(None, held)
        ],
        "damaged_held_documents": held.count(None),
        # Counted, not shown: they may turn out to be someone else's.
        "unassigned_documents": store.count_as_candidate(identity.id),
        "possible_mentions": {name: mentions[name] for name in ("records", "documents")},
        "aliases": {
            alias: {"entity": known.entity, "value": known.value} for alias, known in mapping.items()
        },
        "legal_holds": [asdict(hold) for hold in record.legal_holds()],
        "restrictions": [asdict(restriction) for restriction in record.restrictions()],
    }
    context.log("export", record, reason=reason, documents=len(documents))
    return exported | {"history": store.history(record)}
