from dataclasses import replace
from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.caller import PERMISSIONS
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.services import plan_erasure
from paravent.services.subjects.enrolment import enrol
from tests.services.subjects.test_merge import ADMIN, code_of, opened, saved, texts

INS = "185057800608491"
ODILE = Subject("200001", "Odile", "Vasseur", date(1951, 4, 2), identifiers=["200001^^^CH", f"{INS}^^^INS"])
KARIM = Subject("200002", "Karim", "Benali", date(1976, 10, 27))


@pytest.fixture
def gateway(tmp_path):
    with opened(tmp_path) as gateway:
        yield gateway


@pytest.fixture
def context(gateway):
    return gateway._context


def test_a_known_identity_is_completed_and_never_changed(context):
    record = enrol(context, ODILE)
    for change in (
        {"given_name": "Claire"},
        {"family_name": "Marchal", "birth_date": None},
        {"birth_date": date(1951, 2, 4)},
        {"identifiers": ["251047511200342^^^INS"]},
    ):
        assert code_of(enrol, context, replace(ODILE, **change)) == "identity_differs"
    assert enrol(context, replace(ODILE, given_name="ODILE Marie", family_name="Vaseur")).identity == ODILE
    married = replace(ODILE, family_name="Marchal", birth_name="Vasseur")
    assert (enrol(context, married), enrol(context, ODILE).identity) == (record, married)
    enrol(context, KARIM)
    assert code_of(enrol, context, replace(KARIM, identifiers=[f"{INS}^^^INS"])) == "two_records"
    assert code_of(enrol, context, Subject("255081416802538^^^INS")) == "keyed_on_nir"


def test_the_first_releases_calls_still_work_with_a_nir_as_id_or_a_married_name(gateway):
    nir = "2 55 08 14 168 025 38"
    assert gateway.ingest([Document("Toux sèche.")], nir).indexed == 1
    assert gateway.search("toux", nir) and gateway.erase(nir, "art. 17").destroyed["documents"] == 1
    gateway.ingest([], ODILE)
    married = replace(ODILE, family_name="Quéméneur")
    assert gateway.ingest([Document("toux sèche, dossier quéméneur classé")], married).indexed == 1
    assert "quéméneur" not in gateway.search("toux", ODILE.id)[0].page_content
    assert gateway.subjects.show(ODILE.id).subject == ODILE


@pytest.mark.parametrize(
    "by", ["200001", "200001^^^ch", "900077", "1 85 05 78 006 084 91", "sans-ipp-vasseur"]
)
def test_any_identifier_finds_and_erases_the_record_and_all_are_then_refused(gateway, context, by):
    record = enrol(context, replace(ODILE, id="sans-ipp-vasseur", identifiers=[f"{INS}^^^INS"]))
    assert enrol(context, ODILE).identity.id == "200001"
    assert enrol(context, replace(ODILE, id="900077", identifiers=["900077^^^LABO", "200001^^^CH"])) == record
    assert gateway.as_caller(Caller("app", ["find"], ["200001"])).subjects.show(by).subject.id == "200001"
    receipt = gateway.erase(by, "art. 17")
    for other in ("200001", "900077", "900077^^^LABO", f"{INS}^^^INS", "sans-ipp-vasseur"):
        assert code_of(enrol, context, Subject(other)) == "subject_erased"
        assert gateway.erase(other, "art. 17").id == receipt.id
    gateway.readmit("200001", "retour")
    assert enrol(context, ODILE) != record


@pytest.mark.parametrize("site", ["", "CH"])
def test_a_shared_number_is_the_sites_own_or_is_refused(tmp_path, monkeypatch, site):
    monkeypatch.setenv("PARAVENT_SITE_AUTHORITY", site)
    with Gateway.open(tmp_path / "data") as gateway:
        enrol(gateway._context, replace(KARIM, id="200001", identifiers=["200001^^^LABO"]))
        enrol(gateway._context, ODILE)
        found = gateway.subjects.find("200001").subjects
        assert sorted(gateway.subjects.show(one.id).subject.given_name for one in found) == ["Karim", "Odile"]
        if site:
            assert gateway.subjects.show("200001").subject.given_name == "Odile"
        else:
            assert code_of(gateway.erase, "200001", "art. 17") == "identifier_ambiguous"


def test_finding_is_paged_and_keeps_to_the_birth_date_and_the_scope(gateway, context):
    for number in range(25):
        enrol(context, Subject(f"p{number:02}", "Jean", "Martin", date(1950 + number, 3, 1)))
    first = gateway.subjects.find("martin")
    assert (first.total, len(gateway.subjects.find("martin", offset=first.next).subjects)) == (25, 5)
    for query in ("Martin 01/03/1957", "1957-03-01", "1er mars 1957"):
        assert [one.id for one in gateway.subjects.find(query).subjects] == ["p07"]
    assert gateway.as_caller(Caller("app", ["find"], ["p03"])).subjects.find("martin").total == 1
    assert (
        code_of(gateway.as_caller(Caller("app", PERMISSIONS - {"find", "erase"})).subjects.find, "martin")
        == "permission_denied"
    )


def test_a_correction_is_checked_and_audited(gateway):
    gateway.ingest([Document("Mme Odile Vasseur tousse.")], ODILE)
    assert (
        code_of(gateway.subjects.correct, ODILE.id, "x", given_name="Karim", family_name="Benali")
        == "identity_differs"
    )
    gateway.subjects.correct(ODILE.id, "état civil", family_name="Marchal", remove=[f"{INS}^^^INS"])
    assert code_of(gateway.subjects.show, INS) == "subject_not_found"
    assert gateway.reidentify("[PERSONNE_001]", ODILE.id, "soin") == "Odile Marchal"
    assert "subject.correct" in [event["action"] for event in gateway.export(ODILE.id, "art. 15")["history"]]


def test_no_restore_undoes_a_correction_or_the_removal_of_a_unit_even_across_a_merge(gateway, tmp_path):
    gateway.ingest([Document("Mme Odile Vasseur tousse.")], ODILE)
    gateway.ingest([], Subject("200009", identifiers=["55^^^LABO"], units=["PSY"]))
    put_back = saved(gateway, tmp_path)
    gateway.merge("200009", into=ODILE.id, reason="doublon")
    gateway.subjects.correct(
        ODILE.id, "état civil", family_name="Marchal", add=["56^^^LABO"], remove=["55^^^LABO"]
    )
    corrected = gateway.subjects.units(ODILE.id, "mutation", add=["REA"], remove=["PSY"])
    put_back()
    found = gateway.subjects.show("56").subject
    assert (found.family_name, found.units) == ("Marchal", ("REA",))
    assert {*found.identifiers} == {*corrected.identifiers}
    assert gateway.reidentify("[PERSONNE_001]", ODILE.id, "soin") == "Odile Marchal"


def test_a_restricted_record_is_not_read_even_after_a_restore(gateway, tmp_path):
    gateway.ingest([Document("Toux sèche.", metadata={"ward": "a"})], ODILE)
    put_back = saved(gateway, tmp_path)
    gateway.subjects.restrict(ODILE.id, "art. 21")
    put_back()
    assert (
        code_of(gateway.ask, "Toux ?", ODILE.id)
        == code_of(gateway.search, "Toux de Mme Vasseur ?")
        == "subject_restricted"
    )
    for caller in (ADMIN, replace(ADMIN, subjects=[ODILE.id])):
        for kept in (None, {"ward": "a"}):
            assert gateway.as_caller(caller).search("toux", cohort=True, filter=kept) == []
    assert len(texts(gateway, ODILE.id)) == 1
    gateway.subjects.restrict(ODILE.id, "levée", lift=True)
    assert len(gateway.search("toux", ODILE.id)) == 1


def test_a_moved_document_leaves_nothing_behind(gateway, tmp_path):
    text = "Le 3 mars 2024, le Dr Yann Kerbrat prescrit de la metformine."
    gateway.ingest([Document(text, id="note", metadata={"source": "2024-03-03_note.txt"})], ODILE)
    gateway.ingest([Document("Toux.", id="note")], KARIM)
    put_back = saved(gateway, tmp_path)
    assert gateway.subjects.move(ODILE.id, "2024-03-03_note.txt", to=KARIM.id, reason="erreur").indexed == 1
    assert sorted(texts(gateway, KARIM.id, "text").values()) == [text, "Toux."]
    put_back()
    assert not texts(gateway, ODILE.id)
    assert b"Kerbrat" not in gateway._context.store.record(ODILE.id).aliases()


def test_a_records_own_subject_is_no_mention_and_the_preview_is_what_goes(gateway, context):
    def hold(text, subject):
        gateway.ingest([SourceDocument(page_content=text, needs_review=Cause("doubt", "Look."))], subject)

    gateway.ingest([Document("Toux.")], Subject("1", "Jean", "Martin"))
    hold("M. Martin : allergie à la pénicilline.", Subject("2", "Paul", "Martin"))
    hold("M. Jean Martin : diabète.", Subject("3", "Jean", "Martin"))
    hold("Elle est accompagnée de M. Jean Martin.", Subject("4", "Lucie", "Garnier"))
    plan = plan_erasure(context, "1", mentions=True)
    assert gateway.erase("1", "art. 17", mentions=True).destroyed == plan.destroyed
    assert (plan.mentioned_in, sorted(one.subject for one in gateway.review.pending())) == (["4"], ["2", "3"])
