"""Large stores: real text and synthetic vectors, written through the real sealing path."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import qdrant_edge as edge

from paravent import Subject
from paravent.connectors.qdrant_payload import to_payload
from paravent.services.context import Context
from paravent.services.timeline import Traits, stored_timeline
from paravent.settings import DEFAULT_EMBEDDER, Settings
from paravent.store import Record, Store, StoredDocument
from paravent.timeline.day import FoundDay

WIDTH = 384
CHUNK_CHARACTERS = 450
_AT_ONCE = 100


def subject(number: int) -> Subject:
    name = "".join("bdfglmnprt"[int(digit)] + "aiou"[place % 4] for place, digit in enumerate(f"{number:05}"))
    return Subject(f"{7_000_000_000 + number}", "Odile", name.title(), date(1940, 1, 1) + timedelta(number))


def vectors(number: int, chunks: int) -> np.ndarray:
    drawn = np.random.default_rng(number).standard_normal((chunks, WIDTH), dtype=np.float32)
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


def documents_of(number: int, documents: int, chunks: int, text: str) -> Iterator[StoredDocument]:
    """`chunks` in each document."""
    for place, rows in enumerate(np.split(vectors(number, documents * chunks), documents)):
        first = (number * documents + place) * chunks
        starts = (n * CHUNK_CHARACTERS % (len(text) - CHUNK_CHARACTERS) for n in range(first, first + chunks))
        pieces = [text[start : start + CHUNK_CHARACTERS] for start in starts]
        yield StoredDocument(f"{number}/{place}", pieces, rows, {"metadata": {}})


def filled(folder: Path, subjects: int, documents: int, chunks: int, text: str) -> Path:
    """A store that an earlier run left in `folder` is used again."""
    data = folder / f"{subjects}x{documents}x{chunks}"
    if not (done := data.with_suffix(".done")).exists():
        with closing(Store.open(Settings(data=data))) as store:
            store.require_embedder(DEFAULT_EMBEDDER)
            for first in range(0, subjects, _AT_ONCE):
                with _one_commit(store):
                    for number in range(first, min(first + _AT_ONCE, subjects)):
                        record = store.enrol(subject(number))
                        for document in documents_of(number, documents, chunks, text):
                            record.put(document, "synthetic", [f"Dr {subject(number + 1).family_name}"])
        done.touch()
    return data


def lengthen(context: Context, record: Record, documents: int, text: str) -> None:
    """Brings a record to this many documents, each of three chunks, with its own day and its own number."""
    table, first = context.aliases(record, record.aliases()), len(record.documents())
    entities, added = context.policy.entities, []
    for number, document in enumerate(documents_of(0, documents - first, 3, text)):
        traits = Traits(FoundDay(date(2005, 1, 1) + timedelta(3 * number), 0), "consultation", None)
        whole = "".join(document.chunks)
        document.content["timeline"] = stored_timeline(traits, whole, context.policy, table, record.subject)
        table.alias_for("STAY_ID", entities["STAY_ID"].label, str(500_000_000 + 7919 * number))
        added.append(document)
    record.update_aliases(lambda _: table.to_bytes())
    with _one_commit(context.store):
        for document in added:
            record.put(document, "synthetic")


@contextmanager
def _one_commit(store: Store) -> Iterator[None]:
    """The same rows and points as ever, without waiting for the disk after each document."""
    keystore, points = store.keystore, []

    def put(_session: object, tag: str, sealed: Mapping[str, bytes]) -> None:
        points.extend(edge.Point(id, {}, to_payload(tag, each)) for id, each in sealed.items())

    with keystore.write() as session, patch.object(keystore, "put_points", put):
        with patch.object(keystore, "_current", lambda *_, **__: nullcontext(session)):
            yield
        keystore.parts.index._update(edge.UpdateOperation.upsert_points(points))
