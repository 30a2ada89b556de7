"""Sending to review the documents whose rare traits single their subject out."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from paravent.audit.signing import now
from paravent.errors import UnknownSubjectError
from paravent.evidence.cohort.traits import TraitMention
from paravent.services.context import Context
from paravent.services.ingest.admission import Job, Prepared
from paravent.services.ingest.metadata import MetadataCleaner
from paravent.services.ingest.pipeline import prepare
from paravent.services.ingest.stored_text import after_edits
from paravent.services.risk.measure import Measured
from paravent.spans import overlap_groups
from paravent.store import HeldContent, Record, StoredDocument, pack_residue

_ENTITIES = {"profession": "PROFESSION", "nationality": "NATIONALITY", "place": "LOCATION"}


def send_to_review(context: Context, measured: Measured) -> int:
    """Returns how many documents it held. Their indexed version stays until a reviewer replaces it."""
    held = 0
    for record, traits in measured.rare.items():
        with suppress(UnknownSubjectError):  # Erased meanwhile.
            for document in record.documents():
                # A newer version that waits for review must not be overwritten.
                if document.content["report"].get("rare_case_reviewed") or record.is_held(document.id):
                    continue
                mentions = measured.reader.mentions("".join(document.chunks))
                rare = [mention for mention in mentions if mention.trait in traits]
                # Reading is slow: what was erased or replaced meanwhile must not come back through review.
                if rare and _is_current(record, document):
                    _hold(context, record, document, rare)
                    held += 1
    return held


def is_rare_case(content: HeldContent) -> bool:
    return "indexed_report" in content


def amend(context: Context, job: Job, content: HeldContent, hide: Sequence[tuple[int, int, str]]) -> Prepared:
    """Hides the reviewer's spans in a text that is already pseudonymised. Old doubts stay settled."""
    pseudonymiser = context.models.pseudonymiser
    findings = pseudonymiser.also_hiding([], hide, job.text, "reviewer")
    cleaner = MetadataCleaner(pseudonymiser)
    prepared = prepare(context, replace(job, metadata={}), findings, cleaner, [(0, len(job.text))])
    earlier = content["indexed_report"]
    counts = {
        kind: dict(Counter(found) + Counter(prepared.report["counts"][kind]))
        for kind, found in earlier["counts"].items()
    }
    hashes = earlier["hashes"] | {"output": prepared.report["hashes"]["output"]}
    report = earlier | {"counts": counts, "hashes": hashes, "rare_case_reviewed": prepared.report["date"]}
    timeline: dict[str, Any] = {}
    spellings: dict[str, Any] = {}
    if (indexed := job.record.get(job.id)) and "".join(indexed.chunks) == job.text:
        draft = prepared.draft
        edits = [(start, end, len(replacement)) for start, end, replacement in draft.edits()]
        kept = after_edits(indexed.content, draft.text, edits)
        timeline, spellings = kept.get("timeline", {}), kept.get("spellings", {})
        if spellings:
            spellings = spellings | {"text": sorted([*spellings["text"], *prepared.spellings["text"]])}
    return replace(
        prepared, metadata=job.metadata, report=report, amends=True, timeline=timeline, spellings=spellings
    )


def _is_current(record: Record, document: StoredDocument) -> bool:
    stored = record.get(document.id)
    return stored is not None and stored.chunks == document.chunks and not record.is_held(document.id)


def _hold(context: Context, record: Record, document: StoredDocument, rare: Sequence[TraitMention]) -> None:
    kinds = sorted({mention.trait.kind.replace("_", " ") for mention in rare})
    spans = [
        pack_residue(start, end, _ENTITIES.get(group[0].trait.kind, "DESCRIPTION"), False)
        for (start, end), group in overlap_groups(sorted(rare))
    ]
    fingerprint = record.fingerprint(document.id) or ""
    content: HeldContent = {
        "id": document.id,
        "text": "".join(document.chunks),
        "metadata": document.content["metadata"],
        "source": document.content["source"],
        "known": [],
        "shared": document.content["shared"],
        "subjects": [],
        "fingerprint": fingerprint,
        "findings": [],
        "residues": spans,
        "verdict": "review",
        "reason": f"Rare case: few subjects share its {', '.join(kinds)}. Release it, hidden or not.",
        "code": "rare_case",
        "since": now(),
        "indexed_report": document.content["report"],  # Marks a text that is already pseudonymised.
    }
    record.hold(document.id, content, fingerprint, inherit=True)
    context.log("quarantine.rare", record, spans=len(spans))
