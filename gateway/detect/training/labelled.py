"""A site's labelled examples, one JSON object a line."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, StrictInt, ValidationError

from paravent.detect.tagger.labels import CLASS_OF
from paravent.detect.training.pieces import PLAIN, LabelledText, classes
from paravent.detect.training.prose import partly_labelled
from paravent.errors import InputError
from paravent.limits import MAX_TEXT_FILE_BYTES
from paravent.normalise import Normalised
from paravent.validation import describe

MAX_FILE_BYTES = 5 * MAX_TEXT_FILE_BYTES


class _LabelledSpan(BaseModel):
    start: StrictInt
    end: StrictInt
    label: str


class _LabelledLine(BaseModel):
    text: str
    spans: list[_LabelledSpan]
    complete: bool = True
    unlabelled: list[str] = []


class Labelled(NamedTuple):
    examples: list[list[LabelledText]]
    problems: list[str]


def read_labelled(path: Path) -> Labelled:
    """Reads labelled examples. A bad line is left out, with a message that quotes none of it."""
    labelled = Labelled([], [])
    for number, line in enumerate(_read(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            labelled.examples.append(_pieces(_LabelledLine.model_validate_json(line)))
        except ValidationError as error:
            labelled.problems.append(f"{path}, line {number}: {_explain(error)}.")
        except InputError as error:
            labelled.problems.append(f"{path}, line {number}: {error}")
    return labelled


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 2**20} MB. Train on a sample of it.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give a JSONL file of labelled examples.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None


def _explain(error: ValidationError) -> str:
    if not error.errors()[0]["loc"]:
        return 'not a JSON object. Write one {"text": ..., "spans": [...]} a line'
    return describe(error)


def _pieces(record: _LabelledLine) -> list[LabelledText]:
    if not record.text.strip():
        raise InputError("the text is empty.")
    unmarked = PLAIN | classes(*filter(None, (CLASS_OF.get(name.upper()) for name in record.unlabelled)))

    def between(start: int, end: int) -> list[LabelledText]:
        text = Normalised(record.text[start:end]).text
        return [LabelledText(text, unmarked)] if record.complete else list(partly_labelled(text, unmarked))

    pieces: list[LabelledText] = []
    done = 0
    for number, span in sorted(enumerate(record.spans, 1), key=lambda pair: pair[1].start):
        if not 0 <= span.start < span.end <= len(record.text):
            raise InputError(
                f"span {number} is empty or outside the text, which has {len(record.text)} characters. "
                "Count code points from 0, the end excluded."
            )
        if span.start < done:
            raise InputError(f"span {number} overlaps another. Keep one of the two.")
        if span.label.upper() not in CLASS_OF:
            raise InputError(f"span {number} has an unknown label. docs/tagger.md lists the labels.")
        value = Normalised(record.text[span.start : span.end]).text
        pieces += *between(done, span.start), LabelledText(value, classes(CLASS_OF[span.label.upper()]))
        done = span.end
    return pieces + between(done, len(record.text))
