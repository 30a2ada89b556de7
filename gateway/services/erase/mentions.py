"""A subject's traces in other people's records."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from paravent.errors import IntegrityError, UnknownSubjectError
from paravent.services.context import Context
from paravent.store import Record


@dataclass(frozen=True, repr=False)
class Trace:
    """A name alone makes a possible mention, no more. `held` are the digests of held documents."""

    record: Record
    documents: int
    held: list[str]
    aliases: list[str]
    shared: bool = False


@dataclass(repr=False)
class Traces:
    removed: list[Trace] = field(default_factory=list)
    left: list[Trace] = field(default_factory=list)
    protected: int = 0  # Of those left: under a legal hold, or beyond the caller's subjects.
    damaged: int = 0  # Records that bear the name and do not open, so that their aliases are unknown.

    def add(self, context: Context, trace: Trace, *, remove: bool) -> None:
        in_reach = context.reaches(trace.record)
        if not (remove or trace.shared):
            self.left.append(trace)
        elif (in_reach or trace.shared) and not trace.record.legal_holds():
            self.removed.append(trace)
        else:
            self.left.append(trace)
            self.protected += 1

    @contextmanager
    def looking(self) -> Iterator[None]:
        """What happened to another record must not stand in the way of this erasure."""
        try:
            yield
        except IntegrityError:
            self.damaged += 1
        except UnknownSubjectError:  # Erased meanwhile.
            pass

    def counts(self) -> dict[str, int]:
        every = [*self.removed, *self.left]
        return {
            "records": len(every) + self.damaged,
            "documents": sum(trace.documents for trace in every),
            "aliases_removed": sum(len(trace.aliases) for trace in self.removed),
            "aliases_left": sum(len(trace.aliases) for trace in self.left),
            "held_documents_left": sum(len(trace.held) for trace in self.left),
            "protected_records": self.protected,
            "damaged_records": self.damaged,
        }

    def to_forget(self) -> dict[str, list[str]]:
        return {trace.record.tag: trace.aliases for trace in self.removed}

    def held_to_drop(self) -> list[tuple[str, str]]:
        return [(trace.record.tag, digest) for trace in self.removed for digest in trace.held]

    def follow_up(self) -> dict[str, list] | None:
        return {trace.record.tag: [trace.documents, trace.held, trace.aliases] for trace in self.left} or None


def find_traces(context: Context, record: Record, *, remove: bool) -> Traces:
    """Those in a document that was stored for several subjects are removed unasked."""
    traces = Traces()
    for other, documents, held, shared in context.store.mentions_of(record):
        with traces.looking():
            aliases = (
                context.aliases(other, other.aliases()).aliases_of(record.subject) if record.subject else []
            )
            if documents or aliases:
                traces.add(context, Trace(other, documents, held, aliases, shared), remove=remove)
    return traces


def traces_left_by(context: Context, receipt_id: str) -> Traces:
    """For a request that comes after the erasure, when the name is gone."""
    traces, noted = Traces(), context.store.receipts.follow_up(receipt_id) or {}
    for other in context.store.records_tagged(list(noted)):
        with traces.looking():
            traces.add(context, Trace(other, *noted[other.tag]), remove=True)
    return traces
