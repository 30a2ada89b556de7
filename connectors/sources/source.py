"""Opens the bytes to read, on disk or inside another file, and reports what is wrong with them."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath
from typing import BinaryIO

from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.limits import MAX_FILE_BYTES
from paravent.errors import InputError, ParaventError
from paravent.limits import MAX_TEXT_FILE_BYTES

ENCRYPTED = "The file is encrypted. Save a copy without its password."
ENTITIES = "The XML declares a DTD or entities, which are never read. Export it without them."


@dataclass(frozen=True, repr=False)
class Source:
    name: str  # As the user knows it: relative to the folder or the manifest.
    content: Path | bytes
    depth: int = 0
    unpacked: Counter[str] | None = None  # Files and bytes so far, over all that the outermost file holds.

    @classmethod
    def of(cls, source: "Source | str | PathLike[str]") -> "Source":
        return source if isinstance(source, Source) else cls(Path(source).name, Path(source))

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def origin(self) -> str:
        return os.path.realpath(self.content) if isinstance(self.content, Path) else self.name

    def open(self, limit: int = MAX_FILE_BYTES) -> BinaryIO:
        if isinstance(self.content, bytes):
            _require_size(len(self.content), limit)
            return io.BytesIO(self.content)
        try:
            status = self.content.stat()
            if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
                raise InputError(
                    "It is not an ordinary file. Give a file, or a folder that is not a link.",
                    code="file_inaccessible",
                )
            _require_size(status.st_size, limit)
            return self.content.open("rb")
        except FileNotFoundError:
            raise InputError("There is no such file. Check the path.", code="file_not_found") from None
        except OSError as error:
            raise InputError(
                f"It cannot be opened: {error.strerror}. Check the path and rights.", code="file_inaccessible"
            ) from None

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        with self.open(limit) as stream:
            return stream.read()

    def text(self, limit: int = MAX_TEXT_FILE_BYTES) -> str:
        return decode(self.read(limit))


def _require_size(size: int, limit: int) -> None:
    if not size:
        raise InputError("The file is empty. Export it again, or leave it out.", code="file_empty")
    if size > limit:
        raise InputError(
            f"The file is larger than the limit of {limit // 2**20:,} MiB. Split it.", code="file_too_large"
        )


@contextmanager
def named_in_errors(path: Path) -> Iterator[Source]:
    """Puts the file's name in its errors. For a file that an option names, "the file" would not say which."""
    try:
        yield Source.of(path)
    except InputError as error:
        raise InputError(f"{path.name}: {error}", code=error.code) from None


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Turns a parser's failure into an InputError.

    It can fail in any way on a damaged file, and its message may quote the content."""
    try:
        yield
    except ParaventError:
        raise
    except Exception:  # noqa: BLE001
        raise InputError(
            f"The file is truncated, damaged or not {kind}. Export it again.", code="file_damaged"
        ) from None
