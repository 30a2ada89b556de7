"""A Qdrant server, through qdrant-client."""

import ssl
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import ApiException, ResponseHandlingException, UnexpectedResponse

from paravent.connectors.endpoint import require_endpoint
from paravent.connectors.qdrant_payload import TAG, from_payload, to_payload
from paravent.errors import ConfigurationError, UnavailableError

_TIMEOUT_SECONDS = 30
_BATCH = 256
_ATTEMPTS = 3
_LONGEST_PAUSE_SECONDS = 5


def connect(url: str, api_key: str | None, ca_file: Path | None) -> QdrantClient:
    require_endpoint("qdrant_url", url, ca_file, has_secret=api_key is not None)
    client = QdrantClient(
        url=url,
        # As a header: api_key= warns about plain HTTP even on this machine, the one place it is allowed.
        headers={"api-key": api_key} if api_key else None,
        timeout=_TIMEOUT_SECONDS,
        check_compatibility=False,
        verify=ssl.create_default_context(cafile=ca_file),
        trust_env=False,  # A proxy named by HTTP_PROXY would read the API key.
    )
    client.http.client.add_middleware(_retrying)
    return client


def _retrying(request: httpx.Request, send: Callable[[httpx.Request], httpx.Response]) -> httpx.Response:
    """Sends again after a 429, or when Qdrant has closed an idle connection. Every call is idempotent."""
    for _ in range(_ATTEMPTS - 1):
        try:
            response = send(request)
        except ResponseHandlingException as error:
            if not isinstance(error.source, httpx.RemoteProtocolError | httpx.ReadError | httpx.WriteError):
                raise
            continue
        pause = response.headers.get("Retry-After", "1")
        if response.status_code != 429 or not pause.isdecimal() or int(pause) > _LONGEST_PAUSE_SECONDS:
            return response
        time.sleep(int(pause))
    return send(request)


class ServerIndex:
    def __init__(self, client: QdrantClient, collection: str) -> None:
        self._client = client
        self._collection = collection
        self._ready = False

    def put(self, tag: str, points: Mapping[str, bytes]) -> None:
        batch = [
            models.PointStruct(id=id, vector={}, payload=to_payload(tag, sealed))
            for id, sealed in points.items()
        ]
        with self._calling():
            _require_done(self._client.upsert(self._collection, batch, wait=True))

    def fetch(self, ids: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for start in range(0, len(ids), _BATCH):
            with self._calling():
                points = self._client.retrieve(self._collection, ids[start : start + _BATCH])
            found |= {str(point.id): from_payload(point.payload) for point in points}
        return found

    def delete(self, ids: Sequence[str]) -> None:
        if ids:
            self._delete(models.PointIdsList(points=list(ids)))

    def delete_tags(self, tags: Sequence[str]) -> None:
        if tags:
            self._delete(models.FilterSelector(filter=_tagged(tags)))

    def count(self, tags: Sequence[str]) -> int:
        # By listing: a server in strict mode may refuse an exact count, and an estimate proves no erasure.
        total, offset = 0, None
        while True:
            with self._calling():
                points, offset = self._client.scroll(
                    self._collection, _tagged(tags), _BATCH, offset=offset, with_payload=False
                )
            total += len(points)
            if offset is None:
                return total

    def close(self) -> None:
        self._client.close()

    def _delete(self, selector: models.PointsSelector) -> None:
        with self._calling():
            _require_done(self._client.delete(self._collection, selector, wait=True))

    def _prepare(self) -> None:
        if not self._client.collection_exists(self._collection):
            try:
                self._client.create_collection(self._collection, vectors_config={})
            except UnexpectedResponse:
                if not self._client.collection_exists(self._collection):  # Or another process was quicker.
                    raise
        if TAG not in self._client.get_collection(self._collection).payload_schema:
            self._client.create_payload_index(self._collection, TAG, models.PayloadSchemaType.KEYWORD)
        self._ready = True

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            if not self._ready:
                self._prepare()
            yield
        except ResourceExhaustedResponse:
            raise _rate_limited() from None
        except UnexpectedResponse as error:
            if error.status_code == 429:
                raise _rate_limited() from None
            if error.status_code in (401, 403):
                raise ConfigurationError("Qdrant refused the API key. Correct qdrant_api_key.") from None
            raise UnavailableError(
                f"Qdrant answered with status {error.status_code}. Check qdrant_url and the server's log."
            ) from None
        except (ApiException, QdrantException, ValueError, AssertionError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ConfigurationError(
                    "Qdrant's certificate is not trusted. Name its authority in ca_file."
                ) from None
            raise UnavailableError(
                "Qdrant cannot be reached. Check qdrant_url and that the server runs, then try again."
            ) from None


def _rate_limited() -> UnavailableError:
    return UnavailableError(
        "Qdrant is limiting the rate of requests. Raise the collection's limits, or try again later."
    )


def _require_done(result: models.UpdateResult) -> None:
    if result.status != models.UpdateStatus.COMPLETED:
        raise UnavailableError("Qdrant did not confirm a write in time. Check the server, then try again.")


def _tagged(tags: Sequence[str]) -> models.Filter:
    return models.Filter(must=[models.FieldCondition(key=TAG, match=models.MatchAny(any=list(tags)))])
