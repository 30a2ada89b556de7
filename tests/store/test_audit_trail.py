import hashlib

import pytest
from sqlalchemy import text

from paravent.errors import IntegrityError
from paravent.store.formats import Hold
from paravent.store.store import verify_audit
from tests.store.helpers import ODILE, YANN, erase, files_with, one_line, opened, put


def test_the_log_verifies_after_an_erasure_and_her_details_are_gone(store):
    record = put(store, ODILE)
    store.log("nurse", "search", record, {"question": "anticoagulant"})
    store.log("admin", "assessment", details={"k": 5})
    assert store.history(record)[0]["details"] == {"question": "anticoagulant"}
    erase(store, ODILE.id)
    store.erasures.readmit(ODILE.id)
    assert verify_audit(store).sequence == 3
    assert [event["details"] for event in store.logged("assessment")] == [{"k": 5}]
    entry = next(store.audit.entries(tag=record.tag))
    for key in (store.keystore.keys.key, store.enrol(ODILE).key):
        with pytest.raises(IntegrityError):
            key.open("audit details", entry.details, "search")


def test_a_log_cut_short_of_the_last_erasure_fails_even_after_the_next_one(store):
    put(store, ODILE), put(store, YANN)
    erase(store, ODILE.id)
    with store.keystore.parts.audit.exclusive() as connection:
        connection.execute(text("DELETE FROM paravent_audit"))
    with one_line(IntegrityError, "it was cut"):
        verify_audit(store)
    erase(store, YANN.id)
    with one_line(IntegrityError, "it was rewritten"):
        verify_audit(store)


def test_no_guess_can_be_confirmed_from_the_files(local):
    guesses = [ODILE.id, "Vasseur", "vasseur", "lettre.txt", "Apixaban 5 mg."]
    with opened(local) as store:
        record = put(store, ODILE, "lettre.txt", "Apixaban 5 mg.", mentions=["Vasseur"])
        store.log("nurse", "ingest", record, {"all": guesses})
        store.erasures.place_hold(record, Hold("counsel", "Vasseur"))
    hashes = [hashlib.new(name, guess.encode()) for guess in guesses for name in ("md5", "sha1", "sha256")]
    needles = [*(guess.encode() for guess in guesses), *(one.digest()[:12] for one in hashes)]
    needles += [one.hexdigest()[:16].encode() for one in hashes]
    (local.data / "index").rename(local.data.with_name("large"))
    assert files_with(local.data, *needles) == []
    assert files_with(local.data, b"nurse") == ["audit.db"]


def test_two_stores_share_no_hash_of_the_same_subject(local, tmp_path):
    def hashes(settings):
        with opened(settings) as store:
            record = store.enrol(ODILE)
            return {record.tag, record.digest("source", "x"), store.keystore.keys.hash_id(ODILE.id)}

    assert not hashes(local) & hashes(local.model_copy(update={"data": tmp_path / "other"}))
