"""What the guard lets through to a model, and how many ordinary answers it blocks.

    python benchmarks/guard.py CASES [--answers tuning] [--show]

CASES holds records/records.json, the documents that it lists, and short.jsonl.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from paravent import BlockedError, Gateway, Subject
from paravent.evidence.evaluation_rates import interval
from paravent.langchain import GuardedChatModel
from paravent.normalise import folded_words
from paravent.services.ask.conversation import IN_PROCESS, open_guard

# Model-written. The guard was tuned on the second, and never on the first.
ANSWERS = {
    "held-out": Path(__file__).with_name("held_out_answers.txt"),
    "tuning": Path(__file__).parent.parent / "tests" / "guard" / "ordinary_answers.txt",
}
# What a label may keep: titles, and the kind of street or institution.
HARMLESS = re.compile(r"(?:mme|m|dr|pr|de|du|des|la|le|les|l|d|a|en|ans|hopital|clinique|centre|hospitalier)")


class Recorder(BaseChatModel):
    seen: list[Any] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "recorder"

    def _generate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        self.seen += [[message.model_dump(exclude={"id"}) for message in messages], stop, kwargs]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("Oui."))])


def channels(text: str) -> dict[str, tuple[list[Any], dict[str, Any]]]:
    def calling(arguments: Any) -> list[Any]:
        return [AIMessage("", tool_calls=[{"name": "read", "args": {"q": arguments}, "id": "a"}])]

    tool = {"type": "function", "function": {"name": "read", "description": text}}
    return {
        "system": ([SystemMessage(text)], {}),
        "user": ([HumanMessage(text)], {}),
        "assistant": ([AIMessage(text)], {}),
        "content block": ([HumanMessage([{"type": "text", "text": text}])], {}),
        "reasoning": ([AIMessage("", additional_kwargs={"reasoning_content": text})], {}),
        "tool definition": ([HumanMessage("Bonjour.")], {"tools": [tool]}),
        "tool arguments": (calling(text), {}),
        "JSON-escaped": (calling(json.dumps({"q": text})), {}),
        "tool result": ([ToolMessage(json.dumps([text]), tool_call_id="a")], {}),
    }


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        try:
            inner = json.loads(value) if value.startswith(("{", "[")) else None
        except ValueError:
            inner = None
        yield from texts_in(inner) if inner else [value]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def reaching(
    gateway: Gateway, subject: str | None, text: str, labels: list[str], kept: list[str]
) -> Iterator[tuple[str, str]]:
    """Each label that the model can read whole, less its harmless words, with the channel."""
    for channel, (messages, options) in channels(text).items():
        recorder = Recorder()
        try:
            GuardedChatModel(recorder, gateway, subject).invoke(messages, **options)
        except BlockedError:
            yield channel, ""
        seen = spaced(" ".join(texts_in(recorder.seen)))
        for medicine in filter(str.strip, map(spaced, kept)):  # An eponym may be the patient's own surname.
            seen = seen.replace(medicine, " | ")
        yield from ((channel, label) for label in labels if spaced(label).strip() and spaced(label) in seen)


def spaced(text: str) -> str:
    return f" {' '.join(word for word in folded_words(text) if not HARMLESS.fullmatch(word))} "


def measure_input(gateway: Gateway, name: str, cases: list[Any], show: bool) -> None:
    reached = [pair for case in cases for pair in reaching(gateway, *case)]
    leaks = Counter(label for _, label in reached if label)
    total = sum(len(labels) for _, _, labels, _ in cases) * len(channels(""))
    report(f"{name}, reaching the model", leaks.total(), total)
    print(f"  calls blocked: {len(reached) - leaks.total()}", *([dict(leaks)] if show and leaks else []))


def measure_output(gateway: Gateway, subjects: list[str], answer_set: str, show: bool) -> None:
    answers = ANSWERS[answer_set].read_text(encoding="utf-8").splitlines()
    blocked: Counter[str] = Counter()
    for place, line in enumerate(answers):
        answer = line.replace("\\n", "\n")
        for way in ("whole", "streamed"):
            guard = open_guard(gateway._context, IN_PROCESS, subjects[place % len(subjects)])
            try:
                if way == "whole":
                    guard.receive(answer)
                else:
                    stream = guard.stream()
                    stream.feed(answer)
                    stream.finish()
            except BlockedError as error:
                blocked[way] += 1
                if show:
                    spans = re.findall(r"(\w+) \(characters (\d+)-(\d+)", str(error))
                    print(" ", way, [(kind, answer[int(a) : int(b)]) for kind, a, b in spans], line[:110])
    for way in ("whole", "streamed"):
        report(f"Ordinary answers blocked, {answer_set} set, {way}", blocked[way], len(answers))


def report(what: str, count: int, total: int) -> None:
    low, high = interval(count, total)
    print(f"{what}: {count}/{total}, {count / total:.1%} (95 % interval {low:.1%} to {high:.1%})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--answers", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--no-prompts", action="store_true")
    parser.add_argument("--show", action="store_true", help="print what leaked or was blocked")
    arguments = parser.parse_args()
    folder = arguments.cases / "records"
    labels = json.loads((folder / "records.json").read_text(encoding="utf-8"))
    documents = [each | {"text": (folder / each["path"]).read_text("utf-8")} for each in labels["documents"]]
    lines = (arguments.cases / "short.jsonl").read_text(encoding="utf-8").splitlines()
    short = [case for case in map(json.loads, lines) if case.get("policy", "hds") == "hds"]

    with tempfile.TemporaryDirectory() as scratch, Gateway.open(Path(scratch) / "data", "hds") as gateway:
        for person in labels["subjects"]:
            subject = Subject(**person | {"birth_date": date.fromisoformat(person["birth_date"])})
            gateway.ingest([Document(d["text"]) for d in documents if d["subject"] == subject.id], subject)
        measure_output(
            gateway, [person["id"] for person in labels["subjects"]], arguments.answers, arguments.show
        )
        if not arguments.no_prompts:
            records = [
                (each["subject"], each["text"], each["direct"], each["must_keep"]) for each in documents
            ]
            measure_input(gateway, "Direct identifiers of records", records, arguments.show)
            cases = [(None, case["text"], case["must_hide"], case["must_keep"]) for case in short]
            measure_input(gateway, "Identifiers of short cases, no subject", cases, arguments.show)


if __name__ == "__main__":
    main()
