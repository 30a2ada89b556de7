"""Assessments of the risk, their sign-off, and the dossier."""

from functools import partial
from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel, Field

from paravent import services
from paravent.connectors.sources.source import Source
from paravent.errors import NotFoundError
from paravent.server.forms import SentFile, UploadForm
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed
from paravent.server.threads import in_thread

router = gated_router("/api/v1", "Evidence")


class AssessmentOptions(Closed):
    recipient: str | None = Field(None, description="One of the policy's. Without it, the index is assessed.")
    k: int = Field(5, ge=2, le=10**6, description="The smallest crowd that passes.")
    valid_days: int = 180
    generalise: bool = Field(False, description="If the export fails, coarsen it until it passes.")


class Assessed(BaseModel):
    assessment: dict[str, Any]
    exposed: dict[str, list[str]] = Field(description="Subject ids by test. They are kept nowhere.")


class AssessmentList(BaseModel):
    assessments: list[dict[str, Any]] = Field(description="Newest first.")
    recipients: list[dict[str, Any]] = Field(description="An export may leave when it has no `obstacles`.")


class SignOffRequest(Closed):
    recipient: str
    by: str = Field(description="Who takes the decision.")
    assessment: str | None = Field(None, description="The id of the one that was read. It must be the last.")
    purpose: str | None = None
    means: str | None = Field(None, description="What the recipient could use to re-identify someone.")
    override: str | None = Field(None, description="The reason to set aside the failures that stand.")


class DossierOptions(Closed):
    language: Literal["fr", "en"] = "fr"


class SignedDossier(BaseModel):
    files: dict[str, str] = Field(description="By name. Save each as it is, in UTF-8: they are signed.")
    attention: list[str]
    to_fill: list[str]


_ASSESSMENT = UploadForm(AssessmentOptions, ("outside", "rare_diseases"), needs_files=False)
_DOSSIER = UploadForm(DossierOptions, ("organisation", "evaluation"), needs_files=False)


@router.post("/assessments", openapi_extra=needs("audit", requestBody=_ASSESSMENT.openapi))
async def assess(context: AsCaller, request: Request) -> Assessed:
    """It needs "cohort" too. `outside` is a table that the recipient could hold: it is read, and not kept."""
    services.require_whole_store(context.caller, "cohort")
    options, files = await _ASSESSMENT.read(request)
    _require_recipient(context, options.recipient)
    result = await in_thread(partial(services.assess, context, **options.model_dump(), **_sources(files)))
    return Assessed(assessment=result.summary(), exposed=result.exposed)


@router.get("/assessments", openapi_extra=needs("audit"))
def assessments(context: AsCaller) -> AssessmentList:
    """Every assessment, and what stands in the way of each recipient's export. It needs "cohort" too."""
    return AssessmentList(**services.list_assessments(context))


@router.post("/sign-offs", openapi_extra=needs("audit"))
def sign_off(body: SignOffRequest, context: AsCaller) -> services.SignOff:
    """Approves a recipient's last assessment. It needs "cohort" too."""
    services.require_whole_store(context.caller, "cohort")
    _require_recipient(context, body.recipient)
    return services.sign_off(context, **body.model_dump())


@router.post("/dossier", openapi_extra=needs("audit", requestBody=_DOSSIER.openapi))
async def dossier(context: AsCaller, request: Request) -> SignedDossier:
    """The signed audit file. It needs "cohort" too."""
    services.require_whole_store(context.caller, "cohort")
    options, files = await _DOSSIER.read(request)
    signed, written = await in_thread(
        partial(services.make_dossier, context, options.language, **_sources(files))
    )
    return SignedDossier(
        files={name: content.decode() for name, content in written.items()},
        attention=signed["attention"],
        to_fill=signed["organisation"]["to_fill"],
    )


def _require_recipient(context: services.Context, name: str | None) -> None:
    if name is not None and name not in context.policy.recipients:
        raise NotFoundError("The policy has no such recipient. Choose one of those that it lists.")


def _sources(files: dict[str, list[SentFile]]) -> dict[str, Any]:
    """Names each file after its field, since an error may repeat the name."""
    return {field: Source(field, sent[0].content) for field, sent in files.items() if sent}
