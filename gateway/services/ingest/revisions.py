"""Acts on a message that corrects, replaces or withdraws what its sender sent before.

Each stored document keeps a list of its statements, so the order of arrival does not matter: what is already
withdrawn is left out when it comes, and what is already stored is cut out when its withdrawal comes.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from paravent.cause import Cause, Note
from paravent.connectors.document import Action, SourceStatement
from paravent.errors import InputError, UnknownSubjectError
from paravent.finding import SafeText
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.ingest.stale import StaleParts
from paravent.services.ingest.stored_text import after_edits
from paravent.store import Record, StoredDocument, SupersededError
from paravent.transform.chunks import cut_and_embed

if TYPE_CHECKING:
    from paravent.services.ingest.admission import Job

WITHDRAWN = Cause("withdrawn", "Its sender has withdrawn or replaced it, so it is left out.")
MAY_NOT_ERASE = Cause(
    "may_not_erase",
    'It withdraws or replaces a stored document, which needs the "erase" permission. Ingest or release it '
    "as a caller who has it.",
)
_UNDER_LEGAL_HOLD = Cause(
    "legal_hold",
    "It withdraws or replaces a document under a legal hold. Ingest it again once the hold is lifted, or "
    "release it to keep both.",
)


class Kept(NamedTuple):
    """Holds a statement as it is stored: its key hashed, and its place as lines, which rewriting keeps."""

    key: str
    action: Action
    rank: str
    first: int
    end: int  # -1 for the whole document. It equals `first` where nothing is left to withdraw.
    lines: int  # In the whole text.

    def beats(self, other: "Kept", came_later: bool = False) -> bool:
        if self.key != other.key or self.action == "state" or other.first == other.end:
            return False
        is_final = self.action == "withdraw" and other.end < 0
        wins_a_tie = came_later or is_final or other.action == "state"
        return self.rank > other.rank or (self.rank == other.rank and wins_a_tie)


@dataclass(frozen=True, repr=False)
class _Order:
    """Holds a document that revises others."""

    record: Record
    id: str
    revising: Sequence[Kept]
    turn: int
    is_new: bool


class Revisions:
    """Follows one run. `screen` each job before it is stored, then `apply` once all are."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._orders: list[_Order] = []
        self._units: dict[object, int] = {}  # The parts of one message share a turn.
        self._turns: dict[tuple[Record, str], int] = {}
        self._stated: dict[tuple[Record, str], int] = {}

    def screen(self, job: "Job", statements: Sequence[SourceStatement]) -> bool:
        """Cuts from the job what is withdrawn already, and returns whether any of it stands."""
        kept = self._kept(job.text, statements) if statements else []
        if job.record.is_unassigned or not kept:
            job.entries = [list(each) for each in kept]
            return True
        is_new = job.record.fingerprint(job.id) != job.fingerprint
        if beaten := self._beaten(job, kept):
            if any(each.end < 0 for each in beaten):
                return False
            job.text, edits = _without_lines(job.text, beaten)
            job.fields = list(_moved(job.fields, edits))
            kept = _after_cut(kept, beaten)
        job.entries = [list(each) for each in kept]
        turn = self._units.setdefault(
            (job.origin or job.position, str(job.metadata.get("row"))), len(self._units)
        )
        self._turns[job.record, job.id] = turn
        for each in kept:
            self._stated.setdefault((job.record, each.key), turn)
        if not (order := self._order(job, turn, is_new)):
            return True
        is_masking = bool(job.needs_review and job.needs_review.code == "masked")
        # It would be held beside its earlier version, which would still be served.
        hides_itself = is_masking and is_new and job.record.get(job.id) is not None
        if (hides_itself or self._has_targets(order)) and (cause := self._obstacle(job.record)):
            job.needs_review = Cause(cause.code, f"{job.needs_review or ''} {cause}".strip())
            job.fingerprint = job.record.digest("fingerprint", job.fingerprint + cause.code)
            return True
        if hides_itself:
            StaleParts().remove(self._context, [(job.record, job.id)])
        self._accept(job, order)
        return True

    def release(self, job: "Job") -> None:
        """Lets a reviewed document revise others. It raises if the reviewer may not, or if it is void."""
        if self._beaten(job, [Kept(*each) for each in job.entries]):
            raise InputError(
                "Its sender has since withdrawn all or part of it. Drop it, and ingest its file again.",
                code=WITHDRAWN.code,
            )
        if order := self._order(job, 0, is_new=True):
            if self._has_targets(order):
                self._context.caller.require("erase")
            self._accept(job, order)

    def apply(self, stale: StaleParts) -> None:
        for order in self._orders:
            with suppress(UnknownSubjectError):  # An erasure has left nothing.
                for document_id, beaten in list(self._targets(order)):
                    self._withdraw(order.record, document_id, beaten, stale)

    def _beaten(self, job: "Job", kept: Sequence[Kept]) -> list[Kept]:
        """Returns those of the job's statements that a stored document revises."""
        marked = (
            found for key in {each.key for each in kept} for found in self._context.store.marked(_mark(key))
        )
        revisers = {other for record, other in marked if record == job.record and other != job.id}
        documents = _statements(job.record) if revisers else ()
        revising = [each for other, entries, _ in documents if other in revisers for each in entries]
        by_key = _by_key(revising)
        return [each for each in kept if any(one.beats(each) for one in by_key.get(each.key, ()))]

    @cached_property
    def _hasher(self) -> Record:
        return self._context.store.reference()  # Its key is the same before and after a merge.

    def _kept(self, text: str, statements: Sequence[SourceStatement]) -> list[Kept]:
        breaks = [match.start() for match in re.finditer("\n", text)]
        kept = []
        for each in statements:
            first, end = (bisect_left(breaks, offset) for offset in each.span) if each.span else (0, -1)
            key = self._hasher.digest("statement", each.key)[:32]
            kept.append(
                Kept(
                    key,
                    each.action,
                    each.rank,
                    first,
                    first if each.action == "withdraw" else end,
                    len(breaks),
                )
            )
        return kept

    def _order(self, job: "Job", turn: int, is_new: bool) -> _Order | None:
        revising = [each for entry in job.entries if (each := Kept(*entry)).action != "state"]
        return _Order(job.record, job.id, revising, turn, is_new) if revising else None

    def _accept(self, job: "Job", order: _Order) -> None:
        job.marks = [*job.marks, *dict.fromkeys(_mark(each.key) for each in order.revising)]
        self._orders.append(order)

    def _has_targets(self, order: _Order) -> bool:
        in_this_run = (self._stated.get((order.record, each.key), order.turn) for each in order.revising)
        return any(turn != order.turn for turn in in_this_run) or any(self._targets(order))

    def _targets(self, order: _Order) -> Iterator[tuple[str, list[Kept]]]:
        by_key = _by_key(order.revising)
        for document_id, entries, is_held in _statements(order.record):
            turn = self._turns.get((order.record, document_id), -1)
            came_later = order.is_new and turn < order.turn
            beaten = [
                each
                for each in entries
                if any(one.beats(each, came_later) for one in by_key.get(each.key, ()))
            ]
            # A held document is not served, and is checked again at its release.
            beaten = [each for each in beaten if each.end < 0 or not is_held]
            if beaten and document_id != order.id and turn != order.turn:
                yield document_id, beaten

    def _obstacle(self, record: Record) -> Cause | None:
        if "erase" not in self._context.caller.permissions:
            return MAY_NOT_ERASE
        return _UNDER_LEGAL_HOLD if record.legal_holds() else None

    def _withdraw(self, record: Record, document_id: str, beaten: Sequence[Kept], stale: StaleParts) -> None:
        # The fingerprint first: a version that comes or goes after it is then never overwritten or revived.
        fingerprint = record.fingerprint(document_id, indexed=True) or ""
        stored = record.get(document_id)
        text = "".join(stored.chunks) if stored else ""
        # If the lines have moved, nothing says which to cut.
        if not stored or any(each.end < 0 or each.lines != text.count("\n") for each in beaten):
            stale.remove(self._context, [(record, document_id)])
            return
        if record.legal_holds():
            stale.under_legal_hold += 1
            return
        text, edits = _without_lines(text, beaten)
        content = after_edits(stored.content, text, [(start, end, 0) for start, end in edits])
        left = _after_cut([Kept(*each) for each in stored.content.get("entries", ())], beaten)
        content["entries"] = [list(each) for each in left]
        [(chunks, vectors)] = cut_and_embed([SafeText(text)], self._context.models.embedder)
        rest = StoredDocument(document_id, chunks, vectors, content)
        try:
            with audited_first(self._context, "ingest.replaced", record):
                record.put(rest, fingerprint, inherit=True, replaces=fingerprint)
        except SupersededError:
            stale.notes.append(
                Note("revised_meanwhile", "A document that it revises changed meanwhile. Ingest it again.")
            )
            return
        stale.removed += 1
        for held_id, held in record.held_or_damaged().items() if record.is_held(document_id) else ():
            if held and held["id"] == document_id and "indexed_report" in held:  # A copy of the uncut text.
                record.drop_held(held_id)


def _mark(key: str) -> str:
    return f"revises {key}"


def _by_key(entries: Sequence[Kept]) -> dict[str, list[Kept]]:
    by_key: dict[str, list[Kept]] = {}
    for each in entries:
        by_key.setdefault(each.key, []).append(each)
    return by_key


def _statements(record: Record) -> Iterator[tuple[str, list[Kept], bool]]:
    """Yields each document's id and statements, and whether it is held."""
    for stored in record.documents():
        yield stored.id, [Kept(*each) for each in stored.content.get("entries", ())], False
    for content in record.held().values():
        yield content["id"], [Kept(*each) for each in content.get("entries", ())], True


def _without_lines(text: str, beaten: Sequence[Kept]) -> tuple[str, list[tuple[int, int]]]:
    """Returns what is left of the text, and the offsets of each cut."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    cuts = sorted({(starts[each.first], starts[each.end]) for each in beaten})
    bounds = [0, *(offset for cut in cuts for offset in cut), len(text)]
    return "".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)), cuts


def _moved(
    fields: Sequence[tuple[int, int, str]], cuts: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int, str]]:
    for start, end, entity in fields:
        if not any(first <= start < last for first, last in cuts):
            gone = sum(last - first for first, last in cuts if last <= start)
            yield start - gone, end - gone, entity


def _after_cut(entries: Sequence[Kept], beaten: Sequence[Kept]) -> list[Kept]:
    cuts = {(each.first, each.end) for each in beaten}

    def moved(line: int) -> int:
        return line - sum(end - first for first, end in cuts if end <= line)

    return [
        each._replace(first=moved(each.first), end=moved(each.end), lines=moved(each.lines))
        for each in entries
    ]
