from langchain_openai import ChatOpenAI

from paravent.langchain import GuardedChatModel
from tests.guard.records import filled_gateway, leaks


def test_a_real_model_answers_through_ask(tmp_path, patient, real_llm, monkeypatch):
    monkeypatch.setenv("PARAVENT_LLM_MODEL", real_llm.model)
    monkeypatch.setenv("PARAVENT_LLM_MAX_TOKENS", "8")
    with filled_gateway(tmp_path, patient, llm=real_llm.url) as gateway:
        answer = gateway.ask("Quel anticoagulant prend Mme Vasseur ?")
    assert answer.generated
    assert answer.text.strip()
    assert leaks([answer.text, answer.prompt]) == []


def test_a_real_model_answers_through_the_wrapper(filled, patient, real_llm):
    # This server reads max_tokens, which ChatOpenAI would rename.
    options = {"temperature": 0, "extra_body": {"max_tokens": 8}}
    real = ChatOpenAI(base_url=real_llm.url, model=real_llm.model, api_key="unused", **options)
    model = GuardedChatModel(real, filled, subject=patient.id)
    question = "Odile Vasseur has a fever. What should she drink?"
    answer = model.invoke(question).text
    assert answer.strip()
    assert "".join(chunk.text for chunk in model.stream(question)).strip() == answer.strip()
