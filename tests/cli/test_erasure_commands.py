import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from paravent.connectors.qdrant_embedded import EmbeddedIndex
from paravent.errors import UnavailableError
from paravent.settings import Settings
from tests.store.helpers import ODILE, YANN, contents, opened, put

HER = ["--subject", ODILE.id]


@pytest.fixture(autouse=True)
def filled(paravent):
    with opened(Settings()) as store:
        put(store, ODILE), put(store, YANN, mentions=["Odile Vasseur"])


def subjects():
    with opened(Settings()) as store:
        return set(contents(store))


def assert_refused(ran, cause):
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 1)
    assert cause in ran.err


def test_an_auditor_checks_a_receipt_with_no_store(paravent):
    dry = paravent("erase", *HER, "--dry-run")
    assert "documents 1" in dry.out and YANN.id in dry.out
    assert (subjects(), list(Path().glob("receipt-*"))) == ({ODILE.id, YANN.id}, [])
    ran = paravent("erase", *HER, "--reason", "art. 17", "--out", "receipts")
    receipt = Path(ran.out.strip())
    assert "--mentions" in ran.err
    assert sorted(path.suffix for path in receipt.parent.iterdir()) == [".html", ".json", ".salt"]
    Path("paravent.pub").write_text(paravent("receipt", "key").out)
    shutil.rmtree("data")

    verify = ["receipt", "verify", receipt, "--public-key", "paravent.pub"]
    assert "about this subject" in paravent(*verify, *HER).out
    assert_refused(paravent(*verify, "--subject", YANN.id), "not about this subject")
    assert_refused(paravent(*verify[:3]), "--public-key")
    assert_refused(paravent("receipt", "verify", "absent.json"), "No such file")
    assert_refused(paravent("receipt", "verify", receipt.with_suffix(".html")), ".json")
    receipt.write_text(receipt.read_text().replace("art. 17", "art. 18"))
    assert_refused(paravent(*verify), "altered")


def test_a_hold_then_an_erasure_then_a_readmission(paravent):
    assert paravent("hold", "place", *HER, "--reason", "litige 42").status == 0
    assert_refused(paravent("erase", *HER), "litige 42")
    assert paravent("hold", "release", *HER, "--reason", "jugé").status == 0
    assert json.loads(paravent("erase", *HER, "--json").out)["destroyed"]["documents"] == 1
    assert_refused(paravent("export", *HER, "--reason", "art. 15"), "was erased")
    assert paravent("readmit", *HER).status == 2
    assert paravent("readmit", *HER, "--reason", "nouveau séjour").status == 0
    assert json.loads(paravent("export", *HER, "--reason", "art. 15").out)["documents"] == []


def test_each_of_two_holds_is_listed_and_must_be_released(paravent):
    first, second = (
        paravent("hold", "place", *HER, "--reason", why).out.strip() for why in ("civil", "pénal")
    )
    listed = json.loads(paravent("hold", "list", "--json").out)
    assert [(one["subject"], one["id"], one["reason"]) for one in listed] == [
        (ODILE.id, first, "civil"),
        (ODILE.id, second, "pénal"),
    ]
    assert paravent("hold", "list", "--subject", YANN.id).out == ""
    release = ["hold", "release", *HER, "--reason", "jugé"]
    for unclear in ([], ["00"]):
        assert_refused(paravent(*release, *unclear), f"{first}, {second}")
    assert "1 more" in paravent(*release, second).err
    assert_refused(paravent("erase", *HER), "civil")
    assert paravent(*release).status == paravent("erase", *HER).status == 0


def test_a_restore_without_the_ledger_voids_the_receipts_of_the_erasures_that_it_undoes(paravent):
    paravent("erase", "--subject", YANN.id, "--document", "letter")
    paravent("store", "backup", "monday.backup")
    handed_over = paravent("erase", *HER).out.strip()
    undone = json.loads(Path(handed_over).read_text())["id"]
    Path("data/erasures.log").unlink()

    ran = paravent("store", "restore", "monday.backup", "--ledger-lost")
    assert (ran.out.split(), subjects()) == ([undone, "subject", ODILE.id], {ODILE.id, YANN.id})
    assert_refused(paravent("audit", "verify", "--receipt", handed_over), "is void")
    assert_refused(paravent("receipt", "verify", handed_over), "is void")
    assert json.loads(paravent("receipt", "issue", undone, "--json").out)["void"]

    assert paravent("erase", *HER).status == paravent("store", "rotate").status == 0
    receipts = json.loads(paravent("receipt", "list", "--json").out)
    assert [one["void"] for one in receipts] == [False, True, False, False]
    assert [bool(one["backups_unreadable_at"]) for one in receipts] == [True, False, True, True]


def test_a_receipt_that_a_restored_store_has_lost_is_refused_there(paravent):
    paravent("store", "backup", "monday.backup")
    handed_over = paravent("erase", *HER).out.strip()
    shutil.rmtree("data")
    assert paravent("store", "restore", "monday.backup", "--ledger-lost").status == 0
    assert_refused(paravent("receipt", "verify", handed_over), "may have undone")


def test_a_mistyped_request_erases_nothing(paravent):
    Path("taken").touch()
    assert paravent("erase").status == paravent("erase", "--reference").status == 2
    assert_refused(paravent("erase", *HER, "--out", "taken"), "--out")
    assert_refused(paravent("erase", *HER, "--document", ""), "Name the document")
    assert_refused(paravent("erase", *HER, "--data", "elsewhere"), "no store")
    assert subjects() == {ODILE.id, YANN.id}


def test_an_erasure_that_stopped_short_gives_the_command_that_completes_it(paravent, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(EmbeddedIndex, "delete", lambda *_: None)
        ran = paravent("erase", *HER, "--document", "letter")
    assert_refused(ran, "has no receipt")
    receipt = paravent(*ran.err.split("`")[1].split()[1:]).out.strip()
    assert "documents 1" in paravent("receipt", "verify", receipt).out


def test_backup_restore_rotation_and_the_second_stage(paravent):
    assert paravent("store", "backup", "monday.backup").status == 0
    receipt_id = json.loads(paravent("erase", *HER, "--json").out)["id"]
    assert paravent("store", "restore", "monday.backup").status == 0
    assert subjects() == {YANN.id}
    assert paravent("store", "rotate").status == 0
    assert_refused(paravent("store", "restore", "monday.backup"), "before a rotation")
    assert paravent("store", "restore", *Path().glob("paravent-*.backup")).status == 0
    assert paravent("receipt", "list").out.count("live system and backups") == 2
    again = paravent("receipt", "issue", receipt_id).out.strip()
    assert again == f"receipt-{receipt_id}-2.json"
    assert "not until" not in paravent("receipt", "verify", again).out
    assert "sets no retention" in paravent("store", "expire").err


def test_audit_verify_fails_on_a_log_cut_short_of_a_checkpoint(paravent):
    receipt = paravent("erase", *HER).out.strip()
    paravent("export", "--subject", YANN.id, "--reason", "art. 15")
    checkpoint = json.loads(paravent("audit", "verify", "--receipt", receipt, "--json").out)["checkpoint"]
    for kept, witness in ((1, ["--checkpoint", checkpoint]), (0, ["--receipt", receipt])):
        with closing(sqlite3.connect("data/audit.db")) as audit, audit:
            audit.execute("DELETE FROM paravent_audit WHERE sequence > ?", [kept])
        assert_refused(paravent("audit", "verify", *witness), "it was cut")


def test_these_commands_load_no_model():
    code = f"""
import sys
from paravent.cli.app import app
for line in ("doctor", "export --subject {YANN.id} --reason a", "erase --subject {ODILE.id}", "audit verify"):
    app(line.split(), standalone_mode=False)
print(sorted({{"torch", "spacy", "sentence_transformers", "presidio_analyzer"}} & set(sys.modules)))
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout.endswith("\n[]\n")
    assert subjects() == {YANN.id}


def test_an_erasure_follows_its_dry_run_and_leaves_a_notice_for_each_recipient(paravent, monkeypatch):
    monkeypatch.setenv("PARAVENT_CONTROLLER", "CH Arles")
    stale = paravent("erase", *HER, "--dry-run").err.split()[-1]
    with opened(Settings()) as store:
        store.log("dpo", "copy", store.record(ODILE.id), {"recipient": "Dr Roy", "copy": "c0ffee"})
    assert "Nothing was erased" in paravent("erase", *HER, "--preview", stale).err
    assert (subjects(), list(Path().glob("notice-*"))) == ({ODILE.id, YANN.id}, [])

    dry = paravent("erase", *HER, "--dry-run")
    assert "Sent to Dr Roy: copy 1" in dry.out
    receipt = paravent(
        "erase", *HER, "--preview", dry.err.split()[-1], "--received", "20/02/2024"
    ).out.strip()
    [notice] = Path().glob("notice-*.html")
    assert all(part in notice.read_text() for part in ("Dr Roy", "c0ffee", "CH Arles"))
    assert (
        "Controller: CH Arles\nRequest received on 2024-02-20" in paravent("receipt", "verify", receipt).out
    )

    receipt_id = paravent("receipt", "list", *HER).out.split()[0]
    assert_refused(paravent("receipt", "issue", receipt_id, "--subject", YANN.id), "not about this subject")
    again = paravent("receipt", "issue", receipt_id, *HER).out.strip()
    assert "about this subject" in paravent("receipt", "verify", again, *HER).out


def test_an_expiry_that_the_index_interrupts_has_written_its_notices(paravent, monkeypatch):
    with opened(Settings()) as store:
        store.log("dpo", "copy", store.record(ODILE.id), {"recipient": "Dr Roy", "copy": "c0ffee"})
    Path("site.yaml").write_text("extends: hds\nretention: {records_days: 1}")
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 2 * 86_400)

    def down(*_):
        raise UnavailableError("Qdrant does not answer.")

    monkeypatch.setattr(EmbeddedIndex, "delete_tags", down)
    assert paravent("store", "expire", "--policy", "site.yaml").status != 0
    [notice] = Path().glob("notice-*.html")
    assert "c0ffee" in notice.read_text()


def test_the_log_is_listed_and_exported(paravent):
    for subject in (ODILE, YANN, ODILE):
        paravent("hold", "place", "--subject", subject.id, "--reason", "@litige")
    page = paravent("audit", "list", *HER, "--action", "hold", "--since", "01/01/2020", "--limit", "1")
    assert f"hold.place  {ODILE.id}  @litige" in page.out
    rest = paravent("audit", "list", *HER, "--before", page.err.split()[-1], "--json")
    assert len(json.loads(rest.out)["entries"]) == 1
    assert paravent("audit", "list", "--since", "hier").status == 2
    assert paravent("audit", "export", "--out", "log.csv", "--action", "hold").status == 0
    assert Path("log.csv").read_text(encoding="utf-8-sig").count(",'@litige") == 3
