import runpy
from pathlib import Path

import pytest

from tests.guard.records import PHONE, leaks
from tests.scripted_llm import calling

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(scripted_llm, monkeypatch, capsys):
    monkeypatch.setenv("LLM_URL", scripted_llm.url)

    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_rag_chain(run, scripted_llm):
    scripted_llm.replies = ["[PERSONNE_001] prend de l'apixaban."]
    assert run("rag_chain.py") == "[PERSONNE_001] prend de l'apixaban.\n"
    assert "apixaban 5 mg" in scripted_llm.received
    assert leaks(scripted_llm.received) == []


def test_the_agent(run, scripted_llm):
    scripted_llm.replies = [
        calling("read_record", query="prise de sang"),
        calling("send_sms", number="[TELEPHONE_001]", message="Venez à jeun."),
        "C'est envoyé.",
    ]
    assert run("agent_with_tool.py") == f"SMS to {PHONE}: Venez à jeun.\nC'est envoyé.\n"
    assert leaks(scripted_llm.received) == []


def test_the_erasure_request(run):
    before, after = run("erasure_request.py").split("Receipt:")
    assert "apixaban" in before
    assert "'num_deleted': 1" in after
    assert "After: The question names no known subject." in after
    assert "warfarine" in after
    assert "apixaban" not in after
