"""Real sentences: case reports, which hold no direct identifier, and labelled incident reports."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from paravent.detect.tagger.labels import OUTSIDE, TRAITS
from paravent.detect.training.grammar import read_slots
from paravent.detect.training.pieces import ANYTHING, PLAIN, LabelledText, classes
from paravent.errors import InputError
from paravent.normalise import Normalised

_SENTENCE_END = re.compile(r"(?<=[a-zé)]{2}\.)\s+(?=[A-ZÀÉ])|\n+")
_WORD = re.compile(r"\w+|\W+")
_PLACES = classes("LOCATION", "HOSPITAL", "ORGANIZATION")
_TRAITS = classes(*TRAITS)
# The case reports leave quasi-identifiers unlabelled. Near these cues, their classes are not penalised.
_CUES = {
    classes("DATE"): r"\b(?:19|20)\d\d\b|\d/\d+/\d|\b(?:janv|f[ée]vr|mars|avril|mai\b|juin|juil|ao[uû]t|"
    r"(?:sept|nov|d[ée]c)embre|octobre)",
    classes("AGE"): r"\b(?:9\d|1[01]\d) ?ans",
    _PLACES
    | _TRAITS: r"origin|nationalit|\brace\b|profession|métier|travaill|résid|habit(?:e|ant)|séjour|voyag|"
    r"hôpital|\bCH[UR]?\b|institut|universit|ville|village|province|\bpays|maroc|tunis|afric|afriq|malgache|"
    r"(?-i:\b(?:à|au|en) [A-Z][a-zé]{3})",
}
_MAY_BE_UNMARKED = re.compile(
    r"\w{3,}(?:eur|euse|trice|ier|ière|iste|ien|ienne|aire|logue)|chef|agent|médecin|avocate?|gendarme|maire|"
    r"rue|avenue|boulevard|hôpital|clinique"
)


def is_held_out(report_id: str) -> bool:
    """Tells whether this is the one report in five that is kept out of training, to measure over-masking."""
    return crc32(report_id.encode()) % 5 == 0


def read_case_reports(path: Path) -> list[list[LabelledText]]:
    slots = read_slots()
    traits = sorted({entry for entry in slots["job"] + slots["demonym"] if "{" not in entry})
    cues = _CUES | {_TRAITS: rf"\b(?:{'|'.join(map(re.escape, traits))})(?:e|ne)?\b"}
    patterns = {allowed: re.compile(cue, re.IGNORECASE) for allowed, cue in cues.items()}
    sentences = []
    for record in _records(path):
        if is_held_out(record["id"]):
            continue
        for sentence in filter(None, _SENTENCE_END.split(Normalised(record["text"]).text)):
            allowed = PLAIN
            for unlabelled, pattern in patterns.items():
                allowed |= unlabelled if pattern.search(sentence) else 0
            sentences.append([LabelledText(sentence, allowed)])
    return sentences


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
