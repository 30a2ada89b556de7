"""A document, and the sealed points that hold it in the index."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

import numpy as np

from paravent.errors import InputError, IntegrityError
from paravent.store.cipher import Key


@dataclass(frozen=True, repr=False, eq=False)
class StoredDocument:
    """`vectors` has one unit row for each chunk. They are kept in int8, so they come back slightly off."""

    id: str
    chunks: list[str]
    vectors: np.ndarray
    content: dict[str, Any]


def point_ids(row_id: str) -> tuple[str, str]:
    """Of the text and of the vectors. A held document has the first alone."""
    return str(uuid5(UUID(row_id), "text")), vectors_point(row_id)


def vectors_point(row_id: str) -> str:
    return str(uuid5(UUID(row_id), "vectors"))


def seal_indexed(key: Key, row_id: str, document: StoredDocument) -> dict[str, bytes]:
    text, vectors = point_ids(row_id)
    return {
        text: key.seal_json("text", [document.chunks, document.content], text),
        vectors: key.seal("vectors", _pack(document), vectors),
    }


def open_indexed(key: Key, row_id: str, document_id: str, points: Mapping[str, bytes]) -> StoredDocument:
    text, vectors = point_ids(row_id)
    chunks, content = key.open_json("text", _point(points, text), text)
    scales, rows = open_rows(key, vectors, points)
    unpacked = rows * scales[:, None]
    unpacked.flags.writeable = False  # The cache shares them between requests.
    return StoredDocument(document_id, chunks, unpacked, content)


def open_rows(key: Key, point: str, points: Mapping[str, bytes]) -> tuple[np.ndarray, np.ndarray]:
    """The vectors as they are kept: a scale for each, and the int8 rows."""
    packed = key.open("vectors", _point(points, point), point)
    count, width = map(int, np.frombuffer(packed, "<u4", 2))
    scales = np.frombuffer(packed, "<f4", count, offset=8)
    return scales, np.frombuffer(packed, np.int8, offset=8 + 4 * count).reshape(count, width)


def seal_held(key: Key, row_id: str, content: dict[str, Any]) -> dict[str, bytes]:
    point = point_ids(row_id)[0]
    return {point: key.seal_json("held document", content, point)}


def open_held(key: Key, row_id: str, points: Mapping[str, bytes]) -> dict[str, Any]:
    point = point_ids(row_id)[0]
    return key.open_json("held document", _point(points, point), point)


def _point(points: Mapping[str, bytes], point_id: str) -> bytes:
    if point_id not in points:
        raise IntegrityError(
            "A stored document is missing from the index. Check the index's settings, or restore a backup."
        )
    return points[point_id]


def _pack(document: StoredDocument) -> bytes:
    """Rows and columns (uint32), one scale for each row (float32), then the rows (int8). Little-endian."""
    vectors = np.asarray(document.vectors, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(document.chunks) or not np.isfinite(vectors).all():
        raise InputError("The embedder must give one finite vector for each chunk. Check the embedder.")
    scales = np.abs(vectors).max(axis=1, initial=1e-12) / 127
    rows = np.rint(vectors / scales[:, None]).astype(np.int8)
    return np.array(vectors.shape, "<u4").tobytes() + scales.astype("<f4").tobytes() + rows.tobytes()
