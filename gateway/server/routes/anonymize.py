"""Pseudonymising a text or a file that only passes through."""

from typing import Annotated, Any

from fastapi import Request
from pydantic import BaseModel, Field

from paravent import services
from paravent.finding import Finding
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, IdentityOrId

router = gated_router("/api/v1", "Text and questions")

PolicyName = Annotated[
    str | None, Field(description="One of the session's `policies`. By default, the server's own.")
]


class ClearText(Closed):
    text: str
    subject: IdentityOrId | None = Field(None, description="Also hide these values. No record is read.")
    policy: PolicyName = None


class Pseudonymised(BaseModel):
    text: str
    findings: list[Finding]
    report: dict[str, Any]


@router.post("/anonymize", openapi_extra=needs("search", lane="text"))
def anonymize(body: ClearText, context: AsCaller, request: Request) -> Pseudonymised:
    """Nothing is stored, so the aliases have no way back."""
    context = request.app.state.policies.applied(context, body.policy)
    result = services.anonymize(context, body.text, body.subject.subject() if body.subject else None)
    return Pseudonymised(text=result.text, findings=result.findings, report=result.report)
