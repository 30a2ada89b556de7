"""What no restore may undo, in a file that only grows: erasures, legal holds, restrictions, merges,
corrections, readmissions and revoked keys.

A line is: format, kind, tag, time, the sealed body, and the hash of the ledger so far.
"""

import hashlib
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from paravent.audit.signing import now
from paravent.connectors.disk import locked, reporting, sync_folder
from paravent.errors import IntegrityError
from paravent.store.cipher import STORE_FORMAT, Key, later_format
from paravent.store.formats import EventBody, open_layout

NO_TAG = "-"
_HASH_LENGTH = 64
_VERSION = re.compile(rb"(\d{1,9}) ")


class Position(NamedTuple):
    offset: int = 0
    head: str = ""


@dataclass(frozen=True)
class Event:
    kind: str
    tag: str = NO_TAG
    body: EventBody = field(default_factory=lambda: EventBody())
    time: str = field(default_factory=now)


class Ledger:
    def __init__(self, path: Path, key: Key) -> None:
        self.path = path
        self._key = key

    def lock(self) -> AbstractContextManager[None]:
        """Locks the ledger. Do so before a transaction, never inside one."""
        return locked(self.path.with_suffix(".lock"))

    def size(self) -> int:
        with reporting(self.path):
            return self.path.stat().st_size if self.path.exists() else 0

    def append(self, after: Position, event: Event) -> Position:
        fields = [str(STORE_FORMAT), event.kind, event.tag, event.time]
        sealed = self._key.seal_json("ledger", event.body, after.head, *fields)
        text = " ".join([*fields, b64encode(sealed).decode()])
        head = _chained(after.head, text)
        line = f"{text} {head}\n".encode()
        with reporting(self.path), self.path.open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
            if not after.offset:
                sync_folder(self.path.parent)
        return Position(after.offset + len(line), head)

    def settle(self, applied: Position) -> None:
        """Requires the locked ledger to reach `applied`, and drops a line that a crash cut short."""
        if not self.path.exists():
            if not applied.offset:
                return
            raise IntegrityError(
                f"The erasure ledger {self.path} is missing, so erased subjects could come back. Put it back."
            )
        ending = f"{applied.head}\n".encode() if applied.offset else b""
        with reporting(self.path), self.path.open("rb") as file:
            file.seek(max(applied.offset - len(ending), 0))
            if file.read(len(ending)) != ending:
                raise IntegrityError(
                    f"The erasure ledger {self.path} is behind the key store, or belongs to another. "
                    "Put the current one back."
                )
            whole = applied.offset + sum(len(line) for line in file if line.endswith(b"\n"))
            if whole < file.tell():
                os.truncate(self.path, whole)

    def events(self, after: Position) -> Iterator[tuple[Event, Position]]:
        if not self.path.exists():
            return
        with reporting(self.path), self.path.open("rb") as file:
            file.seek(after.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                event, head = self._parse(line, after)
                after = Position(after.offset + len(line), head)
                yield event, after

    def event_at(self, offset: int) -> Event | None:
        """Reads the line that begins there, if any. The first has no hash before it, and is never read."""
        with reporting(self.path), self.path.open("rb") as file:
            file.seek(offset - _HASH_LENGTH - 1)
            before, line = file.read(_HASH_LENGTH + 1), file.readline()
        if not (before.endswith(b"\n") and line.endswith(b"\n")):
            return None
        return self._parse(line, Position(offset, before[:-1].decode(errors="replace")))[0]

    def _parse(self, line: bytes, after: Position) -> tuple[Event, str]:
        if (written := _VERSION.match(line)) and int(written[1]) > STORE_FORMAT:
            raise later_format(f"The erasure ledger {self.path}")
        try:
            text, head = line.decode().removesuffix("\n").rsplit(" ", 1)
            version, kind, tag, time, sealed = text.split(" ")
            if head == _chained(after.head, text):
                body = open_layout(
                    self._key, "ledger", b64decode(sealed), after.head, version, kind, tag, time
                )
                return Event(kind, tag, body, time), head
        except (ValueError, IntegrityError):
            pass
        raise IntegrityError(
            f"The erasure ledger {self.path} was altered near byte {after.offset}. Put an intact copy back."
        )


def _chained(previous: str, text: str) -> str:
    return hashlib.sha256(f"{previous} {text}".encode()).hexdigest()
