import os
from importlib.util import find_spec

import pytest

from paravent.detect.tagger.external import HuggingFaceTagger, SpacyTagger
from paravent.errors import ConfigurationError
from tests.detect.tagger.encoders import write_tiny_encoder


def found(tagger, text):
    return [(text[span.start : span.end], span.entity) for span in tagger.tag(text)]


@pytest.fixture(scope="module")
def spacy_tagger():
    if not find_spec("fr_core_news_md") and os.environ.get("CI") != "true":
        pytest.skip("fr_core_news_md is not installed: run .ci/spacy-model")
    return SpacyTagger("fr_core_news_md")


@pytest.fixture(scope="module")
def hub_tagger():
    return HuggingFaceTagger("dslim/bert-base-NER")


def test_spacy_finds_people_and_places(spacy_tagger):
    text = "Hier, Bernard Lacombe est parti à Toulouse."
    assert found(spacy_tagger, text) == [("Bernard Lacombe", "PERSON"), ("Toulouse", "LOCATION")]
    assert spacy_tagger.version.startswith("fr_core_news_md-")


def test_spacy_finds_a_name_across_a_window_edge_once(spacy_tagger):
    text = ("il fait beau, " * 1500)[:19_990] + " et Bernard Lacombe est parti."
    assert found(spacy_tagger, text) == [("Bernard Lacombe", "PERSON")]


def test_spacy_keeps_no_word(spacy_tagger):
    spacy_tagger.tag("Bernard Zwalkiriou est parti.")
    assert not [word for word in spacy_tagger._nlp.vocab.strings if "walkiriou" in word]


@pytest.mark.parametrize(("name", "message"), [("fr_absent", "spacy download"), ("blank:fr", "no entities")])
def test_a_spacy_model_that_cannot_tag_is_refused(name, message):
    with pytest.raises(ConfigurationError, match=message):
        SpacyTagger(name)


def test_a_hub_tagger_reads_past_its_window(hub_tagger):
    text = "Yesterday Margaret Okonkwo left the ward and went back home to rest. " * 24
    assert found(hub_tagger, text) == [("Margaret Okonkwo", "PERSON")] * 24
    assert len(hub_tagger.version) == 12


@pytest.mark.parametrize("text", ["", " \n", "\ufffd"])
def test_a_hub_tagger_accepts_a_text_without_words(hub_tagger, text):
    assert hub_tagger.tag(text) == []


def test_an_encoder_that_was_never_taught_to_tag_is_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="not a trained tagger"):
        HuggingFaceTagger(write_tiny_encoder(tmp_path))


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="could not be loaded"):
        HuggingFaceTagger(str(tmp_path))
