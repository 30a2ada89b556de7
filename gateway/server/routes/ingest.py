"""Ingesting texts and files, at once or as a job."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Annotated, Any

from fastapi import Request, Response
from langchain_core.documents import Document
from pydantic import BaseModel, Field

from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.errors import InputError
from paravent.server.credentials import Authenticator, Credential
from paravent.server.forms import UploadForm
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.jobs import JobResult, Jobs, JobStatus, Work
from paravent.server.limits import MAX_DOCUMENTS
from paravent.server.shapes import (
    Closed,
    IdentityOrId,
    PersonalDetails,
    SubjectId,
    Units,
    coded_notes,
    one_or_list,
)
from paravent.server.threads import in_thread
from paravent.services import Batch, Context, Refresh, refresh_step
from paravent.subject import Subject

router = gated_router("/api/v1", "Ingest")

_ACCEPTED: dict[int | str, Any] = {
    202: {"model": JobStatus, "description": "With wait=false: the job, queued."}
}


class NewDocument(Closed):
    text: str
    id: str | None = Field(None, max_length=1000, description="It replaces the document of this id.")
    metadata: dict[str, Any] = Field({})


class Options(Closed):
    reference: bool = Field(False, description="For documents about nobody.")
    wait: bool = Field(True, description="If false, answer 202 at once with a job to follow.")
    units: Units = Field([])


class NewDocuments(Options):
    documents: list[NewDocument] = Field(min_length=1, max_length=MAX_DOCUMENTS)
    subject: Annotated[list[IdentityOrId], Field(max_length=20), one_or_list(IdentityOrId)] | None = Field(
        None, description="With a list, one copy is stored for each."
    )


class Upload(Options, PersonalDetails):
    subject: SubjectId | None = Field(None, description="If absent, each file must say whose it is.")

    def subjects(self) -> tuple[Subject, ...]:
        details = self.given_name, self.family_name, self.birth_date
        return (Subject(self.subject or "", *details),) if self.subject or any(details) else ()


class RefreshRequest(Closed):
    after: str = Field("", pattern="^[0-9a-f]{0,64}$", description="The `next` of the reply before.")


class RefreshReply(BaseModel):
    counts: Refresh
    next: str | None = Field(description="Until it is null, call again with it as `after`.")


_UPLOAD = UploadForm(Upload, ("files",), many=True)


@router.post("/documents", responses=_ACCEPTED, openapi_extra=needs("ingest"))
async def ingest_documents(
    body: NewDocuments, context: AsCaller, request: Request, response: Response
) -> JobStatus:
    """A bad document is rejected, and the rest go on."""
    subjects = [each.subject() for each in body.subject or ()]
    if not subjects and not body.reference:
        raise InputError("Say whose documents these are with subject, or set reference if they are nobody's.")
    batch = await _admitted(context, subjects, body)
    return await _start(
        request, response, body, batch, len(body.documents), _document_results(batch, body.documents)
    )


@router.post("/files", responses=_ACCEPTED, openapi_extra=needs("ingest", requestBody=_UPLOAD.openapi))
async def ingest_files(context: AsCaller, request: Request, response: Response) -> JobStatus:
    """Any format that `paravent ingest` reads. A file replaces the subject's file of the same name, but a
    table or a batch that names its own subjects is added to it."""
    options, sent = await _UPLOAD.read(request)
    files = sent["files"]
    if len(dict(files)) < len(files):
        raise InputError("Two files have the same name, so one would replace the other. Rename one.")
    batch = await _admitted(context, options.subjects(), options)
    work = _file_results(batch, [FileEntry(Source(*file), options.subjects()) for file in files])
    return await _start(request, response, options, batch, len(files), work)


@router.post("/refresh", openapi_extra=needs("ingest", lane="refresh"))
def refresh_store(body: RefreshRequest, context: AsCaller) -> RefreshReply:
    """Applies today's policy and detectors to the stored text, about a hundred documents a call."""
    counts, after = refresh_step(context, body.after)
    return RefreshReply(counts=counts, next=after)


@router.get("/jobs/{job_id}", openapi_extra=needs("ingest"))
async def job(job_id: str, request: Request) -> JobStatus:
    """The progress of a job that this credential started."""
    jobs: Jobs = request.app.state.jobs
    return jobs.get(request.state.credential.id, job_id)


@router.delete("/jobs/{job_id}", openapi_extra=needs("ingest"))
async def cancel_job(job_id: str, request: Request) -> JobStatus:
    """Stops a job, within its file if need be. What it has stored stays."""
    jobs: Jobs = request.app.state.jobs
    return jobs.cancel(request.state.credential.id, job_id)


async def _admitted(context: Context, subjects: Sequence[Subject], options: Options) -> Batch:
    """Uses a lane of its own, so that a job is accepted while long ingests run."""
    if options.reference and options.units:
        raise InputError("The reference collection is about nobody. Give no units.")
    admit = partial(Batch, context, subjects, reference=options.reference, units=options.units)
    return await in_thread(admit, "admission")


async def _start(
    request: Request, response: Response, options: Options, batch: Batch, total: int, work: Work
) -> JobStatus:
    work = _while_allowed(request.app.state.authenticator, request.state.credential, work)
    jobs: Jobs = request.app.state.jobs
    if options.wait:
        return await in_thread(partial(jobs.run_now, total, work))
    response.status_code = 202
    return jobs.submit(request.state.credential.id, total, work, lambda: batch.current)


def _while_allowed(authenticator: Authenticator, credential: Credential, work: Work) -> Work:
    """Nothing starts or goes on under a key that was revoked meanwhile."""
    with closing(work):
        authenticator.require_in_force(credential)
        for result in work:
            yield result
            authenticator.require_in_force(credential)


def _document_results(batch: Batch, documents: Sequence[NewDocument]) -> Work:
    notes = batch.notes()
    for outcome in batch.documents(Document(one.text, id=one.id, metadata=one.metadata) for one in documents):
        yield JobResult(
            position=outcome.position,
            status=outcome.status,
            reason=outcome.reason,
            code=outcome.code,
            notes=[*notes],
            coded_notes=coded_notes(notes),
        )
    yield batch.stale


def _file_results(batch: Batch, entries: Sequence[FileEntry]) -> Work:
    for position, result in enumerate(batch.files(entries)):
        yield JobResult(
            position=position,
            status=result.status,
            reason=result.reason,
            code=result.code,
            notes=[*result.notes],
            coded_notes=coded_notes(result.notes),
            parts={str(status): count for status, count in result.parts.items() if count},
        )
    yield batch.stale
