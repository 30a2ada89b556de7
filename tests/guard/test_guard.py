import json
import re
import threading

import pytest
from hypothesis import given, settings, strategies as st
from langchain_core.documents import Document

from paravent import BlockedError
from paravent.errors import DetectionError, InputError, PermissionDeniedError, UnknownSubjectError
from paravent.guard.fragments import MAX_CHARACTERS, fragments_of, readable, with_texts
from paravent.policies.schema import Recipient
from tests.guard.records import (
    DOCTOR,
    LOADED,
    NEIGHBOUR,
    NIR,
    PHONE,
    erase,
    filled_gateway,
    guard_of,
    history,
    leaks,
    restoring_guard,
)


def alias_in(text, label="PERSONNE"):
    return re.findall(rf"\[{label}_\d+\]", text)[-1]


def test_a_prompt_gets_the_aliases_of_the_index(filled, patient):
    [passage] = filled.search("anticoagulant", patient.id)
    sent = guard_of(filled, patient.id).send(f"Mme VASSEUR a vu le Dr Kerbrat. Rappeler au {PHONE}.")
    assert sent == "Mme [PERSONNE_001] a vu le Dr [PERSONNE_002]. Rappeler au [TELEPHONE_001]."
    assert "Dr [PERSONNE_002]" in passage.page_content


def test_no_shape_of_json_lets_an_identifier_through(filled, patient):
    shapes = [
        {"note": [{"texte": LOADED}]},
        {"Mme Vasseur": 1, "dossier_vasseur": 2},
        {"ipp": 7730512648},
        json.dumps({"a": json.dumps({"b": "Patiente :\nVasseur Odile"})}),
        'Résultat : {"a": "patiente\\nVasseur\\tOdile"} (tronqué',
        '{"a": "Mme Vasseur", "a": "rien"}',
        '"Mme V\\u0061sseur"',
        {"nom": "Quennehen"},
    ]
    for shape in shapes:
        assert leaks(shape)
        assert leaks(guard_of(filled, patient.id).send(shape)) == []


@pytest.mark.parametrize(
    ("written", "secret"),
    [
        (repr([Document("Vu M.\xa0Trouillard ce jour.")]), "Trouillard"),
        (repr({"texte": "Vu M. Trouil\xadlard ce jour."}), "lard"),
        (repr({"texte": "Rappeler au " + PHONE.replace(" ", "\xa0")}), "98"),
        ("Résultat : " + json.dumps(json.dumps({"texte": "Vu le Dr Bérénice Quennehen"})), "nice"),
        (r"Voir D:\dossiers\trouillard.pdf", "rouillard"),
    ],
)
def test_a_backslash_hides_no_identifier_either_way(gateway, written, secret):
    gateway.ingest([], subject=NEIGHBOUR)
    assert secret not in re.sub(r"_\d+\]", "", guard_of(gateway, NEIGHBOUR.id).send(written))
    with pytest.raises(BlockedError):
        guard_of(gateway, NEIGHBOUR.id).receive(written)


def test_the_longest_run_of_backslashes_is_read_in_one_pass():
    run = "\\" * MAX_CHARACTERS
    assert readable(run) == run
    assert readable(run + "n") == " " * len(run) + "\n"


def test_clean_json_comes_through_untouched(filled, patient):
    value = {"dose": 2.5, "plaquettes": 245000, "ok": True, "texte": '{ "inr":2.10 }', "suite": [None, ""]}
    assert guard_of(filled, patient.id).send(value) == value


def test_an_english_tool_definition_comes_through_untouched(filled, patient):
    names = ["query", "max_results", "lang", "start_date"]
    fields = {name: {"title": name.replace("_", " ").title(), "type": "string"} for name in names}
    tool = {
        "name": "web_search",
        "description": "Search for information.",
        "parameters": {"properties": fields},
    }
    guard = guard_of(filled, patient.id)
    assert guard.send(tool, schema=True) == tool
    assert guard.receive({"query": "apixaban", "max_results": 3})
    named = {"odile_vasseur": {"title": "Odile Vasseur", "description": "Vasseur a un dossier."}}
    assert leaks(guard.send(named, schema=True)) == []


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner) | inner.map(json.dumps),
    max_leaves=8,
)


@settings(max_examples=100)
@given(_JSON)
def test_fragments_go_back_where_they_came_from(value):
    assert with_texts(value, [fragment.text for fragment in fragments_of(value)]) == value


def test_what_cannot_be_read_or_is_too_much_is_refused(gateway):
    deep = []
    for _ in range(40):
        deep = [deep]
    with pytest.raises(BlockedError, match="cannot read"):
        guard_of(gateway).send({"scan": b"..."})
    for value in (deep, json.dumps(deep), "a" * (MAX_CHARACTERS + 1)):
        with pytest.raises(InputError):
            guard_of(gateway).send(value)


@pytest.mark.parametrize("has_subject", [True, False])
def test_an_alias_that_a_prompt_adds_is_the_same_at_every_turn(filled, patient, has_subject):
    subject = patient.id if has_subject else None
    first = "Que pense le Dr Quennehen ?"
    [before] = guard_of(filled, subject).send([first])
    longer = guard_of(filled, subject).send([first, "Et le Dr Loïc Quennehen ? Et le Dr Abgrall ?"])
    trimmed = guard_of(filled, subject).send(["Et le Dr Abgrall ?", first])
    assert before == longer[0] == trimmed[1] != first
    assert alias_in(longer[1]) == alias_in(trimmed[0]) != alias_in(before)


def test_a_later_ingest_never_takes_the_number_of_a_prompts_alias(filled, patient):
    alias = alias_in(guard_of(filled, patient.id).send("Que pense le Dr Quennehen ?"))
    filled.ingest([Document("Avis du Dr Abgrall, puis du Dr Le Bihan.")], subject=patient)
    guard = restoring_guard(filled, patient.id)
    guard.send(f"Selon {alias}, tout va bien.")
    assert guard.restore(alias) == alias
    guard.send("Que pense le Dr Quennehen ?")
    assert guard.restore(alias) == "Quennehen"


def test_only_the_aliases_that_were_sent_are_restored_however_they_are_written(filled, patient):
    guard = restoring_guard(filled, patient.id)
    guard.send("Que prend Mme Vasseur ?")
    answer = guard.receive(
        "[personne_001], (PERSONNE_001), PERSONNE\\_001 ; [PERSONNE_002], [TELEPHONE_001]."
    )
    assert (
        guard.restore(answer)
        == "Odile Vasseur, Odile Vasseur, Odile Vasseur ; [PERSONNE_002], [TELEPHONE_001]."
    )
    [event] = history(filled, patient, "reidentify")
    assert (event["actor"], event["details"]["reason"]) == (DOCTOR.name, "consultation")
    assert leaks(event) == []


def test_restoring_needs_the_permission_a_reason_and_a_live_subject(filled, patient):
    plain = guard_of(filled.as_caller(DOCTOR), patient.id)
    assert plain.restore(plain.send("Mme Vasseur")) == "Mme [PERSONNE_001]"
    with pytest.raises(PermissionDeniedError):
        guard_of(filled, patient.id, reidentify=True, reason="consultation")
    with pytest.raises(InputError, match="reason"):
        guard_of(filled.as_caller(DOCTOR), patient.id, reidentify=True, reason=" ")
    guard = restoring_guard(filled, patient.id)
    sent = guard.send("Mme Vasseur")
    erase(filled, patient)
    with pytest.raises(UnknownSubjectError):
        guard.restore(sent)


def test_a_recipient_gets_what_the_policy_allows(gateway):
    with pytest.raises(BlockedError, match="outside the perimeter"):
        guard_of(gateway, recipient=Recipient())
    assert leaks(guard_of(gateway, recipient=Recipient(allow_pseudonymised=True)).send(LOADED)) == []
    fussy = guard_of(gateway, recipient=Recipient(perimeter="inside", identifiers="block"))
    assert fussy.send("Que prend [PERSONNE_001] ?")
    with pytest.raises(BlockedError, match=r"1 PHONE .* rule guard\.input"):
        fussy.send(f"Appeler le {PHONE}")


def test_the_verifier_stops_what_a_blind_detector_lets_through(filled, patient, monkeypatch):
    monkeypatch.setattr(filled._context.models.pseudonymiser.detector, "find", lambda *_, **__: [])
    assert leaks(guard_of(filled, patient.id).send("Avis du Dr Quennehen.")) == []
    with pytest.raises(BlockedError, match="still carries"):
        guard_of(filled, patient.id).send(LOADED)
    with pytest.raises(BlockedError, match="FR_NIR"):
        guard_of(filled, patient.id).receive(f"NIR {NIR}")


@pytest.mark.parametrize("fault", ["raises", "hangs"])
def test_a_failing_detector_blocks_both_ways(tmp_path, patient, policy_with, monkeypatch, fault):
    released = threading.Event()

    def find(text, *_):
        if fault == "raises":
            raise RuntimeError(text)
        released.wait(60)

    with filled_gateway(tmp_path, patient, policy_with("guard: {timeout_seconds: 0.2}")) as gateway:
        monkeypatch.setattr(gateway._context.models.pseudonymiser.detector, "find", find)
        guard = guard_of(gateway, patient.id)
        for step in (guard.send, guard.receive, lambda text: guard.stream().feed(text * 9)):
            with pytest.raises(DetectionError) as raised:
                step(LOADED)
            assert leaks([raised.value, raised.value.__context__]) == []
        assert len(history(gateway, patient, "guard.blocked")) == 3
    released.set()


def test_a_policy_may_mask_the_answer_and_check_still_raises(tmp_path, patient, policy_with):
    with filled_gateway(tmp_path, patient, policy_with("guard: {output: mask}")) as gateway:
        answer = {"texte": f"Appelez le {PHONE} demain.", "dose": 5}
        assert guard_of(gateway).receive(answer) == {"texte": "Appelez le [REDACT] demain.", "dose": 5}
        with pytest.raises(BlockedError):
            gateway.check(answer["texte"])


def test_only_the_policys_tools_get_real_values(tmp_path, patient, policy_with):
    with filled_gateway(tmp_path, patient, policy_with("guard: {real_value_tools: [sms]}")) as gateway:
        guard = guard_of(gateway.as_caller(DOCTOR), patient.id)
        arguments = guard.send({"numero": PHONE})
        assert guard.tool_arguments("web", arguments) == {"numero": "[TELEPHONE_001]"}
        assert guard.tool_arguments("sms", arguments) == {"numero": PHONE}
        assert history(gateway, patient, "reidentify")[0]["details"]["tool"] == "sms"
        with pytest.raises(PermissionDeniedError):
            guard_of(gateway, patient.id).tool_arguments("sms", arguments)


def test_a_trial_in_capitals_does_not_block_an_answer(filled, patient):
    answer = "ISCHEMIA n'a pas montré de bénéfice."
    assert guard_of(filled, patient.id).receive(answer) == answer
    with pytest.raises(BlockedError):
        guard_of(filled, patient.id).receive("VASSEUR n'a pas montré de bénéfice.")


@pytest.mark.parametrize(
    ("question", "is_kept"), [("pansement grimaldi refait ?", False), ("pansement occlusif refait ?", True)]
)
def test_a_name_between_keywords_is_hidden(filled, patient, question, is_kept):
    assert (guard_of(filled, patient.id).send(question) == question) is is_kept


def test_a_passage_loses_no_short_form_to_a_second_reading_but_still_a_name(filled, patient):
    passage = "08h10 toilette faite (ZK)\nAttelle fournie par Quennehen pour six semaines."
    assert "ZK" not in guard_of(filled, patient.id).send(passage)
    sent = guard_of(filled, patient.id).send(passage, indexed=True)
    assert ("ZK" in sent, "Quennehen" in sent) == (True, False)
