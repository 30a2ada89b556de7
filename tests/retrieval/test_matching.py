import numpy as np
import pytest
from hypothesis import given, strategies as st

from paravent.retrieval.collection import Member, UnitCollection
from paravent.retrieval.document_index import Indexer
from paravent.retrieval.matching import match
from paravent.retrieval.question import read_topic
from paravent.retrieval.vocabulary import clinical_vocabulary


def matched(question, *texts, aliases=(), mask="[REDACT]", own=None):
    """Gives each text's best match."""
    vocabulary = clinical_vocabulary(())
    indexer = Indexer(vocabulary, mask)
    members = [
        Member(indexer.index([text]), [text], np.zeros((1, 1)), is_own=own is None or place < own)
        for place, text in enumerate(texts)
    ]
    collection = UnitCollection(members)
    topic = read_topic(question, aliases, vocabulary, lambda words: [2] * len(words), mask)
    return collection.best_by_member(match(topic, collection).unit)


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("operee", "Opéré"),
        ("ALLERGIES", "allergie"),
        ("oedeme", "œdèmes"),
        ("fractures", "fracturée"),
        ("Tahor ?", "atorvastatine 40 mg"),
        ("une statine ?", "TAHOR le soir"),
        ("spondylo", "Spondylolisthésis L5"),
        ("spondylolisthésis", "Spondylo connu"),
        ("spondilolisthesis", "Spondylolisthésis L5"),
        ("acousie", "Presbyacousie"),
    ],
)
def test_words_match_however_they_are_typed_cut_or_named(asked, written):
    assert list(matched(asked, "Toux sèche.", written) > 0) == [False, True]


def test_a_synonym_is_as_good_as_the_word_itself():
    brand, substance = matched("Lasilix", "Lasilix 40 mg", "furosémide 60 mg")
    assert substance == pytest.approx(brand)


def test_a_letter_alone_is_a_word_and_an_elided_one_is_not():
    elided, alone = matched("vitamine D", "vitamine d'appoint", "vitamine D, le soir")
    assert elided < alone


@pytest.mark.parametrize("asked", ["hépatite A ?", "vaccin hepatite a"])
def test_a_letter_that_is_also_an_empty_word_counts_after_the_word_that_it_qualifies(asked):
    verb, letter = matched(asked, "L'hépatite a guéri, hépatite B.", "Hépatite A guérie, hépatite B.")
    assert verb < letter


def test_an_alias_matches_in_its_own_record_alone_and_its_label_is_no_word():
    texts = "[PERSONNE_002]", "[PERSONNE_003]", "[PERSONNE_002]"
    found = matched("une personne, [PERSONNE_002]", *texts, aliases=["PERSONNE_002"], own=2)
    assert list(found > 0) == [True, False, False]


def test_the_policys_mask_is_no_word_to_match():
    assert list(matched("masque", "Vue par [MASQUE].", "Port du masque.", mask="[MASQUE]") > 0) == [
        False,
        True,
    ]


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_question_gives_each_text_a_match_from_zero_to_one(question, texts):
    found = matched(f"{question} toux", "toux", *texts)
    assert len(found) == len(texts) + 1
    assert np.all((found >= 0) & (found <= 1))
