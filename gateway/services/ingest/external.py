"""Pseudonymising documents that another store will keep. Only their aliases are kept here."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import Document

from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.pseudonymiser import Scope
from paravent.report import document_report
from paravent.services.ask.conversation import Parties
from paravent.services.context import Context
from paravent.services.ingest.metadata import MetadataCleaner, as_json
from paravent.services.ingest.pipeline import with_aliases
from paravent.services.subjects.enrolment import PinnedSubject
from paravent.transform.aliases import AliasTable


def pseudonymise_source(
    context: Context, parts: Sequence[Document], owner: PinnedSubject | None
) -> list[Document]:
    """Pseudonymises the parts of one source together. A doubt is hidden, and a certain residue raises."""
    context.caller.require("ingest")
    record = owner.record if owner else None
    if record:
        # It may have been pinned under an emergency access, or before the subject left the caller's unit.
        context.require_reach(record.identity.id)
        record.require_unrestricted()
    for part in parts:
        require_text(part.page_content, MAX_DOCUMENT_CHARACTERS, "document")
    pseudonymiser, passing = context.models.pseudonymiser, Parties(context, record).scope()
    found = pseudonymiser.find_together([part.page_content for part in parts], passing)
    cleaner = MetadataCleaner(pseudonymiser)

    def rewrite(table: AliasTable) -> list[tuple[Document, dict[str, Any]]]:
        scope, done = Scope(table, passing.subject), []
        for part, findings in zip(parts, found, strict=True):
            draft = pseudonymiser.settle(part.page_content, findings, scope)
            metadata = cleaner.clean(as_json(part.metadata), scope)
            document = Document(id=part.id, page_content=draft.text, metadata=metadata)
            done.append((document, document_report(draft, pseudonymiser)))
        return done

    done = with_aliases(context, record, rewrite)[0] if record else rewrite(passing.table)
    for _, report in done:
        context.log("transform", record or context.store.reference(), report=report)
    return [document for document, _ in done]
