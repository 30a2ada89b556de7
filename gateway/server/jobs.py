"""Long ingests, run one after another. Jobs live in memory, and a finished one holds no text."""

import secrets
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from paravent.deadline import Deadline, StoppedError, checkpoint
from paravent.server.errors import Refusal
from paravent.server.limits import MAX_FINISHED_JOBS, MAX_OPEN_JOBS, too_many
from paravent.server.observation import reported
from paravent.server.shapes import CodedNote
from paravent.services import FileResult, StaleParts

_CANCELLED = "cancelled"


class JobResult(BaseModel):
    position: int = Field(description="Among the documents or files sent, from 0.")
    status: Literal["indexed", "unchanged", "quarantined", "rejected"]
    reason: str | None
    code: str | None = Field(description="The stable code of the reason.")
    notes: list[str] = Field(default=[], description="What was not read, replaced, removed, kept or created.")
    coded_notes: list[CodedNote] = Field(default=[], description="The same notes, by code.")
    parts: dict[str, int] = Field(default={}, description="For a file, its pages or rows by status.")


class FileProgress(BaseModel):
    position: int
    read: int = Field(description="Pages or rows read so far.")
    done: int = Field(description="Those that have their result.")
    total: int | None = Field(description="Unknown until the file has been read through.")


Work = Generator[JobResult | StaleParts, None, None]
Progress = Callable[[], FileResult | None]  # That of the file under way.


class JobStatus(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(16))
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    total: int
    done: int = 0
    current: FileProgress | None = Field(default=None, description="The file under way, or where it stopped.")
    counts: dict[str, int] = {"indexed": 0, "unchanged": 0, "quarantined": 0, "rejected": 0}
    results: list[JobResult] = Field(
        default=[], description="One for each document and each of its subjects."
    )
    removed: int = Field(
        default=0, description="Parts that a source's earlier version had, and this has not."
    )
    error: str | None = None
    error_code: str | None = None

    def add(self, result: JobResult | StaleParts) -> None:
        if isinstance(result, StaleParts):
            self.removed = result.removed
            return
        self.results.append(result)
        self.counts[result.status] += 1
        self.done = result.position + 1


@dataclass
class _Entry:
    owner: str
    status: JobStatus
    work: Work | None  # These two are dropped at the end, since they hold the text.
    progress: Progress | None
    deadline: Deadline = field(default_factory=Deadline)

    def current(self) -> FileProgress | None:
        if self.progress and (file := self.progress()) and self.status.done < self.status.total:
            return FileProgress(
                position=self.status.done,
                read=file.read_parts,
                done=file.parts.total(),
                total=file.total_parts,
            )
        return self.status.current

    def end(self, error: Exception | None) -> None:
        status = self.status
        status.current, self.work, self.progress = self.current() if error else None, None, None
        if isinstance(error, StoppedError):
            status.error, status.error_code = str(error), error.code
        elif error:
            refusal = reported(error)
            status.error, status.error_code = str(refusal), refusal.cause
        status.state = "done" if not error else "cancelled" if status.error_code == _CANCELLED else "failed"


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, _Entry] = {}
        self._lock = threading.Lock()
        self._is_stopping = False
        self._worker = ThreadPoolExecutor(1, "job")

    def run_now(self, total: int, work: Work) -> JobStatus:
        status = JobStatus(total=total, state="done")
        self._advance(status, work)
        return status

    def submit(self, owner: str, total: int, work: Work, progress: Progress | None = None) -> JobStatus:
        job = _Entry(owner, JobStatus(total=total), work, progress)
        with self._lock:
            if self._is_stopping:
                raise _stopping()
            if len(self._open()) >= MAX_OPEN_JOBS:
                raise too_many(f"{MAX_OPEN_JOBS} jobs are waiting already", 10)
            finished = [key for key, each in self._jobs.items() if each.work is None]
            for key in finished[: max(len(finished) + 1 - MAX_FINISHED_JOBS, 0)]:
                del self._jobs[key]
            self._jobs[job.status.id] = job
            self._worker.submit(self._run, job)
        return self.get(owner, job.status.id)

    def get(self, owner: str, job_id: str) -> JobStatus:
        with self._lock:
            job = self._own(owner, job_id)
            live = {"results": list(job.status.results), "counts": dict(job.status.counts)}
            return job.status.model_copy(update=live | {"current": job.current()})

    def cancel(self, owner: str, job_id: str) -> JobStatus:
        """Stops a job at its next checkpoint. What it has stored stays."""
        stop = StoppedError("The job was cancelled. Send the batch again to finish it.", code=_CANCELLED)
        with self._lock:
            _stop(self._own(owner, job_id), stop)
        return self.get(owner, job_id)

    def count_open(self) -> int:
        with self._lock:
            return len(self._open())

    def stop(self) -> None:
        """Stops every job, without waiting. What is indexed is skipped when the batch comes again."""
        with self._lock:
            self._is_stopping = True
            for job in self._open():
                _stop(job, _stopping())

    def close(self) -> None:
        self.stop()
        self._worker.shutdown()

    def _own(self, owner: str, job_id: str) -> _Entry:
        if (job := self._jobs.get(job_id)) is None or job.owner != owner:
            raise Refusal(404, "job_not_found", "This credential has no such job. Send the batch again.")
        return job

    def _open(self) -> list[_Entry]:
        return [job for job in self._jobs.values() if job.work is not None]

    def _run(self, job: _Entry) -> None:
        with self._lock:
            if (work := job.work) is None:
                return
            job.status.state = "running"
        try:
            with job.deadline.applied():
                self._advance(job.status, work)
        except Exception as error:  # noqa: BLE001 - the job must not stay "running"
            with self._lock:
                job.end(error)
        else:
            with self._lock:
                job.end(None)

    def _advance(self, status: JobStatus, work: Work) -> None:
        with closing(work):
            for result in work:
                with self._lock:
                    status.add(result)
                if status.done < status.total:
                    checkpoint()


def _stop(job: _Entry, stop: StoppedError) -> None:
    job.deadline.stop(stop.code, str(stop))
    if job.status.state == "queued":
        job.end(stop)


def _stopping() -> StoppedError:
    return StoppedError("The server is stopping. Send the batch again.", code="server_stopping")
