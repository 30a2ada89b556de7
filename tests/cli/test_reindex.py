import json

import pytest
from langchain_core.documents import Document
from sentence_transformers import SentenceTransformer

from paravent import Gateway
from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

LETTER = "Mme Vasseur prend de l'apixaban matin et soir. Elle a eu une fracture du poignet, qui fut plâtrée."


@pytest.fixture
def small_embedder(tmp_path):
    """The default one, with two layers, a short window and narrow vectors."""
    from sentence_transformers.sentence_transformer.modules import Dense

    model = SentenceTransformer(DEFAULT_EMBEDDER, device="cpu", config_kwargs={"num_hidden_layers": 2})
    model.max_seq_length = 20
    model.append(Dense(384, 96))
    model.half().save(str(tmp_path / "small"))
    return str(tmp_path / "small")


def test_a_store_moves_to_another_embedder_and_the_old_one_is_then_refused(paravent, patient, small_embedder):
    with Gateway.open("data") as running:
        running.ingest([Document(LETTER, id="letter")], patient)
        [before] = running.search("fracture", patient)

        misspelt = paravent("store", "reindex", "--embedder", "./no/such/folder")
        assert misspelt.status == 1
        assert running.search("fracture", patient) == [before]

        ran = paravent("store", "reindex", "--embedder", small_embedder, "--json")
        assert (ran.status, json.loads(ran.out)["documents"]) == (0, 1)
        with pytest.raises(ConfigurationError, match="store reindex"):
            running.search("fracture", patient)

    with Gateway.open("data", embedder=small_embedder) as gateway:
        passages = gateway.search("fracture", patient)
        assert len(passages) > 1
        assert "fracture" in passages[0].page_content
        assert all(passage.page_content in before.page_content for passage in passages)
        assert gateway.ingest([Document(LETTER, id="letter")], patient).outcomes[0].status == "unchanged"
