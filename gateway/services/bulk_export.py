"""Exporting every pseudonymised record to a recipient of the policy."""

import json
import secrets
from pathlib import Path
from typing import Any

from paravent.connectors.disk import replacing
from paravent.errors import BlockedError, InputError
from paravent.services.assessment import filled_records
from paravent.services.basis import IndexDigest
from paravent.services.context import Context
from paravent.services.permissions import require_whole_store
from paravent.services.release_gate import index_digest, recipient_named, standing
from paravent.store.verification import verify_audit


def export_records(context: Context, name: str, out: Path) -> dict[str, Any]:
    """One JSON line for each subject. Ids and metadata stay behind: no test has looked at them."""
    require_whole_store(context.caller, "cohort")
    if out.resolve().is_relative_to(context.settings.data.resolve()):
        raise InputError(
            "The export would be written inside the store, where no erasure looks. Choose another place."
        )
    is_outside = recipient_named(context, name).perimeter == "outside"
    cleared, assessment = index_digest(context), None
    if is_outside:
        assessment = _pass_the_gate(context, name, cleared)

    written, records, count = IndexDigest(), [], 0
    with replacing(out) as file:
        for record, documents in filled_records(context):
            written.add(record, documents)
            texts = ["".join(document.chunks) for document in documents]
            line = {"format": 1, "subject": secrets.token_hex(8), "documents": texts}
            file.write(json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n")
            records.append(record)
            count += len(texts)
        if written.hex() != cleared:
            raise BlockedError(
                "Blocked: the index changed during the export, so nothing was written. Try again."
            )
        result = {"recipient": name, "subjects": len(records), "documents": count, "assessment": assessment}
        for record in records:  # A subject may ask who received their data. It also fails if one was erased.
            context.log("risk.exported", record, recipient=name)
        context.log("risk.export", None, **result)
    return result


def _pass_the_gate(context: Context, name: str, index: str) -> str | None:
    verify_audit(context.store)
    found = standing(context, name, index)
    if found.obstacles:
        context.log("risk.refused", recipient=name, obstacles=found.obstacles)
    found.require_clear()
    return (found.assessment and found.assessment["id"]) or None
