import numpy as np
import openai
import pytest
from langchain_openai import OpenAIEmbeddings

from tests.server.serving import ODILE


def embed(server, texts, **options):
    reply = server.openai().embeddings.create(model="any", input=texts, **options)
    return np.array([each.embedding for each in reply.data])


def test_the_vector_is_that_of_the_pseudonymised_text(server):
    [vector] = embed(server, "Mme Vasseur prend Eliquis.", extra_body={"subject": ODILE["id"]})
    guarded, clear = server.context.models.embedder.embed(
        ["Mme [PERSONNE_001] prend Eliquis.", "Mme Vasseur prend Eliquis."]
    )
    assert vector == pytest.approx(guarded, abs=1e-4)
    assert vector != pytest.approx(clear, abs=1e-2)


def test_base64_floats_and_langchain_agree(server):
    texts = ["Toux sèche.", "Fièvre modérée."]
    vectors = embed(server, texts)  # The client asks for base64 unless told otherwise.
    assert embed(server, texts, encoding_format="float") == pytest.approx(vectors)
    client = OpenAIEmbeddings(
        base_url=f"{server.url}/v1", api_key=server.key, check_embedding_ctx_length=False
    )
    assert np.array(client.embed_documents(texts)) == pytest.approx(vectors, abs=1e-5)


def test_the_end_of_a_long_text_counts(server):
    start = "La toux persiste malgré le traitement. " * 30
    first, second = embed(server, [start + "Fracture du fémur. " * 9, start + "Eczéma des mains. " * 9])
    assert first @ second < 0.999
    assert np.linalg.norm(first) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": [[1, 2]]}, "token ids.*check_embedding_ctx_length=False"),
        ({"texts": [1, 2]}, "token ids"),
        ({"texts": ["toux", " "]}, "empty"),
        ({"texts": "toux", "dimensions": 3}, "dimensions"),
    ],
)
def test_what_cannot_be_embedded_is_refused_with_the_remedy(server, options, message):
    with pytest.raises(openai.BadRequestError, match=message):
        embed(server, **options)
