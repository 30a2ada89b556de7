import random

import pytest
from langchain_text_splitters import RecursiveCharacterTextSplitter

from paravent.connectors.rejoining import Chunk, rejoin


def prose(chance):
    def line():
        return " ".join(f"mot{chance.randrange(10**6)}" for _ in range(chance.randint(1, 30)))

    return "".join(line() + chance.choice(["\n", "\n\n"]) for _ in range(12)).strip()


@pytest.mark.parametrize("seed", range(30))
def test_offsets_give_back_every_word_once_and_in_order(seed):
    chance = random.Random(seed)
    text = prose(chance)
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=120, chunk_overlap=chance.choice([0, 20, 60]), add_start_index=True
    )
    chunks = [Chunk("id", one.page_content, one.metadata) for one in splitter.create_documents([text])] * 2
    chance.shuffle(chunks)
    rejoined = rejoin(chunks)
    assert rejoined.text.split() == text.split() and rejoined.is_ordered and rejoined.is_consistent


@pytest.mark.parametrize(
    ("order", "overlap"),
    [("start_index", 0), ("start_index", 3), ("chunk_index", 0), ("chunk_index", 20), ("id", 0), (None, 20)],
)
def test_cuts_inside_words_are_mended(order, overlap):
    chance = random.Random(1)
    text = prose(chance)
    chunks = [
        Chunk(
            rank if order == "id" else "id",
            text[at : at + 70],
            {order: at if order == "start_index" else rank},
        )
        for rank, at in enumerate(range(0, len(text) - overlap, 70 - overlap))
    ]
    chance.shuffle(chunks)
    assert rejoin(chunks) == (text, True, True)


def test_chunks_with_no_order_are_all_kept_and_said_to_be_so():
    rejoined = rejoin([Chunk("a", "Toux sèche.", {"start_index": -1}), Chunk("b", "Fièvre.", {})])
    assert rejoined == ("Fièvre.\n\nToux sèche.", False, True)


@pytest.mark.parametrize("field", ["start_index", "chunk_index"])
def test_two_versions_of_one_place_are_not_spliced(field):
    rejoined = rejoin([Chunk("a", "Kardégic 75 mg", {field: 0}), Chunk("b", "Kardégic 160 mg", {field: 0})])
    assert (
        not rejoined.is_consistent
        and "Kardégic 75 mg" in rejoined.text
        and "Kardégic 160 mg" in rejoined.text
    )
