"""What is kept, sealed, of a document that waits for a reviewer."""

from dataclasses import astuple
from typing import Any

from paravent.finding import Known
from paravent.services.context import Context
from paravent.services.ingest.admission import Job, Prepared, mentions, source_hash
from paravent.services.ingest.outcome import Outcome
from paravent.store import Record


def hold(context: Context, prepared: Prepared) -> Outcome:
    job, verdict = prepared.job, prepared.draft.verdict
    reason = job.needs_review or f"The verifier finds {verdict.describe()}. Settle it with `paravent review`."
    content = {
        "id": job.id,
        "text": job.text,
        "metadata": job.metadata,
        "source": job.source,
        "origin": job.origin,
        "known": [astuple(item) for item in job.known],
        "shared": job.shared,
        "subjects": [subject.id for subject in job.candidates],
        "fingerprint": job.fingerprint,
        "marks": list(job.marks),
        "findings": [astuple(finding) for finding in prepared.draft.findings],
        "residues": [astuple(residue) for residue in verdict.residues],
        "verdict": "reject" if verdict.level == "reject" else "review",
        "reason": reason,
        "since": prepared.report["date"],
    }
    job.record.hold(job.id, content, job.fingerprint, mentions(prepared), job.marks)
    context.log("quarantine", job.record, report=prepared.report)
    return Outcome(job.position, "quarantined", job.id, reason, prepared.report)


def held_job(record: Record, content: dict[str, Any]) -> Job:
    origin = content.get("origin")  # Hashed again, for it may be going to another record.
    return Job(
        position=0,
        record=record,
        id=content["id"],
        text=content["text"],
        metadata=content["metadata"],
        source=source_hash(record, origin) if origin else content["source"],
        origin=origin,
        known=[Known(*item) for item in content["known"]],
        shared=content["shared"],
        fingerprint=content["fingerprint"],
        marks=content.get("marks", ()),
    )
