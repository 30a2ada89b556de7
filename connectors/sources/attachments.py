"""Reads the files inside a file, each with its own loader."""

import base64
import binascii
import mimetypes
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from paravent.cause import Cause, Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.limits import MAX_ATTACHMENT_DEPTH, MAX_ATTACHMENTS, MAX_UNPACKED_BYTES
from paravent.connectors.sources.loader import NothingToRead, SourceLoader, unread
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.source import Source
from paravent.errors import InputError


class PastLimit(InputError):
    """Refuses the outermost file, not the attachment alone."""


class Attachments:
    """Reads a file's attachments and names them by rank: their own names often say whose they are, and are
    kept nowhere."""

    def __init__(self, parent: SourceLoader, label: str = "Attachment") -> None:
        self._parent, self._label, self._rank = parent, label, 0
        self._unpacked = Counter() if parent.source.unpacked is None else parent.source.unpacked

    def read_base64(self, encoded: str, media_type: str) -> Iterator[SourceDocument]:
        compact = "".join(encoded.split())
        try:
            content = base64.b64decode(compact + "=" * (-len(compact) % 4), validate=True)
        except (binascii.Error, ValueError):
            content = b""
        if not content or (len(content) < 16 and not media_type.lower().startswith("text/")):
            self._rank += 1
            said = f"{self._label} {self._rank} holds no file, and was left out."
            self._parent.notes.append(Note("attachment_empty", said, self._rank))
            return
        yield from self.read("", content, media_type)

    def read(self, name: str, content: bytes, media_type: str = "") -> Iterator[SourceDocument]:
        suffix = PurePosixPath(name).suffix or mimetypes.guess_extension(media_type.split(";")[0]) or ""
        source = Source(f"part{suffix}", content, self._parent.source.depth + 1, self._unpacked)
        yield from self.read_parts(self._loaded(source), len(content))

    def read_parts(self, parts: Iterable[SourceDocument], size: int = 0) -> Iterator[SourceDocument]:
        """Counts the parts as one attachment, which is held or noted if they cannot be read."""
        self._rank += 1
        self._require_room(size)
        rank, place = self._rank, f"{self._label} {self._rank}"
        try:
            for part in parts:
                inner = {key: part.metadata[key] for key in ("page",) if key in part.metadata}
                part.metadata = inner | {"attachment": rank}
                part.needs_review = part.needs_review and part.needs_review.at(place)
                yield part
        except PastLimit:
            raise
        except NothingToRead as error:
            self._parent.notes.append(
                Note("attachment_unread", f"{place} was not read. {error}", rank, error.code)
            )
        except InputError as error:
            yield unread(Cause.of(error).at(place), attachment=rank)

    def _loaded(self, source: Source) -> Iterator[SourceDocument]:
        if not source.content:
            raise NothingToRead("It is empty.", code="file_empty")
        loader = loader_for(source)
        yield from loader.lazy_load()
        self._parent.notes += (note.inside(self._label, self._rank) for note in loader.notes)

    def _require_room(self, size: int) -> None:
        self._unpacked.update(files=1, bytes=size)
        if self._parent.source.depth >= MAX_ATTACHMENT_DEPTH:
            raise PastLimit(
                f"Attachments are nested more than {MAX_ATTACHMENT_DEPTH} deep. Save them apart.",
                code="file_too_large",
            )
        if self._unpacked["files"] > MAX_ATTACHMENTS or self._unpacked["bytes"] > MAX_UNPACKED_BYTES:
            raise PastLimit(
                f"It holds more than the limit of {MAX_ATTACHMENTS} files or "
                f"{MAX_UNPACKED_BYTES // 2**20} MiB. Save them apart.",
                code="file_too_large",
            )


class ZipLoader(SourceLoader):
    """Reads an archive of one patient's documents, as secure health mail carries them (IHE XDM)."""

    kind = "a ZIP archive"

    def _parts(self) -> Iterator[SourceDocument]:
        attachments = Attachments(self, "Member")
        with self.source.open() as stream, open_archive(stream) as archive:
            for member in archive.infolist():
                if not member.is_dir() and not member.filename.startswith("__MACOSX"):
                    yield from attachments.read(member.filename, archive.read(member))
