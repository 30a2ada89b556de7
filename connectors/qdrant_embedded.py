"""Qdrant Edge, in a folder that several processes take in turns."""

import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import qdrant_edge as edge
from filelock import FileLock, Timeout

from paravent.connectors.disk import POLL_SECONDS, reporting, sync_folder
from paravent.connectors.qdrant_payload import TAG, from_payload, to_payload
from paravent.connectors.waiting import holding, patience
from paravent.errors import ParaventError, UnavailableError

_WATCH_SECONDS = 0.02
_IDLE_SECONDS = 10
# Edge writes through memory maps, where a full disk kills the process instead of raising.
_SPARE_BYTES = 16 * 2**20
# Each page that was read stays mapped until the shard closes. A long scan closes it now and then, as long
# as loading it again takes a small share of the time.
_MAPPED_BYTES, _LOADING_SHARE = 64 * 2**20, 0.05


class EmbeddedIndex:
    """A second load corrupts a live shard, so the shard is open only while our own lock is held.

    A process that wants its turn holds the queue lock, and the one that has the shard then closes it.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = FileLock(folder.with_suffix(".lock"), thread_local=False)
        self._queue = FileLock(folder.with_suffix(".queue.lock"), thread_local=False)
        self._mutex = threading.Lock()
        self._shard: edge.EdgeShard | None = None
        self._used_at = self._worth_closing_at = 0.0
        self._fetched_bytes = 0

    def put(self, tag: str, points: Mapping[str, bytes]) -> None:
        batch = [edge.Point(id, {}, to_payload(tag, sealed)) for id, sealed in points.items()]
        self._update(edge.UpdateOperation.upsert_points(batch), sum(map(len, points.values())))

    def fetch(self, ids: Sequence[str]) -> dict[str, bytes]:
        if not ids:
            return {}
        with self._open() as shard:
            found = shard.retrieve(list(ids), with_payload=True, with_vector=False)
            points = {str(point.id): from_payload(point.payload) for point in found}
            self._fetched_bytes += sum(map(len, points.values()))
            if self._fetched_bytes > _MAPPED_BYTES and time.monotonic() > self._worth_closing_at:
                self._give_way()
            return points

    def delete(self, ids: Sequence[str]) -> None:
        if ids:
            self._update(edge.UpdateOperation.delete_points(list(ids)))

    def delete_tags(self, tags: Sequence[str]) -> None:
        if tags:
            self._update(edge.UpdateOperation.delete_points_by_filter(_tagged(tags)))

    def count(self, tags: Sequence[str]) -> int:
        with self._open() as shard:
            return shard.count(edge.CountRequest(exact=True, filter=_tagged(tags)))

    def close(self) -> None:
        with self._mutex:
            self._give_way()

    def _update(self, operation: edge.UpdateOperation, size: int = 0) -> None:
        self._require_room(4 * size)
        with self._open() as shard:
            shard.update(operation)
            shard.flush()

    def _require_room(self, size: int) -> None:
        with reporting(self._folder):
            free = shutil.disk_usage(self._folder if self._folder.exists() else self._folder.parent).free
        if free < _SPARE_BYTES + size:
            raise UnavailableError(f"{self._folder}: the disk is full. Free some space, then try again.")

    @contextmanager
    def _open(self) -> Iterator[edge.EdgeShard]:
        with holding(self._mutex, self._folder):
            try:
                if self._shard is not None and self._is_wanted():
                    self._give_way()
                yield self._shard or self._take_turn()
                self._used_at = time.monotonic()
            except BaseException as error:
                self._give_way()
                if isinstance(error, ParaventError) or not _is_from_engine(error):
                    raise
                cause = str(error).partition("\n")[0][:200]
                raise UnavailableError(
                    f"The index in {self._folder} failed ({cause}). Check the disk, or restore a backup."
                ) from None

    def _take_turn(self) -> edge.EdgeShard:
        with reporting(self._folder), self._queue.acquire(patience(), POLL_SECONDS):
            self._turn.acquire(patience(), POLL_SECONDS)
        if not self._folder.exists() or not any(self._folder.iterdir()):
            self._create()
        start = time.monotonic()
        self._shard = edge.EdgeShard.load(str(self._folder))
        self._fetched_bytes, self._worth_closing_at = 0, start + (time.monotonic() - start) / _LOADING_SHARE
        threading.Thread(target=self._watch, args=(self._shard,), name="paravent-index", daemon=True).start()
        return self._shard

    def _create(self) -> None:
        # Built aside, so that a crash never leaves half a shard.
        self._require_room(0)
        draft = self._folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        # Edge refuses a shard with no vector at all.
        config = edge.EdgeConfig(vectors={"unused": edge.EdgeVectorParams(1, edge.Distance.Dot)})
        shard = edge.EdgeShard.create(str(draft), config)
        shard.update(edge.UpdateOperation.create_field_index(TAG, edge.PayloadSchemaType.Keyword))
        shard.flush()
        shard.close()
        draft.replace(self._folder)
        sync_folder(self._folder.parent)

    def _watch(self, shard: edge.EdgeShard) -> None:
        while self._shard is shard:
            time.sleep(_WATCH_SECONDS)
            with self._mutex:
                idle = time.monotonic() - self._used_at > _IDLE_SECONDS
                if self._shard is shard and (idle or self._is_wanted()):
                    self._give_way()

    def _is_wanted(self) -> bool:
        with suppress(Timeout, OSError), self._queue.acquire(blocking=False):
            return False
        return True

    def _give_way(self) -> None:
        shard, self._shard = self._shard, None
        try:
            if shard is not None:
                shard.close()
        except BaseException as error:
            # Every acknowledged write was flushed before, so a failure to close loses nothing.
            if not _is_from_engine(error):
                raise
        finally:
            self._turn.release(force=True)


def _is_from_engine(error: BaseException) -> bool:
    # Edge raises bare Exception, and a Rust panic is not even one.
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


def _tagged(tags: Sequence[str]) -> edge.Filter:
    return edge.Filter(must=[edge.FieldCondition(TAG, match=edge.MatchAny(list(tags)))])
