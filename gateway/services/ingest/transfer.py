"""Taking stored documents from one record's aliases to another's, for a merge or a move."""

from collections.abc import Sequence
from typing import NamedTuple

from paravent.pseudonymiser import Scope
from paravent.services.context import Context
from paravent.services.ingest.pipeline import with_aliases
from paravent.services.ingest.stored_text import Redone, Rewriting
from paravent.store import Record, StoredDocument
from paravent.transform.aliases import AliasTable
from paravent.transform.chunks import cut_and_embed


class Transferred(NamedTuple):
    """Holds what `Record.put` needs."""

    document: StoredDocument
    mentions: list[str]
    era: str | None


def transfer(
    context: Context, documents: Sequence[StoredDocument], source: Record, target: Record
) -> list[Transferred]:
    """Saves the aliases that the documents need in `target`, and writes no document. It may be run again.

    No detector runs, so reviewers' decisions hold. An alias whose value is gone gets a new number and no J+n.
    """
    if not documents:
        return []
    origin = context.scope(source)

    def redo(table: AliasTable) -> list[Redone]:
        rewriting = Rewriting(context.models.pseudonymiser, origin, Scope(table, target.subject), source.tag)
        return [rewriting.redo(document) for document in documents]

    redone, era = with_aliases(context, target, redo)
    embedded = cut_and_embed((each.text for each in redone), context.models.embedder)
    transferred = []
    for old, new, (chunks, vectors) in zip(documents, redone, embedded, strict=True):
        new.content["report"]["document"] = target.digest("report", old.id)[:32]
        transferred.append(
            Transferred(StoredDocument(old.id, chunks, vectors, new.content), new.mentions, era)
        )
    return transferred
