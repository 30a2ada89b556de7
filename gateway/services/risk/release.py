"""The release gate. Assessments and sign-offs are entries of the audit log, where an edit shows."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from paravent.connectors.disk import replacing
from paravent.errors import BlockedError, InputError
from paravent.evidence.cohort.verdicts import PASS
from paravent.services.ask.recipients import recipient_named
from paravent.services.context import Context, require_whole_store
from paravent.services.risk.measure import IndexDigest, basis, filled_records
from paravent.store import verify_audit

ASSESSED, SIGNED_OFF = "risk.assess", "risk.sign_off"

_CHANGES = {
    "policy": "the policy",
    "models": "a model",
    "reference": "the reference set, or a file that it was given,",
    "index": "the content of the index",
}
_OBSTACLES = {
    "not_allowed": "the policy allows it nothing. Set allow_pseudonymised: true, then assess it",
    "not_assessed": "it has no assessment. Run `paravent risk assess --recipient`",
    "fail": "its last assessment failed. Settle the cases that it lists, then assess again",
    "inconclusive": "its last assessment was inconclusive, which is a rejection. Supply what it lacked",
    "expired": "its assessment has expired. Assess again",
    **{
        name: f"its assessment is void, for {what} has changed. Assess again"
        for name, what in _CHANGES.items()
    },
    "not_signed": "nobody has signed its assessment off. Run `paravent risk sign-off`",
}


@dataclass(frozen=True)
class Standing:
    """An export may leave when `obstacles` is empty."""

    name: str
    assessment: dict[str, Any] | None
    sign_off: dict[str, Any] | None
    obstacles: list[str]

    def require_clear(self, *but: str) -> None:
        if left := [obstacle for obstacle in self.obstacles if obstacle not in but]:
            raise BlockedError(f'Blocked for recipient "{self.name}": {_OBSTACLES[left[0]]}.')


def index_digest(context: Context) -> str:
    digest = IndexDigest()
    for record, documents in filled_records(context):
        digest.add(record, documents)
    return digest.hex()


def standing(context: Context, name: str, index: str) -> Standing:
    """Finds what stands in the way, going by the last assessment alone. Verify the log first."""
    recipient = recipient_named(context.policy, name)
    assessment = _last(context, ASSESSED, recipient=name)
    sign_off = assessment and _last(context, SIGNED_OFF, assessment=assessment["id"])
    obstacles = [] if recipient.may_receive else ["not_allowed"]
    obstacles += _faults(context, assessment, index) if assessment else ["not_assessed"]
    if assessment and not sign_off:
        obstacles.append("not_signed")
    return Standing(name, assessment, sign_off or None, obstacles)


def _faults(context: Context, assessment: dict[str, Any], index: str) -> Iterator[str]:
    if assessment["verdict"] != PASS:
        yield assessment["verdict"]
    if datetime.now(UTC) >= datetime.fromisoformat(assessment["expires"]):
        yield "expired"
    today = basis(context, index, assessment["files"])
    yield from (part for part in _CHANGES if today[part] != assessment["basis"][part])


def _last(context: Context, action: str, **wanted: str) -> dict[str, Any] | None:
    found = None
    for entry in context.store.logged(action):
        if wanted.items() <= entry["details"].items():
            found = entry["details"]
    return found


def export_records(context: Context, name: str, out: Path) -> dict[str, Any]:
    """Writes one JSON line for each subject. Ids and metadata stay behind: no test has looked at them."""
    require_whole_store(context.caller, "cohort")
    if out.resolve().is_relative_to(context.settings.data.resolve()):
        raise InputError(
            "The export would be written inside the store, where no erasure looks. Choose another place."
        )
    is_outside = recipient_named(context.policy, name).perimeter == "outside"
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
            record.require_unrestricted()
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
