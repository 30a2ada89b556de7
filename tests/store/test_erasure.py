import shutil
import time
from base64 import b64encode

import pytest
from sqlalchemy import func, select

from paravent.audit.receipt import checkpoint_of
from paravent.errors import (
    ErasedSubjectError,
    IntegrityError,
    LegalHoldError,
    SubjectError,
    UnknownSubjectError,
)
from paravent.store.formats import Hold
from paravent.store.schema import TABLES
from paravent.store.store import verify_audit
from tests.store.helpers import (
    ODILE,
    YANN,
    contents,
    count_points,
    document,
    erase,
    erase_document,
    files_with,
    one_line,
    opened,
    put,
    texts,
)


def test_an_erasure_leaves_no_row_and_no_point_and_says_what_went(store):
    record = put(store, ODILE, mentions=["Paul Morin"])
    record.put(document("scan", "a", "b"), "v1")
    record.hold("note", {"text": "en clair"}, "v1")
    record.update_aliases(lambda _: b"table")
    store.unassigned().hold("whose", {"subjects": [ODILE.id, YANN.id]}, "v1")
    other = store.unassigned().hold("not hers", {"subjects": [YANN.id]}, "v1")
    put(store, YANN, text="his")
    planned = store.erasures.inventory(record)

    receipt = erase(store, ODILE.id)

    receipt.verify(store.public_key, ODILE.id)
    counts = {"documents": 2, "chunks_with_vectors": 3, "held_documents": 2}
    assert receipt.destroyed == planned == counts | {"subject_keys": 1, "identities": 1, "alias_tables": 1}
    with store.keystore.read() as session:
        for table in (table for table in TABLES if "tag" in table.c):
            assert session.connection.scalar(select(func.count()).where(table.c.tag == record.tag)) == 0
    assert (count_points(store, record), store.records_named(["vasseur"])) == (0, [])
    assert (list(store.unassigned().held()), count_points(store, store.unassigned())) == ([other], 1)
    assert contents(store) == {YANN.id: {"letter": "his"}}
    assert verify_audit(store, [checkpoint_of(receipt)]) == checkpoint_of(receipt)


def test_a_record_that_was_pinned_before_can_do_nothing_even_after_a_readmission(settings, store):
    with opened(settings) as elsewhere:
        record = put(elsewhere, ODILE)
        record.documents()
        state = record.seal("conversation", b"way back")
        erase(store, ODILE.id)
        store.erasures.readmit(ODILE.id)
        assert put(store, ODILE, text="new") != record
        for use in (
            record.documents,
            record.aliases,
            record.held,
            lambda: record.get("letter"),
            lambda: record.put(document("late", "x"), "v1"),
            lambda: record.hold("late", {}, "v1"),
            lambda: record.update_aliases(lambda _: b"x"),
            lambda: record.unseal("conversation", state),
            lambda: elsewhere.log("me", "search", record),
        ):
            with pytest.raises(UnknownSubjectError):
                use()
        with pytest.raises(IntegrityError):
            store.record(ODILE.id).unseal("conversation", state)
        assert (count_points(store, record), contents(elsewhere)) == (0, {ODILE.id: {"letter": "new"}})


def test_an_idle_process_lets_go_of_what_another_erased(local):
    with opened(local) as store, opened(local) as idle:
        put(idle, ODILE).documents()
        assert len(idle.cache) == 1
        erase(store, ODILE.id)
        deadline = time.monotonic() + 30
        while len(idle.cache) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(idle.cache) == 0


def test_an_erased_subject_is_refused_until_readmitted_unless_told_to_forget(store):
    put(store, ODILE), put(store, YANN)
    assert "hash_of_id" in erase(store, ODILE.id).kept
    assert "hash_of_id" not in erase(store, YANN.id, remember=False).kept
    with one_line(ErasedSubjectError, "paravent readmit"):
        store.enrol(ODILE)
    with one_line(SubjectError, "nothing to lift"):
        store.erasures.readmit(YANN.id)
    store.erasures.readmit(ODILE.id)
    assert store.enrol(ODILE).documents() == store.enrol(YANN).documents() == []


def test_a_legal_hold_refuses_every_erasure_and_says_why(store):
    record = put(store, ODILE, text="evidence")
    store.erasures.place_hold(record, hold := Hold("counsel", "pending lawsuit"))
    for attempt in (
        lambda: erase(store, ODILE.id),
        lambda: erase_document(store, ODILE.id, "letter"),
        lambda: record.delete("letter"),
        lambda: store.erasures.inventory(record),
    ):
        with one_line(LegalHoldError, "counsel.*pending lawsuit"):
            attempt()
    assert (texts(record), list(store.receipts)) == ({"letter": "evidence"}, [])
    store.erasures.release_hold(record, hold.id)
    erase(store, ODILE.id)


def test_the_bytes_of_destroyed_keys_are_in_no_file(local):
    with opened(local) as store:
        hers, his = put(store, ODILE), put(store, YANN)
        for number in range(30):
            put(store, f"other-{number}")
        with store.keystore.read() as session:
            wrapped, listing = hers.row(session).wrapped_key, session.documents(tag=his.tag)[0].sealed
        assert files_with(local.data, wrapped) == files_with(local.data, listing) == ["keys.db"]
        with one_line(IntegrityError, "still holds"):  # The receipt's own scan can fail too.
            store.keystore.parts.keys.purge([wrapped[-16:]])
        receipts = erase(store, ODILE.id), erase_document(store, YANN.id, "letter")
        spellings = [
            form for key in (wrapped, listing) for form in (key[13:45], key.hex().encode(), b64encode(key))
        ]
        assert files_with(local.data, *spellings) == []
        assert all("key_absent_from_files" in receipt.checked for receipt in receipts)


def test_a_copy_of_the_index_from_before_yields_nothing_with_todays_keys(local, tmp_path):
    with opened(local) as store:
        record = put(store, ODILE)
        put(store, YANN, "misfiled"), put(store, YANN, "kept", "his")
    shutil.copytree(local.data / "index", tmp_path / "copy")
    with opened(local) as store:
        erase(store, ODILE.id), erase_document(store, YANN.id, "misfiled")
    shutil.rmtree(local.data / "index")
    (tmp_path / "copy").rename(local.data / "index")
    with opened(local) as store:
        assert count_points(store, record) == 2
        assert contents(store) == {YANN.id: {"kept": "his"}}
        store.receipts.sweep()
        assert count_points(store, record) == 0


@pytest.mark.parametrize("running", [False, True])
def test_an_old_key_store_copied_into_place_is_erased_again(local, running):
    with opened(local) as store:
        put(store, ODILE), put(store, YANN, text="his")
        old = (local.data / "keys.db").read_bytes()
        receipt = erase(store, ODILE.id)
        (local.data / "keys.db").write_bytes(old)
        if running:
            assert contents(store) == {YANN.id: {"letter": "his"}}
    with opened(local) as store:
        assert contents(store) == {YANN.id: {"letter": "his"}}
        assert [checkpoint_of(one) for one in store.receipts] == [checkpoint_of(receipt)]
        with pytest.raises(ErasedSubjectError):
            store.enrol(ODILE)
