import json
import re

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from typer.testing import CliRunner

from paravent import BlockedError, Gateway
from paravent.cli.app import app
from paravent.errors import PermissionDeniedError, UnavailableError, UnknownSubjectError
from tests.guard.records import (
    DOCTOR,
    NEIGHBOUR,
    NEIGHBOURS_LETTER,
    NIR,
    erase,
    filled_gateway,
    history,
    leaks,
)

RESTORED = {"reidentify": True, "reason": "consultation"}


@pytest.fixture
def asking(tmp_path, patient, scripted_llm):
    with filled_gateway(tmp_path, patient, llm=scripted_llm.url) as gateway:
        gateway.ingest([NEIGHBOURS_LETTER], subject=NEIGHBOUR)
        yield gateway


def aliases(document):
    return set(re.findall(r"[A-Z]+_\d+", document.page_content + str(document.metadata)))


def test_a_question_by_name_is_answered_from_that_record_alone(asking, scripted_llm):
    scripted_llm.replies = ["[PERSONNE_001] prend de l'apixaban."]
    answer = asking.ask("Quel anticoagulant prend Mme Vasseur ?")
    assert (answer.text, answer.generated) == ("[PERSONNE_001] prend de l'apixaban.", True)
    assert [source.metadata["source"] for source in answer.sources] == ["lettre.txt"]
    assert answer.prompt == scripted_llm.requests[0]["messages"]
    assert "apixaban" in scripted_llm.received
    assert "warfarine" not in scripted_llm.received
    assert leaks(scripted_llm.received) == []


def test_only_an_allowed_caller_gets_the_names_back(asking, patient, scripted_llm):
    scripted_llm.replies = ["[PERSONNE_001] a vu le Dr [PERSONNE_002]."]
    with pytest.raises(PermissionDeniedError):
        asking.ask("Qui ?", patient.id, **RESTORED)
    assert scripted_llm.requests == []
    answer = asking.as_caller(DOCTOR).ask("Qui ?", patient.id, **RESTORED)
    assert answer.text == "Odile Vasseur a vu le Dr Paul Kerbrat."
    assert leaks([answer, answer.sources, answer.prompt]) == []


def test_a_leaking_answer_is_blocked_and_audited(asking, patient, scripted_llm):
    scripted_llm.replies = [f"Son numéro est {NIR}."]
    with pytest.raises(BlockedError) as raised:
        asking.ask("Son numéro ?", patient.id)
    expected = 'Blocked: the answer carries 1 FR_NIR (characters 15-36); policy "hds", rule guard.output.'
    assert str(raised.value) == expected
    assert history(asking, patient, "guard.blocked")[0]["details"]["reason"] == expected


def test_a_subject_erased_while_the_model_writes_gets_no_answer(asking, patient, scripted_llm):
    def erase_then_answer(handler):
        erase(asking, patient)
        handler.answer(200, json.dumps({"choices": [{"message": {"content": "Apixaban."}}]}).encode())

    scripted_llm.replies = [erase_then_answer]
    with pytest.raises(UnknownSubjectError):
        asking.ask("Quel anticoagulant ?", patient.id)


def test_with_no_llm_it_gives_passages_and_says_so(tmp_path, patient):
    with filled_gateway(tmp_path, patient) as gateway:
        answer = gateway.ask("Quel anticoagulant ?", patient.id)
    assert not answer.generated
    assert answer.text.startswith("No LLM is configured")
    assert "apixaban" in answer.text


def test_an_empty_record_is_not_put_to_the_model(asking, scripted_llm):
    asking.ingest([], subject="new-1")
    answer = asking.ask("Quel anticoagulant ?", "new-1")
    assert (answer.generated, answer.sources, scripted_llm.requests) == (False, [], [])


def test_the_llm_may_be_a_langchain_model(tmp_path, patient):
    with filled_gateway(tmp_path, patient, llm=FakeListChatModel(responses=["De l'apixaban."])) as gateway:
        assert gateway.ask("Quel anticoagulant ?", patient.id).text == "De l'apixaban."
    with Gateway.open(tmp_path / "filled", llm=FakeListChatModel(responses=[])) as gateway:  # noqa: SIM117
        with pytest.raises(UnavailableError, match="IndexError"):
            gateway.ask("Quel anticoagulant ?", patient.id)


def test_an_endpoint_outside_the_perimeter_gets_nothing(tmp_path, patient, policy_with, scripted_llm):
    policy = policy_with(f"recipients: {{cloud: {{url: '{scripted_llm.url}', perimeter: outside}}}}")
    with filled_gateway(tmp_path, patient, policy, llm=scripted_llm.url) as gateway:  # noqa: SIM117
        with pytest.raises(BlockedError, match="outside the perimeter"):
            gateway.ask("Quel anticoagulant ?", patient.id)
    assert scripted_llm.requests == []


def test_a_cohort_never_shares_an_alias_and_each_is_restored_to_its_own(asking, patient, scripted_llm):
    doctor = asking.as_caller(DOCTOR)
    with pytest.raises(PermissionDeniedError):
        asking.ask("Qui est anticoagulé ?", cohort=True)
    found = {each.metadata["source"]: each for each in doctor.search("anticoagulant", cohort=True)}
    hers, his = found["lettre.txt"], found["courrier.txt"]
    assert aliases(hers)
    assert not aliases(hers) & aliases(his)
    assert his.metadata["medecin"] in his.page_content
    assert doctor.search("warfarine", cohort=[NEIGHBOUR.id]) == [his]

    she, he = (re.search(r"\[PERSONNE_\d+\]", each.page_content)[0] for each in (hers, his))
    scripted_llm.replies = [f"{she} : apixaban. {he}, dossier {his.metadata['subject_alias']} : warfarine."]
    answer = doctor.ask("Comparer Mme Vasseur et Marcel Trouillard.", cohort=True, **RESTORED)
    assert answer.text == "Odile Vasseur : apixaban. Marcel Trouillard, dossier 5519047732 : warfarine."
    assert answer.prompt[-1]["content"].endswith(f"Comparer Mme {she} et {he}.")
    assert all(history(asking, subject, "reidentify") for subject in (patient, NEIGHBOUR))
    assert asking._context.store.audit.counts()["search.cohort"] == 3


def test_a_guidelines_author_is_not_taken_for_the_patient(asking, patient):
    asking.ingest([Document("Protocole du Pr Abgrall : anticoagulant à vie.")], reference=True)
    first, second = asking.search("anticoagulant", patient.id, reference=True)
    assert aliases(first)
    assert aliases(second)
    assert not aliases(first) & aliases(second)


def test_the_command_prints_the_answer_and_its_sources(tmp_path, patient, scripted_llm, monkeypatch):
    with filled_gateway(tmp_path, patient):
        monkeypatch.setenv("PARAVENT_LLM_URL", scripted_llm.url)
    scripted_llm.replies = ["[PERSONNE_001] : apixaban [1]."]
    command = ["ask", "Que prend Mme Vasseur ?", "--data", str(tmp_path / "filled")]
    printed = CliRunner().invoke(app, command).stdout
    assert printed.startswith(f"[PERSONNE_001] : apixaban [1].\n\nRecord: {patient.id}\n")
    assert re.search(r"\nSources:\n\[1\] lettre.txt, Document \[DATE_001 J\+\d+\]\n\Z", printed)
    restored = CliRunner().invoke(app, [*command, "--json", "--reidentify", "--reason", "consultation"])
    assert json.loads(restored.stdout)["text"] == "Odile Vasseur : apixaban [1]."
