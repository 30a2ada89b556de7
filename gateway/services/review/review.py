"""Settling held documents. A release takes four steps, and writes nothing until the third.

1. Say whose the document is.
2. Apply the reviewer's marking to a copy of that subject's aliases, and verify the result.
3. Enrol the subject, and index the document as an ingest would.
4. Remove the held version, and what the document withdraws.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from paravent.deadline import checkpoint
from paravent.errors import BlockedError, InputError, NotFoundError, SubjectError, UnknownSubjectError
from paravent.finding import Finding
from paravent.names import full_name
from paravent.pseudonymiser import Draft, Scope
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.ingest.attribution import Attribution
from paravent.services.ingest.metadata import MetadataCleaner
from paravent.services.ingest.pipeline import index, prepare
from paravent.services.ingest.quarantine import declared_patients, held_job
from paravent.services.ingest.revisions import Revisions
from paravent.services.ingest.stale import StaleParts
from paravent.services.review.decision import Hidden, Marking, Word
from paravent.services.review.queue import Held, HeldDocument, HeldQueue, Waiting, place_of
from paravent.services.risk.rare_cases import amend, is_rare_case
from paravent.services.subjects.enrolment import enrol, identify
from paravent.services.subjects.matching import completed
from paravent.spans import Cover, Range
from paravent.store import HeldContent, Record, require_no_hold, unpack_finding, unpack_known
from paravent.subject import Subject, as_subject
from paravent.transform.cues import cues_before
from paravent.verify.verdict import Residue


@dataclass(frozen=True)
class ReleasePreview:
    """Says what a release would hide, and what would keep the document held."""

    findings: list[Finding]
    residues: list[Residue]


@dataclass(frozen=True)
class StillHeld:
    id: str
    page: int | None
    code: str
    reason: str


@dataclass(frozen=True)
class FileRelease:
    released: int
    still_held: list[StillHeld] = field(default_factory=list)


class _Owner(NamedTuple):
    record: Record | None  # None for a new subject.
    identity: Subject | None  # As it will be once enrolled.
    given: Subject | None = None  # None if the document stays where it waits.


class Review:
    """Gives access to the queue of held documents. Every call needs the "review" permission."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def pending(self) -> list[Held]:
        """Lists the documents, oldest first. One whose code is "damaged" can only be dropped."""
        return self._queue.page(0, None)[0]

    def page(self, skip: int, limit: int | None) -> tuple[list[Held], int]:
        """Lists some of the documents, and counts them all."""
        return self._queue.page(skip, limit)

    def show(self, held_id: str) -> HeldDocument:
        held = self._queue.open(held_id)
        self._context.log("review.show", held.record, held=held_id)
        return self._queue.in_full(held)

    def preview(
        self,
        held_id: str,
        *,
        hide: Sequence[Hidden] = (),
        clear: Sequence[Range] = (),
        hide_words: Sequence[Word] = (),
        subject: Subject | str | None = None,
    ) -> ReleasePreview:
        """Works out what a release would do to this part, and writes nothing. A word may be in another."""
        held, marking = self._queue.open(held_id), Marking(hide, clear, hide_words)
        parts = self._queue.whole_file(held) if hide_words else [held]
        marking.check(self._context.policy, [part.content["text"] for part in parts])
        owner = _Owner(held.record, held.record.subject) if subject is None else self._owner(held, subject)
        draft = self._draft(held, owner, marking)
        return ReleasePreview(list(draft.findings), list(draft.verdict.residues))

    def release(
        self,
        held_id: str,
        *,
        hide: Sequence[Hidden] = (),
        clear: Sequence[Range] = (),
        hide_words: Sequence[Word] = (),
        subject: Subject | str | None = None,
    ) -> None:
        """Verifies the document again and indexes it. It stays held if anything is left.

        `hide` adds (start, end, entity) spans. `hide_words` has (text, entity) pairs, each hidden wherever it
        is a whole word, in any case. `clear` dismisses a doubt, or uncovers a wrong finding.
        `subject` says whose document it is: a known subject, or a new one with their name. It is refused
        if the document names another patient.
        """
        held, marking = self._queue.open(held_id), Marking(hide, clear, hide_words)
        marking.check(self._context.policy, [held.content["text"]])
        self._release(held, self._owner(held, subject), marking)

    def release_file(
        self,
        held_id: str,
        *,
        hide: Sequence[Hidden] = (),
        clear: Sequence[Range] = (),
        hide_words: Sequence[Word] = (),
        subject: Subject | str | None = None,
        other_parts: Mapping[str, tuple[Sequence[Hidden], Sequence[Range]]] | None = None,
    ) -> FileRelease:
        """Releases every held part of this document's file. `hide` and `clear` are about this part alone,
        and `other_parts` has the same two for others, by their id.

        A part in which anything is left stays held. If one names another patient, none is released: the
        pages that name nobody may be that patient's too.
        """
        parts, marking = self._queue.whole_file(self._queue.open(held_id)), Marking(hide, clear, hide_words)
        marking.check(self._context.policy, [part.content["text"] for part in parts])
        spans = dict(other_parts or {})
        if not spans.keys() <= {part.id for part in parts[1:]}:
            raise NotFoundError(
                "One of the other parts is not a held part of this file. Show the file again."
            )
        spans[held_id] = hide, clear
        for part in parts:
            Marking(*spans.setdefault(part.id, ((), ()))).check(self._context.policy, [part.content["text"]])
            self._owner(part, subject)
        left = []
        for part in parts:
            checkpoint()
            try:
                self._release(part, self._owner(part, subject), Marking(*spans[part.id], hide_words))
            except (BlockedError, InputError) as error:
                left.append(StillHeld(part.id, place_of(part.content, "page"), error.code, str(error)))
        return FileRelease(len(parts) - len(left), left)

    def drop(self, held_id: str) -> None:
        record, content = self._queue.holder(held_id)
        self._drop(record, [held_id], damaged=content is None)

    def drop_file(self, held_id: str) -> int:
        """Drops every held part of this document's file, and returns how many. Indexed parts stay."""
        record, content = self._queue.holder(held_id)
        parts = self._queue.whole_file(Waiting(record, held_id, content)) if content else []
        held_ids = [part.id for part in parts] or [held_id]
        self._drop(record, held_ids, damaged=content is None)
        return len(held_ids)

    @property
    def _queue(self) -> HeldQueue:
        return HeldQueue(self._context)

    def _drop(self, record: Record, held_ids: Sequence[str], *, damaged: bool) -> None:
        require_no_hold(record.legal_holds())
        for held_id in held_ids:
            with audited_first(self._context, "review.drop", record, held=held_id, damaged=damaged):
                record.drop_held(held_id)

    def _owner(self, held: Waiting, subject: Subject | str | None) -> _Owner:
        """Runs step 1."""
        holder, _, content = held
        if subject is None:
            if holder.is_unassigned:
                raise InputError(
                    "This document has no subject yet. Give one when you release it.", code="no_subject"
                )
            return _Owner(holder, holder.subject)
        if is_rare_case(content):
            raise InputError("A rare case is already in its subject's record. Release it without a subject.")
        context, given, declared = self._context, as_subject(subject), declared_patients(content)
        context.require_reach(given)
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
        return _Owner(record, identity, given)

    def _draft(self, held: Waiting, owner: _Owner, marking: Marking) -> Draft:
        """Runs step 2."""
        pseudonymiser, content, text = self._context.models.pseudonymiser, held.content, held.content["text"]
        table = self._context.aliases(
            owner.record or held.record, owner.record.aliases() if owner.record else None
        )
        is_reference = not (owner.identity or held.record.is_unassigned)
        known = [unpack_known(item) for item in content["known"]]
        scope = Scope(table, owner.identity, known, reference=is_reference)
        if is_rare_case(content):  # It is pseudonymised already, and its old doubts stay settled.
            findings = pseudonymiser.also_hiding([], marking.spans_to_hide(text), text, "reviewer")
            return pseudonymiser.apply(text, findings, scope, [(0, len(text))])
        return pseudonymiser.apply(
            text, marking.findings(pseudonymiser, content, scope), scope, marking.clear
        )

    def _release(self, held: Waiting, owner: _Owner, marking: Marking) -> None:
        context, content = self._context, held.content
        draft = self._draft(held, owner, marking)
        _require_nothing_left(draft, marking)
        # Step 3.
        job = held_job(enrol(context, owner.given) if owner.given else held.record, content)
        revisions = Revisions(context)
        revisions.release(job)
        if is_rare_case(content):
            prepared = amend(context, job, content, marking.spans_to_hide(job.text))
        else:
            cleaner = MetadataCleaner(context.models.pseudonymiser)
            prepared = prepare(context, job, draft.findings, cleaner, marking.clear)
        _require_nothing_left(prepared.draft, marking)  # The record may have learnt a value meanwhile.
        [outcome] = index(context, [prepared])
        if outcome.status != "indexed":  # Erased meanwhile.
            raise UnknownSubjectError(outcome.reason)
        # Step 4.
        if job.record != held.record:
            held.record.drop_held(held.id)
        revisions.apply(StaleParts())
        released = {"held": held.id, "document": prepared.report["document"]}  # Erasure reads these two.
        hidden = sum(finding.source == "reviewer" for finding in draft.findings)
        context.log("review.release", job.record, **released, hidden=hidden, cleared=len(marking.clear))


def _require_nothing_left(draft: Draft, marking: Marking) -> None:
    cleared, verdict = Cover(marking.clear), draft.verdict
    if any(each.certain and cleared.touches(each.start, each.end) for each in verdict.residues):
        raise BlockedError(
            f"Still held: the verifier finds {verdict.describe()}. A certain identifier cannot be cleared: "
            "hide it.",
            code="cannot_clear",
        )
    if verdict.residues:
        raise BlockedError(
            f"Still held: the verifier finds {verdict.describe()}. "
            "Hide each span, or clear it if it is only a doubt."
        )


def _people(content: HeldContent) -> list[str]:
    """Lists the names in it that may be its patient's."""
    text, findings = content["text"], map(unpack_finding, content["findings"])
    found = ((text[f.start : f.end], cues_before(text, f.start)) for f in findings if f.entity == "PERSON")
    return list(dict.fromkeys(name for name, cues in found if not (cues.is_relative or cues.is_doctor)))
