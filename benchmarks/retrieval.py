"""Answers in the top 4, against dense search over clear text: python -m benchmarks.retrieval DATA

DATA holds cases/records/, public/retrieval/casimedicos.json and public/prose/e3c.jsonl.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from langchain_core.documents import Document

from benchmarks import corpus
from benchmarks.measuring import header, row
from benchmarks.usual_stack import UsualStack
from paravent import Caller, Gateway, Subject
from paravent.evidence.evaluation_rates import rate, written
from paravent.services.ask.search import search
from paravent.store import StoredDocument

TOP = 4


def nearest(usual: UsualStack, chunks: Sequence[str], questions: Sequence[str], k: int = TOP) -> np.ndarray:
    return np.argsort(-usual.embed(questions) @ usual.embed(chunks).T, axis=1)[:, :k]


def patient_records(data: Path, gateway: Gateway, usual: UsualStack) -> None:
    """Both sides search the right patient's record alone."""
    ours, clear = [], []
    for subject, texts, questions in corpus.records(data):
        gateway.ingest(map(Document, texts), subject)
        chunks = usual.chunks(texts)
        places = nearest(usual, chunks, [question for question, _ in questions])
        for (question, answer), best in zip(questions, places, strict=True):
            ours.append(any(answer in found.page_content for found in gateway.search(question, subject, TOP)))
            clear.append(any(answer in chunks[place] for place in best))
    row("Patient records", share(ours), share(clear))


def exam_cases(data: Path, gateway: Gateway, usual: UsualStack) -> None:
    """All the passages are one subject's. Clear text gets the better of whole passages and chunks."""
    cases = json.loads((data / "public/retrieval/casimedicos.json").read_text(encoding="utf-8"))
    passages = {passage["id"]: passage["text"] for passage in cases["passages"]}
    questions = [each["question"] for each in cases["questions"]]
    answers = [each["passage"] for each in cases["questions"]]
    gateway.ingest((Document(text, id=id) for id, text in passages.items()), "exam")
    ours = [
        answer in {found.id for found in gateway.search(question, "exam", TOP)}
        for question, answer in zip(questions, answers, strict=True)
    ]
    asked, clear = usual.embed(questions), []
    chunked = [(id, chunk) for id, text in passages.items() for chunk in usual.chunks([text])]
    for pieces in (chunked, list(passages.items())):
        places = np.argsort(-asked @ usual.embed([text for _, text in pieces]).T, axis=1)[:, :TOP]
        clear.append(
            [answer in {pieces[p][0] for p in best} for answer, best in zip(answers, places, strict=True)]
        )
    row("CasiMedicos", share(ours), share(max(clear, key=sum)))


def cohort_recall(data: Path, gateway: Gateway, subjects: int = 40, questions: int = 60) -> None:
    """The sealed int8 scan against float32, on the embedder's own vectors of short clinical sentences."""
    sentences = [s for text in corpus.prose(data) for s in re.split(r"(?<=\.) ", text) if 40 < len(s) < 90]
    sentences = list(dict.fromkeys(sentences))
    context = gateway.as_caller(Caller("benchmark", ["search", "cohort"]))._context
    chunks = sentences[questions : questions + 40 * subjects]
    vectors, right = context.models.embedder.embed(chunks), []
    for number in range(subjects):
        document = StoredDocument(
            "all", chunks[number::subjects], vectors[number::subjects], {"metadata": {}}
        )
        context.store.enrol(Subject(f"cohort-{number}")).put(document, "any")
    for question in sentences[:questions]:
        found = search(context, question, k=10, cohort=True)
        exact = {chunks[place] for place in np.argsort(-vectors @ found.vector)[:10]}
        right += [hit.text in exact for hit in found.hits]
    print(f"\nCohort search, recall@10 of float32 among {len(chunks):,} real vectors: {share(right)}")


def share(right: Sequence[bool]) -> str:
    return written(rate(sum(right), len(right)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, usual = parser.parse_args().data, UsualStack()
    header("Answer in the top 4", "Paravent", "Dense search over clear text")
    with tempfile.TemporaryDirectory() as folder:
        with Gateway.open(Path(folder, "data"), "hds") as gateway:
            patient_records(data, gateway, usual)
            exam_cases(data, gateway, usual)
        with Gateway.open(Path(folder, "cohort"), "hds") as gateway:
            cohort_recall(data, gateway)


if __name__ == "__main__":
    main()
