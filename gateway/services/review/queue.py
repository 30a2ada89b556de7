"""Reading the queue of held documents. A damaged one is listed as such, and hides no other."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from paravent.errors import IntegrityError, NotFoundError, SubjectError, UnknownSubjectError
from paravent.finding import Finding
from paravent.services.context import Context
from paravent.services.ingest.quarantine import declared_patients, file_mark, held_cause
from paravent.store import HeldContent, Record, unpack_finding, unpack_residue
from paravent.subject import Subject, every_id
from paravent.verify.verdict import Residue

_DAMAGED = "It is damaged, and cannot be opened. Drop it, then ingest its file again."


@dataclass(frozen=True)
class Held:
    """Describes a held document, without its text. `subject` is None if it is nobody's, or not yet."""

    id: str
    subject: str | None = field(repr=False)
    since: str
    verdict: str
    reason: str
    code: str  # Of the reason.
    file: str  # Opaque, and the same for all the parts that one decision for a whole file settles.
    file_name: str | None = field(repr=False)
    page: int | None
    row: int | None


@dataclass(frozen=True, repr=False)
class Candidate:
    """Describes someone whose document it may be. One who is not `enrolled` has no record yet."""

    id: str
    given_name: str | None
    family_name: str | None
    birth_date: date | None
    enrolled: bool


@dataclass(frozen=True)
class HeldDocument(Held):
    text: str = field(repr=False)  # In clear.
    metadata: dict[str, Any] = field(repr=False)
    findings: list[Finding]
    residues: list[Residue]
    candidates: list[Candidate] = field(repr=False)  # Its present subject comes first.
    parts: int  # How many of its file's are held.


class Waiting(NamedTuple):
    """Holds an opened document of the queue."""

    record: Record
    id: str
    content: HeldContent


class HeldQueue:
    """Opens no more documents than it is asked for, so that an action costs the same in a long queue."""

    def __init__(self, context: Context) -> None:
        context.caller.require("review")
        self._context, self._store = context, context.store

    def page(self, skip: int, limit: int | None) -> tuple[list[Held], int]:
        """Describes some of the documents, oldest first, and counts them all."""
        rows = self._store.held_rows()
        if self._context.caller.subjects is not None:
            reached = {one.tag for one in filter(self._context.reaches, self._store.records_holding())}
            rows = [(tag, held_id) for tag, held_id in rows if tag in reached]
        return list(self._describe(rows[skip:][:limit])), len(rows)

    def holder(self, held_id: str) -> tuple[Record, HeldContent | None]:
        """Finds a document, whose content is None if it is damaged."""
        for record in filter(self._context.reaches, self._store.records_holding(held_id)):
            for content in record.held_or_damaged(held_id).values():
                return record, content
        raise NotFoundError("No held document has this id. `paravent review` lists them.")

    def open(self, held_id: str) -> Waiting:
        record, content = self.holder(held_id)
        if content is None:
            raise IntegrityError(f"Held document {held_id}: {_DAMAGED}", code="damaged")
        return Waiting(record, held_id, content)

    def whole_file(self, part: Waiting) -> list[Waiting]:
        """Opens the held parts of this part's file, itself first."""
        record, mark = part.record, file_mark(part.record, part.content)
        if mark is None:
            return [part]
        marked = [held_id for tag, held_id in self._store.held_rows(mark) if tag == record.tag]
        if part.id in marked:
            found = [pair for held_id in marked for pair in record.held_or_damaged(held_id).items()]
        else:  # The first release marked none.
            found = list(record.held_or_damaged().items())
        others = (Waiting(record, held_id, one) for held_id, one in found if one and held_id != part.id)
        return [part, *(other for other in others if file_mark(record, other.content) == mark)]

    def in_full(self, held: Waiting) -> HeldDocument:
        content = held.content
        return HeldDocument(
            **_summary(*held),
            text=content["text"],
            metadata=content["metadata"],
            findings=[unpack_finding(finding) for finding in content["findings"]],
            residues=[Residue(*unpack_residue(residue)) for residue in content["residues"]],
            candidates=self._candidates(held),
            parts=len(self.whole_file(held)),
        )

    def _describe(self, rows: list[tuple[str, str]]) -> Iterator[Held]:
        records: dict[str, Record | None] = {}
        for tag, held_id in rows:
            if tag not in records:
                records[tag] = next(self._store.records_tagged([tag]), None)
            if record := records[tag]:
                with suppress(UnknownSubjectError):  # Erased meanwhile.
                    for content in record.held_or_damaged(held_id).values():
                        yield _listed(record, held_id, content)

    def _candidates(self, held: Waiting) -> list[Candidate]:
        declared = declared_patients(held.content)
        found: list[tuple[Subject, bool]] = [(held.record.subject, True)] if held.record.subject else []
        for subject_id in (*held.content["subjects"], *(each.id for each in declared)):
            named = next((each for each in declared if subject_id in every_id(each)), Subject(subject_id))
            try:
                record = self._store.record(subject_id)
                found += [(record.identity, True)] if self._context.reaches(record) else []
            except (SubjectError, IntegrityError):
                found.append((named, False))
        by_id: dict[str, Candidate] = {}
        for one, enrolled in found:
            by_id.setdefault(
                one.id, Candidate(one.id, one.given_name, one.family_name, one.birth_date, enrolled)
            )
        return list(by_id.values())


def place_of(content: HeldContent, key: str) -> int | None:
    """Gives a part's "page" or "row". The metadata is the sender's, and may hold anything."""
    value = content["metadata"].get(key)
    return value if type(value) is int else None


def _summary(record: Record, held_id: str, content: HeldContent) -> dict[str, Any]:
    source = content["metadata"].get("source")
    return {
        "id": held_id,
        "subject": record.subject.id if record.subject else None,
        "since": content["since"],
        "verdict": content["verdict"],
        "reason": content["reason"],
        "code": held_cause(content).code,
        "file": record.digest("held file", file_mark(record, content) or held_id)[:32],
        "file_name": str(source) if source else None,
        "page": place_of(content, "page"),
        "row": place_of(content, "row"),
    }


def _listed(record: Record, held_id: str, content: HeldContent | None) -> Held:
    subject = None
    with suppress(IntegrityError):  # The damage may be to the record's key or identity.
        subject = record.subject.id if record.subject else None
        if content:
            return Held(**_summary(record, held_id, content))
    since = record.held_since(held_id)
    return Held(
        held_id,
        subject,
        since,
        "reject",
        _DAMAGED,
        "damaged",
        file=held_id,
        file_name=None,
        page=None,
        row=None,
    )
