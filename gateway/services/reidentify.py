"""Restoring real values: in any text, and in a stored document exactly as it was written."""

import json
from typing import Any

from langchain_core.documents import Document

from paravent.alias_format import ALIAS
from paravent.errors import NotFoundError
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.services.subjects.merge import mapping_under
from paravent.store import IndexedContent, StoredDocument
from paravent.subject import Subject, as_subject
from paravent.transform.aliases import AliasTable
from paravent.transform.restore import restore
from paravent.transform.spellings import Path, Place, as_written, map_leaves, path_name, places_in


def reidentify_text(context: Context, text: str, subject: Subject | str, reason: str) -> str:
    """Puts this subject's values in place of their aliases. Those that have no mapping stay."""
    record = context.record(subject, "reidentify")
    reason = require_reason(reason)
    require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
    restored = restore(text, mapping_under(context, record, as_subject(subject).id, text))
    context.log("reidentify", record, reason=reason)
    return restored


def reidentify_document(context: Context, document_id: str, subject: Subject | str, reason: str) -> Document:
    """Gives one of this subject's documents as it was written, as far as its mapping remains."""
    record = context.record(subject, "reidentify")
    reason = require_reason(reason)
    require_text(document_id, MAX_DOCUMENT_CHARACTERS, "document id")
    if (stored := record.get(document_id)) is None:
        raise NotFoundError("This record has no document of that id. `paravent export` lists them.")
    table = context.aliases(record, record.aliases())
    context.log(
        "reidentify.document", record, reason=reason, document=record.digest("report", stored.id)[:32]
    )
    return Document(
        id=stored.id, page_content=text_as_written(stored, table), metadata=metadata_as_written(stored, table)
    )


def text_as_written(document: StoredDocument, table: AliasTable) -> str:
    text = "".join(document.chunks)
    return as_written(text, text_places(document.content, text), table)


def metadata_as_written(document: StoredDocument, table: AliasTable) -> dict[str, Any]:
    numbers = document.content.get("spellings", {}).get("numbers", ())

    def restored(leaf: Any, _key: str, path: Path) -> Any:
        if not isinstance(leaf, str):
            return leaf
        places = metadata_places(document.content, path, leaf)
        written = as_written(leaf, places, table)
        is_whole = all(table.spelling(place.name) is not None for place in places)
        return json.loads(written) if is_whole and path_name(path) in numbers else written

    metadata: dict[str, Any] = map_leaves(document.content.get("metadata", {}), restored)
    return metadata


def text_places(content: IndexedContent, text: str) -> list[Place]:
    return places_in(content.get("spellings", {}).get("text"), text)


def metadata_places(content: IndexedContent, path: Path, leaf: str) -> list[Place]:
    by_path = content.get("spellings", {}).get("metadata")
    return places_in(None if by_path is None else by_path.get(path_name(path), []), leaf)


def names_used(document: StoredDocument) -> set[str]:
    """Names the aliases and spellings that a document needs, as `AliasTable.forget` takes them."""
    content = document.content
    spellings, timeline = content.get("spellings", {}), content.get("timeline", {})
    texts = json.dumps(["".join(document.chunks), content.get("metadata"), timeline.get("label")])
    stored = [spellings.get("text", ()), *spellings.get("metadata", {}).values()]
    names = [timeline.get("name"), *(Place(*each).name for places in stored for each in places)]
    return {*filter(None, names), *(alias["name"] for alias in ALIAS.finditer(texts))}
