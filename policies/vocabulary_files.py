"""Reading word lists: the shipped outlines, and a site's own outlines or tables.

An outline has one concept a line, under the less indented line that it is a kind of:

    statine
      atorvastatine, Tahor > another broader concept ~ a related topic

A concept goes by its first name. A name that ends with "!" is also a plain word, and needs its capitals.
"""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from paravent.errors import ConfigurationError

SHIPPED_LISTS = Path(__file__).parent / "vocabulary_lists"
_ATC_LEVELS = (3, 4, 5, 7)  # Lengths of a code, from the therapeutic group to the substance.


class VocabularyEntry(NamedTuple):
    names: Sequence[str]
    broader: Sequence[str] = ()
    related: Sequence[str] = ()
    joins: bool = True  # Whether a name that is already known stands for that concept.


def read_entries(paths: Iterable[Path]) -> Iterator[VocabularyEntry]:
    for path in paths:
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise ConfigurationError(f"{path}: {cause}. Correct the setting vocabulary.") from None
        if path.suffix.lower() == ".tsv":
            yield from _table(path, lines)
        else:
            yield from _outline(lines, joins=path.parent != SHIPPED_LISTS)


def _outline(lines: Iterable[str], *, joins: bool) -> Iterator[VocabularyEntry]:
    above: list[tuple[int, str]] = []
    for line in lines:
        rest, _, related = line.partition("#")[0].partition("~")
        own, _, broader = rest.partition(">")
        if names := _split(own):
            depth = len(line) - len(line.lstrip())
            above = [(indent, name) for indent, name in above if indent < depth]
            parent = [name for _, name in above[-1:]]
            yield VocabularyEntry(names, parent + _split(broader), _split(related), joins)
            above.append((depth, names[0]))


def _table(path: Path, lines: Sequence[str]) -> Iterator[VocabularyEntry]:
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    columns = rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if {"abbreviation", "expansion"} <= {*columns}:
        for row in rows:
            # Such a list does not say which of its short forms are also plain words.
            short = row["abbreviation"] + "!" * (len(row["abbreviation"]) <= 3)
            if row["expansion"].strip():
                yield VocabularyEntry([row["expansion"], short])
    elif {"name", "substances"} <= {*columns}:
        for row in rows:
            substances = _split(row["substances"].replace("|", ",").replace(";", ",").replace("+", ","))
            classes = [code for each in _split(row.get("atc", "").replace("|", ",")) for code in _atc(each)]
            if len(substances) == 1:
                yield VocabularyEntry([*substances, row["name"]], classes)
            elif row["name"].strip():
                yield VocabularyEntry([row["name"]], substances + classes)
    elif {"code", "name"} <= {*columns}:
        for row in rows:
            yield from (VocabularyEntry([code, row["name"]], joins=False) for code in _atc(row["code"])[-1:])
    else:
        raise ConfigurationError(
            f"{path}: a vocabulary table has the columns abbreviation and expansion, name and substances, "
            "or code and name, separated by tabs. See docs/asking.md."
        )


def _atc(code: str) -> list[str]:
    return [f"ATC {code[:length].upper()}" for length in _ATC_LEVELS if length <= len(code)]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
