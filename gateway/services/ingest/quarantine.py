"""What is kept, sealed, of a document that waits for a reviewer."""

import json
from datetime import date
from typing import Any

from paravent.cause import Cause
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.ingest.admission import Job, Prepared, mentions, source_hash
from paravent.services.ingest.outcome import Outcome
from paravent.store import HeldContent, Record, pack_finding, pack_known, pack_residue, unpack_known
from paravent.subject import Subject, every_id

RESIDUE = "residue"


def hold(context: Context, prepared: Prepared) -> Outcome:
    job, verdict = prepared.job, prepared.draft.verdict
    reason = job.needs_review or Cause(
        RESIDUE, f"The verifier finds {verdict.describe()}. Settle it with `paravent review`."
    )
    content: HeldContent = {
        "id": job.id,
        "text": job.text,
        "metadata": job.metadata,
        "source": job.source,
        "origin": job.origin,
        "known": [pack_known(item) for item in job.known],
        "shared": job.shared,
        "subjects": list(dict.fromkeys(each for subject in job.candidates for each in every_id(subject))),
        "fingerprint": job.fingerprint,
        "marks": list(job.marks),
        "day": job.day.isoformat() if job.day else None,
        "kind": job.kind,
        "patients": [_packed(subject) for subject in job.declared],
        "given_id": job.given_id,
        "entries": job.entries,
        "findings": [pack_finding(finding) for finding in prepared.draft.findings],
        "residues": [pack_residue(r.start, r.end, r.entity, r.certain) for r in verdict.residues],
        "verdict": "reject" if verdict.level == "reject" else "review",
        "reason": reason,
        "code": reason.code,
        "since": prepared.report["date"],
    }
    marks = [*job.marks, *filter(None, [file_mark(job.record, content)])]
    with audited_first(context, "quarantine", job.record, report=prepared.report):
        job.record.hold(job.id, content, job.fingerprint, mentions(prepared), marks)
    return Outcome(job.position, "quarantined", job.id, reason, prepared.report)


def held_cause(content: HeldContent) -> Cause:
    """Says why a document waits. The first release stored no code."""
    guessed = (
        "rare_case" if "indexed_report" in content else RESIDUE if content["residues"] else "needs_review"
    )
    return Cause(content.get("code") or guessed, content["reason"])


def file_mark(record: Record, content: HeldContent) -> str | None:
    """Names the held parts that one decision may settle together, or gives None for a part that is alone.

    In nobody's record, two files of one name, or two rows of one table, may be two people's."""
    same_bytes = [mark for mark in content.get("marks", ()) if mark.startswith("content ")]
    if not content["source"] or (record.is_unassigned and not (same_bytes or content["subjects"])):
        return None
    whose = [content["subjects"], content["metadata"].get("row")] if record.is_unassigned else []
    return "held " + json.dumps([content["source"], same_bytes, whose])


def held_job(record: Record, content: HeldContent) -> Job:
    origin = content.get("origin")  # Hashed again, for it may be going to another record.
    return Job(
        position=0,
        record=record,
        id=content.get("given_id") or content["id"],
        text=content["text"],
        metadata=content["metadata"],
        source=source_hash(record, origin) if origin else content["source"],
        origin=origin,
        known=[unpack_known(item) for item in content["known"]],
        shared=content["shared"],
        fingerprint=content["fingerprint"],
        marks=content.get("marks", ()),
        day=date.fromisoformat(day) if (day := content.get("day")) else None,
        kind=content.get("kind"),
        declared=declared_patients(content),
        entries=content.get("entries", []),
    )


def declared_patients(content: HeldContent) -> list[Subject]:
    return [
        Subject(number, given, family, born and date.fromisoformat(born), birth_name, others)
        for number, given, family, born, birth_name, others in content.get("patients", ())
    ]


def _packed(subject: Subject) -> list[Any]:
    born = subject.birth_date and subject.birth_date.isoformat()
    return [
        subject.id,
        subject.given_name,
        subject.family_name,
        born,
        subject.birth_name,
        [*subject.identifiers],
    ]
