"""Reads a reference set: labelled documents, one JSON object a line."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, StrictInt, ValidationError, model_validator

from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.source import named_in_errors
from paravent.errors import InputError
from paravent.finding import Kind
from paravent.limits import MAX_DOCUMENT_CHARACTERS, MAX_TEXT_FILE_BYTES
from paravent.validation import describe

MAX_FILE_BYTES = 5 * MAX_TEXT_FILE_BYTES
_SYNONYMS = {"CITY": "LOCATION", "OTHER": "DESCRIPTION"} | {
    name: f"FR_{name}" for name in ("NIR", "RPPS", "ADELI", "FINESS", "SIREN", "SIRET", "TVA")
}

Entity = Annotated[
    str,
    Field(pattern=r"^[A-Za-z_]{1,24}$"),
    AfterValidator(lambda label: _SYNONYMS.get(label.upper(), label.upper())),
]


class Label(BaseModel):
    start: StrictInt
    end: StrictInt
    label: Entity
    kind: Kind | None = None  # The policy's, if not given.


class Example(BaseModel):
    """Holds one labelled document.

    `complete` is false if some mentions are unmarked. `unlabelled` lists types never marked."""

    id: str | int | None = None
    type: str = Field(default="unspecified", max_length=60)
    text: str = Field(max_length=MAX_DOCUMENT_CHARACTERS, repr=False)
    spans: list[Label]
    complete: bool = True
    unlabelled: list[Entity] = []

    @model_validator(mode="after")
    def _spans_fit(self) -> Self:
        done = 0
        for span in sorted(self.spans, key=lambda span: span.start):
            if not 0 <= span.start < span.end <= len(self.text):
                raise ValueError(
                    "a span is empty or outside the text (count code points from 0, end excluded)"
                )
            if span.start < done:
                raise ValueError("two spans overlap (keep one)")
            done = span.end
        return self


@dataclass(frozen=True)
class ReferenceSet:
    name: str
    sha256: str
    examples: list[Example]


def read_reference(path: Path) -> ReferenceSet:
    """Reads the set, and refuses it for one bad line: a rate over part of a set would pass for the whole."""
    with named_in_errors(path) as source:
        content = source.read(MAX_FILE_BYTES)
        lines = decode(content).split("\n")
    examples = [
        _example(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()
    ]
    if not examples:
        raise InputError(f'{path} holds no document. Write one {{"text": ..., "spans": [...]}} a line.')
    return ReferenceSet(path.name, hashlib.sha256(content).hexdigest(), examples)


def _example(line: str, place: str) -> Example:
    try:
        return Example.model_validate_json(line)
    except ValidationError as error:
        problem = describe(error)
    raise InputError(f"{place}: {problem}. docs/detection.md gives the format.")
