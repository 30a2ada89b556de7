"""Long ingests, run one after another. Jobs live in memory, and a finished one holds no text."""

import secrets
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Literal

from pydantic import BaseModel, Field

from paravent.server.errors import Refusal
from paravent.server.limits import MAX_FINISHED_JOBS, MAX_OPEN_JOBS, too_many
from paravent.server.observation import reported
from paravent.services import StaleParts


class JobResult(BaseModel):
    position: int = Field(description="Among the documents or files sent, from 0.")
    status: Literal["indexed", "unchanged", "quarantined", "rejected"]
    reason: str | None
    code: str | None = Field(description="The stable code of the reason.")
    notes: list[str] = Field(default=[], description="What was not read, replaced, removed, kept or created.")


Work = Generator[JobResult | StaleParts, None, None]


class JobStatus(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(16))
    state: Literal["queued", "running", "done", "failed"] = "queued"
    total: int
    done: int = 0
    counts: dict[str, int] = {"indexed": 0, "unchanged": 0, "quarantined": 0, "rejected": 0}
    results: list[JobResult] = Field(
        default=[], description="One for each document and each of its subjects."
    )
    removed: int = Field(
        default=0, description="Parts that a source's earlier version had, and this has not."
    )
    error: str | None = None

    def add(self, result: JobResult | StaleParts) -> None:
        if isinstance(result, StaleParts):
            self.removed = result.removed
            return
        self.results.append(result)
        self.counts[result.status] += 1
        self.done = result.position + 1


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, tuple[str, JobStatus]] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._worker = ThreadPoolExecutor(1, "job")

    def run_now(self, total: int, work: Work) -> JobStatus:
        job = JobStatus(total=total)
        self._advance(job, work)
        return job

    def submit(self, owner: str, total: int, work: Work) -> JobStatus:
        job = JobStatus(total=total)
        with self._lock:
            if self._count_open() >= MAX_OPEN_JOBS:
                raise too_many(f"{MAX_OPEN_JOBS} jobs are waiting already", 10)
            finished = [key for key, (_, each) in self._jobs.items() if not _is_open(each)]
            for key in finished[: max(len(finished) + 1 - MAX_FINISHED_JOBS, 0)]:
                del self._jobs[key]
            self._jobs[job.id] = owner, job
        self._worker.submit(self._run, job, work)
        return self.get(owner, job.id)

    def get(self, owner: str, job_id: str) -> JobStatus:
        with self._lock:
            creator, job = self._jobs.get(job_id, (None, None))
            if job is None or creator != owner:
                raise Refusal(404, "job_not_found", "This credential has no such job. Send the batch again.")
            return job.model_copy(update={"results": list(job.results), "counts": dict(job.counts)})

    def count_open(self) -> int:
        with self._lock:
            return self._count_open()

    def stop(self) -> None:
        """Work stops between two documents. Those already indexed are skipped when the batch comes again."""
        self._stopping.set()
        self._worker.shutdown(cancel_futures=True)

    def _count_open(self) -> int:
        return sum(_is_open(job) for _, job in self._jobs.values())

    def _run(self, job: JobStatus, work: Work) -> None:
        try:
            self._advance(job, work)
        except Exception as error:  # noqa: BLE001 - the job must not stay "running"
            job.error, job.state = str(reported(error)), "failed"

    def _advance(self, job: JobStatus, work: Work) -> None:
        job.state = "running"
        with closing(work):
            for result in work:
                with self._lock:
                    job.add(result)
                if self._stopping.is_set():
                    raise Refusal(503, "unavailable", "The server is stopping. Send the batch again.")
        job.state = "done"


def _is_open(job: JobStatus) -> bool:
    return job.state in ("queued", "running")
