"""Pseudonymising documents that another store will keep. Only their aliases are kept here."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import Document

from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.pseudonymiser import Scope, within
from paravent.report import document_report
from paravent.services.context import Context
from paravent.services.conversation import Parties
from paravent.services.metadata import MetadataCleaner, as_json
from paravent.store.record import Record


def pseudonymise_source(context: Context, parts: Sequence[Document], record: Record | None) -> list[Document]:
    """The parts of one source, read together. A doubt is hidden, and a certain residue raises."""
    context.caller.require("ingest")
    for part in parts:
        require_text(part.page_content, MAX_DOCUMENT_CHARACTERS, "document")
    pseudonymiser, passing = context.models.pseudonymiser, Parties(context, record).scope()
    findings = pseudonymiser.find("\n".join(part.page_content for part in parts), passing)
    cleaner = MetadataCleaner(pseudonymiser)
    done: list[tuple[Document, dict[str, Any]]] = []

    def rewrite(scope: Scope) -> bytes:
        done.clear()
        start = 0
        for part in parts:
            end = start + len(part.page_content)
            draft = pseudonymiser.settle(part.page_content, within(findings, start, end), scope)
            metadata = cleaner.clean(as_json(part.metadata), scope)
            document = Document(id=part.id, page_content=draft.text, metadata=metadata)
            done.append((document, document_report(draft, pseudonymiser)))
            start = end + 1
        return scope.table.to_bytes()

    if record is None:
        rewrite(passing)
    else:
        record.update_aliases(lambda stored: rewrite(Scope(context.aliases(record, stored), record.subject)))
    for _, report in done:
        context.log("transform", record or context.store.reference(), report=report)
    return [document for document, _ in done]
