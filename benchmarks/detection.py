"""Detection on labelled sets: python -m benchmarks.detection DATA [--errors] [--write]

DATA holds public/labelled/*.jsonl, public/prose/e3c.jsonl, cases/short.jsonl and cases/records/.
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
from paravent.detect.training.prose import is_held_out
from paravent.evidence.evaluation import evaluate, is_hidden, mask_of
from paravent.evidence.evaluation_rates import Tally, written
from paravent.evidence.evaluation_set import ReferenceSet, read_reference
from paravent.finding import Finding
from paravent.policies.schema import Detectors

OTHER_SETS = ("popcorn-test", "fenec", "asq-phi", "echr")
HELD_OUT = Path(__file__).with_name("held_out.jsonl")
WHOLE_DOCUMENTS = ("letter", "nursing-note", "lab-report", "e-mail", "dictation")


class Benchmark:
    def __init__(self, data: Path, show_errors: bool) -> None:
        self.data = data
        self.show_errors = show_errors
        self.anonymizers = {name: Anonymizer(name) for name in ("hds", "strict")}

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

    def snippets(self, policy: Policy, title: str) -> dict[str, Any]:
        """Every masked word outside a label counts here, whatever the set leaves unlabelled."""
        reference = excusing(read_reference(self.data / "public/labelled/eds-pseudo.jsonl"), [])
        result = measure(reference, policy)
        row(f"{title}: direct identifiers hidden", result["recall"]["direct"])
        row(f"{title}: all spans hidden", result["recall"]["all"])
        row(f"{title}: other words masked", result["over_masking"])
        return result

    def prose(self) -> None:
        reference = read_reference(self.data / "public/prose/e3c.jsonl")
        unseen = [example for example in reference.examples if is_held_out(str(example.id))]
        reference = excusing(replace(reference, examples=unseen), ["DATE", "BIRTH_DATE", "AGE"])
        masked = measure(reference, Policy.load("hds"))["over_masking"]
        print(f"| prose left out of training: words masked | {written(masked, digits=2)} |")

    def short_cases(self) -> None:
        right = Tally()
        for line in (self.data / "cases/short.jsonl").read_text(encoding="utf-8").split("\n"):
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

    def records(self) -> None:
        direct, quasi, clinical = Tally(), Tally(), Tally()
        for labels, text, subject in self.documents():
            hds, strict = (
                self.anonymizers[name].anonymize(text, subject).findings for name in ("hds", "strict")
            )
            for tally, strings, wrong in (
                (direct, labels["direct"], left(text, hds, labels["direct"])),
                (quasi, labels["quasi"], left(text, strict, labels["quasi"])),
                (clinical, labels["must_keep"], lost(text, hds, labels["must_keep"])),
            ):
                tally.add(len(wrong), len(strings))
                self.explain(labels["path"], wrong)
        row("records: direct identifiers left", direct.rate())
        row("records, under strict: quasi-identifiers left", quasi.rate())
        row("records: clinical strings lost", clinical.rate())

    def reviews(self) -> None:
        held = Tally()
        with (
            tempfile.TemporaryDirectory() as folder,
            Gateway.open(Path(folder) / "data", policy="hds") as gateway,
        ):
            for labels, text, subject in self.documents():
                report = gateway.ingest([Document(text, id=labels["path"])], subject=subject)
                held.add(not report.indexed)
                self.explain(labels["path"], [] if report.indexed else ["not indexed"])
        row("records: documents sent to review or rejected", held.rate())

    def other_sets(self) -> None:
        for name in OTHER_SETS:
            if (path := self.data / f"public/labelled/{name}.jsonl").exists():
                result = measure(read_reference(path), Policy.load("hds"))
                row(f"{name}: direct identifiers hidden", result["recall"]["direct"])
                row(f"{name}: quasi-identifiers hidden", result["recall"]["quasi"])
                if result["over_masking"]["total"]:
                    row(f"{name}: other words masked", result["over_masking"])

    def documents(self) -> Iterator[tuple[dict[str, Any], str, Subject]]:
        folder = self.data / "cases/records"
        labels = json.loads((folder / "records.json").read_text(encoding="utf-8"))
        subjects = {
            each["id"]: Subject(
                each["id"], each["given_name"], each["family_name"], date.fromisoformat(each["birth_date"])
            )
            for each in labels["subjects"]
        }
        for document in labels["documents"]:
            yield document, (folder / document["path"]).read_bytes().decode(), subjects[document["subject"]]

    def explain(self, name: str, wrong: list[str]) -> None:
        if self.show_errors and wrong:
            print(f"    {name}: {wrong}")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--errors", action="store_true", help="print the strings of the cases that went wrong"
    )
    parser.add_argument("--write", action="store_true", help="renew the measurement that the package ships")
    arguments = parser.parse_args()

    benchmark, hds = Benchmark(arguments.data, arguments.errors), Policy.load("hds")
    print(f"{Detector(hds).method}\n\n| Measure | Rate (counts; 95 % interval) |\n|---|---|")
    benchmark.held_out()
    measurements = [
        benchmark.snippets(hds, "eds-pseudo"),
        benchmark.snippets(
            hds.model_copy(update={"detectors": Detectors(tagger=False)}), "eds-pseudo, rules alone"
        ),
    ]
    if arguments.write:
        MEASUREMENTS.write_text(json.dumps(measurements, indent=1) + "\n", encoding="utf-8")
    benchmark.prose()
    benchmark.short_cases()
    benchmark.records()
    benchmark.reviews()
    benchmark.other_sets()


if __name__ == "__main__":
    main()
