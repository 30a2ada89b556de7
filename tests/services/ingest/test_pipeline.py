import json
import re
from datetime import date

import pytest
from langchain_core.documents import Document
from sqlalchemy import event

from paravent import Caller, Gateway, ParaventError, Subject
from paravent.connectors.document import SourceDocument
from paravent.detect.detector import Detector
from paravent.errors import DetectionError, PermissionDeniedError


def texts(gateway, subject):
    return sorted(passage.page_content for passage in gateway.search("traitement", subject, k=50))


def note(text, **metadata):
    return Document(text, metadata=metadata)


def test_ingesting_again_does_nothing_and_a_new_version_replaces_the_old(gateway, patient):
    assert gateway.ingest([note("Apixaban 5 mg.", source="a.txt")], patient).indexed == 1
    again = gateway.ingest([note("Apixaban 5 mg.", source="a.txt")], patient)
    assert (again.indexed, again.unchanged) == (0, 1)
    gateway.ingest([note("Apixaban 2,5 mg.", source="a.txt")], patient)
    assert texts(gateway, patient) == ["Apixaban 2,5 mg."]


def test_a_new_policy_has_the_document_read_again(tmp_path, patient):
    for policy in ("hds", "mask"):
        with Gateway.open(tmp_path / "data", policy) as gateway:
            assert gateway.ingest([Document("Mme Vasseur tousse.", id="a")], patient).indexed == 1
            found = texts(gateway, patient)
    assert found == ["Mme [REDACT] tousse."]


def test_parts_of_one_source_do_not_replace_each_other_and_none_is_left_stale(gateway, patient):
    gateway.ingest([note(text, source="a.pdf") for text in ("Toux.", "Fièvre.", "Asthénie.")], patient)
    assert len(texts(gateway, patient)) == 3
    gateway.ingest([note("Toux.", source="a.pdf")], patient)
    assert texts(gateway, patient) == ["Toux."]


def test_an_identifier_cut_between_two_chunks_is_hidden_in_both(gateway, patient):
    gateway.ingest([note("Appeler le 06 39 98", source="a"), note("11 22 si fièvre.", source="a")], patient)
    assert not any("39 98" in text or "11 22" in text for text in texts(gateway, patient))


def test_a_bad_document_is_rejected_and_the_others_go_on(gateway, patient):
    documents = [note(" "), "texte", note("x" * 5_000_001), note("Toux.", blob=object()), note("Fièvre.")]
    report = gateway.ingest(documents, patient)
    assert [outcome.status for outcome in report.outcomes] == ["rejected"] * 4 + ["indexed"]
    assert texts(gateway, patient) == ["Fièvre."]


def test_a_failing_detector_stops_the_document(gateway, patient, monkeypatch):
    def fail(*_, **__):
        raise DetectionError("The detector failed.")

    with monkeypatch.context() as patch:
        patch.setattr(Detector, "find", fail)
        assert gateway.ingest([note("Mme Vasseur tousse.")], patient).rejected == 1
    assert texts(gateway, patient) == []


def test_ids_come_back_unchanged_and_metadata_passes_through_the_policy(gateway, patient):
    metadata = {
        "source": "VASSEUR_Odile/lettre.txt",
        "page": 3,
        "ipp": 7730512648,
        "service": "cardiologie",
        "auteurs": [{"nom": "Dr Anne Kerbrat"}],
        "jour": date(2024, 3, 1),
    }
    gateway.ingest([Document("Toux.", id="lettre-1", metadata=metadata)], patient)
    [found] = gateway.search("toux", patient)
    assert (found.id, found.metadata["page"], found.metadata["service"]) == ("lettre-1", 3, "cardiologie")
    assert found.metadata.keys() == metadata.keys()
    shown = json.dumps(found.metadata).lower()
    assert [value for value in ("vasseur", "odile", "7730512648", "kerbrat", "2024") if value in shown] == []


def test_a_file_name_does_not_come_back_as_an_id(gateway, patient):
    gateway.ingest([note("Toux.", source="Vasseur.txt")], patient)
    assert "Vasseur" not in repr(gateway.search("toux", patient))


@pytest.mark.parametrize("policy", ["hds", "strict"])
def test_a_name_found_once_is_hidden_in_later_documents_under_the_same_alias(tmp_path, patient, policy):
    with Gateway.open(tmp_path / "data", policy) as gateway:
        gateway.ingest([note("Avis du Dr Talweg.")], patient)
        gateway.ingest([note("Selon Talweg, repos.")], patient)
        assert texts(gateway, patient) == ["Avis du Dr [PERSONNE_002].", "Selon [PERSONNE_002], repos."]


def test_a_document_of_two_subjects_is_stored_for_each_and_hides_both(gateway, patient):
    other = Subject("7730000001", "Ange", "Bail")
    assert gateway.ingest([note("accord entre ange bail et odile vasseur")], [patient, other]).indexed == 1
    assert texts(gateway, patient) == ["accord entre [PERSONNE_002] et [PERSONNE_001]"]
    assert texts(gateway, other) == ["accord entre [PERSONNE_001] et [PERSONNE_002]"]


def test_a_caller_limited_to_other_subjects_cannot_ingest(gateway, patient):
    with pytest.raises(PermissionDeniedError):
        gateway.as_caller(Caller("interne", ["ingest"], ["autre"])).ingest([note("Toux.")], patient)
    with pytest.raises(ParaventError):
        gateway.search("toux", patient)


def test_metadata_named_like_an_identifier_is_hidden_however_short(gateway):
    gateway.ingest([Document("Toux.", metadata={"patient_id": 4521, "nda": "87", "page": 12})], subject="p1")
    [passage] = gateway.search("toux", "p1")
    assert [str(passage.metadata[key])[0] for key in ("patient_id", "nda")] == ["[", "["]
    assert passage.metadata["page"] == 12


def test_a_batch_saves_its_aliases_once_and_none_of_a_refused_document(tmp_path, patient, policy_with):
    notes = [
        Document("Vue par le Dr Lemercier."),
        Document("Vue par le Dr Fontanel.", metadata={"note": "IBAN FR76 3000 6000 0112 3456 7890 189"}),
        *(Document(f"Revue le {day}/03/2025.") for day in range(10, 20)),
    ]
    with Gateway.open(tmp_path / "data", policy_with("entities: {IBAN: block}")) as gateway:
        saves, record = [], gateway._context.store.enrol(patient)
        engine = gateway._context.store.keystore.parts.keys._engine
        event.listen(engine, "before_cursor_execute", lambda *call: saves.append(call[2]))
        report = gateway.ingest(notes, patient)
        values = {known.value for known in gateway._context.mapping(record).values()}
    assert (report.indexed, report.rejected, report.outcomes[1].blocked) == (11, 1, True)
    assert "Lemercier" in values and "Fontanel" not in values
    assert sum(bool(re.match(r"(UPDATE|INSERT INTO) \w*aliases", statement)) for statement in saves) == 1


def test_each_document_of_a_batch_is_read_with_all_that_it_says_of_its_subject(gateway):
    documents = [
        SourceDocument(page_content="Toux sèche.", subjects=[Subject("p-1")]),
        SourceDocument(page_content="Revoir rboulanger.", subjects=[Subject("p-1", "Rose", "Boulanger")]),
    ]
    assert gateway.ingest(documents).indexed == 2
    assert texts(gateway, "p-1") == ["Revoir [PERSONNE_001].", "Toux sèche."]
