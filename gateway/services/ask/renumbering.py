"""Passages of several records side by side, where no two records share an alias."""

import re
import warnings
from typing import Any, Literal

from langchain_core.documents import Document

from paravent.alias_format import ALIAS
from paravent.finding import Known
from paravent.guard.aliases import keyed_alias
from paravent.names import full_name
from paravent.services.ask.ranking import Hit
from paravent.services.ask.search import DAMAGED_RECORDS, Found
from paravent.services.context import Context
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.cues import Cues

SUBJECT_ALIAS = "subject_alias"


def as_documents(
    context: Context, found: Found, header: Literal["metadata", "text"] | None = None
) -> list[Document]:
    """Returns the hits, best first. `header` says where to put each one's day, type and section."""
    for cause in found.warnings:
        if cause.code == DAMAGED_RECORDS:  # A list has no other way to say that it is incomplete.
            warnings.warn(cause, RuntimeWarning, stacklevel=3)
    documents = Renumbering(context, found).documents
    for document, hit in zip(documents, found.hits, strict=True):
        if header and hit.header:
            document.metadata.setdefault("header", hit.header)
            if header == "text":
                document.page_content = f"{hit.header}\n{document.page_content}"
    return documents


class Renumbering:
    """Leaves the subject of the question their aliases. Those of any other record get a number keyed under
    that record, so that they also stay apart, and the same, from one search to the next."""

    def __init__(self, context: Context, found: Found) -> None:
        self._context = context
        self._home = found.record
        self._names: dict[Record, dict[str, str]] = {}
        self._taken: set[str] = set()
        self._labels = {rule.label for rule in context.policy.entities.values()}
        self._id_alias = f"{context.policy.entities['PATIENT_ID'].label}_000"  # A record counts from 1.
        self.documents = [self._document(hit) for hit in found.hits]
        self.records = list(self._names)  # Those whose aliases were renumbered.

    def mapping(self, record: Record) -> dict[str, Known]:
        values = self._context.aliases(record, record.aliases()).restorable()
        if record.subject and self._context.policy.reversible:
            values[self._id_alias] = Known("PATIENT_ID", record.subject.id)
        return {new: values[old] for old, new in self._names[record].items() if old in values}

    def own_alias(self, record: Record, subject: Subject) -> str:
        table, label = self._context.scope(record).table, self._context.policy.entities["PERSON"].label
        [alias] = table.aliases_for_people([(full_name(subject), Cues())], label, subject, None)
        return self._renamed(record, alias)

    def _document(self, hit: Hit) -> Document:
        document, record = hit.as_document(), hit.record
        if self._home is not None and record.tag == self._home.tag:
            return document
        self._names.setdefault(record, {})
        document.page_content = self._renumbered(record, document.page_content)
        document.metadata = self._renumbered(record, document.metadata)
        if record.subject:
            document.metadata[SUBJECT_ALIAS] = f"[{self._renamed(record, self._id_alias)}]"
        return document

    def _renumbered(self, record: Record, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._renumbered(record, key): self._renumbered(record, v) for key, v in value.items()}
        if isinstance(value, list):
            return [self._renumbered(record, item) for item in value]
        if not isinstance(value, str):
            return value

        def renumber(alias: re.Match[str]) -> str:
            if alias["label"] not in self._labels:
                return alias[0]
            return f"[{self._renamed(record, alias['name'])}{alias['interval'] or ''}]"

        return ALIAS.sub(renumber, value)

    def _renamed(self, record: Record, alias: str) -> str:
        names = self._names[record]
        if alias not in names:
            names[alias] = keyed_alias(record.digest, alias.rpartition("_")[0], alias, self._taken)
            self._taken.add(names[alias])
        return names[alias]
