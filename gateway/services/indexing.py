"""The steps that ingest and review share: giving out aliases, then chunking, embedding and sealing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from paravent.errors import UnknownSubjectError
from paravent.finding import Finding
from paravent.pseudonymiser import Draft, Range, Scope
from paravent.report import document_report
from paravent.services.admission import Job
from paravent.services.context import Context
from paravent.services.metadata import MetadataCleaner
from paravent.services.outcome import Outcome
from paravent.store.alias_era import StaleAliasesError
from paravent.store.document import StoredDocument
from paravent.store.record import Record
from paravent.transform.aliases import AliasTable
from paravent.transform.chunks import split

Result = TypeVar("Result")


@dataclass(frozen=True, repr=False)
class Prepared:
    job: Job
    draft: Draft
    metadata: dict[str, Any]
    report: dict[str, Any]
    amends: bool = False  # Made from the indexed text, whose names are already hidden.
    era: str | None = None  # Of the alias table that it was rewritten with.


def prepare(
    context: Context,
    job: Job,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    prepared, era = with_aliases(
        context, job.record, lambda table: rewritten(context, job, table, findings, cleaner, cleared)
    )
    return replace(prepared, era=era)


def with_aliases(
    context: Context, record: Record, work: Callable[[AliasTable], Result]
) -> tuple[Result, str | None]:
    """Saves the aliases that `work` gives out, and returns its result with their era. They are saved before
    any text that uses them, so no alias is ever given to two values. If another writer came first, `work`
    runs again. If it raises, nothing is saved."""
    if record.is_unassigned:  # Nobody's erasure would reach aliases kept here.
        return work(context.aliases(record, None)), None
    results: list[Result] = []

    def change(stored: bytes | None) -> bytes:
        table = context.aliases(record, stored)
        results[:] = [work(table)]
        return table.to_bytes()

    era = record.update_aliases(change)
    return results[0], era


def rewritten(
    context: Context,
    job: Job,
    table: AliasTable,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    pseudonymiser, scope = context.models.pseudonymiser, Scope(table, job.record.subject, job.known)
    draft = pseudonymiser.apply(job.text, findings, scope, cleared)
    metadata = cleaner.clean(job.metadata, scope)
    report = document_report(draft, pseudonymiser)
    report["operator"] = context.caller.name
    report["document"] = job.record.digest("report", job.id)[:32]
    report["hashes"]["source"] = job.fingerprint  # Keyed under the subject.
    return Prepared(job, draft, metadata, report)


def index(
    context: Context, documents: Sequence[Prepared], redo: list[Job] | None = None
) -> Iterator[Outcome]:
    """A job whose aliases an erasure has overtaken goes to `redo`, with no outcome, or else raises."""
    if not documents:
        return
    embedder = context.models.embedder
    chunked = [split(document.draft.text, embedder.count_tokens, embedder.window) for document in documents]
    vectors = embedder.embed([chunk for chunks in chunked for chunk in chunks])
    for document, chunks in zip(documents, chunked, strict=True):
        job, own, vectors = document.job, vectors[: len(chunks)], vectors[len(chunks) :]
        content = {
            "metadata": document.metadata,
            "report": document.report,
            "source": job.source,
            "shared": job.shared,
        }
        try:
            job.record.put(
                StoredDocument(job.id, list(chunks), own, content),
                job.fingerprint,
                mentions(document),
                inherit=document.amends,
                marks=job.marks,
                era=document.era,
            )
            context.log("ingest", job.record, report=document.report)
        except StaleAliasesError:
            if redo is None:
                raise
            redo.append(job)
        except UnknownSubjectError as error:
            yield Outcome(job.position, "rejected", job.id, str(error))
        else:
            yield Outcome(job.position, "indexed", job.id, report=document.report)


def mentions(document: Prepared) -> list[str]:
    """The names in it, so that erasing one of those people can find this record."""
    job = document.job
    found = (job.text[f.start : f.end] for f in document.draft.findings if f.entity == "PERSON")
    return list(dict.fromkeys([*found, *(item.value for item in job.known if item.entity == "PERSON")]))
