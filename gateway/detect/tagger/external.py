"""Other people's models, which a policy can add as further detectors."""

import hashlib
import re
import threading
from collections.abc import Iterator

import numpy as np

from paravent.deadline import checkpoint
from paravent.detect.span import Span
from paravent.detect.tagger.labels import CLASS_OF, CLASSES, OUTSIDE
from paravent.errors import ConfigurationError

_NOT_IDENTIFIERS = {OUTSIDE} | set(
    "MISC CARDINAL ORDINAL QUANTITY PERCENT MONEY TIME EVENT LANGUAGE LAW PRODUCT WORK_OF_ART".split()  # noqa: SIM905
)
_SPACY_CORE = 20_000
_SPACY_MARGIN = 300
_SPACY_UNUSED = "parser", "senter", "tagger", "morphologizer", "attribute_ruler", "lemmatizer"


class SpacyTagger:
    """Tags with a spaCy model. It gives no probability, so every span scores 0.85, as in Presidio."""

    _SCORE = 0.85

    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(name, exclude=_SPACY_UNUSED)
        except (OSError, ValueError, ImportError, AttributeError, TypeError):
            raise ConfigurationError(
                f'The spaCy model "{name}" could not be loaded. Install it (python -m spacy download {name}) '
                "or correct detectors.spacy."
            ) from None
        assigned = (self._nlp.get_pipe_meta(pipe).assigns for pipe in self._nlp.pipe_names)
        if not any("doc.ents" in names for names in assigned):
            raise ConfigurationError(f'The spaCy model "{name}" finds no entities. Name one that does.')
        self.version = "{lang}_{name}-{version}".format_map(self._nlp.meta)
        self._lock = threading.Lock()

    def tag(self, text: str, threshold: float = 0.5) -> list[Span]:
        if threshold > self._SCORE:
            return []
        return [span for first in range(0, len(text), _SPACY_CORE) for span in self._window(text, first)]

    def _window(self, text: str, first: int) -> list[Span]:
        checkpoint()
        start, last = max(0, first - _SPACY_MARGIN), first + _SPACY_CORE
        # Outside a memory zone, spaCy's vocabulary would keep every word for good.
        with self._lock, self._nlp.memory_zone():
            entities = self._nlp(text[start : last + _SPACY_MARGIN]).ents
            found = [(start + e.start_char, start + e.end_char, _class_of(e.label_)) for e in entities]
        return [
            Span(begin, end, entity, self._SCORE, "spacy")
            for begin, end, entity in found
            if entity != OUTSIDE and first <= begin < last
        ]


class HuggingFaceTagger:
    def __init__(self, name: str) -> None:
        from paravent.detect.tagger.encoder import Encoder

        self._encoder = Encoder(name)
        labels = [label for _, label in sorted(self._encoder.model.config.id2label.items())]
        if OUTSIDE not in labels:
            raise ConfigurationError(
                f'The Hugging Face model "{name}" is not a trained tagger: it has no label "O". '
                "Name a token classifier, or teach this one with `paravent train --base`."
            )
        self._to_classes = np.array([list(_columns(label)) for label in labels], dtype=np.float32)
        digest = hashlib.sha256()
        for parameter in self._encoder.model.parameters():
            digest.update(parameter.detach().contiguous().numpy())
        self.version = digest.hexdigest()[:12]

    def tag(self, text: str, threshold: float = 0.5) -> list[Span]:
        from paravent.detect.tagger.decode import decode

        tokens, logits = self._encoder.read(text)
        return decode(tokens, logits.softmax(-1).numpy() @ self._to_classes, threshold, "huggingface")


def _columns(label: str) -> Iterator[bool]:
    entity = _class_of(re.sub(r"^[BIELSU]-", "", label))
    yield from (name == entity for name in CLASSES)
    yield label[:2] in ("B-", "S-", "U-")


def _class_of(label: str) -> str:
    """Maps a model's label to one of our classes. A label that nobody knows is hidden, not ignored."""
    if label.upper() in _NOT_IDENTIFIERS:
        return OUTSIDE
    return CLASS_OF.get(label.upper(), "OTHER_ID")
