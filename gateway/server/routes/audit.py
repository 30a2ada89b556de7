"""The audit log and the receipts."""

from itertools import islice
from typing import Annotated, Any

from fastapi import Path, Query
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import BaseModel, Field

from paravent import services
from paravent.errors import IntegrityError
from paravent.server.gate import ANY_CREDENTIAL, AsCaller, gated_router, needs
from paravent.services import require_whole_store

router = gated_router("/api/v1", "Audit")

Limit = Annotated[int, Query(ge=1, le=1000)]
ReceiptId = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]


class AuditEntryReply(BaseModel):
    sequence: int
    time: str
    actor: str
    action: str
    tag: str | None = Field(description="The record's random tag.")
    receipt: str | None


class Entries(BaseModel):
    entries: list[AuditEntryReply]


class Integrity(BaseModel):
    intact: bool
    entries: int | None = None
    hash: str | None = Field(
        default=None, description="Of the last entry. Keep it elsewhere, to detect a cut."
    )
    problem: str | None = None


class ReceiptList(BaseModel):
    receipts: list[dict[str, Any]]


@router.get("/audit", openapi_extra=needs("audit"))
def audit_entries(
    context: AsCaller, limit: Limit = 100, before: Annotated[int | None, Query(ge=1, lt=2**63)] = None
) -> Entries:
    """Newest first. For the next page, set `before` to the last sequence."""
    entries = services.latest_entries(context, limit, before)
    return Entries(entries=[AuditEntryReply.model_validate(entry, from_attributes=True) for entry in entries])


@router.get("/audit/integrity", openapi_extra=needs("audit"))
def audit_integrity(context: AsCaller) -> Integrity:
    """Checks every hash and signature of the chain."""
    require_whole_store(context.caller, "audit")
    try:
        head = services.verify_audit(context)
    except IntegrityError as error:
        return Integrity(intact=False, problem=str(error))
    return Integrity(intact=True, entries=head.sequence, hash=head.hash)


@router.get("/receipts", openapi_extra=needs("audit"))
def receipts(
    context: AsCaller, limit: Limit = 100, skip: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> ReceiptList:
    """Oldest first."""
    page = islice(services.receipts(context), skip, skip + limit)
    return ReceiptList(receipts=[each.to_dict() for each in page])


@router.get("/receipts/{receipt_id}", openapi_extra=needs("audit"))
def receipt(receipt_id: ReceiptId, context: AsCaller) -> dict[str, Any]:
    """Signed as things stand today, so with its second stage once the old keys are retired."""
    return services.receipt(context, receipt_id).to_dict()


@router.get("/receipts/{receipt_id}/page", response_class=HTMLResponse, openapi_extra=needs("audit"))
def receipt_page(receipt_id: ReceiptId, context: AsCaller) -> str:
    """The same, to print."""
    return services.receipt(context, receipt_id).to_html()


@router.get("/public-key", response_class=PlainTextResponse, openapi_extra=needs(ANY_CREDENTIAL))
async def public_key(context: AsCaller) -> str:
    """The PEM key that verifies this store's receipts."""
    return context.public_key
