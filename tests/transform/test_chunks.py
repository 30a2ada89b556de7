import pytest
from hypothesis import given, strategies as st

from paravent.alias_format import ALIAS
from paravent.connectors.embedder import load_embedder
from paravent.settings import DEFAULT_EMBEDDER
from paravent.transform.chunks import split

PIECES = [
    "Vu le ",
    "[DATE_002 J+14]",
    "[PERSONNE_001]",
    ". ",
    "\n",
    "anticoagulation ",
    "12,5",
    "x" * 40,
    "Dr. ",
]


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(DEFAULT_EMBEDDER)


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=150))
def test_chunks_fit_the_window_lose_nothing_and_split_no_alias(embedder, pieces):
    text = "".join(pieces)
    chunks = split(text, embedder.count_tokens, 40)
    assert "".join(chunks) == text
    assert max(embedder.count_tokens(chunks)) <= 40
    assert sum(len(ALIAS.findall(chunk)) for chunk in chunks) == len(ALIAS.findall(text))


def test_chunks_end_with_sentences(embedder):
    sentence = "Le Dr. [PERSONNE_002] note une infection à E. coli, traitée par 2,5 g de ceftriaxone. "
    chunks = split(sentence * 20, embedder.count_tokens, embedder.window)
    assert len(chunks) > 3
    assert all(chunk.replace(sentence, "") == "" for chunk in chunks)
