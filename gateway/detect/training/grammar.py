"""Templates, and the slots that fill them. `text/README.md` describes the notation."""

import re
import string
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from zlib import crc32

from paravent.detect.tagger.labels import IDENTIFIERS, TRAITS
from paravent.detect.training.pieces import PLAIN, LabelledText, classes, text_of

_FOLDER = Path(__file__).parent
_LABELS = {name: classes(name) for name in (*IDENTIFIERS, *TRAITS)} | {
    slot: classes(name)
    for name, slots in {
        "PERSON": "FIRST LAST INITIALS LOGIN",
        "DATE": "DAYMONTH MONTHYEAR YEAR",
        "AGE": "OLD_AGE",
        "LOCATION": "CITY REGION COUNTRY",
        "HOSPITAL": "HOSPITAL_NAME",
        "ORGANIZATION": "ORG",
        "FR_NIR": "NIR",
        "OTHER_ID": "ID",
    }.items()
    for slot in slots.split()
}
_TRAITS = classes(*TRAITS)
_PART = re.compile(r"\[([^\[\]]+)\]\(([A-Z_]+)\)|\{([^{}|]*(?:\|[^{}|]*)+)\}|\{(\w+|[#@]\d+|\d+-\d+)\}")
_RUNS = {"#": string.digits, "@": string.ascii_uppercase}


class Template(NamedTuple):
    source: str
    english: bool

    @property
    def held_out(self) -> bool:
        """Tells whether this is the one template in sixteen that is never trained on."""
        return crc32(self.source.encode()) % 16 == 0


def read_templates() -> list[Template]:
    return [
        Template(line, path.name.startswith("english"))
        for path in sorted((_FOLDER / "text").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip() and not line.startswith("# ")
    ]


def read_slots() -> dict[str, list[str]]:
    slots: dict[str, list[str]] = {}
    for path in sorted((_FOLDER / "slots").glob("*.txt")):
        for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
            name, *lines = section.splitlines()
            entries = (entry for line in lines if line for entry in line.split(" ; "))
            slots.setdefault(name, []).extend(copy for entry in entries for copy in _copies(entry))
    return slots


def _copies(entry: str) -> list[str]:
    weighted = re.match(r"(\d+)\* ", entry)
    return [entry[weighted.end() :]] * int(weighted[1]) if weighted else [entry]


class Grammar:
    def __init__(self, random: Random, generated: Mapping[str, Callable[[], str]]) -> None:
        self._random = random
        self._generated = generated
        self._slots = read_slots()

    def fill(self, source: str, english: bool = False) -> list[LabelledText]:
        pieces = []
        for kind, value, label in _parse(source):
            if kind == "text":
                pieces.append(LabelledText(value))
            elif kind == "choice":
                pieces.append(LabelledText(self._random.choice(value.split("|"))))
            else:
                inner = self.fill(value, english) if kind == "literal" else self._slot(value, english)
                pieces += _labelled(inner, label) if label else inner
        return pieces

    def text(self, source: str) -> str:
        return text_of(self.fill(source))

    def _slot(self, name: str, english: bool) -> list[LabelledText]:
        entries = (english and self._slots.get(f"{name} english")) or self._slots.get(name)
        if entries:
            return self.fill(self._random.choice(entries), english)
        if name in self._generated:
            return [LabelledText(self._generated[name]())]
        if name[0] in _RUNS:
            return [LabelledText("".join(self._random.choices(_RUNS[name[0]], k=int(name[1:]))))]
        low, dash, high = name.partition("-")
        if not dash:
            raise KeyError(f"No slot is named {name}.")
        width = len(low) if low.startswith("0") else 0
        return [LabelledText(str(self._random.randint(int(low), int(high))).zfill(width))]


def _labelled(pieces: list[LabelledText], label: int) -> list[LabelledText]:
    """Joins the pieces, except that a name or a place inside a description keeps its own class."""
    if not label & _TRAITS:
        return [LabelledText(text_of(pieces), label)]
    merged = [LabelledText("", label)]
    for piece in pieces:
        if piece.allowed & (PLAIN | _TRAITS):
            merged[-1] = LabelledText(merged[-1].text + piece.text, label)
        else:
            merged += piece, LabelledText("", label)
    return merged


@cache
def _parse(source: str) -> list[tuple[str, str, int]]:
    source = source.replace("\\n", "\n").replace("\\t", "\t")
    parts, done = [], 0
    for match in _PART.finditer(source):
        literal, label, choice, slot = match.groups()
        parts.append(("text", source[done : match.start()], 0))
        if literal:
            parts.append(("literal", literal, _LABELS[label]))
        else:
            parts.append(("choice", choice, 0) if choice else ("slot", slot, _LABELS.get(slot, 0)))
        done = match.end()
    return [part for part in [*parts, ("text", source[done:], 0)] if part[1]]
