"""Reads another application's Qdrant collection, on a server or in a folder. It asks for no vector."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from paravent.connectors.endpoint import require_endpoint
from paravent.connectors.qdrant_payload import to_payload
from paravent.connectors.qdrant_server import connect
from paravent.errors import ConfigurationError, InputError, NotFoundError, ParaventError, UnavailableError

PointId = int | str
Payload = dict[str, Any]

_BATCH = 128
_SEALED_FIELDS = to_payload("", b"").keys()


def own_collection_error() -> InputError:
    return InputError(
        "This is Paravent's own collection, which is sealed. Name the clear one.", code="own_collection"
    )


class ClearCollection:
    def __init__(self, location: str, name: str, api_key: str | None, ca_file: Path | None) -> None:
        self._name = name
        self._client = _server(location, api_key, ca_file) if "://" in location else _folder(location)
        try:
            with _calling():
                if not self._client.collection_exists(name):
                    raise NotFoundError("That Qdrant has no collection of this name. Check its spelling.")
        except ParaventError:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()

    def points(self, *, with_payload: bool = True) -> Iterator[tuple[PointId, Payload]]:
        offset = None
        while True:
            with _calling():
                page, offset = self._client.scroll(
                    self._name, limit=_BATCH, offset=offset, with_payload=with_payload, with_vectors=False
                )
            if any((point.payload or {}).keys() >= _SEALED_FIELDS for point in page):
                raise own_collection_error()
            yield from map(_unpacked, page)
            if offset is None:
                return

    def fetch(self, ids: Sequence[PointId]) -> Iterator[tuple[PointId, Payload]]:
        """Yields those of these points that are still there."""
        for start in range(0, len(ids), _BATCH):
            with _calling():
                page = self._client.retrieve(self._name, ids[start : start + _BATCH], with_vectors=False)
            yield from map(_unpacked, page)

    def delete(self, ids: Sequence[PointId]) -> None:
        """Asks for their deletion. Only reading them again shows that they are gone."""
        for start in range(0, len(ids), _BATCH):
            selector = models.PointIdsList(points=list(ids[start : start + _BATCH]))
            with _calling():
                self._client.delete(self._name, selector, wait=True)


def _unpacked(point: models.Record) -> tuple[PointId, Payload]:
    return point.id if isinstance(point.id, int) else str(point.id), point.payload or {}


def _server(url: str, api_key: str | None, ca_file: Path | None) -> QdrantClient:
    require_endpoint("The source's address", url, ca_file, has_secret=api_key is not None)
    if "@" in urlsplit(url).netloc or urlsplit(url).query:
        raise InputError("The source's address must hold no password or key. Give the API key apart.")
    return connect(url, api_key, ca_file)


def _folder(path: str) -> QdrantClient:
    # The client would make a new store in any other folder.
    if not os.path.isfile(Path(path, "meta.json")):  # noqa: PTH113
        raise InputError(
            "This is neither a local-mode Qdrant folder, which has a meta.json, nor an address such as "
            "https://host:6333. Check it."
        )
    try:
        return QdrantClient(path=path)
    except RuntimeError:
        raise UnavailableError(
            "Another program has this Qdrant folder open. Close it, then try again."
        ) from None
    except Exception:  # noqa: BLE001  Its message may quote a payload.
        raise InputError("This Qdrant folder cannot be opened. Check its rights and its version.") from None


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except ParaventError:
        raise
    except UnexpectedResponse as error:
        if error.status_code in (401, 403):
            raise ConfigurationError(
                "The source Qdrant refused the request. Check its API key, and that it may write if "
                "points are to be deleted."
            ) from None
        raise UnavailableError(
            f"The source Qdrant answered with status {error.status_code}. Run the import again to resume."
        ) from None
    except Exception:  # noqa: BLE001  Its message may quote a payload.
        raise UnavailableError(
            "The source Qdrant does not answer. Check its address and certificate, then run the import again."
        ) from None
