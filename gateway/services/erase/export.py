"""All that is held on a subject (art. 15), in clear."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from paravent.audit.signing import now
from paravent.finding import Known
from paravent.services.context import Context
from paravent.services.erase.mentions import find_traces
from paravent.services.reasons import require_reason
from paravent.subject import Subject
from paravent.transform.restore import restore

_FORMAT = 1


def export(context: Context, subject: Subject | str, reason: str) -> dict[str, Any]:
    """Returns the whole record. It names relatives and staff too: read it before handing it over."""
    record, reason = context.record(subject, "reidentify"), require_reason(reason)
    store, identity = context.store, record.subject
    assert identity
    documents = record.documents()
    mapping = context.mapping(record)
    mentions = find_traces(context, record, remove=False).counts()
    exported = {
        "format": _FORMAT,
        "exported_at": now(),
        "subject": {
            "id": identity.id,
            "given_name": identity.given_name,
            "family_name": identity.family_name,
            "birth_date": identity.birth_date.isoformat() if identity.birth_date else None,
        },
        "documents": [
            {
                "id": document.id,
                "text": restore("".join(document.chunks), mapping),
                "text_as_indexed": "".join(document.chunks),
                "metadata": _restored(document.content.get("metadata", {}), mapping),
                "report": document.content.get("report"),
            }
            for document in documents
        ],
        "held_documents": [
            {key: content.get(key) for key in ("id", "text", "metadata", "since", "reason")}
            for content in record.held().values()
        ],
        # Counted, not shown: they may turn out to be someone else's.
        "unassigned_documents": store.count_as_candidate(identity.id),
        "possible_mentions": {name: mentions[name] for name in ("records", "documents")},
        "aliases": {
            alias: {"entity": known.entity, "value": known.value} for alias, known in mapping.items()
        },
        "legal_holds": [asdict(hold) for hold in record.legal_holds()],
    }
    context.log("export", record, reason=reason, documents=len(documents))
    return exported | {"history": store.history(record)}


def _restored(value: Any, mapping: Mapping[str, Known]) -> Any:
    if isinstance(value, dict):
        return {key: _restored(item, mapping) for key, item in value.items()}
    if isinstance(value, list):
        return [_restored(item, mapping) for item in value]
    return restore(value, mapping) if isinstance(value, str) else value
