"""The release gate. Assessments and sign-offs are entries of the audit log, where an edit shows."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from paravent.connectors.disk import replacing
from paravent.errors import BlockedError, InputError
from paravent.evidence.cohort.generalisation import edited
from paravent.evidence.cohort.verdicts import FAIL, INCONCLUSIVE
from paravent.services.ask.recipients import recipient_named
from paravent.services.context import Context, require_whole_store
from paravent.services.risk.history import FORMAT, AssessmentLog, Entry
from paravent.services.risk.measure import IndexDigest, basis, filled_records, text_key, texts_of
from paravent.store import Record, verify_audit

GENERALISED = "risk.generalised"
FAILURES = ("fail", "earlier_failure")

_CHANGES = {
    "policy": "the policy",
    "models": "a model",
    "reference": "the reference set, or a file that it was given,",
    "index": "the content of the index",
}
_OBSTACLES = {
    "not_allowed": "the policy allows it nothing. Set allow_pseudonymised: true, then assess it",
    "not_assessed": "it has no assessment. Run `paravent risk assess --recipient`",
    "fail": "its last assessment failed. Run `paravent risk assess --generalise` with the same table",
    "inconclusive": "its last assessment was inconclusive, which is a rejection. Supply what it lacked",
    "earlier_failure": (
        "an earlier assessment failed, or passed only once generalised. It stands until its table passes on "
        "the text that would leave, with as large a k. Assess with that table, or give a reason with "
        "`paravent risk sign-off --override`"
    ),
    "outdated": "its assessment dates from before gaps and exact ages were tested. Assess again",
    "expired": "its assessment has expired. Assess again",
    **{
        name: f"its assessment is void, for {what} has changed. Assess again"
        for name, what in _CHANGES.items()
    },
    "not_signed": "nobody has signed its assessment off. Run `paravent risk sign-off`",
}


@dataclass(frozen=True)
class Standing:
    """An export may leave when `obstacles` is empty. `failures` has the assessments that still stand."""

    name: str
    assessment: Entry | None
    sign_off: Entry | None
    obstacles: list[str]
    failures: list[Entry]
    overridden: bool = False  # A failure would stand, but for an override.

    def require_clear(self, *but: str) -> None:
        if left := [obstacle for obstacle in self.obstacles if obstacle not in but]:
            message = f'Blocked for recipient "{self.name}": {_OBSTACLES[left[0]]}.'
            raise BlockedError(message, code=f"gate_{left[0]}")

    @property
    def may_override(self) -> bool:
        """Tells whether only measured risks are in the way. A residue or a missing test is not one."""
        tests = self.assessment["tests"] if self.assessment else {}
        return (
            bool(self.failures)
            and set(self.obstacles) <= {*FAILURES, "not_signed"}
            and tests["residues"]["verdict"] != FAIL
            and not any(test["doubt"] for test in tests.values())
        )


def index_digest(context: Context) -> str:
    digest = IndexDigest()
    for record, documents in filled_records(context):
        digest.add(record, texts_of(documents))
    return digest.hex()


def standing(context: Context, name: str, index: str) -> Standing:
    """Finds what stands in the way of an export. Verify the log first."""
    recipient, log = recipient_named(context.policy, name), AssessmentLog(context)
    obstacles = [] if recipient.may_receive else ["not_allowed"]
    if not (assessment := log.last(name)):
        return Standing(name, None, None, [*obstacles, "not_assessed"], [])
    failures, sign_off = log.standing_failures(name), log.sign_off(assessment)
    today = basis(context, index, assessment["files"])
    applies = {
        "fail": assessment in failures,
        "inconclusive": assessment["verdict"] == INCONCLUSIVE,
        "earlier_failure": assessment not in failures and failures,
        "outdated": assessment["format"] < FORMAT,
        "expired": datetime.now(UTC) >= datetime.fromisoformat(assessment["expires"]),
        **{part: today[part] != assessment["basis"][part] for part in _CHANGES},
        "not_signed": not sign_off,
    }
    obstacles += [each for each in applies if applies[each]]
    return Standing(name, assessment, sign_off, obstacles, failures, log.unanswered(name) != failures)


def export_records(context: Context, name: str, out: Path) -> dict[str, Any]:
    """Writes one JSON line for each subject, with the very texts that were assessed.

    Ids, metadata and each document's day and type stay behind: no test has looked at them."""
    require_whole_store(context.caller, "cohort")
    if out.resolve().is_relative_to(context.settings.data.resolve()):
        raise InputError(
            "The export would be written inside the store, where no erasure looks. Choose another place."
        )
    is_outside = recipient_named(context.policy, name).perimeter == "outside"
    index = index_digest(context)
    assessment = _pass_the_gate(context, name, index) if is_outside else {}

    written, file_hash, lines, count = IndexDigest(), hashlib.sha256(), {}, 0
    with replacing(out) as file:
        for record, texts in _leaving(context, assessment):
            written.add(record, texts)
            lines[record] = secrets.token_hex(8)
            line = json.dumps({"format": 1, "subject": lines[record], "documents": texts}, ensure_ascii=False)
            file.write(encoded := line.encode(errors="replace") + b"\n")
            file_hash.update(encoded)
            count += len(texts)
        if written.hex() != assessment.get("text", index):
            raise BlockedError(
                "Blocked: the index changed during the export, so nothing was written. Try again."
            )
        result = {
            "recipient": name,
            "subjects": len(lines),
            "documents": count,
            "assessment": assessment.get("id"),
            "generalisation": assessment.get("generalisation"),
            "sha256": file_hash.hexdigest(),
        }
        # An erasure must tell the recipient which line to delete (art. 19). It also fails if one was erased.
        for record, line in lines.items():
            record.require_unrestricted()
            context.log("risk.exported", record, recipient=name, reference=result["sha256"], line=line)
        context.log("risk.export", None, **result)
    return result


def _leaving(context: Context, assessment: Entry) -> Iterator[tuple[Record, list[str]]]:
    """Yields each record's texts with the edits that were assessed. One that has none was left out."""
    for record, documents in filled_records(context):
        if not assessment.get("generalisation"):
            yield record, texts_of(documents)
            continue
        for entry in context.store.history(record, GENERALISED):
            if entry["details"]["assessment"] == assessment["id"]:
                edits = entry["details"]["edits"]
                yield (
                    record,
                    [edited(text, edits.get(text_key(record, text), ())) for text in texts_of(documents)],
                )


def _pass_the_gate(context: Context, name: str, index: str) -> Entry:
    verify_audit(context.store)
    found = standing(context, name, index)
    if found.obstacles:
        context.log("risk.refused", recipient=name, obstacles=found.obstacles)
    found.require_clear()
    assert found.assessment
    return found.assessment
