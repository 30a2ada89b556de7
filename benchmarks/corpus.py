"""The texts that the speed and retrieval benchmarks read from DATA."""

import json
import random
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from paravent import Subject


class Record(NamedTuple):
    subject: Subject
    texts: list[str]
    questions: list[tuple[str, str]]  # Each with its answer, a string of one of the texts.


def records(data: Path) -> list[Record]:
    folder = data / "cases/records"
    labels = json.loads((folder / "records.json").read_text(encoding="utf-8"))
    return [
        Record(
            Subject(one["id"], one["given_name"], one["family_name"], date.fromisoformat(one["birth_date"])),
            [
                (folder / document["path"]).read_text(encoding="utf-8")
                for document in labels["documents"]
                if document["subject"] == one["id"]
            ],
            [
                (each["question"], each["answer"])
                for each in labels["questions"]
                if each["subject"] == one["id"]
            ],
        )
        for one in labels["subjects"]
    ]


def prose(data: Path) -> list[str]:
    """Clinical case reports, which hold hardly any identifier."""
    with (data / "public/prose/e3c.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def notes(count: int) -> list[str]:
    """Invented. Each brings a name, a date and a number that the record did not hold."""
    chance = random.Random(0)

    def surname() -> str:
        return "".join(chance.choice("bdglmprtv") + chance.choice("aiou") for _ in range(3)).title() + "ard"

    return [
        f"Consultation du {date(2015, 1, 1) + timedelta(day):%d/%m/%Y} avec le Dr {surname()}, séjour "
        f"n° {chance.randrange(10**8, 10**9)}. Poursuite de l'apixaban 5 mg, créatinine dans un mois."
        for day in range(count)
    ]
