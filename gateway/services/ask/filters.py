"""Metadata filters, on metadata that is stored pseudonymised."""

from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.documents import Document

from paravent.errors import InputError
from paravent.guard.aliases import ConversationAliases
from paravent.pseudonymiser import Scope
from paravent.services.ask.ranking import Where
from paravent.services.context import Context
from paravent.services.documents import as_whole_document
from paravent.services.ingest.metadata import MetadataCleaner, as_json
from paravent.store import Record, StoredDocument

Filter = Mapping[str, Any] | Callable[[Document], bool] | None


def where_of(context: Context, filter: Filter, record: Record | None) -> Where | None:
    if not filter:
        return None
    if callable(filter):
        return lambda document: filter(as_whole_document(document))
    if not isinstance(filter, Mapping):
        raise InputError("A filter is a dict of metadata values, or a function of a Document.")
    return equal_to(context, filter, record)


def equal_to(context: Context, wanted: Mapping[str, Any], record: Record | None) -> Where:
    """Builds a filter. A list stands for any of its values. With a `record`, a value finds its alias too."""
    choices = {key: value if isinstance(value, list) else [value] for key, value in as_json(wanted).items()}
    if any(isinstance(value, dict) for values in choices.values() for value in values):
        raise InputError("A filter compares with values or lists of values. For more, pass a function.")
    if record is not None:
        table = ConversationAliases(record.digest, record.aliases(), reversible=context.policy.reversible)
        cleaner, scope = MetadataCleaner(context.models.pseudonymiser), Scope(table, record.subject)
        for key, values in choices.items():
            hidden = cleaner.clean(values, scope, key)
            # A mask would match every masked value.
            values += [value for value in hidden if context.policy.mask not in str(value)]

    def matches(document: StoredDocument) -> bool:
        metadata = document.content["metadata"]
        return all(key in metadata and _has(metadata[key], values) for key, values in choices.items())

    return matches


def _has(stored: Any, values: list[Any]) -> bool:
    return any(item in values for item in (stored if isinstance(stored, list) else [stored]))
