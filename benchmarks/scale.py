"""Large stores: python -m benchmarks.scale DATA [PART]... [--stores FOLDER]

DATA holds public/prose/e3c.jsonl. The parts are subjects and cohort. It needs Linux, and 3 GB of disk.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import corpus, filling
from benchmarks.measuring import Ratio, forget_peak, header, in_turns, megabytes, ms, processor, row
from paravent import Caller, Gateway
from paravent.retrieval.question import ReadQuestion, read_topic
from paravent.retrieval.vocabulary import clinical_vocabulary
from paravent.services.ask.ranking import OpenRecord
from paravent.services.ask.search import search
from paravent.services.context import open_context
from paravent.services.erase.erase import erase_subject
from paravent.settings import Settings

PARTS = ("subjects", "cohort")
QUESTIONS = (
    "Quel anticoagulant a été prescrit à la sortie ?",
    "embolie pulmonaire sous contraception estroprogestative",
    "Y a-t-il une allergie connue aux bêta-lactamines ?",
    "résultat de la biopsie et stade de la tumeur",
    "chute du sujet âgé avec hypotension orthostatique",
)


def one_session(data: Path, text: str) -> dict[str, float]:
    """In a process of its own and with no model, whose fixed cost would hide any growth."""
    number = int(np.random.default_rng().integers(10**5, 10**6))
    open_context(Settings(data=data)).store.close()  # For the imports.
    asked = ReadQuestion(
        read_topic(QUESTIONS[0], (), clinical_vocabulary(()), lambda words: [2] * len(words), "X")
    )
    measured, start = {}, time.process_time()
    context = open_context(Settings(data=data))
    with closing(context.store) as store:
        measured["Opening the store"] = time.process_time() - start
        store.probe_index()
        measured["Opening it and loading the index, at its first use"] = time.process_time() - start

        start = time.process_time()
        for searched in range(number % 900, number % 900 + 20):
            record = context.record(filling.subject(searched), "search")
            table = context.aliases(record, record.aliases())
            OpenRecord(context, record, table, None, reference=False).best(asked, filling.vectors(0, 1)[0], 4)
            context.log("search", record)
        measured["Searching one subject, not cached"] = (time.process_time() - start) / 20
        searching = megabytes()

        record = store.enrol(filling.subject(number))
        for document in filling.documents_of(number, 2, 15, text):
            record.put(document, "synthetic")
        keys, purging = store.keystore.parts.keys, []

        def timed(markers: list[bytes], purge=keys.purge) -> bool:
            purging.append(time.process_time())
            result = purge(markers)
            purging.append(time.process_time())
            return result

        start = time.process_time()
        with patch.object(keys, "purge", timed):
            erase_subject(context, filling.subject(number), "benchmark")
        purge = purging[1] - purging[0]
        measured["Erasing one, without the purge"] = time.process_time() - start - purge
        measured["The key store's purge"] = purge
    return measured | {"Memory, searching": searching, "Memory, erasing with the purge": megabytes()}


def subjects(folder: Path, text: str) -> None:
    stores = [filling.filled(folder, count, 2, 15, text) for count in (1000, 10_000)]
    measured: list[defaultdict[str, list[float]]] = [defaultdict(list), defaultdict(list)]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for _ in range(9):
            for data, own in zip(stores, measured, strict=True):
                for name, value in pool.apply(one_session, (data, text[:20_000])).items():
                    own[name].append(value)
    header("30 chunks each", "1,000 subjects", "10,000 subjects", "Ratio")
    for name, few in measured[0].items():
        many = measured[1][name]
        shown = (f"{statistics.median(v):.0f} MB" if "Memory" in name else ms(v) for v in (few, many))
        row(name, *shown, Ratio.of(many, few))


def cohort(folder: Path, text: str, count: int = 10_000) -> None:
    import torch

    from benchmarks.usual_stack import UsualStack

    torch.set_num_threads(1)
    data, usual = filling.filled(folder, count, 2, 50, text), UsualStack()
    with Gateway.open(data, "hds", caller=Caller("benchmark", ["search", "cohort"])) as gateway:
        context = gateway._context
        for question in QUESTIONS:
            context.models.pseudonymiser.detector.find(question)
            context.models.embedder.embed([question])
            usual.embed([question])
        models, start = forget_peak(), time.process_time()
        gateway.search(QUESTIONS[0], k=10, cohort=True)
        cold = time.process_time() - start
        sides = {
            "cohort": lambda n: gateway.search(QUESTIONS[n % 5], k=10, cohort=True),
            "own": lambda n: context.models.embedder.embed([QUESTIONS[n % 5]]),
            "library": lambda n: usual.embed([QUESTIONS[n % 5]]),
        }
        seconds = in_turns(sides, 25)
        above = megabytes() - models
        found = [search(context, question, k=10, cohort=True) for question in QUESTIONS]

    asked = np.array([each.vector for each in found]).T
    exact = np.argsort(-np.concatenate([filling.vectors(n, 100) @ asked for n in range(count)]), axis=0)[
        :10
    ].T
    right = sum(
        (hit.document.id, hit.chunk)
        in {(f"{place // 100}/{place % 100 // 50}", place % 50) for place in best}
        for each, best in zip(found, exact, strict=True)
        for hit in each.hits
    )
    header(f"Cohort search, {100 * count:,} chunks", "Result")
    row("First search", f"{cold:.1f} s")
    row("Later searches", ms(seconds["cohort"]))
    row("Against embedding with sentence-transformers", Ratio.of(seconds["cohort"], seconds["library"]))
    row("Against Paravent's embedding", Ratio.of(seconds["cohort"], seconds["own"]))
    row("Peak memory above the models", f"{above:.0f} MB")
    row("Recall@10 of float32, synthetic vectors", f"{right}/{exact.size}")
    row("Index on disk, for each chunk", f"{on_disk(data / 'index') / (100 * count):,.0f} bytes")
    row("Key store, for each subject of 2 documents", f"{on_disk(data / 'keys.db') / count:,.0f} bytes")


def on_disk(path: Path) -> int:
    return sum(512 * each.stat().st_blocks for each in (path, *path.rglob("*")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", type=lambda part: PARTS[PARTS.index(part)])
    parser.add_argument("--stores", type=Path, help="keep the filled stores in this folder, for the next run")
    arguments = parser.parse_args()
    print(f"{processor()}, CPU time. Ratios are medians, with their quartiles.")
    text = " ".join(corpus.prose(arguments.data))
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.parts or PARTS:
            {"subjects": subjects, "cohort": cohort}[part](arguments.stores or Path(folder), text)


if __name__ == "__main__":
    main()
