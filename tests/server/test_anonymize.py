"""Trying a text or a file under a choice of policy."""

import base64
import io
import tempfile

import docx
import pytest

TEXT = "Mme Odile Vasseur prend Eliquis 5 mg."


def tried(server, name, content, **form):
    return server.post("/api/v1/anonymize/file", data=form, files={"file": (name, content)})


def test_each_policy_offered_is_applied_and_named_and_the_server_keeps_its_own(server):
    texts = {}
    for name in server.get("/api/v1/session").json()["policies"]:
        texts[name] = server.api("anonymize", text=TEXT, policy=name).json()["text"]
        assert tried(server, "a.txt", TEXT, policy=name).json()["text"] == texts[name]
    assert list(texts) == ["hds", "strict", "mask", "business"]
    assert server.api("anonymize", text=TEXT).json()["text"] == texts["hds"] != texts["mask"]
    assert not any("Vasseur" in text for text in texts.values())


def test_a_policy_is_never_read_from_a_path(server, tmp_path):
    (tmp_path / "site.yaml").write_text("extends: hds\n")
    reply = server.api("anonymize", text=TEXT, policy=str(tmp_path / "site.yaml"))
    assert reply.json()["error"]["cause"] == "unknown_policy" and "site.yaml" not in reply.text


def test_a_file_comes_back_read_and_copied_in_its_format_without_touching_the_disk(server, monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda _: pytest.fail("written to disk"))
    letter, saved = docx.Document(), io.BytesIO()
    letter.add_paragraph(TEXT)
    letter.save(saved)
    reply = tried(server, "vasseur.docx", saved.getvalue()).json()
    assert "Odile Vasseur" in [reply["original"][each["start"] : each["end"]] for each in reply["findings"]]
    copy = docx.Document(io.BytesIO(base64.b64decode(reply["copy"]["content"])))
    assert copy.paragraphs[0].text == "Mme [PERSONNE_001] prend Eliquis 5 mg."
    assert "vasseur" not in str(reply | {"original": ""}).lower()


@pytest.mark.parametrize(("name", "content"), [("vasseur.pdf", b"%PDF-1.7\0"), ("vasseur.exe", b"MZ\0\0")])
def test_a_file_that_cannot_be_read_is_refused_without_its_name(server, name, content):
    reply = tried(server, name, content)
    assert reply.status_code == 400 and "vasseur" not in reply.text
