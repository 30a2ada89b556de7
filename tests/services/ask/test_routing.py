"""Whose record a question reads, and what becomes of the other names in it."""

import re
from datetime import date

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel

from paravent import Caller, Gateway, Subject
from paravent.errors import InputError, SubjectError, UnknownSubjectError
from paravent.langchain import ParaventVectorStore

KARIM = Subject("7730588120", "Karim", "Benali", date(1976, 10, 27), identifiers=["90007712^^^LABO"])
LINH = Subject("7730604417", "Linh", "Tran-Moreau", date(1989, 2, 5), birth_name="Phamduc")
GASTON = Subject("7730433951", "Gaston", "Castaing")
LETTERS = {
    KARIM: "Monsieur Karim BENALI prend de la metformine et du zorvex. Suivi par le Dr Paul Kerbrat.",
    LINH: "Madame Linh TRAN-MOREAU prend du tamoxifène.",
    GASTON: "Monsieur Gaston CASTAING prend de la warfarine.",
}


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    llm = FakeListChatModel(responses=["Oui."])
    with Gateway.open(tmp_path_factory.mktemp("ward") / "data", llm=llm) as gateway:
        for subject, letter in LETTERS.items():
            gateway.ingest([Document(letter)], subject)
        yield gateway


def said(*turns):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Que prend M. Benali ?", KARIM),
        ("Que prend Mme Tran ?", LINH),
        ("Que prend Mme Phamduc ?", LINH),
        ("Que prend Linh Tran ?", LINH),
        ("Traitement de l'IPP 90007712 ?", KARIM),
    ],
)
def test_the_subject_is_found_and_sent_as_the_subject(ward, question, subject):
    answer = ward.ask(question)
    assert (answer.subject, answer.warnings) == (subject.id, [])
    assert set(re.findall(r"PERSONNE_\d+", answer.prompt[-1]["content"])) <= {"PERSONNE_001"}


def test_a_title_of_the_other_sex_opens_no_record(ward):
    with pytest.raises(UnknownSubjectError):
        ward.ask("Que prend Mme Benali ?")
    assert codes(ward.ask("Que prend Mme Benali ?", KARIM.id)) == ["other_person_named"]


def test_a_title_before_the_surname_alone_shows_the_sex_too(gateway):
    gateway.ingest([Document("M. Benali prend de la metformine.")], KARIM)
    assert gateway.ask("Que prend M. Benali ?").subject == KARIM.id
    with pytest.raises(UnknownSubjectError):
        gateway.ask("Que prend Mme Benali ?")


def test_a_name_and_a_number_that_disagree_are_refused(ward):
    for name in ("M. Castaing", "M. Durandal"):
        with pytest.raises(SubjectError):
            ward.ask(f"Que prend {name}, IPP 7730588120 ?")


@pytest.mark.parametrize(
    "question",
    ["même traitement que {} ?", "INR de {} ?", "et chez {}, pareil ?", "TSH {} ?", "{} allergies ?"],
)
@pytest.mark.parametrize("case", [str.lower, str.title])
def test_another_patient_and_a_stranger_are_hidden_alike(ward, question, case):
    intern = ward.as_caller(Caller("interne", ["search"], [KARIM.id]))
    for name, warning in (("castaing", "other_subject_named"), ("fontanel", "other_person_named")):
        asked = question.format(case(name))
        answer = ward.ask(asked, KARIM.id)
        assert re.sub(r"\[PERSONNE_\d{7}\]", "{}", answer.prompt[-1]["content"]) == question
        assert codes(answer) == [warning]
        assert codes(intern.ask(asked, KARIM.id)) == ["other_person_named"]


@pytest.mark.parametrize(
    "question", ["même dose que prévu ?", "et tahor ?", "traitement de fond ?", "ordonnance de zorvex ?"]
)
def test_clinical_words_and_those_of_the_record_stay(ward, question):
    answer = ward.ask(question, KARIM.id)
    assert (answer.prompt[-1]["content"], answer.warnings) == (question, [])


@pytest.mark.parametrize(
    "question", ["Qu'en dit le Dr Castaing ?", "Avis de Kerbrat ?", "Et sa fille Linh ?"]
)
def test_doctors_and_relatives_bring_no_warning(ward, question):
    assert ward.ask(question, KARIM.id).warnings == []


def test_a_follow_up_is_about_the_last_subject_named_and_forgets_the_one_before(ward):
    history = said(
        "Que prend M. Benali ?", "[PERSONNE_001] est sous Glucophage.", "Et M. Castaing ?", "Un AVK."
    )
    answer = ward.ask("depuis quand ?", history=history)
    assert answer.subject == GASTON.id
    assert "Un AVK." in str(answer.prompt) and "Glucophage" not in str(answer.prompt)
    assert ward.ask("et mavacamten ?", history=history).subject == GASTON.id
    with pytest.raises(UnknownSubjectError):
        ward.ask("Et M. Durandal ?", history=history)


def test_a_retriever_keeps_its_scope_or_raises(ward):
    store, question = ParaventVectorStore(ward), "Que prend M. Castaing ?"
    for scope in ({"subject": KARIM.id}, {"filter": {"subject_id": KARIM.id}}):
        for search_type in ("similarity", "mmr"):
            [passage] = store.as_retriever(search_type=search_type, **scope).invoke(question)
            assert "metformine" in passage.page_content
    with pytest.raises(InputError, match="another subject"):
        store.as_retriever(subject=KARIM.id).invoke(question, subject=GASTON.id)
    with pytest.raises(InputError, match="another subject"):
        ParaventVectorStore(ward, GASTON.id).as_retriever(subject=KARIM.id)
    with pytest.raises(InputError, match="subject_id"):
        store.as_retriever(subject_id=KARIM.id)


def test_a_call_does_not_lift_the_scope_of_search_kwargs(ward):
    store, question = ParaventVectorStore(ward), "Que prend M. Castaing ?"
    scoped = store.as_retriever(search_kwargs={"subject": KARIM.id})
    for [passage] in (
        scoped.invoke({"input": question, "subject": None}),
        scoped.invoke(question, subject=None),
    ):
        assert "metformine" in passage.page_content
    with pytest.raises(InputError, match="subject_id"):
        store.as_retriever(search_kwargs={"filter": {"subject_id": KARIM.id}}).invoke(question, filter={})


def test_another_patients_bare_number_is_followed_or_warned_of(ward):
    history = said("Que prend M. Benali ?", "Un ADO.")
    assert ward.ask(f"et {GASTON.id} ?", history=history).subject == GASTON.id
    assert ward.ask("et le lot 8123456789 ?", history=history).subject == KARIM.id
    assert codes(ward.ask(f"et {GASTON.id} ?", KARIM.id)) == ["other_subject_named"]


async def test_a_retriever_follows_a_conversation(ward):
    asked = {"input": "et avant ?", "chat_history": [("human", "Que prend Mme Tran ?"), ("ai", "Un SERM.")]}
    retriever = ParaventVectorStore(ward).as_retriever()
    for [passage] in (retriever.invoke(asked), await retriever.ainvoke(asked)):
        assert "tamoxifène" in passage.page_content
