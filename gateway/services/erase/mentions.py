"""A subject's traces in other people's records."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from paravent.errors import IntegrityError, UnknownSubjectError
from paravent.names import Name
from paravent.services.context import Context
from paravent.store import FollowUp, Record, Request, unpack_finding, unpack_known
from paravent.subject import Subject


@dataclass(frozen=True, repr=False)
class Trace:
    """Notes a possible mention: a name alone proves no more. `held` are the digests of held documents."""

    record: Record
    documents: int
    held: list[str]
    aliases: list[str]
    shared: bool = False
    held_spared: int = 0  # Other held documents, which have the family name alone.


@dataclass(repr=False)
class Traces:
    removed: list[Trace] = field(default_factory=list)
    left: list[Trace] = field(default_factory=list)
    protected: int = 0  # Of those left: under a legal hold, or beyond the caller's subjects.
    damaged: int = 0  # Records that bear the name and do not open, so that their aliases are unknown.

    @property
    def every(self) -> list[Trace]:
        return [*self.removed, *self.left]

    def add(self, context: Context, trace: Trace, *, remove: bool) -> None:
        allowed, wanted = context.reaches(trace.record) or trace.shared, remove or trace.shared
        if wanted and allowed and not trace.record.legal_holds():
            self.removed.append(trace)
        else:
            self.left.append(trace)
            self.protected += wanted

    @contextmanager
    def looking(self) -> Iterator[None]:
        """Keeps what happened to another record from standing in the way of this erasure."""
        try:
            yield
        except IntegrityError:
            self.damaged += 1
        except UnknownSubjectError:  # Erased meanwhile.
            pass

    def counts(self) -> dict[str, int]:
        return {
            "records": len(self.every) + self.damaged,
            "documents": sum(trace.documents for trace in self.every),
            "aliases_removed": sum(len(trace.aliases) for trace in self.removed),
            "aliases_left": sum(len(trace.aliases) for trace in self.left),
            "held_documents_left": sum(len(trace.held) for trace in self.left)
            + sum(trace.held_spared for trace in self.every),
            "protected_records": self.protected,
            "damaged_records": self.damaged,
        }

    def held_to_drop(self) -> list[tuple[str, str]]:
        return [(trace.record.tag, digest) for trace in self.removed for digest in trace.held]

    def added_to(self, request: Request, *, remember: bool) -> Request:
        """Completes a request. With no hash of the id to remember, no later one leads to what is left."""
        left, removed = _by_tag(self.left), _by_tag(self.removed)
        kept = {
            "mentions_in_other_records": left and remember,
            "mentions_beyond_request": self.damaged or (left and not remember),
        }
        return replace(
            request,
            forget={tag: aliases for tag, (_, _, aliases) in removed.items()},
            held_elsewhere=self.held_to_drop(),
            follow_up=left if left and remember else None,
            mentions=self.counts(),
            kept=[*(code for code, applies in kept.items() if applies), *request.kept],
        )


def _by_tag(traces: list[Trace]) -> FollowUp:
    """Adds traces up by record: two that were noted apart may since have been merged."""
    joined: FollowUp = {}
    for one in traces:
        documents, held, aliases = joined.get(one.record.tag, (0, [], []))
        joined[one.record.tag] = documents + one.documents, [*held, *one.held], [*aliases, *one.aliases]
    return joined


def find_traces(context: Context, record: Record, *, remove: bool) -> Traces:
    """Finds a subject in other records. Traces in a document that they shared are removed unasked."""
    traces = Traces()
    for other, documents, held, shared in context.store.mentions_of(record):
        with traces.looking():
            subject = record.identity
            if other.subject and other.subject.birth_date == subject.birth_date:
                subject = replace(subject, birth_date=None)  # A twin's birth date is their own.
            aliases = context.aliases(other, other.aliases()).aliases_of(subject)
            if documents or aliases:
                naming = _naming_in_full(other, held, subject) if held else []
                trace = Trace(other, documents, naming, aliases, shared, len(held) - len(naming))
                traces.add(context, trace, remove=remove)
    return traces


def _naming_in_full(other: Record, digests: list[str], subject: Subject) -> list[str]:
    """Picks the held documents that have the subject's given name, or its initial, beside the family name.

    Such a document goes whole, and "Dr Martin" is too little to destroy someone else's note for.
    """
    given = Name.parse(subject.given_name or "").words
    families = {
        word for name in (subject.family_name, subject.birth_name) for word in Name.parse(name or "").words
    }

    def is_in_full(written: str) -> bool:
        name = Name.parse(written)
        own = [part[0] for part in name.parts if set(part) <= set(given)]  # Jean-Pierre is not Jean.
        has_given = any(word in own or word[0] in name.initials for word in given[:1])
        return has_given and not families.isdisjoint(name.words)

    found = set()
    for content in filter(None, other.held_or_damaged().values()):
        people = (each for each in map(unpack_finding, content["findings"]) if each.entity == "PERSON")
        names = [content["text"][each.start : each.end] for each in people]
        names += [known.value for known in map(unpack_known, content["known"]) if known.entity == "PERSON"]
        if any(map(is_in_full, names)):
            found.add(other.document_digest(content["id"]))
    return [digest for digest in digests if digest in found]


def traces_left_by(context: Context, receipt_id: str) -> Traces:
    """Finds the traces again for a request that comes after the erasure, when the name is gone."""
    traces, noted = Traces(), context.store.receipts.follow_up(receipt_id) or {}
    for other in context.store.records_tagged(list(noted)):
        with traces.looking():
            traces.add(context, _since_merged(context, Trace(other, *noted[other.tag])), remove=True)
    return traces


def _since_merged(context: Context, trace: Trace) -> Trace:
    """Follows a trace into the record that its own has been merged into."""
    if not trace.record.merged_into or not (kept := context.store.successor(trace.record)):
        return trace
    renaming = trace.record.renaming
    held = [new for new, old in renaming["documents"].items() if old in trace.held]
    aliases = [renaming["names"][alias] for alias in trace.aliases if alias in renaming["names"]]
    return Trace(kept, trace.documents, held, aliases)
