"""Questions about long records: python -m benchmarks.histories FOLDER [--prompts OUT] [--store DATA]

FOLDER holds histories.json and the files that it lists. Paravent is given each file's text and its subject.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel

from benchmarks.measuring import header, row
from benchmarks.retrieval import share
from benchmarks.usual_stack import UsualStack
from paravent import Gateway, Subject
from paravent.alias_format import ALIAS
from paravent.normalise import folded_words
from paravent.services.ask.ask import Answer
from paravent.services.timeline import read_timeline

BUDGET = 5000
Read = dict[str, str]  # What a prompt holds of each document, by path.

_MONTHS = "janvier|f[ée]vrier|mars|avril|mai|juin|juillet|ao[uû]t|septembre|octobre|novembre|d[ée]cembre"
# Written apart from the detector, which would not find what it has missed.
_CALENDAR_OR_NUMBER = re.compile(
    rf"(?<![\d/.,])\d\d?[/.-]\d\d?[/.-](?:19|20)?\d\d(?![\d/])|\b(?:{_MONTHS})\b|(?<![\d/])\d\d/(?:19|20)\d\d\b"
    r"|\b(?:en|depuis|de) (?:19|20)\d\d\b(?! ?(?:[mµ]?g|UI|mL)\b)|\d{7}|\b0\d(?:[ .]\d\d){4}|\w@\w",
    re.IGNORECASE,
)


class Histories:
    def __init__(self, folder: Path) -> None:
        listed = json.loads((folder / "histories.json").read_text(encoding="utf-8"))
        self.documents, self.questions = listed["documents"], listed["questions"]
        self.texts = {
            each["path"]: (folder / each["path"]).read_text(encoding="utf-8") for each in self.documents
        }
        self.subjects = {
            each["id"]: Subject(
                each["id"], each["given_name"], each["family_name"], date.fromisoformat(each["birth_date"])
            )
            for each in listed["subjects"]
        }

    def paths(self, subject: str) -> list[str]:
        return [each["path"] for each in self.documents if each["subject"] == subject]

    def ingest(self, gateway: Gateway) -> None:
        for subject in self.subjects.values():
            gateway.ingest([Document(self.texts[path], id=path) for path in self.paths(subject.id)], subject)


def is_served(question: dict[str, Any], read: Read) -> bool:
    """Tells whether each piece of evidence was read, in one of the documents that give it."""
    return all(
        any(_bare(each["quote"]) in _bare(read.get(each["path"], "")) for each in piece)
        for piece in question["evidence"]
    )


def _bare(text: str) -> str:
    return "".join(folded_words(text))


def read_in(answer: Answer) -> Read:
    """Cuts the prompt, as the model received it, at the number of each source."""
    parts = re.split(r"\n\n\[(\d+)\] ", answer.prompt[0]["content"] if answer.prompt else "")
    return {
        str(answer.sources[int(n) - 1].id): text for n, text in zip(parts[1::2], parts[2::2], strict=True)
    }


def dense_reading(usual: UsualStack, histories: Histories) -> Iterable[tuple[dict[str, Any], Read]]:
    """Fills the same budget with the nearest clear chunks. A follow-up is joined to the earlier question."""
    for subject in histories.subjects:
        chunks = [
            (path, chunk)
            for path in histories.paths(subject)
            for chunk in usual.chunks([histories.texts[path]])
        ]
        vectors = usual.embed([chunk for _, chunk in chunks])
        for question in (each for each in histories.questions if each["subject"] == subject):
            asked = [turn["content"] for turn in question.get("history", ()) if turn["role"] == "user"]
            nearest = np.argsort(-vectors @ usual.embed([" ".join([*asked, question["question"]])])[0])
            lengths, read = np.cumsum([len(chunks[place][1]) for place in nearest]), defaultdict(str)
            for place in sorted(nearest[lengths <= BUDGET]):
                read[chunks[place][0]] += chunks[place][1]
            yield question, read


def leaks(answer: Answer, subject: Subject) -> list[str]:
    text = ALIAS.sub(" ", "\n".join(message["content"] for message in answer.prompt))
    names = {*folded_words(f"{subject.given_name} {subject.family_name}")} & {*folded_words(text)}
    return [*_CALENDAR_OR_NUMBER.findall(text), *names]


def days(gateway: Gateway, histories: Histories) -> None:
    context, found = gateway._context, {}
    for subject in histories.subjects:
        record = context.record(subject, "search")
        documents = record.documents()
        entries = read_timeline(documents, context.scope(record).table).entries
        found |= {document.id: entry.day for document, entry in zip(documents, entries, strict=True)}
    pairs = [(found.get(each["path"]), date.fromisoformat(each["date"])) for each in histories.documents]
    header("Documents", "Share")
    row("Indexed", share([each["path"] in found for each in histories.documents]))
    row("Given their right day", share([given == right for given, right in pairs]))
    row("Given a wrong day", share([given not in (None, right) for given, right in pairs]))


def by_kind(questions: Sequence[dict[str, Any]], columns: dict[str, dict[str, bool]]) -> None:
    header("All the evidence in the prompt", *columns)
    for kind in [*dict.fromkeys(each["kind"] for each in questions), "all"]:
        ids = [each["id"] for each in questions if kind in (each["kind"], "all")]
        row(kind, *(f"{sum(served[id] for id in ids)}/{len(ids)}" for served in columns.values()))


def measure(gateway: Gateway, histories: Histories, prompts: Path | None, *, verbose: bool) -> None:
    tight, default, found, longest = {}, {}, [], 0
    for question in histories.questions:
        asked = question["question"], question["subject"]
        answer = gateway.ask(*asked, history=question.get("history"), budget=BUDGET)
        tight[question["id"]] = is_served(question, read_in(answer))
        longest = max(longest, len(answer.prompt[0]["content"].partition("\n\n")[2]) if answer.prompt else 0)
        answer = gateway.ask(*asked, history=question.get("history"))
        default[question["id"]] = is_served(question, read_in(answer))
        found += leaks(answer, histories.subjects[question["subject"]])
        if prompts:
            written = "\n\n".join(f"=== {each['role']} ===\n{each['content']}" for each in answer.prompt)
            (prompts / f"{Path(question['id']).name}.txt").write_text(written + "\n", encoding="utf-8")
    dense = {
        question["id"]: is_served(question, read) for question, read in dense_reading(UsualStack(), histories)
    }
    columns = {
        f"Paravent, {BUDGET:,}": tight,
        f"Clear dense search, {BUDGET:,}": dense,
        "Paravent, default": default,
    }
    by_kind(histories.questions, columns)
    print(f"\nLongest record in a prompt at a budget of {BUDGET:,}: {longest:,} characters.")
    print(f"Calendar dates or identifiers in the default prompts: {len(found)}.")
    if verbose:
        print(
            f"Not served: {[id for id, served in tight.items() if not served]}. Found: {sorted(set(found))}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prompts", type=Path, help="write each default prompt here, for a model to answer")
    parser.add_argument("--store", type=Path, help="keep the store in this folder, for the next run")
    parser.add_argument("--verbose", action="store_true", help="name the questions missed, and what leaked")
    arguments = parser.parse_args()
    histories = Histories(arguments.folder)
    if arguments.prompts:
        arguments.prompts.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        silent = FakeListChatModel(responses=["Lu."])
        with Gateway.open(arguments.store or Path(folder, "data"), "hds", llm=silent) as gateway:
            histories.ingest(gateway)
            days(gateway, histories)
            if histories.questions:
                measure(gateway, histories, arguments.prompts, verbose=arguments.verbose)


if __name__ == "__main__":
    main()
