"""The passages of one record that a question needs, by meaning, by words and by time."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from langchain_core.documents import Document

from paravent.errors import InputError
from paravent.retrieval import prompt
from paravent.retrieval.collection import Member, UnitCollection, greatest
from paravent.retrieval.document_index import DocumentIndex, Indexer
from paravent.retrieval.periods import Period, written_days
from paravent.retrieval.question import ReadQuestion
from paravent.retrieval.scoring import Scores, score
from paravent.retrieval.selection import GAP, select
from paravent.retrieval.units import Span
from paravent.retrieval.vocabulary import clinical_vocabulary
from paravent.services.ask.filters import Where
from paravent.services.context import Context
from paravent.services.timeline import TimelineEntry, read_timeline
from paravent.store import Record, StoredDocument
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable

Cohort = bool | Sequence[Subject | str] | None

_NUMBERING = len("\n\n[00] \n")  # Around a header.
_MOST_REFERENCES = 4
_EVERY_UNIT = slice(None)
_TOO_SMALL = "The budget holds no passage with its header. Raise it."

# Weak, so that an index lasts no longer than the store keeps its document open.
_INDEXES: WeakKeyDictionary[StoredDocument, DocumentIndex] = WeakKeyDictionary()


@dataclass(frozen=True, repr=False)
class Hit:
    """Holds one chunk of a document or, with `excerpt`, all that was selected of it."""

    record: Record
    document: StoredDocument
    chunk: int
    score: float  # From -1 to 1: see `Scores.total`. In a cohort, the cosine.
    header: str = ""
    order: tuple[int, int] | None = None  # In time, then in the document. Only in the subject's own record.
    excerpt: Sequence[Span] = ()

    @property
    def spans(self) -> list[Span]:
        chunks = self.document.chunks
        if self.excerpt:
            return list(self.excerpt)
        start, own = sum(map(len, chunks[: self.chunk])), chunks[self.chunk]
        if len(chunks) == 1:
            return [(0, len(own))]
        return [(start + len(own) - len(own.lstrip()), start + len(own.rstrip()))]

    @property
    def text(self) -> str:
        chunks = self.document.chunks
        if not self.excerpt:
            return chunks[self.chunk].strip() if len(chunks) > 1 else chunks[0]
        whole = "".join(chunks)
        return GAP.join(whole[start:end] for start, end in self.excerpt)

    @property
    def vector(self) -> np.ndarray:
        return np.asarray(self.document.vectors[self.chunk])

    def as_document(self) -> Document:
        metadata = deepcopy(self.document.content["metadata"])  # The stored one is cached.
        return Document(id=self.document.id, page_content=self.text, metadata=metadata)


class _Opened(NamedTuple):
    record: Record
    document: StoredDocument
    entry: TimelineEntry | None  # None for a reference document.
    order: int


class OpenRecord:
    """Holds a record's documents that pass a filter, with their timeline, for one question."""

    def __init__(
        self, context: Context, record: Record, table: AliasTable, where: Where | None, reference: bool
    ) -> None:
        self._context, self._record, self._table, self._is_filtered = (
            context,
            record,
            table,
            where is not None,
        )
        documents = record.documents()
        # Reference documents are about nobody, and so are no history.
        self._timeline = timeline = read_timeline(documents if record.subject else [], table)
        self._own: list[_Opened] = []
        if record.subject:
            kept = set(where(record, documents) if where else range(len(documents)))
            self._own = [
                _Opened(record, documents[place], timeline.entries[place], order)
                for order, place in enumerate(timeline.order)
                if place in kept
            ]
        self._opened = list(self._own)
        if reference or not record.subject:
            shelf = context.store.reference()
            texts = shelf.documents()
            places = where(shelf, texts) if where else range(len(texts))
            self._opened += [_Opened(shelf, texts[place], None, 0) for place in places]

    @cached_property
    def days(self) -> list[date]:
        """Lists the real days of all the record's documents, where they are known."""
        return [entry.day for entry in self._timeline.entries if entry.day]

    @property
    def undated(self) -> int:
        return len({each.entry.file for each in self._own if each.entry and each.entry.rank is None})

    def dates_in(self, period: Period) -> list[str]:
        """Names the aliases of the dates that lie wholly in the period."""
        return [name for name, (first, last) in self._dates.items() if first in period and last in period]

    def best(self, question: ReadQuestion, vector: np.ndarray, k: int) -> list[Hit]:
        """Returns `k` chunks, each as good as its best unit, of the subject's or the reference documents."""
        if not (collection := self._collection):
            return []
        return self._chunks(collection, self._scores(question, vector, collection), k)

    def within(
        self, question: ReadQuestion, vector: np.ndarray, budget: int
    ) -> tuple[list[Hit], prompt.RecordFacts]:
        """Returns what fits in `budget` characters once it is laid out, one hit for each document."""
        outline = self.outline(question.periods)
        if not (collection := self._collection):
            return [], outline
        scores = self._scores(question, vector, collection)
        references = self._references(collection, scores, budget // 3 if self._own else budget)
        headers = [self._header(each) for each in self._opened]
        lengths = [len(header) + _NUMBERING for header in headers]
        room = budget - laid_out_length(references, outline)
        while True:
            selection = select(question, collection, scores, lengths, room)
            hits = [
                self._hit(each.member, 0, each.score, headers[each.member], each.spans)
                for each in selection.excerpts
            ]
            hits = sorted([*hits, *references], key=lambda hit: -hit.score)
            outline = replace(outline, is_whole=selection.is_whole)
            # What is said of a period depends on what was selected.
            excess = laid_out_length(hits, outline) - budget
            if self._own and not selection.excerpts:
                raise InputError(_TOO_SMALL)
            if excess <= 0 or not selection.excerpts:
                return hits, outline
            room -= excess + 10

    def outline(self, periods: Sequence[Period]) -> prompt.RecordFacts:
        born = self._record.subject.birth_date if self._record.subject else None
        person = prompt.person(self._timeline.sex, born, max(self.days, default=None), date.today())
        placings = [self._placing(period) for period in periods]
        return prompt.RecordFacts(
            person, len(self._own), self._is_filtered, placings, len(self._record.held())
        )

    def _placing(self, period: Period) -> prompt.Placing | None:
        days = {each.document.id: each.entry.day for each in self._own if each.entry and each.entry.day}
        dates = self.dates_in(period)
        if period.reveals_today or not (days or dates):
            return None
        return prompt.Placing({id: int(np.sign(period.distance(day))) for id, day in days.items()}, dates)

    @cached_property
    def _dates(self) -> dict[str, tuple[date, date]]:
        written = {
            name: known.value for name, known in self._table.mapping().items() if known.entity == "DATE"
        }
        return {name: days for name, value in written.items() if (days := written_days(value))}

    @cached_property
    def _collection(self) -> UnitCollection | None:
        if not self._opened:
            return None
        indexer = Indexer(clinical_vocabulary(self._context.settings.vocabulary), self._context.policy.mask)
        members = []
        for _, document, entry, _ in self._opened:
            if (index := _INDEXES.get(document)) is None:
                about = (entry.sections, entry.type) if entry else ()
                index = _INDEXES[document] = indexer.index(document.chunks, *about)
            place = (entry.day, entry.rank, entry.type) if entry else (None, None, None)
            members.append(Member(index, document.chunks, document.vectors, *place, is_own=entry is not None))
        return UnitCollection(members)

    def _scores(self, question: ReadQuestion, vector: np.ndarray, collection: UnitCollection) -> Scores:
        dates = [name for period in question.periods for name in self.dates_in(period)]
        return score(question, vector, collection, dates)

    def _chunks(
        self, collection: UnitCollection, scores: Scores, k: int, among: np.ndarray | slice = _EVERY_UNIT
    ) -> list[Hit]:
        firsts = collection.first_chunk_of_member
        # A chunk in which no unit has its middle is the end of a sentence, and comes last.
        best = greatest(scores.total[among], collection.chunk[among], firsts[-1], least=-1)
        hits = []
        for row in np.argsort(-best, kind="stable")[:k]:
            place = int(np.searchsorted(firsts, row, side="right")) - 1
            hit = self._hit(place, int(row - firsts[place]), float(best[row]))
            hits.append(replace(hit, header=self._header(self._opened[place], hit.spans[0])))
        return hits

    def _references(self, collection: UnitCollection, scores: Scores, budget: int) -> list[Hit]:
        if collection.is_own.all():
            return []
        hits = self._chunks(collection, scores, _MOST_REFERENCES, ~collection.is_own)
        return fitting([hit for hit in hits if hit.order is None], budget)

    def _hit(
        self, place: int, chunk: int, score: float, header: str = "", excerpt: Sequence[Span] = ()
    ) -> Hit:
        record, document, entry, order = self._opened[place]
        if entry is None:
            return Hit(record, document, chunk, score)
        return Hit(record, document, chunk, score, header, (order, chunk), excerpt)

    def _header(self, opened: _Opened, span: Span = (0, 0)) -> str:
        """Names the sections of a chunk. An excerpt shows their titles instead."""
        if opened.entry is None:
            return ""
        sections = [each for each in opened.entry.sections if each.start < span[1] and span[0] < each.end]
        return prompt.header(opened.entry.label, opened.entry.type, page_of(opened.document), sections)


def page_of(document: StoredDocument) -> int | None:
    page = document.content["metadata"].get("page")
    return page if type(page) is int else None


def passages_of(hits: Sequence[Hit], texts: Sequence[str]) -> list[prompt.PromptPassage]:
    numbered = enumerate(zip(hits, texts, strict=True), 1)
    return [
        prompt.PromptPassage(number, hit.document.id, text, hit.order) for number, (hit, text) in numbered
    ]


def laid_out_length(hits: Sequence[Hit], outline: prompt.RecordFacts | None) -> int:
    texts = [f"{hit.header}\n{hit.text}" for hit in hits]
    return len(prompt.record_text(passages_of(hits, texts), outline))


def fitting(hits: Sequence[Hit], budget: int, outline: prompt.RecordFacts | None = None) -> list[Hit]:
    """Keeps the first hits, as many as the budget holds."""
    count = bisect_right(range(1, len(hits) + 1), budget, key=lambda n: laid_out_length(hits[:n], outline))
    return list(hits[:count])
