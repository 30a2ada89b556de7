"""Detection on labelled sets: python -m benchmarks.detection [DATA] [--documents DIR] [--unseen]

DATA holds public/labelled/*.jsonl, public/prose/e3c.jsonl, cases/short.jsonl, cases/records/ and
cases/documents/. A folder of documents holds texts and a records.json, with `subjects` (id, given_name,
family_name, birth_date) and `documents` (path, subject, policy, and the strings direct, quasi, must_keep).
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from langchain_core.documents import Document

from paravent import Anonymizer, Gateway, Policy, Subject
from paravent.detect.coverage import MEASUREMENTS
from paravent.detect.detector import Detector
from paravent.evidence.evaluation import evaluate, is_hidden, mask_of
from paravent.evidence.evaluation_rates import Tally, written
from paravent.evidence.evaluation_set import ReferenceSet, read_reference
from paravent.finding import Finding
from paravent.policies.schema import Detectors

OTHER_SETS = ("popcorn-test", "fenec", "asq-phi", "echr")
HELD_OUT = Path(__file__).with_name("held_out.jsonl")
UNSEEN = Path(__file__).with_name("unseen")
WHOLE_DOCUMENTS = ("letter", "nursing-note", "lab-report", "e-mail", "dictation")


class Benchmark:
    def __init__(self, show_errors: bool) -> None:
        self.show_errors = show_errors
        self.anonymizers = {name: Anonymizer(name) for name in ("hds", "strict", "business")}

    def held_out(self) -> None:
        """Its errors are never printed: once they steer the rules, it is held out no more."""
        sentences, direct, quasi, clinical = Tally(), Tally(), Tally(), Tally()
        for line in HELD_OUT.read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            text, entities = case["text"], Policy.load(case["policy"]).entities
            mask = hidden_mask(text, self.anonymizers[case["policy"]].anonymize(text).findings)
            outcomes = [(clinical, 1 not in mask[start:end]) for start, end in case["keep"]]
            for span in case["spans"]:
                if (rule := entities[span["label"]]).action != "keep":
                    hidden = is_hidden(text, mask, span["start"], span["end"])
                    outcomes.append((direct if rule.kind == "direct" else quasi, hidden))
            for tally, right in outcomes:
                tally.add(right)
            if case["type"] not in WHOLE_DOCUMENTS:
                sentences.add(all(right for _, right in outcomes))
        row("held out: sentences fully right", sentences.rate())
        row("held out: direct identifiers hidden", direct.rate())
        row("held out: quasi-identifiers hidden", quasi.rate())
        row("held out: clinical strings kept", clinical.rate())

    def snippets(self, data: Path, policy: Policy, title: str) -> None:
        """Every masked word outside a label counts here, whatever the set leaves unlabelled."""
        result = measure(excusing(read_reference(data / "public/labelled/eds-pseudo.jsonl"), []), policy)
        row(f"{title}: direct identifiers hidden", result["recall"]["direct"])
        row(f"{title}: all spans hidden", result["recall"]["all"])
        row(f"{title}: other words masked", result["over_masking"])

    def prose(self, data: Path) -> None:
        reference = excusing(read_reference(data / "public/prose/e3c.jsonl"), ["DATE", "BIRTH_DATE", "AGE"])
        masked = measure(reference, Policy.load("hds"))["over_masking"]
        print(f"| prose: words masked | {written(masked, digits=2)} |")

    def short_cases(self, data: Path) -> None:
        right = Tally()
        for line in (data / "cases/short.jsonl").read_text(encoding="utf-8").split("\n"):
            if line:
                case = json.loads(line)
                findings = self.anonymizers[case.get("policy", "hds")].anonymize(case["text"]).findings
                wrong = [
                    *left(case["text"], findings, case["must_hide"]),
                    *lost(case["text"], findings, case["must_keep"]),
                ]
                right.add(not wrong)
                self.explain(case["id"], wrong)
        row("short cases fully right", right.rate())

    def documents(self, folder: Path, title: str) -> None:
        """A document that names no policy is read under hds, and under strict for its quasi-identifiers."""
        direct, quasi, meaning = Tally(), Tally(), Tally()
        for labels, text, subject in read_documents(folder):
            usual, hiding = (
                self.anonymizers[labels.get("policy", name)].anonymize(text, subject).findings
                for name in ("hds", "strict")
            )
            for tally, strings, wrong in (
                (direct, labels["direct"], left(text, usual, labels["direct"])),
                (quasi, labels["quasi"], left(text, hiding, labels["quasi"])),
                (meaning, labels["must_keep"], lost(text, usual, labels["must_keep"])),
            ):
                tally.add(len(wrong), len(strings))
                self.explain(labels["path"], wrong)
        row(f"{title}: direct identifiers left", direct.rate())
        row(f"{title}: quasi-identifiers left", quasi.rate())
        row(f"{title}: meaning lost", meaning.rate())

    def reviews(self, documents: Path, title: str) -> None:
        held = Tally()
        with (
            tempfile.TemporaryDirectory() as folder,
            Gateway.open(Path(folder) / "data", policy="hds") as gateway,
        ):
            for labels, text, subject in read_documents(documents):
                report = gateway.ingest([Document(text, id=labels["path"])], subject=subject)
                held.add(not report.indexed)
                self.explain(labels["path"], [] if report.indexed else ["not indexed"])
        row(f"{title}: sent to review or rejected", held.rate())

    def other_sets(self, data: Path) -> None:
        for name in OTHER_SETS:
            if (path := data / f"public/labelled/{name}.jsonl").exists():
                result = measure(read_reference(path), Policy.load("hds"))
                row(f"{name}: direct identifiers hidden", result["recall"]["direct"])
                row(f"{name}: quasi-identifiers hidden", result["recall"]["quasi"])
                if result["over_masking"]["total"]:
                    row(f"{name}: other words masked", result["over_masking"])

    def explain(self, name: str, wrong: list[str]) -> None:
        if self.show_errors and wrong:
            print(f"    {name}: {wrong}")


def read_documents(folder: Path) -> Iterator[tuple[dict[str, Any], str, Subject | None]]:
    labels = json.loads((folder / "records.json").read_text(encoding="utf-8"))
    subjects = {
        each["id"]: Subject(
            each["id"], each["given_name"], each["family_name"], date.fromisoformat(each["birth_date"])
        )
        for each in labels["subjects"]
    }
    for document in labels["documents"]:
        yield document, (folder / document["path"]).read_bytes().decode(), subjects.get(document["subject"])


def measure(reference: ReferenceSet, policy: Policy) -> dict[str, Any]:
    detector = Detector(policy)
    return evaluate(reference, detector.find, policy, detector.method)


def excusing(reference: ReferenceSet, entities: list[str]) -> ReferenceSet:
    return replace(
        reference, examples=[each.model_copy(update={"unlabelled": entities}) for each in reference.examples]
    )


def left(text: str, findings: Sequence[Finding], strings: list[str]) -> list[str]:
    mask = hidden_mask(text, findings)
    return [
        string
        for string in strings
        if not all(is_hidden(text, mask, *place) for place in places(text, string))
    ]


def lost(text: str, findings: Sequence[Finding], strings: list[str]) -> list[str]:
    mask = hidden_mask(text, findings)
    return [string for string in strings if any(1 in mask[start:end] for start, end in places(text, string))]


def hidden_mask(text: str, findings: Sequence[Finding]) -> bytearray:
    return mask_of(
        len(text), ((finding.start, finding.end) for finding in findings if finding.action != "keep")
    )


def places(text: str, string: str) -> list[tuple[int, int]]:
    if not (found := [match.span() for match in re.finditer(re.escape(string), text)]):
        raise ValueError("A label is not in its text.")
    return found


def row(title: str, figures: dict[str, Any]) -> None:
    print(f"| {title} | {written(figures)} |", flush=True)


def unseen(write: bool) -> None:
    """Prints totals and never an error: a set that steers the rules is unseen no more."""
    benchmark = Benchmark(show_errors=False)
    for name in ("documents", "records"):
        benchmark.documents(UNSEEN / name, f"unseen {name}")
    benchmark.reviews(UNSEEN / "documents", "unseen documents")
    benchmark.held_out()
    if write:
        measurements = [measure(read_reference(HELD_OUT), policy) for policy in with_and_without_tagger()]
        MEASUREMENTS.write_text(json.dumps(measurements, indent=1) + "\n", encoding="utf-8")


def development(benchmark: Benchmark, data: Path) -> None:
    for policy, title in zip(
        with_and_without_tagger(), ("eds-pseudo", "eds-pseudo, rules alone"), strict=True
    ):
        benchmark.snippets(data, policy, title)
    benchmark.prose(data)
    benchmark.short_cases(data)
    for name in ("documents", "records"):
        benchmark.documents(data / "cases" / name, name)
        benchmark.reviews(data / "cases" / name, name)
    benchmark.other_sets(data)


def with_and_without_tagger() -> tuple[Policy, Policy]:
    hds = Policy.load("hds")
    return hds, hds.model_copy(update={"detectors": Detectors(tagger=False)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the sets used in development")
    parser.add_argument("--documents", type=Path, action="append", default=[], help="a folder of your own")
    parser.add_argument("--errors", action="store_true", help="print what went wrong, but in unseen sets")
    parser.add_argument("--unseen", action="store_true", help="the unseen sets; the default with no other")
    parser.add_argument("--write", action="store_true", help="also renew the measurement that is shipped")
    arguments = parser.parse_args()

    benchmark, method = Benchmark(arguments.errors), Detector(Policy.load("hds")).method
    print(f"{method}\n\n| Measure | Rate (counts; 95 % interval) |\n|---|---|")
    if arguments.unseen or arguments.write or not (arguments.data or arguments.documents):
        unseen(arguments.write)
    if arguments.data:
        development(benchmark, arguments.data)
    for folder in arguments.documents:
        benchmark.documents(folder, folder.name)


if __name__ == "__main__":
    main()
