from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.connectors.sources.batch import gather
from paravent.errors import BlockedError, SubjectError, UnknownSubjectError
from paravent.langchain import ParaventVectorStore
from paravent.services.files.ingest import ingest_files
from paravent.services.subjects.enrolment import enrol
from tests.connectors.sources.files import load
from tests.connectors.sources.health.messages import INS, ODILE, message, order, result

KARIM = Subject("7730588120", "Karim", "Benali", date(1976, 10, 27))
MISFILED = [
    "Patient : BENALI Karim\nAsthme stable.",
    "**Patient :** M. karim benali, 47 ans\nVu avec Odile Vasseur.",
    "| Nom du patient | Karim Benali |\nAsthme stable.",
    "M. Karim Benali, né le 27/10/1976, IPP 7730588120. Asthme stable.",
    "Karim Benali, fils de Nadia, né le 27/10/1976. Asthme stable.",
    "IPP : 7730588120\nAsthme stable. Copie à Odile Vasseur.",
    "M. Karim BENALI, 47 ans\nAsthme stable.",
    "Mme Lise Penhoat, née Quiniou le 03/05/1960. Asthme stable.",
    "Patiente : PENHOAT Nathalie\nAsthme stable.",
    "NOM : BENALI\nPrénom : Karim\nAsthme stable.",
    "Objet : M. Karim BENALI\nCher confrère, son asthme est stable.",
    "Je vous adresse votre patient, M. Karim Benali, pour un asthme.",
]
HER_OWN = [
    "Personne à prévenir :\nNom : BENALI\nPrénom : Karim",
    "Objet : avis du Dr Karim Benali",
    "Objet : son fils Karim Benali",
    "Mme Vasseur est la voisine de votre patient Karim Benali.",
    "Son gendre Karim Benali l'accompagne.",
    "Son mari, M. Karim Benali, né le 27/10/1976, est asthmatique.",
    "Personne de confiance : Karim Benali, né le 27/10/1976 (IPP 7730588120).",
    "Mme Vasseur vit avec\nKarim Benali, 47 ans.",
    "Fils de la patiente : Karim Benali",
    "Patiente : Mme VASEUR Odile\nToux.",
    "Patiente : très fatiguée depuis une semaine.",
    "Patiente : TANGUY Odile\nToux.",
]


@pytest.fixture(autouse=True)
def _both_enrolled(gateway, patient):
    for subject in (patient, KARIM):
        enrol(gateway._context, subject)


@pytest.fixture(params=["python", "file", "langchain"])
def is_held(request, gateway, upload, patient):
    def send(text):
        if request.param == "file":
            return upload("a.txt", text, Subject(patient.id)).status == "quarantined"
        if request.param == "python":
            return bool(gateway.ingest([Document(text)], patient.id).quarantined)
        try:
            ParaventVectorStore(gateway, patient.id).add_texts([text])
        except BlockedError:
            return True
        return False

    return send


def test_every_door_holds_another_patients_letter_and_no_mention_of_a_relative(gateway, is_held):
    assert [text for text in MISFILED + HER_OWN if is_held(text)] == MISFILED
    assert {held.subject for held in gateway.review.pending()} == {None}


def test_erasing_the_other_patient_reaches_the_held_letter(gateway, patient):
    gateway.ingest([Document(MISFILED[0])], patient)
    gateway.erase(KARIM.id, reason="art. 17")
    assert gateway.review.pending() == []


def test_the_later_pages_of_a_misfiled_letter_are_held_too(gateway, patient):
    pages = [
        Document(text, metadata={"source": "a", "page": n}) for n, text in enumerate([MISFILED[0], "Toux."])
    ]
    assert gateway.ingest(pages, patient).quarantined == 2


@pytest.mark.parametrize("own", [Subject("7730512648"), Subject("p1")])
def test_a_limited_caller_cannot_tell_who_is_a_patient(gateway, own):
    limited = gateway.as_caller(Caller("service", subjects=[own.id]))
    texts = [f"Patient : {name} Karim\nToux." for name in ("BENALI", "PENHOAT")]
    known, unknown = limited.ingest(map(Document, texts), own).outcomes
    assert (known.status, known.reason) == (unknown.status, unknown.reason)


def test_an_upload_never_renames_a_subject(upload, patient):
    with pytest.raises(SubjectError, match="another name"):
        upload("a.txt", "Toux.", Subject(patient.id, "Karim", "Benali"))


def test_an_upload_says_when_it_makes_a_nameless_record_or_replaces_a_file(upload):
    first, second = (upload("scan.txt", text, Subject("7730512684")).notes for text in ("Toux.", "Otite."))
    assert ["a record was made" in note for note in first] == [True]
    assert ["replaces" in note for note in second] == [True]
    assert upload("scan.txt", "Toux.", KARIM).notes == []


def lise(ids, label):
    return message(order(label), result(label, "9"), ids=ids, name="PENHOAT^Lise")


@pytest.mark.parametrize("step", [1, -1])
def test_all_of_a_patients_numbers_lead_to_one_record(gateway, upload, served, step):
    messages = {"Fer": INS, "Zinc": f"300001^^^CHX^PI~{INS}", "Cuivre": "900077^^^LABO^PI~300001^^^CHX^PI"}
    for label, ids in list(messages.items())[::step]:
        assert upload(label, lise(ids, label)).status == "indexed"
    assert all(label in served("300001") for label in messages)
    gateway.erase("300001", reason="art. 17")
    assert [upload(label, lise(ids, label)).status for label, ids in messages.items()] == ["rejected"] * 3


def test_the_sites_own_number_is_the_id(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAVENT_SITE_AUTHORITY", "CHX")
    (tmp_path / "a.hl7").write_text(lise("900077^^^LABO^PI~300001^^^CHX^PI", "Fer"))
    with Gateway.open(tmp_path / "site") as gateway:
        [outcome] = ingest_files(gateway._context, gather([tmp_path / "a.hl7"], None, ()))
    assert outcome.subjects == ["300001"]


def test_a_header_is_weighed_from_python_as_from_a_file(gateway, patient):
    parts = load("a.hl7", message(order(), ids=ODILE))
    assert gateway.ingest(parts, KARIM).outcomes[0].code == "other_patient"
    with pytest.raises(SubjectError, match="another patient"):
        gateway.review.release(gateway.review.pending()[0].id, subject=KARIM.id)
    assert gateway.ingest(parts, patient).indexed == 1


@pytest.mark.parametrize("text", [MISFILED[0], "M. Karim Benali a un asthme stable."])
def test_review_releases_only_to_a_known_subject_whom_the_text_allows(gateway, upload, served, patient, text):
    upload("a.txt", text)
    [held] = gateway.review.pending()
    for typed in ("7730588102", "Karim Benali"):
        with pytest.raises(UnknownSubjectError):
            gateway.review.release(held.id, subject=typed)
    for other in (patient.id, Subject("p9", "Lise", "Penhoat")):
        with pytest.raises(SubjectError, match="another patient"):
            gateway.review.release(held.id, subject=other)
    with pytest.raises(UnknownSubjectError):
        served("p9")
    gateway.review.release(held.id, subject=KARIM.id)
    assert "sthme stable" in served(KARIM.id)


def test_a_released_document_keeps_its_id_and_is_not_held_again(gateway, patient):
    letter = [Document(MISFILED[0], id="note-1")]
    gateway.ingest(letter, patient)
    gateway.review.release(gateway.review.pending()[0].id, subject=KARIM.id)
    assert gateway._context.store.record(KARIM.id).document_ids() == ["note-1"]
    assert gateway.ingest(letter, patient).unchanged == 1


@pytest.mark.parametrize(
    ("folder", "subjects"),
    [("7730588120_BENALI_Karim", [KARIM.id]), ("PENHOAT Lise", ["PENHOAT Lise"]), ("courriers", [])],
)
def test_one_patients_own_folder_can_be_given(gateway, tmp_path, folder, subjects):
    (tmp_path / folder / "2024").mkdir(parents=True)
    (tmp_path / folder / "2024/a.txt").write_text("Toux.")
    [outcome] = ingest_files(gateway._context, gather([tmp_path / folder], None, ()))
    assert outcome.subjects == subjects
