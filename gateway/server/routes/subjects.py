"""A record's life: finding it, merging, correcting, restricting, and moving a misfiled document."""

from typing import Any

from pydantic import BaseModel, Field

from paravent import services
from paravent.audit.notice import Notice
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, PersonalDetails, Reason, Restoring, SubjectId
from paravent.subject import Subject

router = gated_router("/api/v1/subjects", "Subjects")


class SubjectQuery(Closed):
    query: str = Field(description="An identifier, or a name as it is spelt or sounds, a birth date or both.")
    offset: int = Field(0, description="The `next` of the page before.")
    limit: int = Field(20, description="200 at most.")


class OneRecord(Closed):
    subject: SubjectId = Field(description="Any of the subject's identifiers.")


class RecordView(OneRecord, Restoring):
    pass


class DocumentView(RecordView):
    document: str = Field(max_length=1000, description="Its id.")
    spans: list[tuple[int, int]] = Field([], max_length=1000, description="Those of a citation.")


class RecordChange(OneRecord):
    reason: Reason


class MergeRequest(RecordChange):
    into: SubjectId = Field(description="The subject whose record is kept.")


class Correction(RecordChange, PersonalDetails):
    birth_name: str | None = None
    add: list[SubjectId] = Field([], description="Identifiers, such as `900077^^^LABO`.")
    remove: list[SubjectId] = Field([], description="Identifiers that were given by mistake.")


class UnitChange(RecordChange):
    add: list[str] = Field([], description="Names of units, in any case.")
    remove: list[str] = Field([], description="Units that the subject is in.")


class Restriction(RecordChange):
    lift: bool = False


class MoveRequest(RecordChange):
    document: str = Field(max_length=1000, description="Its id or source.")
    to: SubjectId


class MoveReply(BaseModel):
    indexed: int
    held: int
    receipt: dict[str, Any] = Field(description="Of its erasure from the wrong record.")
    notices: list[Notice] = Field(description="One for each recipient (art. 19). They are given this once.")


@router.post("/find", openapi_extra=needs("find", otherwise="erase"))
def find_subject(body: SubjectQuery, context: AsCaller) -> services.SubjectPage:
    """The closest subjects, with their identity. Each one shown is audited. `erase` allows it too."""
    return services.find_subjects(context, body.query, offset=body.offset, limit=body.limit)


@router.post("/show", openapi_extra=needs("find", otherwise="erase"))
def show_subject(body: RecordView, context: AsCaller) -> services.SubjectFile:
    """A subject's identity, and their documents from the oldest. `erase` allows it too."""
    return services.show_subject(context, **body.model_dump())


@router.post("/document", openapi_extra=needs("search"))
def open_document(body: DocumentView, context: AsCaller) -> services.OpenDocument:
    """One document, pseudonymised or as it was written, with the spans placed in that text."""
    return services.open_document(context, **body.model_dump())


@router.post("/units", openapi_extra=needs("erase"))
def change_units(body: UnitChange, context: AsCaller) -> Subject:
    """Adds a subject to units, or removes them from units."""
    return services.change_units(context, **body.model_dump())


@router.post("/emergency", openapi_extra=needs("emergency"))
def open_emergency(body: RecordChange, context: AsCaller) -> services.EmergencyAccess:
    """Lets the caller read a record outside their units for a while. The audit log marks each use."""
    return services.open_emergency(context, body.subject, body.reason)


@router.post("/merge", status_code=204, openapi_extra=needs("erase"))
def merge_subjects(body: MergeRequest, context: AsCaller) -> None:
    """Merges a duplicate into another record. It cannot be undone."""
    services.merge_subjects(context, body.subject, into=body.into, reason=body.reason)


@router.post("/correct", openapi_extra=needs("erase"))
def correct_subject(body: Correction, context: AsCaller) -> Subject:
    """Corrects the traits that are given, and adds or removes identifiers."""
    return services.correct_subject(context, **body.model_dump())


@router.post("/restrict", status_code=204, openapi_extra=needs("erase"))
def restrict_subject(body: Restriction, context: AsCaller) -> None:
    """Stops a record from being searched or sent (art. 18, 21), or lifts that."""
    services.restrict_subject(context, body.subject, body.reason, lift=body.lift)


@router.post("/move", openapi_extra=needs("erase"))
def move_document(body: MoveRequest, context: AsCaller) -> MoveReply:
    """Files a misfiled document under its true subject, and erases it from the wrong record."""
    moved = services.move_document(context, body.subject, body.document, to=body.to, reason=body.reason)
    receipt, notices = moved.receipt.to_dict(), list(moved.receipt.notices)
    return MoveReply(indexed=moved.indexed, held=moved.held, receipt=receipt, notices=notices)
