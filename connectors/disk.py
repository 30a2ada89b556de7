"""Durable writes and locks between processes."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from paravent.connectors.waiting import busy, patience
from paravent.errors import UnavailableError

POLL_SECONDS = 0.005


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turns what the disk or a lock refuses into one line."""
    try:
        yield
    except Timeout:
        raise busy(path) from None
    except OSError as error:
        raise UnavailableError(
            f"{path}: {error.strerror}. Check the path, its rights and the free space, then try again."
        ) from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Excludes other threads as well as other processes. Not re-entrant."""
    lock = FileLock(path)
    with reporting(path):
        lock.acquire(timeout=patience(), poll_interval=POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The file, of mode 0600, appears whole and on disk, or not at all."""
    with reporting(path):
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(name).replace(path)
            sync_folder(path.parent)
        finally:
            Path(name).unlink(missing_ok=True)


def remove_leftovers(path: Path) -> None:
    """Removes what `replacing` left when its process was killed."""
    with reporting(path):
        for sibling in path.parent.iterdir():
            if sibling.name.startswith(f".{path.name}.") and sibling.suffix == ".part":
                sibling.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
