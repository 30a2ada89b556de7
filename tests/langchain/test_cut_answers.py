import json

import pytest
from langchain_core.documents import Document
from langchain_openai import ChatOpenAI

from paravent import Gateway
from paravent.errors import UnavailableError
from paravent.langchain import GuardedChatModel


@pytest.fixture
def model(scripted_llm):
    return ChatOpenAI(base_url=scripted_llm.url, model="scripted", api_key="unused")


@pytest.mark.parametrize("reason", ["length", "abort"])
async def test_a_guarded_model_marks_a_cut_answer_and_warns(gateway, model, scripted_llm, reason):
    guarded = GuardedChatModel(model, gateway)
    assert "complete" not in guarded.invoke("Dose ?").response_metadata
    scripted_llm.replies = [{"content": "Bisoprolol 2", "finish_reason": reason}]
    with pytest.warns(RuntimeWarning, match="cut short"):
        streamed = [chunk async for chunk in guarded.astream("Dose ?")]
        replies = [guarded.invoke("Dose ?"), await guarded.ainvoke("Dose ?"), streamed[-1]]
        replies.append(list(guarded.stream("Dose ?"))[-1])
    assert [reply.response_metadata["complete"] for reply in replies] == [False] * 4


def test_a_guarded_model_raises_for_an_empty_answer(gateway, model, scripted_llm):
    scripted_llm.replies, guarded = [""], GuardedChatModel(model, gateway)
    for call in (guarded.invoke, lambda question: list(guarded.stream(question))):
        with pytest.raises(UnavailableError, match="no answer"):
            call("Dose ?")


@pytest.mark.parametrize("by_address", [True, False])
def test_ask_says_whether_the_answer_is_whole(tmp_path, patient, model, scripted_llm, by_address):
    scripted_llm.replies = ["2,5 mg.", {"content": "2", "finish_reason": "error"}, ""]
    with Gateway.open(tmp_path / "data", llm=scripted_llm.url if by_address else model) as gateway:
        gateway.ingest([Document("Bisoprolol 2,5 mg.")], patient)
        assert [gateway.ask("Dose ?", patient).complete for _ in range(2)] == [True, False]
        with pytest.raises(UnavailableError, match="no answer"):
            gateway.ask("Dose ?", patient)


def test_the_command_says_so_too(paravent, tmp_path, patient, scripted_llm, monkeypatch):
    with Gateway.open(tmp_path / "data") as gateway:
        gateway.ingest([Document("Bisoprolol 2,5 mg.")], patient)
    monkeypatch.setenv("PARAVENT_LLM_URL", scripted_llm.url)
    scripted_llm.replies = [{"content": "2", "finish_reason": "length"}]
    (tmp_path / "turns.json").write_text(json.dumps([{"role": "user", "content": "Et Mme Vasseur ?"}]))
    asked = ("ask", "Dose ?", "--history", "turns.json", "--budget", 900)
    shown = paravent(*asked).out
    assert "cut short" in shown and f"Record: {patient.id}" in shown
    assert json.loads(paravent(*asked, "--json").out)["complete"] is False
    assert "not valid JSON" in paravent(*asked, "--filter", "{").err
