from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from tokenizers.models import BPE

from paravent.connectors.embedder import (
    DEFAULT_EMBEDDER_REVISION,
    Embedder,
    _forbid_word_cache,
    _load,
    load_embedder,
)
from paravent.connectors.packed_bert import PackedBert, is_plain_bert
from paravent.errors import ConfigurationError, UnavailableError
from paravent.settings import DEFAULT_EMBEDDER

TEXTS = [
    "Fibrillation atriale rapide, ralentie par le bisoprolol. " * 20,
    "Toux.",
    "",
    "HbA1c à 8,4 % ; DFG 52 mL/min 🙂",
    *(f"Plaie de {size} cm" + ", suturée" * size for size in range(2, 60, 7)),
]


@pytest.fixture
def embedder():
    return load_embedder(DEFAULT_EMBEDDER)


@pytest.fixture(scope="module")
def expected():
    return load_embedder(DEFAULT_EMBEDDER)._model.encode(TEXTS, normalize_embeddings=True)


@pytest.mark.parametrize("path", ["packed", "packed, on another processor", "any other model"])
def test_the_vectors_are_those_of_sentence_transformers(embedder, expected, monkeypatch, path):
    if path == "any other model":
        monkeypatch.setattr(embedder, "_packed", None)
    elif embedder._packed is None:
        pytest.skip("The model is on a GPU.")
    elif path != "packed":
        monkeypatch.setattr(torch.backends, "quantized", None)
        monkeypatch.setattr(embedder, "_packed", PackedBert(embedder._model[0].auto_model))
    assert np.allclose(embedder.embed(TEXTS), expected, atol=5e-4)


def test_a_model_that_is_pooled_or_prompted_otherwise_is_left_to_the_library(embedder, monkeypatch):
    for part, name, value in [
        (embedder._model[1], "pooling_mode", "cls"),
        (embedder._model, "default_prompt_name", "query"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(part, name, value)
            assert not is_plain_bert(embedder._model)


def test_aliases_and_masks_are_not_embedded_and_count_for_one_token(embedder):
    texts = ["Vue le pour une toux", "[PERSONNE_012] Vue le [DATE_002 J+14] pour [REDACT] une ████ toux"]
    assert np.allclose(*embedder.embed(texts), atol=1e-5)
    plain, hidden = embedder.count_tokens(texts)
    assert hidden == plain + 4


def test_a_failure_quotes_no_text(embedder, monkeypatch):
    def fail(texts, **_):
        raise RuntimeError(texts)

    monkeypatch.setattr(embedder, "_tokenise", fail)
    with pytest.raises(UnavailableError) as raised:
        embedder.embed(["secret"])
    assert "secret" not in str(raised.value)
    assert raised.value.__context__ is None


def test_the_mask_is_the_policys(embedder):
    masking = embedder.with_mask("X")
    assert np.allclose(*masking.embed(["X prend Xarelto", "prend Xarelto"]), atol=1e-5)
    assert masking.count_tokens(["Xarelto"]) == embedder.count_tokens(["Xarelto"])
    assert not np.allclose(*embedder.embed(["X prend Xarelto", "prend Xarelto"]), atol=1e-3)


def test_the_default_model_is_asked_for_at_its_pinned_revision(monkeypatch):
    monkeypatch.setattr("sentence_transformers.SentenceTransformer", lambda _, revision, **__: revision)
    assert (_load(DEFAULT_EMBEDDER), _load("another")) == (DEFAULT_EMBEDDER_REVISION, None)


def test_the_tokenizer_remembers_no_word(embedder):
    """The cache cannot be read, but it shows: a word that is in it is cut as before the model changed."""
    assert hasattr(embedder._model.tokenizer.backend_tokenizer.model, "_resize_cache")

    def remembers(forbid):
        backend = Tokenizer(BPE({"a": 0, "b": 1, "b!": 2}, []))
        if forbid:
            _forbid_word_cache(SimpleNamespace(backend_tokenizer=backend))
        before = backend.encode("ab").ids
        backend.model.end_of_word_suffix = "!"
        return backend.encode("ab").ids == before

    assert (remembers(forbid=False), remembers(forbid=True)) == (True, False)


def test_a_tokenizer_whose_cache_cannot_be_turned_off_is_refused():
    backend = SimpleNamespace(model=type("Unigram", (), {})())
    with pytest.raises(ConfigurationError, match="remembering words"):
        _forbid_word_cache(SimpleNamespace(backend_tokenizer=backend))


def test_the_default_model_takes_the_packed_path_on_a_cpu(embedder):
    """It rests on the inner names of transformers' BERT, and would otherwise fall back in silence."""
    assert (embedder._packed is not None) == (embedder._model.device.type == "cpu")
    assert torch.ops.quantized.linear_prepack_fp16 and torch.ops.quantized.linear_dynamic_fp16


@pytest.fixture
def prompted(embedder, monkeypatch):
    monkeypatch.setattr(embedder._model, "prompts", {"query": "question : ", "document": "passage : "})
    monkeypatch.setattr("paravent.connectors.embedder._load", lambda _: embedder._model)
    return Embedder("prompted")


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_new_store_gets_the_models_query_and_passage_prompts(prompted, is_packed):
    new, model = prompted.for_store(None), prompted._model
    new._packed = new._packed if is_packed else None
    query = model.encode_query("toux", normalize_embeddings=True)
    passages = model.encode_document(["toux"], normalize_embeddings=True)
    assert np.allclose(new.embed_question("toux"), query, atol=5e-4)
    assert np.allclose(new.embed(["toux"]), passages, atol=5e-4)
    assert prompted.for_store(new.name).name == new.name != "prompted"


def test_a_store_that_was_indexed_without_prompts_goes_on_without_them(prompted):
    old, plain = prompted.for_store("prompted"), prompted._model.encode("toux", normalize_embeddings=True)
    assert old.name == "prompted"
    assert np.allclose([old.embed_question("toux"), *old.embed(["toux"])], plain, atol=5e-4)


def test_a_passage_does_not_grow_with_the_models_window(embedder, monkeypatch):
    monkeypatch.setattr(embedder._model, "max_seq_length", 8192)
    monkeypatch.setattr("paravent.connectors.embedder._load", lambda _: embedder._model)
    assert Embedder("wide").window == embedder.window


def test_a_static_model_is_refused_by_name(monkeypatch):
    static = SimpleNamespace(tokenizer=Tokenizer(BPE()))
    monkeypatch.setattr("paravent.connectors.embedder._load", lambda _: static)
    with pytest.raises(ConfigurationError, match="not a transformer"):
        Embedder("static")
