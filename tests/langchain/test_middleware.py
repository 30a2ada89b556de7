import re

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from paravent import BlockedError
from paravent.errors import IntegrityError, PermissionDeniedError, UnknownSubjectError
from paravent.langchain import ParaventMiddleware
from tests.guard.records import DOCTOR, LOADED, NEIGHBOUR, NIR, PHONE, erase, filled_gateway, leaks
from tests.guard.test_stream import CLEAN
from tests.langchain.doubles import Recorder, openai_at
from tests.langchain.test_chat import Summary
from tests.scripted_llm import calling

THREAD = {"configurable": {"thread_id": "1"}}
SON = "07 55 53 12 98"


class Caller(Recorder):
    """It looks a number up, texts that number and one that it was never shown, and concludes."""

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        step = sum(message.type == "tool" for message in messages)
        number = re.findall(r"\[TELEPHONE_\d+\]", str(messages[-1].content))
        calls = [
            {"name": "directory", "args": {"name": "[PERSONNE_001]"}, "id": "a"},
            {"name": "sms", "args": {"numbers": [*number, "[TELEPHONE_001]"]}, "id": "b"},
        ]
        self.replies = [
            AIMessage("", tool_calls=[calls[step]]) if step < 2 else "[PERSONNE_001] est prévenue."
        ]
        return super()._generate(messages, stop, run_manager, **kwargs)


@pytest.mark.parametrize("is_async", [False, True])
async def test_real_values_reach_the_listed_tool_and_no_checkpoint(tmp_path, patient, policy_with, is_async):
    got = []

    @tool
    def directory(name: str) -> str:
        """Cherche un contact."""
        got.append(name)
        return f"Son fils, M. Quennehen : {SON}"

    @tool
    def sms(numbers: list[str]) -> str:
        """Envoie un SMS."""
        got.append(numbers)
        return f"Envoyé au {numbers[0]}."

    with filled_gateway(tmp_path, patient, policy_with("guard: {real_value_tools: [sms]}")) as gateway:
        model, saver, paravent = Caller(), InMemorySaver(), ParaventMiddleware(gateway, patient.id)
        agent = create_agent(model, [directory, sms], middleware=[paravent], checkpointer=saver)
        question = {"messages": paravent.protect("Préviens le fils de Mme Vasseur.")}
        result = await agent.ainvoke(question, THREAD) if is_async else agent.invoke(question, THREAD)
        assert got == ["[PERSONNE_001]", [SON, "[TELEPHONE_001]"]]
        assert result["messages"][-1].content == "[PERSONNE_001] est prévenue."
        assert [message.name for message in result["messages"] if message.type == "tool"] == [
            "directory",
            "sms",
        ]
        kept = str([list(saver.list(None)), model.calls])
        assert "[TELEPHONE_" in kept
        assert leaks(kept) == []
        assert SON not in kept

        with pytest.raises(IntegrityError, match="another subject"):
            ParaventMiddleware(gateway, NEIGHBOUR).protect(result["messages"])
        erase(gateway, patient)
        with pytest.raises(UnknownSubjectError):
            agent.invoke({"messages": "Et ensuite ?"}, THREAD)


def test_the_system_prompt_and_a_clear_question_are_guarded_and_the_answer_restored(filled, patient):
    model = Recorder(replies=["Appelez le [TELEPHONE_001]."])
    paravent = ParaventMiddleware(
        filled.as_caller(DOCTOR), patient.id, reidentify=True, reason="consultation"
    )
    result = create_agent(model, system_prompt=LOADED, middleware=[paravent]).invoke({"messages": LOADED})
    assert result["messages"][-1].content == f"Appelez le {PHONE}."
    assert leaks(model.calls) == []


def test_an_agents_token_stream_is_filtered(gateway, scripted_llm):
    scripted_llm.replies = [f"{CLEAN * 2}NIR {NIR}. {CLEAN}"]
    agent = create_agent(openai_at(scripted_llm), middleware=[ParaventMiddleware(gateway)])
    shown = []
    with pytest.raises(BlockedError):
        shown.extend(
            chunk.text for chunk, _ in agent.stream({"messages": "Bonjour."}, stream_mode="messages")
        )
    assert len(shown) > 1
    assert f"{CLEAN * 2}NIR ".startswith("".join(shown))


def test_an_agent_gives_structured_output(filled, patient, scripted_llm):
    scripted_llm.replies = [calling("Summary", patient="[PERSONNE_001]", traitement="apixaban")]
    middleware = [ParaventMiddleware(filled, patient.id)]
    agent = create_agent(openai_at(scripted_llm), response_format=Summary, middleware=middleware)
    assert agent.invoke({"messages": LOADED})["structured_response"].patient == "[PERSONNE_001]"
    assert leaks(scripted_llm.received) == []


def test_every_message_of_a_tools_command_is_pseudonymised(filled, patient):
    @tool
    def lire() -> Command:
        """Lit le dossier."""
        result = {"role": "tool", "content": LOADED, "tool_call_id": "a"}
        return Command(update={"messages": [result, ("user", LOADED)]})

    model = Recorder(replies=[AIMessage("", tool_calls=[{"name": "lire", "args": {}, "id": "a"}]), "Oui."])
    agent = create_agent(model, [lire], middleware=[ParaventMiddleware(filled, patient.id)])
    messages = agent.invoke({"messages": "Bonjour."})["messages"]
    assert sum("[PERSONNE_001]" in message.text for message in messages) == 2
    assert leaks(messages) == []


def test_names_are_restored_at_display_alone(filled, patient):
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    middleware = ParaventMiddleware(filled.as_caller(DOCTOR), patient.id)
    [asked] = middleware.protect("Mme Vasseur a-t-elle vu le Dr Quennehen ?")
    model = Recorder(replies=[f"{asked.text} Non, [PERSONNE_002]."])  # The record's doctor, who was not sent.
    agent = create_agent(model, middleware=[middleware], checkpointer=saver)
    agent.invoke({"messages": [asked]}, thread)
    answer = agent.get_state(thread).values["messages"][-1]
    assert middleware.display(answer, "soins").endswith(
        "Vasseur a-t-elle vu le Dr Quennehen ? Non, [PERSONNE_002]."
    )
    assert "Quennehen" in middleware.display(asked, "soins")
    assert leaks([list(saver.list(thread)), answer]) == []
    with pytest.raises(PermissionDeniedError):
        ParaventMiddleware(filled, patient.id).display(answer, "soins")
