import json
import subprocess
import sys
from pathlib import Path

import pytest

from paravent.detect.detector import Detector

SUBJECT = ["--subject", "p-1", "--given-name", "Odile", "--family-name", "Vasseur"]


@pytest.fixture
def ingested(paravent):
    Path("lettre.txt").write_text("Mme Vasseur prend de l'apixaban.", encoding="utf-8")
    assert paravent("ingest", "lettre.txt", *SUBJECT).status == 0


def assert_one_line(ran, cause):
    assert (ran.status, ran.out) == (1, "")
    [line] = ran.err.splitlines()
    assert cause in line


def assert_nothing_lost(paravent):
    [passage] = json.loads(paravent("search", "traitement de Mme Vasseur", "--json").out)
    assert passage["text"] == "Mme [PERSONNE_001] prend de l'apixaban."


def test_the_demo_shows_each_step_and_leaves_nothing(paravent, tmp_path):
    ran = paravent("demo")
    assert ran.status == 0
    after = ran.out.partition("After:")[2].partition("3. What")[0]
    assert "Basedow" in after
    assert "delorme" not in after.lower()
    answer = ran.out.partition("4. A question")[2].partition("5. A question")[0]
    assert "apixaban" in answer
    assert "rivaroxaban" not in answer
    assert "134 µmol/L" in ran.out.partition("5. A question")[2].partition("6. An answer")[0]
    assert all(shown in ran.out for shown in ("19 documents of 6", "Blocked:", "Ed25519", "Refused."))
    assert list(tmp_path.iterdir()) == []


def test_the_demo_never_uses_a_configured_or_existing_store(paravent, ingested, monkeypatch, closed_port):
    assert_one_line(paravent("demo", "--data", "data"), "not empty")
    monkeypatch.setenv("PARAVENT_QDRANT_URL", f"http://127.0.0.1:{closed_port}")
    assert paravent("demo", "--data", "demo").status == 0


def test_help_and_import_load_no_model():
    heavy = "{'torch', 'spacy', 'numpy', 'pydantic', 'sqlalchemy'}"
    code = f"import sys, paravent, paravent.cli.app; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 8, "binary"), (None, "o such file"), (b"a " * 11 * 2**20, "limit")],
    ids=["empty", "binary", "missing", "oversized"],
)
def test_an_unusable_file_gets_one_line(paravent, content, cause):
    if content is not None:
        Path("note.txt").write_bytes(content)
    assert_one_line(paravent("anonymize", "note.txt"), cause)


def test_a_broken_policy_gets_one_line(paravent, ingested):
    Path("site.yaml").write_text("extends: hds\nentities: {PERSON: [")
    assert_one_line(paravent("ingest", "lettre.txt", *SUBJECT, "--policy", "site.yaml"), "invalid YAML")
    assert_nothing_lost(paravent)


def test_a_wrong_master_key_gets_one_line(paravent, ingested, monkeypatch):
    assert paravent("ingest", "lettre.txt", *SUBJECT, "--data", "other").status == 0
    with monkeypatch.context() as patch:
        patch.setenv("PARAVENT_MASTER_KEY_FILE", "other.key")
        assert_one_line(paravent("search", "toux", "--subject", "p-1"), "master key")
    assert_nothing_lost(paravent)


@pytest.mark.parametrize(("variable", "cause"), [("QDRANT", "Qdrant"), ("LLM", "LLM")])
def test_an_unreachable_service_gets_one_line(paravent, ingested, monkeypatch, closed_port, variable, cause):
    with monkeypatch.context() as patch:
        patch.setenv(f"PARAVENT_{variable}_URL", f"http://127.0.0.1:{closed_port}")
        assert_one_line(paravent("ask", "Quel traitement ?", "--subject", "p-1"), cause)
    assert_nothing_lost(paravent)


def test_a_mistyped_folder_is_not_made_into_a_store(paravent, tmp_path):
    assert_one_line(paravent("search", "toux", "--subject", "p-1", "--data", "daat"), "daat")
    assert list(tmp_path.iterdir()) == []


def test_an_unexpected_error_shows_no_text(paravent, monkeypatch):
    Path("note.txt").write_text("Mme Vasseur tousse.")
    monkeypatch.setattr(Detector, "find", lambda _, text, *rest, **__: {}[text])
    ran = paravent("anonymize", "note.txt")
    assert_one_line(ran, "KeyError")
    assert "Vasseur" not in ran.err


def test_a_held_document_is_reviewed_and_released(paravent, monkeypatch):
    Path("note.txt").write_text("Lot 8123456789 posé par Zazou.", encoding="utf-8")
    monkeypatch.setattr(Detector, "find", lambda *_, **__: [])
    assert paravent("ingest", "note.txt", *SUBJECT, "--data", "store").status == 3
    [held] = json.loads(paravent("review", "--data", "store", "--json").out)
    assert "4-14:OTHER_ID  8123456789" in paravent("review", "--data", "store", "show", held["id"]).out
    release = ["review", "release", held["id"], "--data", "store"]
    assert paravent(*release).status == 3
    assert paravent(*release, "--clear", "4-14", "--hide", "24-29:person").status == 0
    found = paravent("search", "lot", "--subject", "p-1", "--data", "store").out
    assert "Lot 8123456789 posé par [PERSONNE_002]." in found
