"""What every loader of a file shares."""

from abc import abstractmethod
from collections.abc import Iterator
from os import PathLike

from langchain_core.document_loaders import BaseLoader

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.source import Source, damage_reported
from paravent.errors import InputError

SEVERAL_PATIENTS = "It covers several patients and cannot be split. Split it, or say whose it is."


class NothingToRead(InputError):
    """The file is sound, but has no text or is of a kind that is not read."""


class SourceLoader(BaseLoader):
    """Whatever is wrong with the file, it raises an InputError that quotes nothing from it."""

    kind = "text"

    def __init__(self, source: Source | str | PathLike[str]) -> None:
        self.source = Source.of(source)
        self.notes: list[str] = []  # What gave no text, such as a blank page. Complete once it is loaded.

    def lazy_load(self) -> Iterator[SourceDocument]:
        self.notes.clear()
        origin = self.source.origin
        with damage_reported(self.kind):
            for part in self._parts():
                part.origin = origin
                part.metadata = part.metadata | {"source": self.source.name}
                yield part

    @abstractmethod
    def _parts(self) -> Iterator[SourceDocument]: ...
