"""A subject's rights: access, erasure, and the legal holds that forbid it."""

from dataclasses import asdict
from datetime import date
from typing import Annotated, Any, Literal, Self

from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, model_validator

from paravent import services
from paravent.audit.notice import Notice
from paravent.audit.receipt import Receipt
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, Reason, SubjectId
from paravent.services import erase_document, export as export_record, plan_document_erasure

router = gated_router("/api/v1", "Access and erasure")


class SubjectRequest(Closed):
    subject: SubjectId
    reason: Reason


class ReadableAccess(SubjectRequest):
    language: Literal["fr", "en"] = "fr"
    show_others: bool = Field(False, description="Leave other people's identifiers in the documents.")
    own: list[Annotated[str, Field(max_length=300)]] = Field(
        [],
        max_length=50,
        description="Addresses and numbers that are the subject's, and so are not withheld.",
    )


class ErasureTarget(Closed):
    subject: SubjectId | None = None
    reference: bool = Field(False, description="In place of `subject`, for a reference document.")
    document: str | None = Field(None, max_length=1000, description="Only this one, by its id or source.")
    mentions: bool = Field(False, description="Also remove the way back to the subject in other records.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.reference == (self.subject is not None) or (self.reference and self.document is None):
            raise ValueError("give subject, or else reference with document")
        if self.mentions and self.document is not None:
            raise ValueError("mentions goes with a whole subject, not with document")
        return self


class Erasure(ErasureTarget):
    reason: Reason
    preview: str | None = Field(None, description="A preview's token: erase what it listed, or else nothing.")
    received_on: date | None = Field(None, description="When the controller received the request.")


class SaltedReceipt(BaseModel):
    receipt: dict[str, Any] = Field(description="Signed. Save it as it is, for `paravent receipt verify`.")
    salt: str | None = Field(description="Not stored. It alone ties this very receipt to the subject's id.")
    page: str = Field(description="The receipt as HTML, to print.")


class Erased(SaltedReceipt):
    notices: list[Notice] = Field(description="One for each recipient (art. 19). They are given this once.")


class Whose(Closed):
    subject: SubjectId


class SaltedReceipts(BaseModel):
    receipts: list[SaltedReceipt]


class HoldQuery(Closed):
    subject: SubjectId | None = None


class HoldRelease(SubjectRequest):
    id: str | None = Field(None, description="Which hold, if the subject has several.")


class LegalHold(BaseModel):
    subject: str
    id: str
    time: str
    operator: str
    reason: str


class LegalHolds(BaseModel):
    holds: list[LegalHold]


class HoldsLeft(BaseModel):
    remaining: int


@router.post("/export", openapi_extra=needs("reidentify"))
def export(body: SubjectRequest, context: AsCaller) -> dict[str, Any]:
    """All that is held on a subject (art. 15), in clear."""
    return export_record(context, body.subject, body.reason)


@router.post("/export/page", response_class=HTMLResponse, openapi_extra=needs("reidentify"))
def export_page(body: ReadableAccess, context: AsCaller) -> str:
    """The answer to an access request, as a document for the subject to read."""
    return services.export_html(
        context, body.subject, body.reason, language=body.language, show_others=body.show_others, own=body.own
    )


@router.post("/erasures/preview", openapi_extra=needs("erase"))
def preview_erasure(body: ErasureTarget, context: AsCaller) -> services.Plan:
    """What an erasure would destroy, and who has received it."""
    if body.document is not None:
        return plan_document_erasure(context, body.subject, body.document)
    return services.plan_erasure(context, body.subject or "", mentions=body.mentions)


@router.post("/erasures", openapi_extra=needs("erase"))
def erase(body: Erasure, context: AsCaller) -> Erased:
    """It cannot be undone. Asking again for the same subject gives the receipt again."""
    bound: dict[str, Any] = {"preview": body.preview, "received_on": body.received_on}
    if body.document is not None:
        receipt = erase_document(context, body.subject, body.document, body.reason, **bound)
    else:
        receipt = services.erase_subject(
            context, body.subject or "", body.reason, mentions=body.mentions, **bound
        )
    return Erased(**_salted(receipt), notices=list(receipt.notices))


@router.post("/receipts/search", openapi_extra=needs("erase"))
def receipts_about(body: Whose, context: AsCaller) -> SaltedReceipts:
    """A subject's receipts, erased or not, newest first. Each is signed afresh, with a new salt."""
    found = services.receipts_about(context, body.subject)
    return SaltedReceipts(receipts=[SaltedReceipt(**_salted(receipt)) for receipt in found])


@router.post("/holds/search", openapi_extra=needs("erase"))
def legal_holds(body: HoldQuery, context: AsCaller) -> LegalHolds:
    """The legal holds in force, on one subject or on all, oldest first."""
    found = services.legal_holds(context, body.subject)
    return LegalHolds(holds=[LegalHold(subject=subject, **asdict(hold)) for subject, hold in found])


@router.post("/holds", status_code=201, openapi_extra=needs("erase"))
def place_legal_hold(body: SubjectRequest, context: AsCaller) -> LegalHold:
    """Forbid the erasure and the expiry of a subject."""
    hold = services.place_legal_hold(context, body.subject, body.reason)
    return LegalHold(subject=body.subject, **asdict(hold))


@router.post("/holds/release", openapi_extra=needs("erase"))
def release_legal_hold(body: HoldRelease, context: AsCaller) -> HoldsLeft:
    """Lift one legal hold."""
    return HoldsLeft(remaining=services.release_legal_hold(context, body.subject, body.reason, body.id))


def _salted(receipt: Receipt) -> dict[str, Any]:
    return {"receipt": receipt.to_dict(), "salt": receipt.salt, "page": receipt.to_html()}
