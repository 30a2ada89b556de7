import pytest
from langchain_core.embeddings import Embeddings

from paravent import BlockedError
from paravent.langchain import GuardedChatModel, GuardedEmbeddings, ParaventTransformer
from tests.guard.records import DOCTOR, LETTER, LOADED, leaks
from tests.langchain.doubles import Recorder
from tests.langchain.test_vectorstore import letters


class RecordingEmbeddings(Embeddings):
    def __init__(self):
        self.texts = []

    def embed_documents(self, texts):
        self.texts += texts
        return [[1.0] for _ in texts]

    def embed_query(self, text):
        return self.embed_documents([text])[0]


async def test_transformed_documents_keep_a_way_back_through_the_guard(gateway, patient):
    transformer = ParaventTransformer(gateway)
    hers, his = await transformer.atransform_documents(letters())
    assert leaks(hers) == []
    assert "apixaban" in hers.page_content
    assert hers.metadata["subject_id"] == transformer.tag(patient.id) != his.metadata["subject_id"]
    model = Recorder(replies=["Dr [PERSONNE_002]"])
    guarded = GuardedChatModel(model, gateway.as_caller(DOCTOR), patient.id, reidentify=True, reason="suivi")
    assert guarded.invoke(hers.page_content).content == "Dr Paul Kerbrat"


def test_documents_about_no_subject_are_transformed_too(gateway):
    [document] = ParaventTransformer(gateway).transform_documents([LETTER])
    assert leaks(document) == []
    assert document.metadata == LETTER.metadata


async def test_an_embedder_gets_aliases(filled, patient):
    recorder = RecordingEmbeddings()
    embeddings = GuardedEmbeddings(recorder, filled, patient.id)
    assert embeddings.embed_documents([LOADED, ""]) == await embeddings.aembed_documents([LOADED, ""])
    assert embeddings.embed_query("Mme Vasseur") == await embeddings.aembed_query("Mme Vasseur")
    assert len(recorder.texts) == 6
    assert recorder.texts[-1] == "Mme [PERSONNE_001]"
    assert leaks(recorder.texts) == []


def test_an_embedder_outside_the_perimeter_gets_nothing(gateway):
    elsewhere = type("Elsewhere", (RecordingEmbeddings,), {"__module__": "langchain_elsewhere"})()
    with pytest.raises(BlockedError, match="outside the perimeter"):
        GuardedEmbeddings(elsewhere, gateway).embed_query("Bonjour.")
    assert elsewhere.texts == []
