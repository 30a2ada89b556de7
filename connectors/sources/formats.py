"""Which loader reads a file."""

from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.rows import Columns
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.text import TextLoader


def loader_for(source: Source, columns: Columns | None = None) -> SourceLoader:
    return TextLoader(source)
