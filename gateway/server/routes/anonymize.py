"""Pseudonymising a text or a file that only passes through."""

import base64
from functools import partial
from typing import Annotated, Any

from fastapi import Request
from pydantic import BaseModel, Field

from paravent import services
from paravent.finding import Finding
from paravent.server.forms import UploadForm
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, CodedNote, IdentityOrId, coded_notes
from paravent.server.threads import in_thread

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


class ClearFile(Closed):
    policy: PolicyName = None


class EncodedCopy(BaseModel):
    suffix: str
    media_type: str
    content: str = Field(description="In base64.")


class PseudonymisedFile(Pseudonymised):
    original: str = Field(description="The text as it was read, in clear. The findings' offsets lie in it.")
    notes: list[str] = Field(description="What was not read.")
    coded_notes: list[CodedNote] = Field(description="The same notes, by code.")
    copied: EncodedCopy = Field(
        serialization_alias="copy", description="In the file's own format, or as text."
    )


_FILE = UploadForm(ClearFile, ("file",))


@router.post("/anonymize", openapi_extra=needs("search", lane="text"))
def anonymize(body: ClearText, context: AsCaller, request: Request) -> Pseudonymised:
    """Nothing is stored, so the aliases have no way back."""
    context = request.app.state.policies.applied(context, body.policy)
    result = services.anonymize(context, body.text, body.subject.subject() if body.subject else None)
    return Pseudonymised(text=result.text, findings=result.findings, report=result.report)


@router.post("/anonymize/file", openapi_extra=needs("search", lane="file", requestBody=_FILE.openapi))
async def anonymize_file(context: AsCaller, request: Request) -> PseudonymisedFile:
    """Reads one file, and makes its pseudonymised copy. Nothing is stored."""
    options, files = await _FILE.read(request)
    context = request.app.state.policies.applied(context, options.policy)
    copy = await in_thread(partial(services.copy_upload, context, *files["file"][0]))
    encoded = base64.b64encode(copy.content).decode()
    return PseudonymisedFile(
        text=copy.text,
        findings=copy.findings,
        report=copy.report,
        original=copy.read,
        notes=[*copy.notes],
        coded_notes=coded_notes(copy.notes),
        copied=EncodedCopy(suffix=copy.suffix, media_type=copy.media_type, content=encoded),
    )
