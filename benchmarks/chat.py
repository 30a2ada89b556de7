"""What the guard costs in a chat: a streamed answer against a whole one, and turn 400 against turn 4.

python -m benchmarks.chat
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from benchmarks.measuring import Ratio, header, in_turns, ms, row
from paravent import Gateway, Subject
from paravent.gateway import context_of
from paravent.langchain import GuardedChatModel
from paravent.server.chat.exchange import Exchange
from paravent.server.chat.request import ChatRequest
from paravent.services import IN_PROCESS, open_guard

ROUNDS = 9
PATIENT = Subject("7730512648", "Odile", "Vasseur")
LETTER = "Mme Odile Vasseur, vue le 12/03/2024 par le Dr Kerbrat, prend de l'apixaban 5 mg matin et soir."
ANSWERS = Path(__file__).with_name("held_out_answers.txt").read_text("utf-8").replace("\\n", " ").splitlines()
# Half of them carry an identifier.
QUESTIONS = (
    "Que prend Mme Vasseur pour sa tension ?",
    "Faut-il adapter la dose à la fonction rénale ?",
    "Et la créatinine du {day}/03/2024 ?",
    "Quels effets indésirables surveiller ?",
    "Qu'en pense le Dr Kerbrat ?",
    "Quand prévoir le prochain contrôle ?",
)


def conversation(turns: int, start: int) -> list[str]:
    """Returns so many questions, with the answers between them. `start` chooses the conversation."""
    said = []
    for turn in range(start, start + turns):
        said += QUESTIONS[turn % len(QUESTIONS)].format(day=turn % 28 + 1), ANSWERS[turn % len(ANSWERS)]
    return said[:-1]


def streaming(gateway: Gateway) -> None:
    def answer(number: int) -> str:
        return " ".join(ANSWERS[5 * number :])[:3300]

    def streamed(number: int) -> None:
        stream, text = open_guard(context_of(gateway), IN_PROCESS, PATIENT.id).stream(), answer(number)
        for start in range(0, len(text), 4):
            stream.feed(text[start : start + 4])
        stream.finish()

    def whole(number: int) -> None:
        open_guard(context_of(gateway), IN_PROCESS, PATIENT.id).receive(answer(number))

    seconds = in_turns({"streamed": streamed, "whole": whole}, ROUNDS)
    header("An answer of 3,300 characters", "Whole", "Streamed", "Ratio")
    row(
        "Guard",
        ms(seconds["whole"]),
        ms(seconds["streamed"]),
        Ratio.of(seconds["streamed"], seconds["whole"]),
    )


def long_chat(gateway: Gateway) -> None:
    context, model = (
        context_of(gateway),
        GuardedChatModel(FakeListChatModel(responses=["Oui."]), gateway, PATIENT.id),
    )

    def as_messages(said: list[str]) -> list[BaseMessage]:
        return [(HumanMessage, AIMessage)[place % 2](text) for place, text in enumerate(said)]

    def as_turns(said: list[str]) -> list[dict[str, str]]:
        return [
            {"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(said)
        ]

    def served(turns: Any, **fields: Any) -> None:
        request = ChatRequest(messages=turns, **fields)
        exchange = Exchange.open(context, object(), request, ask=not fields)  # type: ignore[arg-type]
        exchange.guard.receive("Oui.")

    doors: dict[str, tuple[Callable[[list[str]], Any], Callable[[Any], Any]]] = {
        "Guard alone": (list, lambda said: open_guard(context, IN_PROCESS, PATIENT.id).send(said)),
        "`GuardedChatModel`": (as_messages, model.invoke),
        "Server, given the subject": (as_turns, lambda turns: served(turns, subject=PATIENT.id)),
        "Server, finding the subject": (as_turns, served),
    }
    header("One turn, without the LLM", "4th", "400th", "Ratio")
    for number, (name, (shaped, ask)) in enumerate(doors.items()):
        # The long conversation gains a turn in each round, and each short one is new.
        early = [shaped(conversation(4, 6 * each)) for each in range(ROUNDS + 1)]
        late = [shaped(conversation(399 + each, number)) for each in range(ROUNDS + 1)]
        sides = {"early": lambda at: ask(early[at]), "late": lambda at: ask(late[at])}  # noqa: B023 - used at once
        seconds = in_turns(sides, ROUNDS)
        row(name, ms(seconds["early"]), ms(seconds["late"]), Ratio.of(seconds["late"], seconds["early"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Gateway.open(Path(folder, "data")) as gateway:
        gateway.ingest([Document(LETTER)], PATIENT)
        streaming(gateway)
        long_chat(gateway)


if __name__ == "__main__":
    main()
