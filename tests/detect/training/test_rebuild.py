import json
import re
from itertools import islice
from random import Random

import pytest
import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.folder import BUILTIN, read_manifest
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.training.fit import partial_label_loss
from paravent.detect.training.grammar import read_slots, read_templates
from paravent.detect.training.pieces import PLAIN, LabelledText, classes, text_of, to_example
from paravent.detect.training.rebuild import Sources, Stage, rebuild
from paravent.errors import InputError

LEXICONS = {
    "first_names": "name\tcount\nODILE\t900\nNOAM\t40",
    "surnames": "name\tcount\nVASSEUR\t900\nKERBRAT\t40",
    "communes": "name\tpopulation\nVannes\t50000",
    "hospitals": "name\nCLINIQUE DES COURLIS",
    "drugs": "name\ttype\nDOLIPRANE\tbrand\nPARACÉTAMOL\tsubstance",
    "abbreviations": "abbreviation\texpansion\nhta\thypertension arterielle",
    "rare_diseases": "name\nMaladie de Fabry",
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    incident = {"text": "Hier, Noam a chuté.", "spans": [{"start": 6, "end": 10, "label": "PERSON"}]}
    files = {f"lexicons/{name}.tsv": rows for name, rows in LEXICONS.items()}
    files["labelled/popcorn-train.jsonl"] = json.dumps(incident)
    for name, content in files.items():
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_text(content, encoding="utf-8")
    return Sources(data)


@pytest.fixture(scope="module")
def grammar(sources):
    return sources.grammar(Random(0))


def test_every_template_and_slot_is_filled_completely(grammar):
    templates = read_templates()
    assert len(set(templates)) > 2000
    entries = {(entry, False) for slot in read_slots().values() for entry in slot}
    for template in [*templates, *entries]:
        assert not re.search(r"\{[\w#@-]+\}|\]\([A-Z_]+\)", text_of(grammar.fill(*template))), template


def test_a_place_inside_a_description_keeps_its_class(grammar):
    pieces = grammar.fill("[le maire de {CITY}](DESCRIPTION)")
    assert [piece.allowed for piece in pieces if piece.text] == [classes("DESCRIPTION"), classes("LOCATION")]


def test_a_word_glued_to_an_identifier_goes_with_it():
    example = to_example(
        [LabelledText("vu mme"), LabelledText("roy anne", classes("PERSON")), LabelledText(".")]
    )
    assert example.allowed.tolist() == [PLAIN, classes("PERSON"), classes("PERSON"), PLAIN]
    assert example.opens[1:3].tolist() == [True, False]


def test_the_same_seed_gives_the_same_documents(sources):
    first, second = (list(islice(sources.documents(Random(3)), 200)) for _ in range(2))
    assert first == second


def test_any_allowed_class_is_right():
    logits = torch.zeros(1, len(CLASSES) + 1)
    logits[0, CLASSES.index("LOCATION")] = 20

    def loss(allowed):
        return partial_label_loss(logits, torch.tensor([allowed]), torch.tensor([False]))

    assert loss(PLAIN | classes("LOCATION")) < 0.01 < 10 < loss(PLAIN)


def test_a_short_rebuild_learns_and_writes_a_tagger(sources, tmp_path):
    losses = []
    rebuild(sources, tmp_path, [Stage(12, 12, 3e-3)], lambda _, loss: losses.append(loss))
    assert min(losses[-4:]) < losses[0] * 0.7
    assert load_tagger(tmp_path).version != load_tagger().version


def test_resuming_after_a_stage_gives_the_same_weights(sources, tmp_path, monkeypatch):
    monkeypatch.setattr("paravent.detect.training.fit._POOL", 50)
    stages = [Stage(read_manifest(BUILTIN)["steps"], 1, 0), Stage(1, 2, 1e-3), Stage(1, 1, 1e-3)]
    for name, count, start in ("whole", 3, BUILTIN), ("half", 2, BUILTIN), ("resumed", 3, tmp_path / "half"):
        rebuild(sources, tmp_path / name, stages[:count], lambda *_: None, start)
    whole, half, resumed = (read_manifest(tmp_path / name) for name in ("whole", "half", "resumed"))
    assert whole == resumed and whole["version"] != half["version"]


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(InputError, match=r"drugs\.tsv"):
        Sources(tmp_path)
