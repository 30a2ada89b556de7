"""The public lexicons, read from the folder that the rebuild is given."""

import csv
from dataclasses import dataclass
from pathlib import Path

from paravent.errors import InputError
from paravent.normalise import Normalised


@dataclass(frozen=True)
class Lexicons:
    """Holds the public lists: names with their number of births, communes with their population."""

    first_names: dict[str, int]
    surnames: dict[str, int]
    communes: dict[str, int]
    hospitals: list[str]
    brands: list[str]
    substances: list[str]
    abbreviations: list[str]
    clinical_terms: list[str]
    rare_diseases: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Lexicons":
        drugs = _rows(folder / "drugs.tsv")
        abbreviations = _rows(folder / "abbreviations.tsv", "abbreviation")
        return cls(
            first_names=_counts(folder / "first_names.tsv", "count"),
            surnames=_counts(folder / "surnames.tsv", "count"),
            communes=_counts(folder / "communes.tsv", "population"),
            hospitals=[row["name"] for row in _rows(folder / "hospitals.tsv")],
            brands=[row["name"] for row in drugs if row["type"] == "brand"],
            substances=[row["name"] for row in drugs if row["type"] != "brand"],
            abbreviations=sorted({row["abbreviation"] for row in abbreviations}),
            clinical_terms=sorted({row["expansion"] for row in abbreviations}),
            rare_diseases=[row["name"] for row in _rows(folder / "rare_diseases.tsv")],
        )


def _rows(path: Path, key: str = "name") -> list[dict[str, str]]:
    try:
        lines = Normalised(path.read_text(encoding="utf-8")).text.split("\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. docs/tagger.md lists the files to provide.") from None
    return [row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE) if row[key]]


def _counts(path: Path, column: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for row in _rows(path):
        counts[row["name"]] = max(counts.get(row["name"], 1), int(row[column] or 1))
    return counts
