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
from paravent.settings import DEFAULT_EMBEDDER, Settings
from paravent.store import Store, StoredDocument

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


@contextmanager
def _one_commit(store: Store) -> Iterator[None]:
    """The same rows and points as ever, without waiting for the disk after each document."""
    keystore, points = store.keystore, []

    def put(tag: str, sealed: Mapping[str, bytes]) -> None:
        points.extend(edge.Point(id, {}, to_payload(tag, each)) for id, each in sealed.items())

    with keystore.write() as session, patch.object(keystore, "put_points", put):
        with patch.object(keystore, "_current", lambda *_, **__: nullcontext(session)):
            yield
        keystore.parts.index._update(edge.UpdateOperation.upsert_points(points))
