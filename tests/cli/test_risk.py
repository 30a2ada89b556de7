import csv
import json
from pathlib import Path

from paravent.normalise import folded_words

MANIFEST = Path(__file__).parents[2] / "examples/records/manifest.csv"


def test_the_demo_store_gets_an_assessment_and_a_dossier_with_no_further_input(paravent):
    assert paravent("demo", "--data", "data").status == 0

    assessed = paravent("risk", "assess")
    assert assessed.status == 3
    assert "Isolation: fail" in assessed.out
    assert "Linkage: inconclusive (give --outside" in assessed.out

    assert "still to be filled in" in paravent("dossier", "--out", "out").err
    page = Path("out/dossier.html")
    words = set(folded_words(page.read_text("utf-8") + Path("out/dossier.json").read_text("utf-8")))
    for row in csv.DictReader(MANIFEST.read_text("utf-8").splitlines()):
        assert words.isdisjoint(folded_words(f"{row['subject']} {row['given_name']} {row['family_name']}"))

    Path("key.pem").write_text(paravent("receipt", "key").out)
    assert json.loads(paravent("dossier", "verify", "out", "--json").out)["valid"]
    assert paravent("dossier", "verify", "out", "--public-key", "key.pem", "--data", "none").status == 0
    page.write_bytes(page.read_bytes() + b" ")
    assert paravent("dossier", "verify", "out").status == 1


def test_the_gate_from_the_command_line(paravent, monkeypatch):
    Path("site.yaml").write_text("extends: hds\nrecipients: {labo: {allow_pseudonymised: true}}\n")
    monkeypatch.setenv("PARAVENT_POLICY", "site.yaml")
    Path("outside.csv").write_text("âge;sexe\n72;F\n72;F\n", encoding="utf-8")
    for subject in ("p-1", "p-2"):
        Path(f"{subject}.txt").write_text("Patiente de 72 ans, bilan normal.", encoding="utf-8")
        paravent("ingest", f"{subject}.txt", "--subject", subject)
    export = ["risk", "export", "--recipient", "labo", "--out", "export.jsonl"]

    assert paravent(*export).status == 3
    assert (
        paravent("risk", "assess", "--recipient", "labo", "--outside", "outside.csv", "--k", "2").status == 0
    )
    assert paravent("risk", "sign-off", "--recipient", "labo", "--by", "Camille Roussel").status == 0
    assert json.loads(paravent(*export, "--json").out)["subjects"] == 2
