import json

import pytest

from paravent.connectors.llm import ChatClient
from paravent.detect.detector import Detector
from paravent.errors import ConfigurationError, DetectionError
from paravent.settings import Settings
from tests.detect.sentences import marked

TEXT = "Le transit est repris. Le Dr Lam a vu le Grand Zouzou hier."


@pytest.fixture
def policy(policy_with):
    return policy_with("detectors: {tagger: false, llm: true}")


@pytest.fixture
def reading(policy, monkeypatch, closed_port):
    """A detector whose LLM gives this answer, and what the LLM was sent."""

    def script(answer):
        sent = []
        monkeypatch.setattr(ChatClient, "complete", lambda _, messages: sent.append(messages[1]) or answer)
        return Detector(policy, Settings(llm_url=f"http://127.0.0.1:{closed_port}/v1")), sent

    return script


def test_it_reads_only_the_doubtful_passage_and_adds_what_is_really_there(reading):
    found = [{"text": "Grand Zouzou", "type": "person"}, {"text": "Inventé", "type": "PERSON"}]
    detector, sent = reading(f"```json\n{json.dumps({'found': found})}\n```")
    hidden = marked(TEXT, detector.find(TEXT))
    assert hidden == "Le transit est repris. Le Dr [Lam](PERSON) a vu le [Grand Zouzou](PERSON) hier."
    assert len(sent) == 1
    assert "transit" not in sent[0]["content"]


@pytest.mark.parametrize("found", [[], [{"text": "Dr Lam", "type": "PROFESSION"}]])
def test_it_cannot_remove_a_finding(reading, found):
    detector, _ = reading(json.dumps({"found": found}))
    assert "[Lam](PERSON)" in marked(TEXT, detector.find(TEXT))


def test_a_text_without_doubt_is_not_sent(reading):
    detector, sent = reading("")
    assert len(detector.find("Le Dr Lam a vu le patient.")) == 1
    assert sent == []


def test_an_unreadable_answer_stops_the_text(reading):
    detector, _ = reading("Zouzou est un nom.")
    with pytest.raises(DetectionError, match="not the JSON") as raised:
        detector.find(TEXT)
    assert "Zouzou" not in str(raised.value)


def test_an_unreachable_llm_stops_the_text(policy, closed_port):
    detector = Detector(policy, Settings(llm_url=f"http://127.0.0.1:{closed_port}/v1", llm_model="any"))
    with pytest.raises(DetectionError, match="LLM reader failed"):
        detector.find(TEXT)


def test_an_endpoint_outside_the_perimeter_is_refused_even_if_it_may_have_pseudonymised_text(
    policy_with, closed_port
):
    url = f"http://127.0.0.1:{closed_port}/v1"
    recipient = f"{{url: '{url}', perimeter: outside, allow_pseudonymised: true}}"
    policy = policy_with(f"detectors: {{llm: true}}\nrecipients: {{cloud: {recipient}}}")
    with pytest.raises(ConfigurationError, match="outside the perimeter"):
        Detector(policy, Settings(llm_url=url))
