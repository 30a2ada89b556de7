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


def test_a_failure_says_how_to_go_on_and_a_blank_sign_off_warns(paravent, monkeypatch):
    Path("site.yaml").write_text("extends: hds\nrecipients: {labo: {allow_pseudonymised: true}}\n")
    monkeypatch.setenv("PARAVENT_POLICY", "site.yaml")
    Path("outside.csv").write_text("âge;sexe\n71;F\n72;F\n", encoding="utf-8")
    Path("o.toml").write_text('[means]\nlabo = "Son registre"\n')
    for age in (71, 72):
        Path("note.txt").write_text(f"Patiente de {age} ans, bilan normal.", encoding="utf-8")
        paravent("ingest", "note.txt", "--subject", f"p-{age}")
    assess = ["risk", "assess", "--recipient", "labo", "--outside", "outside.csv", "--k", "2"]

    assert "add --generalise" in paravent(*assess).err
    assert "2 ages in bands of 5 years" in paravent(*assess, "--generalise").out
    said = paravent(
        "risk", "sign-off", "--recipient", "labo", "--by", "C. Roussel", "--organisation", "o.toml"
    )
    assert ("no purpose" in said.err, "means" in said.err) == (True, False)
    assert paravent("risk", "export", "--recipient", "labo", "--out", "export.jsonl").status == 0
    assert Path("export.jsonl").read_text("utf-8").count("Patiente de [70-74 ans], bilan normal.") == 2


def test_a_copied_column_shows_in_the_result_in_its_assessment_and_in_the_dossier(paravent):
    rows = [f"{1 + n % 28:02}/03/{1950 + n % 20};{'FM'[n % 2]};{n if n < 40 else 0}" for n in range(200)]
    Path("t.csv").write_text("\n".join(["Date de naissance;Sexe;Durée (j)", *rows]), encoding="utf-8")
    Path("note.txt").write_text("Bilan normal.", encoding="utf-8")
    paravent("ingest", "note.txt", "--subject", "p-1")
    quasi = ["--quasi", "Date de naissance,Sexe", "--json"]

    ran = paravent("table", "anonymize", "t.csv", "--out", "k5.csv", *quasi)

    written, assessed = json.loads(ran.out), json.loads(paravent("table", "assess", "k5.csv", *quasi).out)
    assert written["k"] == assessed["k"] >= 5
    assert written["all_columns"] == assessed["all_columns"]
    assert "leave 39 of 200 rows unique" in ran.err
    assert assessed["likely_direct"] == []
    dossier = json.loads(paravent("dossier", "--out", "out", "--json").out)
    assert dossier["tables"][0]["all_columns"]["unique_rows"]["count"] == 39
    assert "table_unique" in dossier["attention"]
