import shutil

import pytest

from paravent.audit.receipt import checkpoint_of
from paravent.errors import ConfigurationError, ErasedSubjectError, InputError, IntegrityError, LegalHoldError
from paravent.settings import Settings
from paravent.store.formats import Hold
from paravent.store.maintenance.backup import back_up
from paravent.store.maintenance.restore import restore
from paravent.store.maintenance.rotation import rotate
from paravent.store.schema import ALIASES, RECORDS
from paravent.store.store import verify_audit
from tests.store.helpers import (
    ODILE,
    YANN,
    contents,
    count_points,
    damage,
    erase,
    erase_document,
    files_with,
    one_line,
    opened,
    put,
)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday"


def test_a_restore_replays_what_was_erased_or_held_since(settings, store, file):
    hers = put(store, ODILE)
    his = put(store, YANN, "misfiled")
    put(store, YANN, "kept", "monday")
    held = his.hold("note", {"text": "held"}, "v1")
    assert vars(back_up(store, file)) == {"subjects": 2, "documents": 4, "damaged": [], "audited": True}
    put(store, YANN, "misfiled", "a later version"), put(store, YANN, "kept", "tuesday")
    late = put(store, "late")
    receipts = [erase(store, ODILE.id), erase_document(store, YANN.id, "misfiled")]
    store.erasures.place_hold(his, Hold("counsel", "lawsuit"))

    restore(settings, file).close()

    assert contents(store) == {YANN.id: {"kept": "monday"}}
    assert his.held() == {held: {"text": "held"}}
    assert [count_points(store, record) for record in (hers, his, late)] == [0, 3, 0]
    assert [one.destroyed for one in store.receipts] == [one.destroyed for one in receipts]
    verify_audit(store, [checkpoint_of(receipt) for receipt in receipts])
    with pytest.raises(ErasedSubjectError):
        store.enrol(ODILE)
    with pytest.raises(LegalHoldError):
        erase(store, YANN.id)


def test_a_subject_whom_a_backup_knows_under_another_tag_stays_erased(local, file):
    with opened(local) as store:
        back_up(store, empty := file.with_name("empty"))
        put(store, ODILE)
        back_up(store, file)
        restore(local, empty).close()
        put(store, ODILE)
        erase(store, ODILE.id)
        restore(local, file).close()
        assert contents(store) == {}


def test_a_lost_folder_comes_back_from_the_backup_the_key_and_the_ledger(tmp_path, file):
    settings = Settings(data=tmp_path / "data", ledger_file=tmp_path / "erasures.log")
    with opened(settings) as store:
        put(store, ODILE), put(store, YANN, text="his")
        store.log("nurse", "search", store.record(YANN.id))
        back_up(store, file)
        receipt = erase(store, ODILE.id)
    shutil.rmtree(settings.data)
    restore(settings, file).close()
    with opened(settings) as store:
        assert contents(store) == {YANN.id: {"letter": "his"}}
        assert [event["actor"] for event in store.history(store.record(YANN.id))] == ["nurse"]
        assert [one.id for one in store.receipts] == [receipt.id]
        verify_audit(store)


def test_without_the_ledger_a_restore_must_be_insisted_on(local, file):
    with opened(local) as store:
        put(store, ODILE), put(store, YANN, text="his")
        erase(store, ODILE.id)
        back_up(store, file)
    shutil.rmtree(local.data)
    with one_line(IntegrityError, "--ledger-lost"):
        restore(local, file)
    restore(local, file, ledger_lost=True).close()
    with opened(local) as store:
        assert contents(store) == {YANN.id: {"letter": "his"}}


def test_a_backup_lists_a_subject_whose_aliases_or_key_are_damaged(local, file):
    with opened(local) as store:
        hers, his = put(store, ODILE), put(store, YANN)
        hers.update_aliases(lambda _: b"table")
        damage(store, hers, ALIASES.c.sealed), damage(store, his, RECORDS.c.wrapped_key)
        assert sorted(back_up(store, file).damaged) == [ODILE.id, f"tag {his.tag}"]
        with one_line(IntegrityError, "old keys were kept. `paravent store backup` lists them"):
            rotate(store, file.with_name("fresh"), "admin")


def test_a_backup_moves_a_store_from_sqlite_to_postgresql(local, postgres, file):
    with opened(local) as store:
        put(store, ODILE, text="hers")
        back_up(store, file)
    postgres.start()
    moved = Settings(data=local.data, **postgres.new_database())
    restore(moved, file).close()
    with opened(moved) as store:
        assert contents(store) == {ODILE.id: {"letter": "hers"}}


def test_a_backup_that_is_altered_cut_or_foreign_changes_nothing(local, tmp_path, file):
    with (
        opened(local) as store,
        opened(Settings(data=tmp_path / "b", master_key_file=tmp_path / "data.key")) as other,
    ):
        put(store, ODILE, text="monday")
        back_up(store, file)
        put(store, ODILE, text="tuesday")
        whole = file.read_bytes()
        lines = whole.splitlines(keepends=True)
        step = len(whole) // 60
        altered = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), step)]
        for content in (
            *altered,
            whole[:-1],
            b"".join(lines[:-1]),
            b"".join(lines[:2] + lines[3:]),
            lines[0],
            b"",
        ):
            file.write_bytes(content)
            with one_line((IntegrityError, InputError, ConfigurationError), None):
                restore(local, file)
        file.unlink()
        with one_line(InputError, "no such file"):
            restore(local, file)
        back_up(other, file)
        with one_line(ConfigurationError, "another store"):
            restore(local, file)
        assert contents(store) == {ODILE.id: {"letter": "tuesday"}}


def test_a_backup_holds_nothing_readable_and_overwrites_nothing(local, tmp_path, file):
    with opened(local) as store:
        put(store, ODILE)
        back_up(store, file)
        master = (tmp_path / "data.key").read_text().split('"')[-2]
        assert len(master) == 64
        assert files_with(file.parent, master.encode(), b"Apixaban", b"Vasseur", ODILE.id.encode()) == []
        for path, message in {
            file: "exists",
            local.data / "b": "data folder",
            file / "a" / "b": "not exist",
        }.items():
            with one_line(InputError, message):
                back_up(store, path)
