import shutil

import pytest
from sqlalchemy import select

from paravent.errors import ConfigurationError, ErasedSubjectError, IntegrityError
from paravent.settings import Settings
from paravent.store.formats import Listing, point_ids
from paravent.store.maintenance.backup import back_up, read_section
from paravent.store.maintenance.restore import restore
from paravent.store.maintenance.rotation import rotate
from paravent.store.schema import NAMES
from paravent.store.store import Store, verify_audit
from tests.store.helpers import ODILE, YANN, contents, erase, erase_document, one_line, opened, put, texts


def test_all_that_lives_goes_through_a_rotation_even_in_a_process_that_was_running(settings, store, tmp_path):
    put(store, "gone")
    erase(store, "gone")
    hers, his = put(store, ODILE, text="hers"), put(store, YANN, mentions=["Odile Vasseur"])
    hers.update_aliases(lambda _: b"table")
    store.log("nurse", "search", hers, {"passages": 4})
    digest = hers.digest("alias", "x")
    with opened(settings) as operator:
        rotate(operator, tmp_path / "fresh", "admin").verify(store.public_key)
    assert (texts(hers), hers.aliases()) == ({"letter": "hers"}, b"table")
    assert store.record(ODILE.id).digest("alias", "x") == digest
    assert (store.records_named(["vasseur"]), store.mentions_of(hers)[0].record) == ([hers], his)
    assert store.history(hers)[0]["details"] == {"passages": 4}
    with pytest.raises(ErasedSubjectError):
        put(store, "gone")
    verify_audit(store)


def test_older_backups_die_and_the_fresh_one_restores(settings, store, tmp_path):
    put(store, ODILE), put(store, YANN, text="his")
    back_up(store, tmp_path / "old")
    erase(store, ODILE.id)
    rotate(store, tmp_path / "fresh", "admin")
    with one_line(ConfigurationError, "before a rotation"):
        restore(settings, tmp_path / "old")
    put(store, "late")
    restore(settings, tmp_path / "fresh").close()
    assert contents(store) == {YANN.id: {"letter": "his"}}


def test_a_copy_of_the_whole_folder_yields_nothing_with_the_rotated_master_key(local, tmp_path):
    with opened(local) as store:
        put(store, ODILE)
    shutil.copytree(local.data, tmp_path / "copy")
    copy = Settings(data=tmp_path / "copy", master_key_file=tmp_path / "data.key")
    with opened(local) as store:
        erase(store, ODILE.id)
        with opened(copy) as stale:
            assert ODILE.id in contents(stale)  # Which is why the receipt has two stages.
        rotate(store, tmp_path / "fresh", "admin")
    with one_line(ConfigurationError, "before a rotation"):
        Store.open(copy)


def test_old_rows_do_not_open_with_the_keys_of_a_subject_who_lives_on(store, tmp_path):
    record = put(store, ODILE, "misfiled")
    record.update_aliases(lambda _: b"expired since")
    with store.keystore.read() as session:
        [listed], aliases = session.documents(tag=record.tag), session.aliases(record.tag)
        names = set(session.connection.scalars(select(NAMES.c.lookup)))
    erase_document(store, ODILE.id, "misfiled")
    rotate(store, tmp_path / "fresh", "admin")
    with store.keystore.read() as session:
        today = session.row_key(record.row(session))
        assert names and not names & set(session.connection.scalars(select(NAMES.c.lookup)))
    for read in (lambda: Listing.open(today, listed), lambda: today.open("aliases", aliases.sealed)):
        with pytest.raises(IntegrityError):
            read()


def test_a_receipt_reaches_its_second_stage_at_the_next_rotation_only(store, tmp_path):
    put(store, ODILE), put(store, YANN)
    before = erase(store, ODILE.id)
    assert before.backups_unreadable_at is None
    retired = rotate(store, tmp_path / "fresh", "admin")
    after = erase(store, YANN.id)
    again = store.receipts.issue(before.id)
    assert (again.backups_unreadable_at, again.erased_at) == (retired.erased_at, before.erased_at)
    assert "backups_until_rotation" not in again.outside_reach
    assert (after.backups_unreadable_at, after.key_epoch) == (None, 2)
    assert "backups_until_rotation" in after.outside_reach


def test_the_old_key_is_kept_while_only_an_old_backup_has_a_document_whole(settings, store, tmp_path):
    record = put(store, ODILE, text="hers")
    back_up(store, tmp_path / "old")
    store.keystore.parts.index.delete(point_ids(next(read_section(tmp_path / "old", "points"))["document"]))
    assert back_up(store, tmp_path / "damaged").damaged == [ODILE.id]
    with one_line(IntegrityError, "old keys were kept"):
        rotate(store, tmp_path / "fresh", "admin")
    restore(settings, tmp_path / "old").close()
    assert texts(record) == {"letter": "hers"}
    assert rotate(store, tmp_path / "again", "admin").destroyed == {"master_key_versions": 2}


def test_rotating_one_store_leaves_another_on_the_same_key_file(local, tmp_path):
    neighbour = Settings(data=tmp_path / "other", master_key_file=tmp_path / "data.key")
    Store.open(neighbour).close()
    with opened(local) as store:
        rotate(store, tmp_path / "fresh", "admin")
    Store.open(neighbour, create=False).close()
