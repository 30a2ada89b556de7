import json
from itertools import product

import pytest
import typer
from typer.testing import CliRunner

from paravent.cli.train import train
from paravent.detect.tagger import load_tagger
from paravent.errors import InputError
from tests.detect.tagger.encoders import write_tiny_encoder

# This site names its patients by capitalised code words, which the shipped tagger takes for medicine.
CODES = "DOLIPRANE", "LASILIX", "PLAVIX", "TAHOR", "XANAX", "SPASFON", "FORLAX", "LOVENOX"
ENDINGS = "va mieux", "dort bien", "mange peu", "sort demain", "reste stable"


def run(*arguments):
    app = typer.Typer()
    app.command()(train)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def examples(tmp_path):
    records = [
        {
            "text": f"sous {code} {ending}",
            "spans": [{"start": 5, "end": 5 + len(code), "label": "PATIENT_ID"}],
        }
        for code, ending in product(CODES, ENDINGS)
    ]
    path = tmp_path / "site.jsonl"
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def test_the_tagger_learns_a_sites_habit_and_keeps_what_it_knew(examples, tmp_path):
    with examples.open("a") as file:
        file.write("\nMme Kerbrat, pas du JSON")
    result = run(examples, "--out", tmp_path / "tagger", "--json")
    report = json.loads(result.stdout)
    assert (report["trained_on"], report["set_aside"]) == (36, 4)
    assert (report["before"]["spans_hidden"], report["after"]["spans_hidden"]) == (0, 4)
    assert "line 41: not a JSON object" in result.stderr
    assert "derive from personal data" in result.stderr
    assert "Kerbrat" not in result.output
    assert (tmp_path / "tagger").stat().st_mode & 0o077 == 0
    tagger = load_tagger(tmp_path / "tagger")
    assert tagger.version == report["version"] != load_tagger().version
    assert [span.entity for span in tagger.tag("Mme Kerbrat habite à Vannes.")] == ["PERSON", "LOCATION"]


def test_any_encoder_can_be_the_base(examples, tmp_path):
    base = write_tiny_encoder(tmp_path / "encoder")
    result = run(examples, "--out", tmp_path / "tagger", "--base", base, "--epochs", 12)
    assert "new tagger:     4 of 4 spans hidden" in result.stdout
    assert [span[:3] for span in load_tagger(tmp_path / "tagger").tag("sous TAHOR dort peu")] == [
        (5, 10, "OTHER_ID")
    ]


def test_an_existing_folder_is_left_alone(examples, tmp_path):
    with pytest.raises(InputError, match="already exists"):
        run(examples, "--out", tmp_path)


def test_copies_of_one_example_are_too_few(examples, tmp_path):
    examples.write_text((examples.read_text().splitlines()[0] + "\n") * 50)
    with pytest.raises(InputError, match="too few"):
        run(examples, "--out", tmp_path / "tagger")
    assert list(tmp_path.iterdir()) == [examples]
