import json
import re
from contextlib import closing
from uuid import UUID

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import FakeEmbeddings
from langchain_qdrant import QdrantVectorStore
from qdrant_client import QdrantClient, models

from paravent import Caller
from paravent.connectors.qdrant_payload import to_payload
from paravent.connectors.qdrant_source import ClearCollection
from paravent.errors import InputError, ParaventError, PermissionDeniedError, UnavailableError
from paravent.services import place_legal_hold
from paravent.services.ingest import from_qdrant
from tests.command import paravent  # noqa: F401

LETTER = "Toux sèche depuis un mois. Avis du Dr Théophile Garandeau demandé. Amoxicilline 1 g matin et soir."


def chunks(text, subject, source="lettre.txt", size=52, **more):
    metadata = {"ipp": subject, "source": source, **more}
    return [
        Document(text[at : at + size], metadata=metadata | {"start_index": at})
        for at in range(0, len(text), size)
    ]


class Clear:
    def __init__(self, folder):
        self.folder = folder

    def client(self):
        return closing(QdrantClient(path=str(self.folder)))

    def add(self, documents):
        with self.client() as client:
            if not client.collection_exists("notes"):
                client.create_collection("notes", models.VectorParams(size=4, distance="Cosine"))
            ids = QdrantVectorStore(client, "notes", FakeEmbeddings(size=4)).add_documents(documents)
            return [str(UUID(each)) for each in ids]

    def ids(self):
        with self.client() as client:
            return {point.id for point in client.scroll("notes", limit=1000)[0]}

    def into(self, gateway, **options):
        return gateway.import_qdrant(self.folder, "notes", subject_field="ipp", **options)


@pytest.fixture
def clear(tmp_path):
    return Clear(tmp_path / "clear")


def texts(gateway, subject):
    return sorted("".join(one.chunks) for one in gateway._context.store.record(subject).documents())


def test_a_name_cut_across_chunks_is_hidden_and_subjects_stay_apart(gateway, clear, tmp_path):
    clear.add(chunks(LETTER, "1001") + chunks("Entorse de la cheville.", 1002))
    assert clear.into(gateway).sources == {"indexed": 2}
    [text] = texts(gateway, "1001")
    assert re.sub(r"\[\w+\]", "Théophile Garandeau", text) == LETTER and "Gara" not in text
    assert texts(gateway, "1002") == ["Entorse de la cheville."]
    assert clear.into(gateway).sources == {"unchanged": 2} and len(clear.ids()) == 3
    stored = [path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file()]
    assert not any(b"Amoxicilline" in content for content in stored)


def test_pages_have_their_own_offsets(gateway, clear):
    clear.add(chunks("Toux sèche.", "1001", page=0) + chunks("Fièvre.", "1001", page=1))
    assert clear.into(gateway).sources == {"indexed": 1}
    assert texts(gateway, "1001") == ["Fièvre.", "Toux sèche."]


def test_only_what_is_indexed_is_deleted(gateway, clear, patient):
    gateway.ingest([Document("Toux.")], patient)
    for subject in ("1003", "1004"):
        gateway.ingest([Document("Toux.")], subject)
    gateway.erase("1003", "demande")
    place_legal_hold(gateway._context, "1004", "litige")
    clear.add(chunks(LETTER, "1001"))
    kept = {
        "no_subject": clear.add(
            [*chunks("Fièvre.", None), *chunks("Fièvre.", " "), *chunks("Toux.", [1, 2])]
        ),
        "other_patient": clear.add(chunks("Patient : VASSEUR Odile\nFièvre.", "1001", "autre.txt")),
        "chunks_disagree": clear.add(chunks("Kardégic 75", "1002") + chunks("Kardégic 160", "1002")),
        "subject_erased": clear.add(chunks("Fièvre.", "1003")),
        "legal_hold": clear.add(chunks("Fièvre.", "1004")),
    }
    report = clear.into(gateway, delete=True)
    assert {code: set(ids) for code, ids in report.left.items()} == {c: set(ids) for c, ids in kept.items()}
    assert clear.ids() == {id for ids in kept.values() for id in ids}
    assert (report.points, report.deleted, report.remaining) == (10, 2, 8)
    assert "snapshots" in report.notes[-1] and "unvacuumed" in report.notes[-1]

    held = next(one for one in gateway.review.pending() if one.code == "other_patient")
    gateway.review.release(held.id, subject=patient.id)
    assert clear.into(gateway, delete=True).deleted == 1


def test_a_crash_while_deleting_never_shortens_a_document(gateway, clear, monkeypatch):
    clear.add(chunks(LETTER, "1001", size=20))
    delete = ClearCollection.delete

    def crash(self, ids):
        delete(self, ids[:2])
        raise UnavailableError("Cut off.")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(ClearCollection, "delete", crash)
        clear.into(gateway, delete=True)
    [whole] = texts(gateway, "1001")
    assert clear.into(gateway).sources == {"unchanged": 1}
    clear.add(chunks("Guérison.", "1001"))
    assert clear.into(gateway, delete=True).remaining == 0
    assert texts(gateway, "1001") == ["Guérison.", whole]


def test_a_source_that_changes_meanwhile_is_not_deleted(gateway, clear, monkeypatch):
    ids = clear.add(chunks(LETTER, "1001"))
    delete = from_qdrant._Import._delete

    def edited_first(self, *arguments):
        self._clear._client.set_payload("notes", {"page_content": "Corrigé."}, ids[:1])
        delete(self, *arguments)

    monkeypatch.setattr(from_qdrant._Import, "_delete", edited_first)
    assert list(clear.into(gateway, delete=True).left) == ["changed"] and clear.ids() == set(ids)


def test_a_deletion_that_did_not_happen_is_not_counted(gateway, clear, monkeypatch):
    clear.add(chunks(LETTER, "1001"))
    monkeypatch.setattr(ClearCollection, "delete", lambda *_: None)
    report = clear.into(gateway, delete=True)
    assert (report.deleted, report.remaining, list(report.left)) == (0, 2, ["not_deleted"])


def test_the_caller_is_checked(gateway, clear):
    clear.add(chunks("Toux.", "1001") + chunks("Toux.", "1002"))
    with pytest.raises(PermissionDeniedError):
        clear.into(gateway.as_caller(Caller("x", ["ingest"])), delete=True)
    report = clear.into(gateway.as_caller(Caller("x", subjects=["1001"])), delete=True)
    assert (report.deleted, list(report.left)) == (1, ["permission_denied"])


def test_a_wrong_source_is_refused(gateway, clear, tmp_path, closed_port):
    clear.add(chunks("Toux.", "1001"))
    for location, name, code in [
        (tmp_path / "typo", "notes", "invalid_request"),
        (clear.folder, "typo", "not_found"),
        (f"http://127.0.0.1:{closed_port}", "notes", "unavailable"),
        (f"http://me:key@127.0.0.1:{closed_port}", "notes", "invalid_request"),
    ]:
        with pytest.raises(ParaventError) as refusal:
            gateway.import_qdrant(location, name, subject_field="ipp")
        assert refusal.value.code == code
    assert not (tmp_path / "typo").exists()
    with clear.client() as client:
        with pytest.raises(UnavailableError, match="Another program"):
            clear.into(gateway)
        client.upsert("notes", [models.PointStruct(id=1, vector=[1, 0, 0, 0], payload=to_payload("t", b"x"))])
    with pytest.raises(InputError, match="own collection"):
        clear.into(gateway, delete=True)


def test_the_command(paravent, clear):  # noqa: F811
    clear.add(chunks(LETTER, "1001"))
    orphan = clear.add(chunks("Fièvre.", None))
    options = ("--collection", "notes", "--subject-field", "metadata.ipp", "--delete", "--json")
    ran = paravent("import", "qdrant", clear.folder, *options)
    report = json.loads(ran.out)
    assert (ran.status, report["deleted"], report["left"]) == (1, 2, {"no_subject": orphan})
    assert "snapshots" in ran.err and "the collection has 1" in ran.err
