from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from paravent.errors import ConfigurationError, InputError, UnknownSubjectError
from paravent.store.cache import Cache, Opened
from paravent.subject import Subject
from tests.store.helpers import ODILE, YANN, contents, count_points, document, one_line, opened, put, texts


def test_a_document_comes_back_after_reopening(settings):
    letter = document("dossier/é\0.txt", "Fièvre à 39 °C \ud800", "Kardégic", page=[1, None])
    with opened(settings) as store:
        store.enrol(ODILE).put(letter, "v1")
    with opened(settings, create=False) as store:
        record = store.record(ODILE.id)
        [stored] = record.documents()
        assert (record.subject, record.fingerprint(letter.id), record.fingerprint("other")) == (
            ODILE,
            "v1",
            None,
        )
        assert (stored.id, stored.chunks, stored.content) == (letter.id, letter.chunks, letter.content)
        assert stored.vectors.dtype == np.float32
        assert np.abs(stored.vectors - letter.vectors).max() < 0.003


def test_the_same_id_replaces_within_one_record_only(store):
    record = put(store, ODILE, text="first")
    put(store, YANN, text="his")
    assert record.documents() is store.record(ODILE.id).documents()
    put(store, ODILE, text="second")
    assert contents(store) == {ODILE.id: {"letter": "second"}, YANN.id: {"letter": "his"}}
    assert count_points(store, record) == 2
    assert (record.delete("letter"), record.delete("letter")) == (True, False)
    assert (record.documents(), record.get("letter"), count_points(store, record)) == ([], None, 0)


def test_a_held_version_waits_beside_the_indexed_one(store):
    record = put(store, ODILE, text="first")
    put(store, YANN)
    record.hold("letter", {"text": "older"}, "v2")
    hold_id = record.hold("letter", {"text": "in doubt"}, "v3")
    assert (record.held(), texts(record)) == ({hold_id: {"text": "in doubt"}}, {"letter": "first"})
    assert (record.fingerprint("letter"), list(store.records_holding())) == ("v3", [record])
    record.drop_held(hold_id)
    assert (record.is_held("letter"), record.fingerprint("letter")) == (False, "first")
    record.hold("letter", {}, "v4")
    put(store, ODILE, text="released")
    assert (record.held(), count_points(store, record)) == ({}, 2)


def test_enrolling_again_completes_the_identity_and_moves_the_name_index(store):
    first = store.enrol(Subject(ODILE.id, family_name="Marchal", birth_date=ODILE.birth_date))
    again = store.enrol(ODILE, lambda directory: (directory.find(ODILE.id), ODILE))
    assert (again, again.subject, store.enrol(Subject(ODILE.id)).subject) == (first, ODILE, ODILE)
    assert (store.records_named(["marchal"]), store.records_named(["vasseur"])) == ([], [first])


def test_the_records_about_nobody_are_no_subjects(store):
    store.reference().put(document("protocol", "Lavage des mains."), "v1")
    store.enrol(Subject("reference"))
    assert contents(store) == {"reference": {}}
    assert store.unassigned().is_unassigned and not store.reference().is_unassigned
    with one_line(UnknownSubjectError, "No subject has this id"):
        store.record("unassigned")


def test_no_change_of_the_aliases_is_lost(store):
    record = store.enrol(ODILE)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: record.update_aliases(lambda table: (table or b"") + bytes([n])), range(20)))
    assert sorted(record.aliases()) == list(range(20))


def test_marks_lead_to_a_document_until_it_is_replaced(store):
    record = store.enrol(ODILE)
    record.put(document("letter", "old"), "v1", marks=["file a"])
    assert (list(store.marked("file a")), list(store.marked("file b"))) == ([(record, "letter")], [])
    record.mark("letter", ["file a", "file b"])
    assert list(store.marked("file b")) == [(record, "letter")]
    put(store, ODILE, text="new")
    assert list(store.marked("file a")) == []


def test_a_store_refuses_another_embedder(store):
    store.require_embedder("first")
    store.require_embedder("first")
    with one_line(ConfigurationError, "indexed with first"):
        store.require_embedder("second")


def test_a_document_that_cannot_be_stored_leaves_the_old_one(local):
    with opened(local) as store:
        record, good = put(store, ODILE, text="first"), document("letter", "second")
        for change in ({"vectors": good.vectors * np.nan}, {"chunks": []}, {"content": {"at": object()}}):
            with pytest.raises(InputError):
                record.put(replace(good, **change), "v2")
        assert texts(record) == {"letter": "first"}


def test_the_cache_keeps_the_recent_records_within_its_bound():
    entry = Opened("v", {"row": document("letter", "x" * 3000)})
    cache = Cache(lambda: 0, limit=2 * entry.size)
    for tag in "abc":
        cache.keep(tag, entry)
        cache.get("a")
    assert [tag for tag in "abc" if cache.get(tag)] == ["a", "c"]
    cache.close()
