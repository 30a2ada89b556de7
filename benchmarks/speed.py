"""Speed beside the usual stack, on one thread: python -m benchmarks.speed DATA [PART]... [--chart FILE]

DATA holds cases/records/, cases/histories/ and public/prose/e3c.jsonl.
The parts are ingest, detection, search, length, start.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

import torch
from langchain_core.documents import Document

from benchmarks import chart, corpus, filling
from benchmarks.histories import Histories
from benchmarks.measuring import Ratio, forget_peak, header, in_turns, megabytes, ms, processor, row
from benchmarks.usual_stack import UsualStack
from paravent import Anonymizer, Gateway, Subject
from paravent.services.ask.conversation import IN_PROCESS, open_guard
from paravent.services.ingest.pipeline import ingest_documents

PARTS = ("ingest", "detection", "search", "length", "start")
Batch = tuple[Subject, Sequence[str]]


class Benchmark:
    def __init__(self, data: Path, folder: Path, gateway: Gateway) -> None:
        self.records, self.prose = corpus.records(data), corpus.prose(data)
        self.data, self.folder, self.gateway = data, folder, gateway
        self.ids = map("subject-{}".format, count())
        self.headlines: dict[str, Ratio] = {}

    @cached_property
    def usual(self) -> UsualStack:
        return UsualStack()

    def hospital(self, number: int) -> Batch:
        record = self.records[number % len(self.records)]
        return record.subject, record.texts

    def reports(self, number: int) -> Batch:
        return Subject("anyone"), self.prose[4 * number : 4 * number + 4]

    def ingest(self) -> None:
        header(
            "Ingest",
            "Characters per CPU second",
            "Against the usual stack",
            "Against sentence-transformers alone",
            "Against Paravent's embedder alone",
        )
        self._ingest("hospital documents", self.hospital, rounds=12)
        self._ingest("case reports", self.reports, rounds=8)

    def _ingest(self, title: str, batch: Callable[[int], Batch], rounds: int) -> None:
        chunks = [self.usual.chunks(batch(number)[1]) for number in range(rounds + 1)]
        sides = {
            "ours": lambda n: self._store(*batch(n)),
            "usual": lambda n: self.usual.ingest(batch(n)[1], "any"),
            "embedding": lambda n: self.usual.embed(chunks[n]),
            "own": lambda n: self.gateway._context.models.embedder.embed(chunks[n]),
        }
        seconds = in_turns(sides, rounds)
        characters = sum(len(text) for number in range(1, rounds + 1) for text in batch(number)[1])
        faster = self.headlines[f"Ingesting {title}"] = Ratio.of(seconds["usual"], seconds["ours"])
        speed = f"{characters / sum(seconds['ours']):,.0f}"
        row(
            title.capitalize(),
            speed,
            faster,
            *(Ratio.of(seconds[one], seconds["ours"]) for one in ("embedding", "own")),
        )

    def _store(self, subject: Subject, texts: Sequence[str]) -> None:
        report = self.gateway.ingest(map(Document, texts), replace(subject, id=next(self.ids)))
        if report.indexed != len(texts):
            print(f"    {len(texts) - report.indexed} document(s) not indexed: this round is too fast.")

    def detection(self) -> None:
        header("Job", "Paravent", "Presidio + spaCy", "Faster by")
        anonymizer = Anonymizer("hds")

        def anonymize(subject: Subject, text: str) -> None:
            anonymizer.anonymize(text, subject)

        def guard(subject: Subject, text: str) -> None:
            open_guard(self.gateway._context, IN_PROCESS, subject.id).send([text])

        def prompts(number: int) -> Batch:
            subject, texts = self.hospital(number)
            return subject, [text[start : start + 300] for text in texts for start in (150, 500, 850)]

        for record in self.records:
            self.gateway.ingest(map(Document, record.texts), record.subject)
        self._detect("De-identifying a hospital document", anonymize, self.hospital)
        self._detect("De-identifying a case report", anonymize, self.reports)
        self._detect("De-identifying a 300-character prompt", anonymize, prompts)
        self._detect("Guarding it, with record and audit entry", guard, prompts)
        self._detect("The same by the clock, waiting for the disk", guard, prompts, time.perf_counter)

    def _detect(
        self,
        title: str,
        ours: Callable[[Subject, str], None],
        batch: Callable[[int], Batch],
        clock: Callable[[], float] = time.process_time,
    ) -> None:
        sides = {
            "ours": lambda n: [ours(batch(n)[0], text) for text in batch(n)[1]],
            "usual": lambda n: [self.usual.deidentify(text) for text in batch(n)[1]],
        }
        seconds, each = in_turns(sides, 24, clock), len(batch(0)[1])
        faster = Ratio.of(seconds["usual"], seconds["ours"])
        row(title, ms(seconds["ours"], each), ms(seconds["usual"], each), faster)
        if clock is time.process_time:
            self.headlines[title] = faster

    def search(self) -> None:
        """Times one record of 25 documents, then the same with 2,000, among 1,000 subjects."""
        histories, text = Histories(self.data / "cases/histories"), " ".join(self.prose)
        known = next(iter(histories.subjects.values()))
        questions = [each for each in histories.questions if each["subject"] == known.id]
        subject = replace(known, id=f"searched-{time.time()}")
        header("Search", "Time", "Against sentence-transformers", "Against Paravent's embedding")
        with Gateway.open(filling.filled(self.folder, 1000, 2, 15, text), "hds") as gateway:
            context = gateway._context
            gateway.ingest([Document(histories.texts[path]) for path in histories.paths(known.id)], subject)

            def cached(number: int) -> None:
                asked = questions[number % len(questions)]
                gateway.search(asked["question"], subject.id, history=asked.get("history"))

            def uncached(number: int) -> None:
                context.store.drop_cached()
                cached(number)

            embedding = {
                "library": lambda n: self.usual.embed([questions[n % len(questions)]["question"]]),
                "own": lambda n: context.models.embedder.embed([questions[n % len(questions)]["question"]]),
            }
            for documents in (25, 2000):
                filling.lengthen(context, context.record(subject, "search"), documents, text)
                for state, job in {"cached": cached, "not cached": uncached}.items():
                    rounds = 3 if job is uncached and documents > 25 else len(questions)
                    seconds = in_turns({"search": job} | embedding, rounds)
                    ratios = (Ratio.of(seconds["search"], seconds[other]) for other in embedding)
                    row(f"{documents:,} documents, {state}", ms(seconds["search"]), *ratios)
            row("Embedding the question", "", ms(seconds["library"]), ms(seconds["own"]))

    def length(self) -> None:
        """The long text is the short one ten times over. Nothing that a call learns outlives it."""
        header("Ten times the text", "Time, once", "Time, ten times")
        subject, texts = self.records[0].subject, [*self.records[0].texts, self.prose[0]]
        anonymizer, whole = Anonymizer("hds"), "\n\n".join(texts)
        notes = corpus.notes(400)
        jobs: dict[str, Callable[[int], object]] = {
            "De-identifying one document": lambda n: anonymizer.anonymize(
                "\n\n".join([whole] * 4 * n), subject
            ),
            "Ingesting one document": lambda n: self._store(subject, ["\n\n".join([whole] * n)]),
            "Ingesting many": lambda n: self._store(subject, [f"{t}\n{i}" for i in range(n) for t in texts]),
            "Ingesting many notes, each with new identifiers": lambda n: self._store(
                subject, notes[: 40 * n]
            ),
            "De-identifying them": lambda n: list(anonymizer.anonymize_many(notes[: 40 * n], subject)),
        }
        for title, job in jobs.items():
            seconds = in_turns(
                {"once": lambda _, job=job: job(1), "ten": lambda _, job=job: job(10)}, rounds=3
            )
            row(title, ms(seconds["once"]), Ratio.of(seconds["ten"], seconds["once"]))
        peaks = []
        for documents in (100, 1000):
            forget_peak()
            notes = (Document(f"Note {number} : apyrétique.") for number in range(documents))
            sum(1 for _ in ingest_documents(self.gateway._context, notes, [Subject(next(self.ids))]))
            peaks.append(megabytes())
        print(
            f"\nPeak memory, ingesting 100 then 1,000 short documents: {peaks[0]:,.0f} and {peaks[1]:,.0f} MB"
        )

    def start(self) -> None:
        """Times whole commands, each in a new process."""
        record, store = self.records[0], str(self.gateway._context.settings.data)
        self.gateway.ingest(map(Document, record.texts), record.subject)
        line = self.folder / "line.txt"
        line.write_text("Mme Vasseur, née le 02/04/1951, prend de l'apixaban.", encoding="utf-8")
        commands = {
            "import torch": ["-c", "import torch"],
            "paravent --help": ["-m", "paravent", "--help"],
            "paravent anonymize": ["-m", "paravent", "anonymize", str(line)],
            "paravent search": [
                *("-m", "paravent", "search", "traitement ?"),
                *("--subject", record.subject.id, "--data", store),
            ],
        }
        runs = [{name: _cost(command) for name, command in commands.items()} for _ in range(6)][1:]
        header("Command", "Time", "Against importing torch", "Peak memory")
        for name in commands:
            seconds, torch_alone = ([run[each][0] for run in runs] for each in (name, "import torch"))
            row(name, ms(seconds), Ratio.of(seconds, torch_alone), f"{runs[-1][name][1]:,.0f} MB")


def _cost(arguments: Sequence[str]) -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes of a Python command."""
    # Through a small parent: a child's peak starts from that of the process that forked it.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    printed = subprocess.check_output([sys.executable, "-c", parent, sys.executable, *arguments])
    user, system, peak = map(float, printed.split())
    return user + system, peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", type=lambda part: PARTS[PARTS.index(part)])
    parser.add_argument("--chart", type=Path, help="draw the ratios to the usual stack in this SVG file")
    parser.add_argument("--stores", type=Path, help="keep the filled stores in this folder, for the next run")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print(f"{processor()}, one thread. Ratios are medians, with their quartiles.")
    with tempfile.TemporaryDirectory() as folder, Gateway.open(Path(folder, "data"), "hds") as gateway:
        benchmark = Benchmark(arguments.data, arguments.stores or Path(folder), gateway)
        for part in arguments.parts or PARTS:
            getattr(benchmark, part)()
    if arguments.chart:
        arguments.chart.write_text(chart.bars(benchmark.headlines, processor()), encoding="utf-8")


if __name__ == "__main__":
    main()
