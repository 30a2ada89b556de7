"""The preview of an erasure, and the token that binds the erasure to it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from paravent.audit.notice import Notice
from paravent.errors import InputError, IntegrityError
from paravent.services.context import Context
from paravent.services.erase.mentions import Traces, find_traces
from paravent.services.erase.recipients import notices
from paravent.store import Record
from paravent.subject import every_id


@dataclass(frozen=True, repr=False)
class PlannedDocument:
    """Names a document that would go. A held one has the id that review shows, and no `source`, which would
    be in clear. `subject` is None for one that is nobody's."""

    id: str
    source: str | None
    held: bool
    subject: str | None


@dataclass(frozen=True)
class Plan:
    """Says what an erasure would destroy. `mentioned_in` has other subjects' ids, for the operator alone.

    An erasure that is given the `token` destroys just this, or else nothing.
    """

    destroyed: dict[str, int]
    mentions: dict[str, int]
    mentioned_in: list[str] = field(repr=False)
    documents: list[PlannedDocument] = field(repr=False)
    recipients: list[Notice] = field(repr=False)
    token: str


@dataclass(frozen=True, repr=False)
class Extent:
    """Holds what one erasure reaches. The preview and the erasure both start from it."""

    context: Context
    record: Record | None  # None if the person has none, or none any more.
    traces: Traces
    version: str | None = None  # The record's, read before anything else.
    unassigned: Sequence[str] = ()  # The ids of the held documents that may be this person's.
    document_ids: list[str] | None = None  # None is the whole record.
    aliases: list[str] = field(default_factory=list)  # Those that go with these documents.

    @classmethod
    def of_subject(cls, context: Context, record: Record, *, mentions: bool) -> Self:
        version, unassigned = record.version(), _held_for(context, every_id(record.identity))
        return cls(context, record, find_traces(context, record, remove=mentions), version, unassigned)

    @classmethod
    def of_candidate(cls, context: Context, subject_id: str) -> Self:
        return cls(context, None, Traces(), unassigned=_held_for(context, [subject_id]))

    def require(self, token: str | None) -> None:
        if token is not None and token.strip() != self._token(self._notices()):
            raise outdated()

    def plan(self, destroyed: dict[str, int]) -> Plan:
        """Describes the erasure. `destroyed` counts all but what waits in other people's records."""
        context, traces = self.context, self.traces
        destroyed = destroyed | {"held_documents": destroyed["held_documents"] + len(traces.held_to_drop())}
        others = (one.record for one in traces.every)
        named = sorted(one.identity.id for one in others if one.subject and context.reaches(one))
        is_about_person = self.document_ids is None and (self.record or traces.every)
        recipients = self._notices()
        context.log("erase.dry_run", self.record)
        return Plan(
            destroyed,
            traces.counts() if is_about_person else {},
            named,
            [*self._own(), *self._elsewhere()],
            recipients,
            self._token(recipients),
        )

    def _notices(self) -> list[Notice]:
        return notices(self.context, self.record, self.document_ids) if self.record else []

    def _token(self, recipients: list[Notice]) -> str:
        removed = sorted(
            (one.record.tag, sorted(one.held), sorted(one.aliases)) for one in self.traces.removed
        )
        sent = [[one.recipient, [repr(each) for each in one.deliveries]] for one in recipients]
        reach = [self.version, sorted(self.unassigned), self.document_ids, self.aliases, removed, sent]
        return (self.record or self.context.store.unassigned()).digest("erasure plan", json.dumps(reach))[:32]

    def _own(self) -> Iterator[PlannedDocument]:
        if not (record := self.record):
            return
        subject, going = record.subject.id if record.subject else None, set(self.document_ids or ())
        sources: dict[str, object] = {}
        with suppress(IntegrityError):  # Damage must not stand in the way of an erasure.
            sources = dict.fromkeys(record.document_ids())
        for one in filter(None, record.documents_or_damaged().values()):
            sources[one.id] = one.content.get("metadata", {}).get("source")
        for id, source in sources.items():
            if self.document_ids is None or id in going:
                yield PlannedDocument(id, str(source) if source else None, False, subject)
        for held_id, content in record.held_or_damaged().items():
            if self.document_ids is None or (content and content["id"] in going):
                yield PlannedDocument(held_id, None, True, subject)

    def _elsewhere(self) -> Iterator[PlannedDocument]:
        yield from (PlannedDocument(held_id, None, True, None) for held_id in self.unassigned)
        with self.context.store.directory() as directory:
            rows = [
                (trace.record, row.id)
                for trace in self.traces.removed
                for digest in trace.held
                for row in directory.session.documents(tag=trace.record.tag, digest=digest, held=True)
            ]
        for other, held_id in rows:
            is_named = other.subject and self.context.reaches(other)
            yield PlannedDocument(held_id, None, True, other.identity.id if is_named else None)


def outdated() -> InputError:
    return InputError(
        "Nothing was erased: the records or the options have changed since this preview. Preview it again.",
        code="preview_outdated",
    )


def _held_for(context: Context, subject_ids: Sequence[str]) -> list[str]:
    with context.store.directory() as directory:
        return [row.id for row in directory.session.held_for(subject_ids)]
