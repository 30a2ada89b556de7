"""Real sentences: labelled incident reports."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paravent.detect.tagger.labels import OUTSIDE
from paravent.detect.training.pieces import ANYTHING, PLAIN, LabelledText, classes
from paravent.errors import InputError
from paravent.normalise import Normalised

_SENTENCE_END = re.compile(r"(?<=[a-zé)]{2}\.)\s+(?=[A-ZÀÉ])|\n+")
_WORD = re.compile(r"\w+|\W+")
_PLACES = classes("LOCATION", "HOSPITAL", "ORGANIZATION")
_MAY_BE_UNMARKED = re.compile(
    r"\w{3,}(?:eur|euse|trice|ier|ière|iste|ien|ienne|aire|logue)|chef|agent|médecin|avocate?|gendarme|maire|"
    r"rue|avenue|boulevard|hôpital|clinique"
)


def read_incident_reports(path: Path) -> list[list[LabelledText]]:
    sentences: list[list[LabelledText]] = []
    for record in _records(path):
        text, done = record["text"], 0
        sentences.append([])
        spans = list(record["spans"])
        spans.append({"start": len(text), "end": len(text), "label": OUTSIDE})
        for span in spans:
            for index, part in enumerate(_SENTENCE_END.split(Normalised(text[done : span["start"]]).text)):
                if index:
                    sentences.append([])
                sentences[-1] += map(_open_if_cued, partly_labelled(part, PLAIN))
            allowed = _PLACES if span["label"] in ("LOCATION", "ORGANIZATION") else classes(span["label"])
            sentences[-1].append(LabelledText(Normalised(text[span["start"] : span["end"]]).text, allowed))
            done = span["end"]
    return sentences


def _open_if_cued(word: LabelledText) -> LabelledText:
    """Allows more classes near a cue: incident reports mark no job, nor kind of street or institution."""
    return LabelledText(word.text, ANYTHING) if _MAY_BE_UNMARKED.fullmatch(word.text) else word


def partly_labelled(text: str, allowed: int) -> Iterator[LabelledText]:
    """Lets a capital or a number be anything, for text where some mentions were left unmarked."""
    for word in _WORD.findall(text):
        doubtful = word[0].isdigit() or (word[0].isupper() and len(word) > 3)
        yield LabelledText(word, ANYTHING if doubtful else allowed)


def _records(path: Path) -> list[dict[str, Any]]:
    try:
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. docs/tagger.md lists the files to provide.") from None
