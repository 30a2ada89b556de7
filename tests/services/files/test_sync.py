import json
import os
import shutil

import pytest

from paravent import Caller
from paravent.connectors.sources.listing import list_files
from paravent.errors import InputError, PermissionDeniedError
from paravent.services import ingest_files, place_legal_hold
from paravent.services.files import ingest
from tests.command import paravent  # noqa: F401

FILES = {"P1/a.txt": "Toux.", "P1/b.txt": "Fièvre.", "P2/c.txt": "Entorse.", "P2/d.txt": "Migraine."}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def take_in(gateway, *paths):
    assert {one.status for one in ingest_files(gateway._context, list_files(paths))} == {"indexed"}


@pytest.fixture
def root(gateway, tmp_path):
    take_in(gateway, write(tmp_path / "notes", FILES))
    return tmp_path / "notes"


def texts(gateway, subject):
    return sorted("".join(one.chunks) for one in gateway._context.store.record(subject).documents())


def fates(report):
    return [(gone.subject, gone.moved_to, gone.status) for gone in report.gone]


def test_deleted_and_renamed_files_are_followed_in_that_folder_alone(gateway, root, tmp_path):
    others = write(tmp_path, {"notes2/P1/a.txt": "Angine.", "notes/.old/P1/e.txt": "Otite."})
    take_in(gateway, others / "notes2", root / ".old")
    shutil.rmtree(others / "notes2")
    (root / "P1/a.txt").unlink()
    (root / "P2/c.txt").rename(root / "P2/e.txt")
    store = gateway._context.store
    head = store.audit.head()
    plan = gateway.sync(root, dry_run=True)
    assert fates(plan) == [("P1", None, "planned"), ("P2", "P2/e.txt", "planned")]
    assert plan.new == ["P2/e.txt"] and store.audit.head() == head
    assert fates(gateway.sync(root)) == [("P1", None, "removed"), ("P2", "P2/e.txt", "removed")]
    assert texts(gateway, "P1") == ["Angine.", "Fièvre.", "Otite."]
    assert texts(gateway, "P2") == ["Entorse.", "Migraine."]
    assert len(store.history(store.record("P1"), "sync.deleted")) == 1
    assert not gateway.sync(root).gone


@pytest.mark.parametrize("owner", ["P1", "P2"])
def test_a_move_between_subjects_waits_for_a_reviewer(gateway, root, owner):
    (root / "P1/a.txt").rename(root / "P2/a.txt")
    for _ in range(2):
        assert fates(gateway.sync(root)) == [("P1", "P2/a.txt", "waiting")]
    [held] = gateway.review.pending()
    assert held.code == "moved_between_subjects" and "Toux." not in texts(gateway, "P2")
    gateway.review.release(held.id, subject=owner)
    assert fates(gateway.sync(root)) == [("P1", "P2/a.txt", "removed")]
    assert not gateway.sync(root).gone and not gateway.review.pending()
    assert [one for one in ("P1", "P2") for text in texts(gateway, one) if text == "Toux."] == [owner]


def test_a_renamed_table_is_no_deletion(gateway, root):
    take_in(gateway, write(root, {"P3/bio.csv": "test;valeur\nHb;12\nCRP;40\n"}) / "P3")
    (root / "P3/bio.csv").rename(root / "P3/labo.csv")
    assert fates(gateway.sync(root)) == [("P3", "P3/labo.csv", "removed")]
    assert len(texts(gateway, "P3")) == 2


def test_an_emptied_folder_is_refused_until_its_deletions_are_allowed(gateway, root):
    shutil.rmtree(root)
    with pytest.raises(InputError, match="mounted"):
        gateway.sync(root, allow_deletions=4)
    root.mkdir()
    assert "4 of the 4" in gateway.sync(root, dry_run=True).refusal
    with pytest.raises(InputError) as refusal:
        gateway.sync(root, allow_deletions=3)
    assert refusal.value.code == "too_many_deletions" and len(texts(gateway, "P1")) == 2
    assert len(gateway.sync(root, allow_deletions=4).gone) == 4 and not texts(gateway, "P1")


def test_unreadable_is_not_deleted(gateway, root, monkeypatch):
    scandir = os.scandir

    def refusing(path):
        if str(path) == str(root / "P2"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    (root / "P1/a.txt").write_bytes(b"")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        report = gateway.sync(root)
    assert not report.gone and [one.status for one in report.files] == ["rejected", "unchanged", "rejected"]
    assert len(texts(gateway, "P1") + texts(gateway, "P2")) == 4


def test_holds_and_permissions_stand(gateway, root):
    (root / "P1/a.txt").unlink()
    for caller in (Caller("x", ["ingest"]), Caller("x", subjects=["P2"])):
        with pytest.raises(PermissionDeniedError):
            gateway.as_caller(caller).sync(root)
    place_legal_hold(gateway._context, "P1", "litige")
    assert fates(gateway.sync(root)) == [("P1", None, "legal_hold")] and "Toux." in texts(gateway, "P1")


def test_files_stored_without_their_folders_marks_are_found(gateway, tmp_path, monkeypatch):
    root = write(tmp_path / "notes", FILES)
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "folder_marks", lambda _: ())
        take_in(gateway, root, write(tmp_path / "other", {"P1/z.txt": "Angine."}))
    for name, subject in (("P1/a.txt", "P1"), ("P2/c.txt", "P2")):
        (root / name).unlink()
        assert fates(gateway.sync(root)) == [(subject, None, "removed")]
    assert texts(gateway, "P1") == ["Angine.", "Fièvre."]


def test_the_command(paravent, tmp_path):  # noqa: F811
    root = write(tmp_path / "notes", FILES)
    assert paravent("ingest", root, "--sync").status == 0
    for name in list(FILES)[:3]:
        (root / name).unlink()
    assert paravent("ingest", root, "--dry-run").status == 2
    refused = paravent("ingest", root, "--sync")
    assert refused.status == 1 and "--allow-deletions" in refused.err
    for flags, status in ((["--dry-run"], "planned"), ([], "removed")):
        ran = paravent("ingest", root, "--sync", "--allow-deletions", 3, "--json", *flags)
        assert ran.status == 0 and [one["status"] for one in json.loads(ran.out)["gone"]] == [status] * 3
