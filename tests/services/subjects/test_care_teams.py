from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.caller import PERMISSIONS
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.errors import InputError, PermissionDeniedError, UnknownSubjectError
from paravent.langchain import ParaventTransformer, ParaventVectorStore
from paravent.services import context as context_module, ingest_files
from tests.connectors.sources.health.messages import message, result
from tests.services.family import DPO

HEART = Subject("100001", "Nadia", "Ferrand", date(1960, 5, 4), units=["Cardio"])
BRAIN = Subject("100002", "Paul", "Ferrand", date(1958, 1, 9), units=["NEURO"])
NO_UNIT = Subject("100003", "Inès", "Carpentier", date(1990, 2, 3))
NOTES = {HEART: "Sous apixaban.", BRAIN: "Sous lévétiracétam.", NO_UNIT: "Sous metformine."}
CARDIOLOGIST = Caller("dr-roy", PERMISSIONS, units=["cardio"])


@pytest.fixture
def dpo(gateway):
    for subject, note in NOTES.items():
        gateway.ingest([Document(note, id="note")], subject)
    return gateway.as_caller(DPO)


@pytest.fixture
def team(dpo):
    return dpo.as_caller(CARDIOLOGIST)


def readings(gateway, subject_id):
    return [
        lambda: gateway.search("traitement", subject_id),
        lambda: gateway.ask("traitement", subject_id),
        lambda: gateway.read_document("note", subject_id, "soins"),
        lambda: gateway.subjects.show(subject_id),
        lambda: ParaventVectorStore(gateway, subject_id).similarity_search("traitement"),
    ]


def changes(gateway, subject_id):
    return [
        lambda: gateway.ingest([Document("Toux.")], subject_id),
        lambda: ParaventTransformer(gateway, subject_id).transform_documents([Document("Toux.")]),
        lambda: gateway.search("traitement", cohort=[subject_id]),
        lambda: gateway.subjects.units(subject_id, "mutation", add=["CARDIO"]),
        lambda: gateway.merge(subject_id, into=HEART.id, reason="doublon"),
        lambda: gateway.erase(subject_id, "art. 17"),
    ]


def refusal(use):
    with pytest.raises(PermissionDeniedError) as raised:
        use()
    return raised.value.code, str(raised.value)


def test_a_unit_reaches_its_own_subjects_and_learns_nothing_of_the_others(dpo, team):
    assert all(use() for use in readings(team, HEART.id))
    dpo.erase(NO_UNIT.id, "art. 17")
    others = (BRAIN.id, NO_UNIT.id, "nobody")
    [(code, _)] = {refusal(use) for one in others for use in (*readings(team, one), *changes(team, one))}
    assert code == "outside_care_team"
    assert [one.id for one in team.subjects.find("Ferrand").subjects] == [HEART.id]
    assert [one.page_content for one in team.search("traitement", cohort=True)] == [NOTES[HEART]]
    with pytest.raises(UnknownSubjectError):
        team.search("Que prend M. Paul Ferrand ?")
    with pytest.raises(PermissionDeniedError):
        team.refresh()


def test_no_unit_reaches_nobody_and_listed_subjects_add_to_units(dpo):
    def cohort(**limits):
        found = dpo.as_caller(Caller("c", PERMISSIONS, **limits)).search("traitement", cohort=True)
        return {one.page_content for one in found}

    assert cohort() == set(NOTES.values())
    assert cohort(units=[]) == set()
    assert cohort(units=["neuro"], subjects=[NO_UNIT.id, BRAIN.id]) == {NOTES[BRAIN], NOTES[NO_UNIT]}


def test_review_keeps_to_the_units(dpo, team):
    for subject in (HEART, BRAIN):
        scan = SourceDocument(page_content="Toux.", needs_review=Cause("doubt", "Look at it."))
        assert dpo.ingest([scan], subject).quarantined == 1
    assert [held.subject for held in team.review.pending()] == [HEART.id]


def test_units_change_at_once_and_a_team_changes_only_its_own(dpo, team):
    pinned = ParaventVectorStore(team, HEART.id)
    assert dpo.subjects.units(BRAIN.id, "mutation", add=["cardio"]).units == ("CARDIO", "NEURO")
    assert team.search("traitement", BRAIN.id)
    assert refusal(lambda: team.subjects.units(BRAIN.id, "x", remove=["NEURO"]))[0] == "foreign_unit"
    assert refusal(lambda: team.ingest([], replace(HEART, units=["ONCO"])))[0] == "foreign_unit"
    with pytest.raises(InputError, match="not in a unit"):
        dpo.subjects.units(HEART.id, "sortie", remove=["CARDO"])
    dpo.subjects.units(HEART.id, "sortie", remove=["CARDIO"])
    refusal(lambda: pinned.similarity_search("traitement"))
    refusal(lambda: team.ingest([], HEART))
    logged = [
        one["details"] for one in dpo.export(HEART.id, "test")["history"] if one["action"] == "subject.units"
    ]
    assert [(one["added"], one.get("removed")) for one in logged] == [(["CARDIO"], None), ([], ["CARDIO"])]


def test_a_team_opens_a_record_only_for_a_named_newcomer(team):
    newcomer = Subject("100009", "Yann", "Kerbrat", date(1987, 11, 23))
    refusal(lambda: team.ingest([Document("Toux.")], newcomer.id))
    refusal(lambda: team.ingest([Document("Toux.")], replace(BRAIN, units=["CARDIO"])))
    refusal(lambda: team.ingest([Document("Toux.")], replace(newcomer, identifiers=[BRAIN.id])))
    assert team.ingest([Document("Toux.")], newcomer).indexed == 1
    assert team.subjects.show(newcomer.id).subject.units == ("CARDIO",)


def test_a_limited_caller_ingests_by_any_identifier_of_their_subject(dpo):
    limited = dpo.as_caller(Caller("feed", ["ingest"], [HEART.id]))
    by_laboratory = Subject("900077^^^LABO", identifiers=[HEART.id])
    entry = FileEntry(Source("a.txt", b"Toux."), (by_laboratory,))
    assert [(one.status, one.subjects) for one in ingest_files(limited._context, [entry])] == [
        ("indexed", [HEART.id])
    ]


def test_hl7_adds_the_point_of_care_unless_it_cancels_the_stay(gateway):
    for event, unit in [
        ("ADT^A01", "cardio^12^B"),
        ("ADT^A02", "REA"),
        ("ADT^A11", "PSY"),
        ("ORU^R01", '""'),
    ]:
        text = message(f"PV1|1|I|{unit}", result("Sodium", "140"), event=event)
        [done] = ingest_files(gateway._context, [FileEntry(Source(f"{event}.hl7", text.encode()))])
        assert done.status == "indexed"
    assert gateway.subjects.show("7730512648").subject.units == ("CARDIO", "REA")


def test_the_command_gives_units_to_files_that_are_already_in(paravent, tmp_path):
    (tmp_path / "notes/P1").mkdir(parents=True)
    (tmp_path / "notes/P1/a.txt").write_text("Toux.")
    assert paravent("ingest", "notes").status == paravent("ingest", "notes", "--unit", "cardio").status == 0
    assert "Units: CARDIO." in paravent("subject", "show", "P1").out
    assert paravent("subject", "units", "P1", "--add", "REA", "--reason", "x").out == "Units: CARDIO, REA.\n"


def test_emergency_access_reads_one_record_for_a_while_and_marks_each_use(dpo, team, tmp_path, monkeypatch):
    refusal(lambda: dpo.as_caller(Caller("nurse", units=["CARDIO"])).subjects.emergency(BRAIN.id, "AVC"))
    with pytest.raises(InputError, match="reason"):
        team.subjects.emergency(BRAIN.id, " ")
    access = team.subjects.emergency(BRAIN.id, "arrêt cardiaque")
    assert all(use() for use in readings(team, BRAIN.id))
    with Gateway.open(tmp_path / "data", caller=CARDIOLOGIST) as other_process:
        assert other_process.subjects.show(BRAIN.id).emergency_until == access.until
    colleague = dpo.as_caller(replace(CARDIOLOGIST, name="dr-morin"))
    for use in (*changes(team, BRAIN.id), *readings(team, NO_UNIT.id), *readings(colleague, BRAIN.id)):
        refusal(use)
    with pytest.raises(InputError, match="not indexed"):
        ParaventVectorStore(team, BRAIN.id).add_texts(["Toux."])
    assert len(team.search("traitement", cohort=True)) == 1

    store = dpo._context.store
    actions = [one.action for one in store.audit.entries(actor="dr-roy", tag=store.record(BRAIN.id).tag)]
    assert actions[0] == "emergency.open" and set(actions[1::2]) == {"emergency.use"} and len(actions) > 10

    class Later(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(minutes=61)

    monkeypatch.setattr(context_module, "datetime", Later)
    for use in readings(team, BRAIN.id):
        refusal(use)


def test_emergency_access_allows_no_export(team):
    team.subjects.emergency(BRAIN.id, "arrêt cardiaque")
    for export in (team.export, team.export_html):
        assert export(HEART.id, "art. 15")
        assert refusal(partial(export, BRAIN.id, "art. 15"))[0] == "emergency_export"


def test_emergency_access_lifts_no_restriction(dpo, team):
    dpo.subjects.restrict(BRAIN.id, "art. 18")
    team.subjects.emergency(BRAIN.id, "arrêt cardiaque")
    assert refusal(lambda: team.search("traitement", BRAIN.id))[0] == "subject_restricted"


def test_a_bound_transformer_stops_once_the_subject_leaves_the_unit(dpo, team):
    transformer = ParaventTransformer(team, HEART.id)
    assert transformer.transform_documents([Document("Toux.")])
    dpo.subjects.units(HEART.id, "sortie", remove=["CARDIO"])
    assert refusal(lambda: transformer.transform_documents([Document("Toux.")]))[0] == "outside_care_team"
