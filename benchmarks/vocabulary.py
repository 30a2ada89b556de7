"""Coverage of the shipped vocabulary, against public lists that it was not written from.

python -m benchmarks.vocabulary FOLDER, where FOLDER holds abbreviations.tsv and drug_atc.tsv.
"""

import csv
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from paravent.retrieval.vocabulary import ClinicalVocabulary, clinical_vocabulary


def main(folder: Path) -> None:
    start = time.perf_counter()
    words = clinical_vocabulary()
    print(f"{len(words)} concepts, loaded in {time.perf_counter() - start:.2f} s")

    senses = defaultdict(list)
    for row in _rows(folder / "abbreviations.tsv"):
        if row["preferred"] == "1":
            senses[row["abbreviation"].upper()].append(row["expansion"])
    _share("Abbreviations that find a sense", [_finds(words, *pair) for pair in senses.items()])

    products = [row for row in _rows(folder / "drug_atc.tsv") if row["substances"]]
    _share("Products known as a drug", ["médicament" in words.in_text(row["name"]) for row in products])
    # The list has no sales figures. The number of makers stands in for how much a substance is used.
    makers = Counter(row["substances"] for row in products if "|" not in row["substances"])
    usual = [substance for substance, _ in makers.most_common(300)]
    _share("The 300 substances with most products", ["médicament" in words.in_text(s) for s in usual])


def _finds(words: ClinicalVocabulary, short: str, expansions: list[str]) -> bool:
    return any(words.in_question(short).keys() & words.in_text(long).keys() for long in expansions)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _share(label: str, found: list[bool]) -> None:
    print(f"{label}: {sum(found)} of {len(found)} ({sum(found) / len(found):.0%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
