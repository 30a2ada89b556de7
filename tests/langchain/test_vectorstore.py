import pytest
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, index

from paravent import BlockedError, Caller, Gateway
from paravent.errors import ErasedSubjectError, InputError, PermissionDeniedError, SubjectError
from paravent.langchain import ParaventVectorStore
from tests.guard.records import LETTER, NEIGHBOURS_LETTER, erase, leaks
from tests.langchain.doubles import Tracer

HER = {
    "subject_id": "7730512648",
    "given_name": "Odile",
    "family_name": "Vasseur",
    "birth_date": "02/04/1951",
}
HIM = {"subject_id": 5519047732, "given_name": "Marcel", "family_name": "Trouillard"}


def letters():
    return [
        Document(LETTER.page_content, metadata=HER | {"source": "vasseur_odile.txt"}),
        Document(NEIGHBOURS_LETTER.page_content, metadata=HIM | {"source": "courrier.txt"}),
    ]


def sync(store, documents, manager, cleanup="incremental"):
    keys = {"key_encoder": store.key_encoder, "source_id_key": store.source_id_key}
    return index(documents, manager, store, cleanup=cleanup, **keys)


def test_unbound_it_files_by_metadata_and_routes_by_name(gateway):
    store, tracer = ParaventVectorStore(gateway), Tracer()
    store.add_documents(letters())
    [hers] = store.as_retriever().invoke("Que prend Mme Vasseur ?", {"callbacks": [tracer]})
    assert "apixaban" in hers.page_content
    assert hers.metadata.keys() == {"source", "header"}
    assert len(tracer.seen) == 2
    assert leaks([hers, tracer.seen]) == []
    [his] = store.similarity_search("traitement", filter={"subject_id": 5519047732})
    assert "warfarine" in his.page_content
    with pytest.raises(SubjectError):
        store.similarity_search("Quel traitement ?")


def test_a_bad_document_is_named_and_the_others_are_indexed(gateway):
    store = ParaventVectorStore(gateway)
    with pytest.raises(InputError, match=r"1 of 3 documents not indexed; at index 0: .*subject_id"):
        store.add_documents([Document("De personne."), *letters()])
    assert store.similarity_search("Que prend Mme Vasseur ?")


def test_bound_it_never_reaches_another_subject(gateway, patient):
    store = ParaventVectorStore(gateway, patient)
    with pytest.raises(InputError, match="another subject"):
        store.add_documents(letters()[1:])
    with pytest.raises(InputError, match="another subject"):
        store.similarity_search("traitement", subject="5519047732")


def test_filters_scores_and_mmr(gateway, patient):
    texts = ["Apixaban 5 mg le matin.", "Apixaban 5 mg le soir.", "Fracture du poignet gauche."]
    metadata = [{"type": "ordonnance", "date": "12/03/2024"}, {"type": "ordonnance"}, {"type": "radio"}]
    store = ParaventVectorStore.from_texts(texts, None, metadata, gateway=gateway, subject=patient)

    def found(**options):
        return {each.page_content for each in store.similarity_search("apixaban", **options)}

    assert found(filter={"type": "radio"}, k=1) == {texts[2]}
    assert found(filter={"type": ["radio", "ordonnance"]}) == set(texts)
    assert found(filter={"date": "2024-03-12"}) == {texts[0]}
    assert found(filter=lambda document: "date" not in document.metadata) == set(texts[1:])
    with pytest.raises(InputError, match="pass a function"):
        found(filter={"page": {"$near": 1}})
    scores = [score for _, score in store.similarity_search_with_relevance_scores(texts[0])]
    assert scores[0] == pytest.approx(1, abs=0.01)
    assert scores[0] > scores[1] > scores[2] >= 0
    varied = store.as_retriever(search_type="mmr", search_kwargs={"k": 2, "lambda_mult": 0.2}).invoke(
        "apixaban"
    )
    assert varied[1].page_content == texts[2]


def test_chunks_of_one_source_are_read_together_and_a_later_call_keeps_them(gateway, patient):
    store, source = ParaventVectorStore(gateway, patient), {"source": "cr.txt"}
    ids = store.add_texts(["Quennehen confirme la dose.", "Signé : Dr Quennehen."], [source, source])
    ids += store.add_texts(["Sortie demain."], [source])
    assert len(store.get_by_ids(ids)) == 3
    assert leaks(store.get_by_ids(ids)) == []


def test_index_adds_skips_and_cleans_with_keys_that_tell_nothing(gateway, tmp_path):
    store, manager, documents = ParaventVectorStore(gateway), InMemoryRecordManager("test"), letters()
    assert sync(store, documents, manager)["num_added"] == 2
    assert sync(store, documents, manager)["num_skipped"] == 2
    documents[0].page_content = "Mme Vasseur passe au rivaroxaban."
    assert sync(store, documents, manager)["num_deleted"] == 1
    [hers] = store.similarity_search("Que prend Mme Vasseur ?")
    assert "rivaroxaban" in hers.page_content
    assert leaks(manager.records) == []
    with Gateway.open(tmp_path / "other") as other:
        assert ParaventVectorStore(other).key_encoder(documents[0])[-32:] not in str(manager.records)


@pytest.mark.filterwarnings("ignore:Using SHA-1")
def test_index_cannot_revive_an_erased_subject(gateway, patient):
    store, manager = ParaventVectorStore(gateway), InMemoryRecordManager("test")
    bound = ParaventVectorStore(gateway, patient)
    sync(store, letters(), manager)
    erase(gateway, patient)
    for revival in (
        lambda: sync(store, letters(), manager),
        lambda: index(letters(), InMemoryRecordManager("plain"), store),
        lambda: bound.add_documents([LETTER]),
        lambda: gateway.search("traitement", patient.id),
    ):
        with pytest.raises(ErasedSubjectError):
            revival()
    sync(store, store.without_erased(letters()), manager, cleanup="full")
    assert manager.list_keys() == [store.key_encoder(letters()[1])]


def test_a_held_document_raises_so_that_index_tries_it_again(gateway, patient, monkeypatch):
    store, manager = ParaventVectorStore(gateway, patient), InMemoryRecordManager("test")
    monkeypatch.setattr(gateway._context.models.pseudonymiser.detector, "find", lambda *_, **__: [])
    for _ in range(2):
        with pytest.raises(BlockedError, match="paravent review"):
            sync(store, [LETTER], manager)
    assert manager.list_keys() == []


def test_unbound_deletion_never_guesses_whose_id_it_is(gateway, patient):
    store = ParaventVectorStore(gateway)
    store.add_documents(letters(), ids=["1", "1"])
    with pytest.raises(SubjectError, match="subject's id"):
        store.delete(["1"])
    with pytest.raises(PermissionDeniedError):
        ParaventVectorStore(gateway.as_caller(Caller("reader", {"search"}))).delete(["1"], subject=patient.id)
    store.delete(["1"], subject=patient.id)
    [left] = store.get_by_ids(["1"])
    assert "warfarine" in left.page_content
