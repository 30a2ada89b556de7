"""A store as the first version wrote it, with invented people and a key made for this test.

Never write the archive again: every later version must open it as it is.
"""

import tarfile
from pathlib import Path

import pytest
from langchain_core.documents import Document

from paravent import Gateway
from paravent.audit.receipt import Receipt
from paravent.errors import ErasedSubjectError, LegalHoldError
from paravent.services import maintenance
from paravent.settings import Settings
from tests.services.family import DPO

MOTHER, CHILD, ERASED = "7730512648", "8841623759", "5518209934"


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", ["folder", "backup"])
def test_all_that_it_holds_is_still_read_and_can_be_changed(source):
    if source == "backup":
        maintenance.restore(Settings(), DPO, Path("before-erasures.backup"))
    receipt = Receipt.from_json(Path("receipt.json").read_bytes())
    receipt.verify(Path("paravent.pub").read_text(), ERASED, Path("receipt.salt").read_text())
    with Gateway.open("data", caller=DPO, create=False) as gateway:
        maintenance.verify_audit(gateway._context, [receipt])
        [letter] = gateway.export(MOTHER, "test")["documents"]
        assert letter["text"] == "Mme Odile Vasseur prend de l'apixaban. Téléphone : 06 39 98 12 47."
        found = gateway.search("Anticoagulant d'Odile Vasseur ?", reference=True)
        assert ["apixaban" in found[0].page_content, "lavage" in found[1].page_content] == [True, True]
        assert [gateway.review.show(held.id).text for held in gateway.review.pending()] == [
            "Bilan sanguin normal."
        ]
        with pytest.raises(ErasedSubjectError):
            gateway.ingest([], ERASED)
        with pytest.raises(LegalHoldError, match="litige"):
            gateway.erase(CHILD, "art. 17")

        gateway.ingest([Document("Rappeler au 06 39 98 12 47.")], MOTHER)
        old, new = gateway.export(MOTHER, "test")["documents"]
        assert new["text_as_indexed"].split()[-1] == old["text_as_indexed"].split()[-1]
        maintenance.rotate(gateway._context, Path("fresh.backup"))
        assert gateway.erase(MOTHER, "art. 17").statement.mentions["aliases_left"] == 1
