"""A subject's rights: access and erasure."""

from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from paravent import services
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, Reason, SubjectId
from paravent.services import erase_document, export as export_record, plan_document_erasure

router = gated_router("/api/v1", "Access and erasure")


class Access(Closed):
    subject: SubjectId
    reason: Reason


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


class Erased(BaseModel):
    receipt: dict[str, Any] = Field(description="Signed. Save it as it is, for `paravent receipt verify`.")
    salt: str | None = Field(description="Given this once: it alone ties the receipt to the subject's id.")
    page: str = Field(description="The receipt as HTML, to print.")


@router.post("/export", openapi_extra=needs("reidentify"))
def export(body: Access, context: AsCaller) -> dict[str, Any]:
    """All that is held on a subject (art. 15), in clear."""
    return export_record(context, body.subject, body.reason)


@router.post("/erasures/preview", openapi_extra=needs("erase"))
def preview_erasure(body: ErasureTarget, context: AsCaller) -> services.Plan:
    """What an erasure would destroy."""
    if body.document is not None:
        return plan_document_erasure(context, body.subject, body.document)
    return services.plan_erasure(context, body.subject or "", mentions=body.mentions)


@router.post("/erasures", openapi_extra=needs("erase"))
def erase(body: Erasure, context: AsCaller) -> Erased:
    """It cannot be undone. Asking again for the same subject gives the receipt again."""
    if body.document is not None:
        receipt = erase_document(context, body.subject, body.document, body.reason)
    else:
        receipt = services.erase_subject(context, body.subject or "", body.reason, mentions=body.mentions)
    return Erased(receipt=receipt.to_dict(), salt=receipt.salt, page=receipt.to_html())
