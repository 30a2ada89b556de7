"""The best passages of many records."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from paravent.errors import IntegrityError, SubjectError, UnknownSubjectError
from paravent.services.ask.filters import Where
from paravent.services.ask.ranking import Cohort, Hit
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject, as_subject


def cohort_hits(
    context: Context, cohort: Cohort, vector: np.ndarray, k: int, where: Where | None, reference: bool
) -> tuple[list[Hit], int]:
    """Ranks by meaning alone, since matching words would unseal every text. It also counts the records
    that it left out for damage."""
    search = _CohortSearch(context, vector, k)
    members: Iterator[Record] | None = None  # Every subject.
    if isinstance(cohort, Iterable):
        members = search.listed(cohort)
    elif context.caller.subjects is not None:
        members = search.within_reach()
    if where is None:
        hits = search.scanned(None if members is None else sorted({record.tag for record in members}))
    else:
        hits = search.filtered(context.store.records() if members is None else members, where)
    if reference:
        hits += _nearest(context.store.reference(), vector, k, where)
    return _best(hits, k), len(search.damaged)


class _CohortSearch:
    """Leaves out whole each record that does not open, so that damage stays local."""

    def __init__(self, context: Context, vector: np.ndarray, k: int) -> None:
        self._context, self._store, self._vector, self._k = context, context.store, vector, k
        self.damaged: set[str] = set()  # Tags, or the ids that lead to no readable record.

    def listed(self, cohort: Iterable[Subject | str]) -> Iterator[Record]:
        for subject in cohort:
            with self._noting_damage(as_subject(subject).id):
                yield self._context.record(subject, "cohort")

    def within_reach(self) -> Iterator[Record]:
        """Yields the records of a limited caller's subjects, but for those that are restricted."""
        caller = self._context.caller
        listed = dict.fromkeys(self._store.records_of_units(caller.units or ()))
        for subject_id in caller.subjects or ():
            with suppress(SubjectError), self._noting_damage(subject_id):
                listed[self._store.record(subject_id)] = None
        for record in listed:
            with suppress(SubjectError), self._noting_damage(record.tag):  # It may be erased meanwhile.
                if not record.is_restricted() and record.subject and self._context.reaches(record):
                    yield record

    def scanned(self, tags: Sequence[str] | None) -> list[Hit]:
        """Unseals the text of the winners alone. If one is gone or damaged, it scans again."""
        while True:
            best = self._store.scan.best(self._vector, self._k, tags, self.damaged)
            records = {each.tag: each for each in self._store.records_tagged([match.tag for match in best])}
            rows = {match.row_id: records.get(match.tag) for match in best}
            documents: dict[str, StoredDocument] = {}
            for row, owner in rows.items():
                if owner:
                    with suppress(UnknownSubjectError), self._noting_damage(owner.tag):
                        _require_readable(owner)
                        documents |= {row: found} if (found := owner.version_in(row)) else {}
            if len(documents) == len(rows):
                return [Hit(records[m.tag], documents[m.row_id], m.chunk, m.score) for m in best]
            for match in best:
                self._store.drop_cached(match.tag)

    def filtered(self, records: Iterable[Record], where: Where) -> list[Hit]:
        """Opens each record whole, in turn, since a filter reads metadata that is sealed with the text."""
        hits: list[Hit] = []
        seen = set()
        for record in records:
            if record.tag not in seen:
                seen.add(record.tag)
                with suppress(UnknownSubjectError), self._noting_damage(record.tag):
                    better = _best([*hits, *_nearest(record, self._vector, self._k, where)], self._k)
                    if any(hit.record == record for hit in better):
                        _require_readable(record)
                    hits = better
        return hits

    @contextmanager
    def _noting_damage(self, name: str) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            self.damaged.add(name)


def _require_readable(record: Record) -> None:
    """Opens what a passage needs besides its document: its subject's identity and aliases."""
    _ = record.subject, record.aliases()


def _nearest(record: Record, vector: np.ndarray, k: int, where: Where | None) -> list[Hit]:
    documents = record.documents()
    scored = (
        (float(cosine), place, chunk)
        for place in (where(record, documents) if where else range(len(documents)))
        for chunk, cosine in enumerate(documents[place].vectors @ vector)
    )
    best = heapq.nlargest(k, scored, key=lambda each: each[0])
    return [Hit(record, documents[place], chunk, cosine) for cosine, place, chunk in best]


def _best(hits: list[Hit], k: int) -> list[Hit]:
    return heapq.nlargest(k, hits, key=lambda hit: hit.score)
