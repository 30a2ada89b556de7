"""Review: a person settles what the verifier or a reader held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from paravent.errors import BlockedError, InputError, NotFoundError, SubjectError, UnknownSubjectError
from paravent.finding import Finding
from paravent.names import full_name
from paravent.services.context import Context
from paravent.services.ingest.admission import Job, Prepared
from paravent.services.ingest.attribution import Attribution
from paravent.services.ingest.metadata import MetadataCleaner
from paravent.services.ingest.pipeline import index, prepare, scope_of
from paravent.services.ingest.quarantine import declared_patients, held_job
from paravent.services.ingest.revisions import Revisions
from paravent.services.ingest.stale import StaleParts
from paravent.services.risk.rare_cases import amend, is_rare_case
from paravent.services.subjects.enrolment import enrol, identify
from paravent.services.subjects.matching import completed
from paravent.spans import Range, without
from paravent.store import (
    HeldContent,
    Record,
    require_no_hold,
    unpack_finding,
    unpack_residue,
)
from paravent.subject import Subject, as_subject
from paravent.transform.cues import cues_before
from paravent.verify.verdict import Residue


@dataclass(frozen=True)
class Held:
    """Describes a held document, without its text. `subject` is None if it is nobody's, or not yet."""

    id: str
    subject: str | None = field(repr=False)
    since: str
    verdict: str
    reason: str
    code: str  # Of the reason.


@dataclass(frozen=True)
class HeldDocument(Held):
    text: str = field(repr=False)  # In clear.
    metadata: dict[str, Any] = field(repr=False)
    findings: list[Finding]
    residues: list[Residue]


class Review:
    """Gives access to the queue of held documents. Every call needs the "review" permission."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def pending(self) -> list[Held]:
        queue = (Held(**_summary(*entry)) for entry in self._entries())
        return sorted(queue, key=lambda held: (held.since, held.id))

    def show(self, held_id: str) -> HeldDocument:
        record, content = self._find(held_id)
        self._context.log("review.show", record, held=held_id)
        return HeldDocument(
            **_summary(record, held_id, content),
            text=content["text"],
            metadata=content["metadata"],
            findings=[unpack_finding(finding) for finding in content["findings"]],
            residues=[Residue(*unpack_residue(residue)) for residue in content["residues"]],
        )

    def release(
        self,
        held_id: str,
        *,
        hide: Sequence[tuple[int, int, str]] = (),
        clear: Sequence[Range] = (),
        subject: Subject | str | None = None,
    ) -> None:
        """Verifies the document again and indexes it. It stays held if anything is left.

        `hide` adds (start, end, entity) spans. `clear` dismisses a doubt, or uncovers a wrong finding.
        `subject` says whose document it is: a known subject, or a new one with their name. It is refused
        if the document names another patient.
        """
        context = self._context
        holder, content = self._find(held_id)
        if is_rare_case(content) and subject is not None:
            raise InputError("A rare case is already in its subject's record. Release it without a subject.")
        self._check_spans(hide, clear, content["text"])
        job = held_job(self._destination(holder, content, subject), content)
        revisions = Revisions(context)
        revisions.release(job)
        if is_rare_case(content):
            prepared = amend(context, job, content, hide)
        else:
            prepared = self._read_again(job, content, hide, clear)
        if prepared.draft.verdict.residues:
            raise BlockedError(
                f"Still held: the verifier finds {prepared.draft.verdict.describe()}. "
                "Hide each span, or clear it if it is only a doubt."
            )
        [outcome] = index(context, [prepared])
        if outcome.status != "indexed":  # Erased meanwhile.
            raise UnknownSubjectError(outcome.reason)
        if job.record != holder:
            holder.drop_held(held_id)
        revisions.apply(StaleParts())
        released = {"held": held_id, "document": prepared.report["document"]}  # Erasure reads these two.
        context.log("review.release", job.record, **released, hidden=len(hide), cleared=len(clear))

    def drop(self, held_id: str) -> None:
        record, _ = self._find(held_id)
        require_no_hold(record.legal_holds())
        record.drop_held(held_id)
        self._context.log("review.drop", record, held=held_id)

    def _read_again(
        self, job: Job, content: HeldContent, hide: Sequence[tuple[int, int, str]], clear: Sequence[Range]
    ) -> Prepared:
        context, pseudonymiser = self._context, self._context.models.pseudonymiser
        scope = scope_of(job.record, context.aliases(job.record, job.record.aliases()), job.known)
        # Found again, for the policy or the subject may have changed; what was found then still counts.
        findings = pseudonymiser.find(job.text, scope)
        earlier = [unpack_finding(finding) for finding in content["findings"]]
        missed = without(earlier, [(f.start, f.end) for f in findings if f.action != "keep"], job.text)
        missed = [f for f in missed if f.action != "keep" and f.entity in context.policy.entities]
        findings = pseudonymiser.also_hiding(
            findings, [(f.start, f.end, f.entity) for f in missed], job.text, "held"
        )
        findings = pseudonymiser.also_hiding(without(findings, clear, job.text), hide, job.text, "reviewer")
        return prepare(context, job, findings, MetadataCleaner(pseudonymiser), clear)

    def _entries(self, only: str | None = None) -> Iterator[tuple[Record, str, HeldContent]]:
        self._context.caller.require("review")
        for record in filter(self._context.reaches, self._context.store.records_holding(only)):
            for held_id, content in record.held().items():
                yield record, held_id, content

    def _find(self, held_id: str) -> tuple[Record, HeldContent]:
        for record, candidate, content in self._entries(held_id):
            if candidate == held_id:
                return record, content
        raise NotFoundError("No held document has this id. `paravent review` lists them.")

    def _destination(self, holder: Record, content: HeldContent, subject: Subject | str | None) -> Record:
        if subject is None:
            if holder.is_unassigned:
                raise InputError("This document has no subject yet. Give one when you release it.")
            return holder
        context, given, declared = self._context, as_subject(subject), declared_patients(content)
        context.require_reach(given.id)
        record = identify(context, given)
        if not record and not full_name(given):
            # A number that the document came with is no slip of the reviewer's.
            if given.id not in content["subjects"]:
                raise UnknownSubjectError(
                    "No subject has this id. Check it or, for a new subject, give their name too."
                )
            given = next((each for each in declared if each.id == given.id), given)
        identity = completed(record.identity, given) if record else given
        if record != holder and Attribution(context).contradicts(
            identity, declared, content["text"], _people(content)
        ):
            raise SubjectError(
                "The document's header or text names another patient than this subject. Check the id. If "
                "the document is wrong, drop it; if the record is, run `paravent subject correct`.",
                code="other_patient",
            )
        return enrol(context, given)

    def _check_spans(self, hide: Sequence[tuple[int, int, str]], clear: Sequence[Range], text: str) -> None:
        if any(entity not in self._context.policy.entities for _, _, entity in hide):
            raise InputError(
                "A span to hide has an unknown entity type. Use one of the policy's, such as PERSON."
            )
        reached = 0
        for start, end in sorted([*((start, end) for start, end, _ in hide), *((a, b) for a, b in clear)]):
            if not reached <= start < end <= len(text):
                raise InputError(
                    f"The span {start}-{end} is empty, overlaps another or lies outside the text."
                )
            reached = end


def _people(content: HeldContent) -> list[str]:
    """Lists the names in it that may be its patient's."""
    text, findings = content["text"], map(unpack_finding, content["findings"])
    found = ((text[f.start : f.end], cues_before(text, f.start)) for f in findings if f.entity == "PERSON")
    return list(dict.fromkeys(name for name, cues in found if not (cues.is_relative or cues.is_doctor)))


def _summary(record: Record, held_id: str, content: HeldContent) -> dict[str, Any]:
    subject = record.subject.id if record.subject else None
    # The first release stored no code.
    code = content.get("code") or (
        "rare_case" if is_rare_case(content) else "residue" if content["residues"] else "needs_review"
    )
    return {"id": held_id, "subject": subject, "code": code} | {
        "since": content["since"],
        "verdict": content["verdict"],
        "reason": content["reason"],
    }
