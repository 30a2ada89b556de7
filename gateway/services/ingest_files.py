"""Ingesting files: one result for each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.listing import Entry
from paravent.connectors.sources.manifest import read_manifest
from paravent.errors import InputError
from paravent.services.context import Context
from paravent.services.ingest import ingest


@dataclass
class FileResult:
    name: str = field(repr=False)
    status: str
    reason: str | None = None
    subjects: list[str] = field(default_factory=list, repr=False)
    blocked: bool = False


def ingest_manifest(context: Context, manifest: Path) -> Iterator[FileResult]:
    return ingest_files(context, read_manifest(manifest))


def ingest_files(
    context: Context, entries: Iterable[Entry], *, reference: bool = False
) -> Iterator[FileResult]:
    for entry in entries:
        try:
            if entry.fault:
                raise InputError(entry.fault)
            parts = list(loader_for(entry.source).lazy_load())
        except InputError as error:
            yield FileResult(entry.source.name, "rejected", str(error))
            continue
        for part in parts:
            part.subjects, part.doubt = entry.subjects, entry.doubt
        outcome, *_ = ingest(context, parts, reference=reference)
        status = "held" if outcome.status == "quarantined" else outcome.status
        yield FileResult(
            entry.source.name, status, outcome.reason, [s.id for s in entry.subjects], outcome.blocked
        )
