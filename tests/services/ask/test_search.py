from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.errors import PermissionDeniedError, SubjectError, UnknownSubjectError

RECORDS = {
    Subject("s-1", "Odile", "Horton", date(1951, 4, 2)): "apixaban",
    Subject("s-2", "Marc", "Horton", date(1949, 1, 9)): "warfarine",
    Subject("s-3", "Anaïs", "Le Guennec", date(1990, 5, 6)): "tinzaparine",
    Subject("s-4", "Luc", "Petit", date(1960, 7, 8)): "rivaroxaban",
}


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    with Gateway.open(tmp_path_factory.mktemp("ward") / "data") as gateway:
        for subject, drug in RECORDS.items():
            letter = f"{subject.given_name} {subject.family_name} prend un anticoagulant : {drug}."
            gateway.ingest([Document("Fracture du poignet, plâtrée."), Document(letter)], subject)
        gateway.ingest([Document("Protocole : antidote des anticoagulants oraux.")], reference=True)
        gateway.ingest([], Subject("s-empty"))
        yield gateway


def drugs(passages):
    return {drug for drug in RECORDS.values() for passage in passages if drug in passage.page_content}


def test_the_best_passage_comes_first_and_none_is_another_subjects(ward):
    for subject, drug in RECORDS.items():
        passages = ward.search("Quel anticoagulant ?", subject.id, k=20)
        assert drugs(passages[:1]) == drugs(passages) == {drug}


@pytest.mark.parametrize(
    ("question", "drug"),
    [
        ("Quel anticoagulant prend Mme Odile Horton ?", "apixaban"),
        ("anticoagulant de horton marc", "warfarine"),
        ("M. Horton, né le 09/01/1949 : anticoagulant ?", "warfarine"),
        ("anticoagulant de anais leguennec", "tinzaparine"),
        ("Anticoagulant de Mme Le Guenec ?", "tinzaparine"),
        ("Mme Le Guennec a-t-elle une maladie de Horton ou un petit nodule ?", "tinzaparine"),
        ("Qu'a prescrit le Dr Horton à M. Petit ?", "rivaroxaban"),
    ],
)
def test_a_question_is_routed_by_the_name_in_it(ward, question, drug):
    assert drugs(ward.search(question)) == {drug}


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("Anticoagulant du patient Horton ?", "matches 2 subjects"),
        ("Comparer Odile Horton et Luc Petit", "several subjects"),
        ("Quel anticoagulant ?", "no known subject"),
        ("Traitement de la maladie de Horton, au petit déjeuner ?", "no known subject"),
        ("Anticoagulant de M. Bernard Horton ?", "no known subject"),
        ("Anticoagulant de Luc Petit, né le 01/02/1985 ?", "no known subject"),
    ],
)
def test_a_question_that_does_not_name_one_subject_is_refused(ward, question, cause):
    with pytest.raises(SubjectError, match=cause):
        ward.search(question)


def test_an_unknown_subject_raises_and_an_empty_one_gives_nothing(ward):
    assert ward.search("toux", "s-empty") == []
    with pytest.raises(UnknownSubjectError):
        ward.search("toux", "s-none")


def test_the_reference_collection_is_included_only_on_request(ward):
    assert "Protocole" not in str(ward.search("antidote", "s-1"))
    assert "Protocole" in ward.search("antidote", "s-1", reference=True)[0].page_content
    assert len(ward.search("antidote", reference=True)) == 1
    with pytest.raises(UnknownSubjectError):
        ward.search("antidote pour Mme Jeanne Inconnue", reference=True)


def test_a_limited_caller_cannot_tell_who_else_exists(ward):
    intern = ward.as_caller(Caller("interne", ["search"], ["s-1"]))
    refusals = set()
    for subject in ("s-2", "s-none"):
        with pytest.raises(PermissionDeniedError) as error:
            intern.search("toux", subject)
        refusals.add(str(error.value))
    assert len(refusals) == 1
    assert drugs(intern.search("Anticoagulant du patient Horton ?")) == {"apixaban"}


def test_a_cohort_needs_its_permission_and_stays_within_the_callers_subjects(ward):
    with pytest.raises(PermissionDeniedError):
        ward.search("anticoagulant", cohort=True)
    researcher = ward.as_caller(Caller("recherche", ["search", "cohort"], ["s-1", "s-3"]))
    assert drugs(researcher.search("anticoagulant", cohort=True, k=20)) == {"apixaban", "tinzaparine"}
    assert drugs(researcher.search("anticoagulant", cohort=["s-3"], k=20)) == {"tinzaparine"}
