"""The audit log and the receipts."""

from datetime import date, datetime
from io import BytesIO
from typing import Annotated, Any

from fastapi import Path, Query
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field, PlainValidator

from paravent import services
from paravent.connectors.sources.tables.writer import write_csv
from paravent.errors import IntegrityError
from paravent.server.gate import ANY_CREDENTIAL, AsCaller, gated_router, needs
from paravent.server.shapes import Closed, SubjectId
from paravent.services import require_whole_store

router = gated_router("/api/v1", "Audit")

Limit = Annotated[int, Field(ge=1, le=1000)]
ReceiptId = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]


Before = Annotated[int, Field(ge=1, lt=2**63)]


def _as_iso(value: Any) -> Any:
    # Pydantic would read a number as a timestamp, and a midnight as a whole day.
    try:
        return datetime.fromisoformat(value) if len(value) > 10 else date.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("write it as YYYY-MM-DD, or as a time in ISO 8601") from None


Moment = Annotated[date, PlainValidator(_as_iso, json_schema_input_type=date | datetime)]


class AuditFilters(Closed):
    since: Moment | None = Field(None, description="Included. A date, or a time with no offset, is in UTC.")
    until: Moment | None = Field(None, description="Included.")
    action: str | None = Field(None, description="`review` also matches `review.show`.")
    operator: str | None = None
    subject: SubjectId | None = None

    def query(self) -> services.AuditQuery:
        return services.AuditQuery(self.since, self.until, self.action, self.operator, self.subject)


class AuditSearch(AuditFilters):
    limit: Limit = 100
    before: Before | None = Field(None, description="The `next` of the previous page.")


class CsvReply(Response):
    media_type = "text/csv"


class Actions(BaseModel):
    actions: dict[str, int]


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
def audit_entries(context: AsCaller, limit: Limit = 100, before: Before | None = None) -> services.AuditPage:
    """Newest first. For the next page, set `before` to `next`."""
    return services.search_audit(context, services.AuditQuery(), limit, before)


@router.post("/audit/search", openapi_extra=needs("audit"))
def search_audit(body: AuditSearch, context: AsCaller) -> services.AuditPage:
    """The same, filtered. `subject` and `reason` are filled in for a caller who may also find subjects."""
    return services.search_audit(context, body.query(), body.limit, body.before)


@router.post("/audit/export", response_class=CsvReply, openapi_extra=needs("audit"))
def export_audit(body: AuditFilters, context: AsCaller) -> CsvReply:
    """Every entry that matches, in a file that a spreadsheet opens as text."""
    content = BytesIO()
    write_csv(content, services.export_audit(context, body.query()))
    return CsvReply(content.getvalue(), headers={"Content-Disposition": 'attachment; filename="audit.csv"'})


@router.get("/audit/actions", openapi_extra=needs("audit"))
def audit_actions(context: AsCaller) -> Actions:
    """How many entries each action has."""
    return Actions(actions=services.audit_actions(context))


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
    context: AsCaller,
    limit: Limit = 100,
    skip: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    newest_first: bool = False,
) -> ReceiptList:
    """Tied to no id: `/receipts/search` gives a subject's, with their salt."""
    page = services.receipt_page(context, skip, limit, newest_first=newest_first)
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
