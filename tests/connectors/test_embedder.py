from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from tokenizers.models import BPE

from paravent.connectors.default_model import (
    DEFAULT_EMBEDDER_REVISION,
    default_tokenizer,
    forbid_word_cache,
)
from paravent.connectors.embedder import Embedder, load_embedder
from paravent.connectors.encoders import _load, _packed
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
def model():
    return _load(DEFAULT_EMBEDDER)


@pytest.fixture
def as_another(model, monkeypatch):
    """Runs the same weights as any other model is run."""
    monkeypatch.setattr("paravent.connectors.encoders._load", lambda _: model)
    return Embedder


@pytest.mark.parametrize("path", ["default", "default, on another processor", "a plain BERT", "any other"])
def test_the_vectors_are_those_of_sentence_transformers(model, as_another, monkeypatch, path):
    if "processor" in path:
        monkeypatch.setattr(torch.backends, "quantized", None)
    embedder = Embedder(DEFAULT_EMBEDDER) if "default" in path else as_another("another")
    if path == "any other":
        embedder._encoder._packed = None
    assert np.allclose(embedder.embed(TEXTS), model.encode(TEXTS, normalize_embeddings=True), atol=5e-4)
    assert embedder.count_tokens(TEXTS) == [len(model.tokenizer.tokenize(text)) for text in TEXTS]
    assert embedder.window == 126


def test_a_model_that_is_pooled_or_prompted_otherwise_is_left_to_the_library(model, monkeypatch):
    for part, name, value in [
        (model[1], "pooling_mode", "cls"),
        (model, "default_prompt_name", "query"),
        (model[0].auto_model.config, "hidden_act", "relu"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(part, name, value)
            assert _packed(model) is None


def test_aliases_and_masks_are_not_embedded_and_count_for_one_token(embedder):
    texts = ["Vue le pour une toux", "[PERSONNE_012] Vue le [DATE_002 J+14] pour [REDACT] une ████ toux"]
    assert np.allclose(*embedder.embed(texts), atol=1e-5)
    plain, hidden = embedder.count_tokens(texts)
    assert hidden == plain + 4


def test_a_failure_quotes_no_text(embedder, monkeypatch):
    def fail(texts, **_):
        raise RuntimeError(texts)

    monkeypatch.setattr(embedder._encoder, "inputs", fail)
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


def test_the_tokenizer_remembers_no_word():
    """The cache cannot be read, but it shows: a word that is in it is cut as before the model changed."""
    assert hasattr(default_tokenizer().model, "_resize_cache")

    def remembers(forbid):
        backend = Tokenizer(BPE({"a": 0, "b": 1, "b!": 2}, []))
        if forbid:
            forbid_word_cache(backend)
        before = backend.encode("ab").ids
        backend.model.end_of_word_suffix = "!"
        return backend.encode("ab").ids == before

    assert (remembers(forbid=False), remembers(forbid=True)) == (True, False)


def test_a_tokenizer_whose_cache_cannot_be_turned_off_is_refused():
    backend = SimpleNamespace(model=type("Unigram", (), {})())
    with pytest.raises(ConfigurationError, match="remembering words"):
        forbid_word_cache(backend)


def test_a_plain_bert_takes_the_packed_path_on_a_cpu(model):
    """It rests on the inner names of transformers' BERT, and would otherwise fall back in silence."""
    assert (_packed(model) is not None) == (model.device.type == "cpu")
    assert torch.ops.quantized.linear_prepack_fp16 and torch.ops.quantized.linear_dynamic_fp16


@pytest.fixture
def prompted(model, as_another, monkeypatch):
    monkeypatch.setattr(model, "prompts", {"query": "question : ", "document": "passage : "})
    return as_another("prompted")


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_new_store_gets_the_models_query_and_passage_prompts(prompted, model, is_packed):
    new = prompted.for_store(None)
    if not is_packed:
        new._encoder._packed = None
    query = model.encode_query("toux", normalize_embeddings=True)
    passages = model.encode_document(["toux"], normalize_embeddings=True)
    assert np.allclose(new.embed_question("toux"), query, atol=5e-4)
    assert np.allclose(new.embed(["toux"]), passages, atol=5e-4)
    assert prompted.for_store(new.name).name == new.name != "prompted"


def test_a_store_that_was_indexed_without_prompts_goes_on_without_them(prompted, model):
    old, plain = prompted.for_store("prompted"), model.encode("toux", normalize_embeddings=True)
    assert old.name == "prompted"
    assert np.allclose([old.embed_question("toux"), *old.embed(["toux"])], plain, atol=5e-4)


def test_a_passage_does_not_grow_with_the_models_window(embedder, model, as_another, monkeypatch):
    monkeypatch.setattr(model, "max_seq_length", 8192)
    assert as_another("wide").window == embedder.window


def test_a_static_model_is_refused_by_name(monkeypatch):
    static = SimpleNamespace(tokenizer=Tokenizer(BPE()))
    monkeypatch.setattr("paravent.connectors.encoders._load", lambda _: static)
    with pytest.raises(ConfigurationError, match="not a transformer"):
        Embedder("static")
