"""Trained detectors: the shipped tagger, a site's own, and those of spaCy and Hugging Face."""

import threading
from functools import cache
from pathlib import Path
from typing import Protocol

from paravent.detect.span import Span
from paravent.detect.tagger.folder import BUILTIN, read_manifest

_LOADING = threading.Lock()


class Tagger(Protocol):
    version: str

    def tag(self, text: str, threshold: float = ...) -> list[Span]:
        """Returns the spans of a normalised text, in order, and keeps none of the text.

        A lower threshold adds weaker spans. A profession, nationality or description may overlap a span of
        another type.
        """


def load_tagger(name_or_folder: str | Path = "builtin") -> Tagger:
    """Loads a tagger once in a process. Threads may share it."""
    with _LOADING:
        return _load(BUILTIN if name_or_folder == "builtin" else Path(name_or_folder).expanduser().resolve())


@cache
def _load(folder: Path) -> Tagger:
    manifest = read_manifest(folder)
    if manifest["architecture"] == "encoder":
        from paravent.detect.tagger.encoder import EncoderTagger

        return EncoderTagger(folder, manifest["version"])
    from paravent.detect.tagger.bilstm import BiLstmTagger

    return BiLstmTagger(folder, manifest)
