"""A store as the first version wrote it, with invented people and keys made for this test.

Never write the archive again: every later version must open it as it is. It holds one of each thing that is
stored, and a backup taken before most of the ledger's events.
"""

import re
import shutil
import tarfile
from pathlib import Path

import pytest
from langchain_core.documents import Document

from paravent import Gateway, Subject
from paravent.audit.receipt import Receipt
from paravent.errors import ErasedSubjectError, LegalHoldError
from paravent.services.admin import api_keys, maintenance
from paravent.services.erase.retention import legal_holds, release_legal_hold
from paravent.services.ingest.admission import source_mark
from paravent.services.risk import release as release_gate
from paravent.settings import Settings
from tests.services.family import DPO, way_back

MOTHER, CHILD, ERASED = "7730512648", "8841623759", "5518209934"
HER_LETTER = "Mme Odile Vasseur prend de l'apixaban depuis le 3 mars 2024. Téléphone : 06 39 98 12 47."


@pytest.fixture(autouse=True)
def _unpacked(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", ["folder", "backup"])
def test_all_that_it_holds_is_still_read_and_can_be_changed(source):
    if source == "backup":
        Path("data/keys.db").unlink()
        shutil.rmtree("data/index")
        maintenance.restore(Settings(), DPO, Path("before-erasures.backup"))
    with Gateway.open("data", "site.yaml", caller=DPO, create=False) as gateway:
        for check in (documents, quarantine, erasures, keys, assessments, changes):
            check(gateway)


@pytest.mark.parametrize("how", ["merge", "move"])
def test_its_records_have_the_life_of_any_other(how):
    with Gateway.open("data", "site.yaml", caller=DPO, create=False) as gateway:
        for subject in (MOTHER, CHILD):
            for _, hold in legal_holds(gateway._context, subject):
                release_legal_hold(gateway._context, subject, "jugé", hold.id)
        her = gateway.subjects.units(MOTHER, "entrée", add=["CARDIO"])
        assert gateway.subjects.find(f"{her.birth_date:%d/%m/%Y}").subjects == [her]
        twin = Subject("100001", her.given_name, her.family_name, her.birth_date)
        gateway.ingest([Document("Vue le 10 mars 2024 par le Dr Paul Morin.", id="new")], twin)
        if how == "merge":
            gateway.merge(MOTHER, into=twin.id, reason="doublon")
        else:
            assert gateway.subjects.move(MOTHER, "lettre.txt", to=twin.id, reason="erreur").indexed == 1
        assert HER_LETTER in [one["text"] for one in gateway.export(twin.id, "test")["documents"]]
        [found] = gateway.search("apixaban", twin.id, k=1)
        assert "apixaban" in found.page_content and not re.search("Vasseur|mars|06 39", found.page_content)
        gateway.erase(twin.id, "art. 17")
        assert len(gateway.subjects.find(MOTHER).subjects) == (how == "move")


def documents(gateway):
    exported = gateway.export(MOTHER, "test")
    [letter] = exported["documents"]
    assert (letter["text"], letter["metadata"]["source"]) == (HER_LETTER, "lettre.txt")
    assert exported["history"][0]["details"]["report"] == letter["report"]
    found = gateway.search("Anticoagulant d'Odile Vasseur ?", reference=True)
    assert ["apixaban" in found[0].page_content, "lavage" in found[1].page_content] == [True, True]
    store = gateway._context.store
    assert {record.subject.id for record in store.records_named(["vaseur"])} == {MOTHER, CHILD}
    assert [part for _, part in store.marked(source_mark("otite.txt"))] == ["his"]


def quarantine(gateway):
    held = {one.subject: gateway.review.show(one.id) for one in gateway.review.pending()}
    assert held[None].text == "Bilan sanguin normal."
    assert gateway.export(MOTHER, "test")["unassigned_documents"] == 1
    [name], [nir] = held[CHILD].findings, held[CHILD].residues
    assert (name.start, name.end, name.entity, name.kind, name.action) == (0, 11, "PERSON", "direct", "alias")
    assert (nir.start, nir.end, nir.entity, nir.certain) == (17, 38, "FR_NIR", True)
    gateway.review.release(held[CHILD].id, hide=[(17, 38, "FR_NIR")])
    gateway.review.release(held[MOTHER].id)  # A rare case.
    assert gateway.export(MOTHER, "test")["documents"][0]["text"] == HER_LETTER


def erasures(gateway):
    context = gateway._context
    receipt = Receipt.from_json(Path("receipt.json").read_bytes())
    receipt.verify(Path("paravent.pub").read_text(), ERASED, Path("receipt.salt").read_text())
    maintenance.verify_audit(context, [receipt])
    scopes = [(one.scope, one.void) for one in maintenance.receipts(context)]
    # The last had been left half done.
    expected = ["subject", "old_keys", "document", "way_back", "subject", "subject"]
    assert scopes == [(scope, False) for scope in expected]
    for barred in (ERASED, "half-erased"):
        with pytest.raises(ErasedSubjectError):
            gateway.ingest([], barred)
    assert gateway.ingest([Document("Toux.")], "readmitted").indexed == 1
    assert way_back(gateway, "expired") == set()
    with pytest.raises(LegalHoldError, match="litige"):
        gateway.erase(CHILD, "art. 17")
    holds = [hold for _, hold in legal_holds(context)]
    assert [hold.reason for hold in holds] == ["litige", "expertise"]
    for hold in holds:
        release_legal_hold(context, CHILD, "jugé", hold.id)
    assert gateway.erase(ERASED, "art. 17", mentions=True).mentions["aliases_removed"] == 1


def keys(gateway):
    key = api_keys.recognise(gateway._context, Path("api.key").read_text())
    assert (key.name, key.permissions, key.subjects) == ("ward", ["search"], [MOTHER])
    assert api_keys.recognise(gateway._context, Path("revoked.key").read_text()) is None


def assessments(gateway):
    standing = release_gate.standing(gateway._context, "labo", index="another")
    assert standing.assessment["recipient"] == "labo"
    assert {"index", "not_signed"} <= set(standing.obstacles)


def changes(gateway):
    gateway.ingest([Document("Vue le 3 mars 2024. Rappeler au 06 39 98 12 47.")], MOTHER)
    old, new = (one["text_as_indexed"] for one in gateway.export(MOTHER, "test")["documents"])
    aliases = re.findall(r"\[.+?\]", new)
    assert len(aliases) == 2 and all(alias in old for alias in aliases)
    assert gateway.erase(MOTHER, "mal classé", document="lettre.txt").destroyed["documents"] == 1
    maintenance.rotate(gateway._context, Path("fresh.backup"))
    assert gateway.erase(MOTHER, "art. 17").mentions["aliases_left"] == 1
