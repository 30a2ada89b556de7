"""No identifier, clinical phrase, subject id or vector in any stored byte or log line."""

import base64
import logging
import tempfile

import numpy as np
import pytest
from langchain_core.documents import Document

from paravent import Gateway
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument

LETTER = "Mme Odile Vasseur, 06 39 98 11 22, a une spondylarthrite traitée par adalimumab."
PHRASES = [
    "Vasseur",
    "vasseur",
    "Odile",
    "06 39 98 11 22",
    "1951-04-02",
    "7730512648",
    "spondylarthrite",
    "lettre-7",
]


def spellings(secret):
    """As it is, in hexadecimal, and in base64 at each of its three alignments."""
    yield from (secret, secret.hex().encode())
    for shift in range(3):
        if len(encoded := base64.b64encode(b"\0" * shift + secret)[4:-4]) >= 8:
            yield encoded


def readable(secrets, folder, log):
    haystacks = [log.encode(), *(path.read_bytes() for path in folder.rglob("*") if path.is_file())]
    haystacks += [str(path.relative_to(folder)).encode() for path in folder.rglob("*")]
    return {name for name, secret in secrets for s in spellings(secret) if any(s in hay for hay in haystacks)}


@pytest.fixture
def scene(tmp_path, patient, caplog, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    caplog.set_level(logging.DEBUG)
    with Gateway.open(tmp_path / "data") as gateway:
        held = SourceDocument(
            page_content=LETTER + " Copie.", needs_review=Cause("unreadable", "Low confidence.")
        )
        report = gateway.ingest(
            [Document(LETTER, id="lettre-7", metadata={"source": "Vasseur.txt"}), held], patient
        )
        assert (report.indexed, report.quarantined) == (1, 1)
        [passage] = gateway.search("spondylarthrite de Mme Vasseur")
        gateway.ask("spondylarthrite de Mme Vasseur")
        [vector] = gateway._context.models.embedder.embed([passage.page_content])
        secrets = [(phrase, phrase.encode(codec)) for phrase in PHRASES for codec in ("utf-8", "utf-16-le")]
        int8 = np.round(vector / np.abs(vector).max() * 127).astype(np.int8)
        secrets += [("vector", form[:16].tobytes()) for form in (vector, vector.astype(np.float16), int8)]
        yield gateway, secrets


def logged(caplog):
    return "\n".join(r.getMessage() for stage in ("setup", "call") for r in caplog.get_records(stage))


def test_nothing_is_readable_before_or_after_erasure(scene, patient, tmp_path, caplog):
    gateway, secrets = scene
    assert readable(secrets, tmp_path, logged(caplog)) == set()
    gateway.erase(patient.id, reason="demande de Mme Vasseur")
    assert readable(secrets, tmp_path, logged(caplog)) == set()


def test_the_scan_finds_what_is_planted(scene, tmp_path, caplog):
    _, secrets = scene
    (tmp_path / "data" / "index" / "planted").write_bytes(
        base64.b64encode(b"x spondylarthrite ") + secrets[-1][1]
    )
    logging.getLogger("paravent").debug("patient 7730512648")
    assert readable(secrets, tmp_path, logged(caplog)) == {"spondylarthrite", "vector", "7730512648"}
