import time

import numpy as np
import pytest

from paravent.errors import IntegrityError
from paravent.store.formats import vectors_point
from paravent.subject import Subject
from tests.store.helpers import document, erase, erase_document, one_line, opened, put


def fill(store, sizes):
    """The float32 vector of each chunk, by its text."""
    vectors = {}
    for number, size in enumerate(sizes):
        record = store.enrol(Subject(f"s-{number}"))
        for part, count in enumerate([size, size // 3]):
            if count:
                stored = document(f"d-{part}", *(f"{number}/{part}/{chunk}" for chunk in range(count)))
                record.put(stored, "any")
                vectors |= dict(zip(stored.chunks, stored.vectors, strict=True))
    return vectors


def scanned(store, vector, k, tags=None):
    matches = store.scan.best(vector, k, tags)
    records = {record.tag: record for record in store.records()}
    return [records[match.tag].version_in(match.row_id).chunks[match.chunk] for match in matches]


@pytest.mark.parametrize("limit", [0, 12_000, 2**30])
def test_every_chunk_is_found_by_its_vector_whatever_the_cache_can_hold(local, limit):
    with opened(local) as store:
        store.cache.vectors.limit = limit
        vectors = fill(store, [1, 0, 450, 7, 60])
        for text in [*list(vectors)[::41], "0/0/0", "2/1/149", "4/1/19"]:
            assert scanned(store, vectors[text], 3)[0] == text
        assert store.cache.vectors.size <= limit
        matches = store.scan.best(vectors["3/0/2"], 1000)
        exact = np.sort(np.array(list(vectors.values())) @ vectors["3/0/2"])[::-1]
        assert np.allclose([match.score for match in matches], exact, atol=0.02)


def test_only_subjects_indexed_documents_are_scanned_and_only_those_asked(store):
    vectors = fill(store, [2, 2])
    store.reference().put(document("protocol", "protocol"), "any")
    store.record("s-0").hold("held", {"text": "held"}, "any")
    assert set(scanned(store, vectors["0/0/0"], 10)) == set(vectors)
    assert set(scanned(store, vectors["0/0/0"], 10, [store.record("s-1").tag])) == {"1/0/0", "1/0/1"}
    assert scanned(store, vectors["0/0/0"], 10, []) == []


def test_no_text_is_fetched_and_a_second_scan_fetches_nothing(local, monkeypatch):
    with opened(local) as store:
        vectors, index, fetched = fill(store, [2, 2]), store.keystore.parts.index, []
        fetch = index.fetch
        monkeypatch.setattr(index, "fetch", lambda ids: fetched.extend(ids) or fetch(ids))
        matches = store.scan.best(vectors["0/0/0"], 10)
        assert store.scan.best(vectors["0/0/0"], 10) == matches
        assert sorted(fetched) == sorted({vectors_point(match.row_id) for match in matches})


def test_what_another_process_erases_replaces_or_adds_shows_in_the_next_scan(store, settings):
    vector = fill(store, [1, 3, 1])["0/0/0"]
    assert len(scanned(store, vector, 10)) == 6
    with opened(settings) as other:
        erase(other, "s-0")
        erase_document(other, "s-1", "d-0")
        put(other, "s-2", "d-0", "replaced")
        put(other, "s-3", "d-0", "added")
    assert set(scanned(store, vector, 10)) == {"1/1/0", "replaced", "added"}


def test_an_idle_process_lets_go_of_erased_vectors_and_keeps_the_rest(local):
    with opened(local) as store, opened(local) as other:
        store.scan.best(fill(store, [1, 1])["0/0/0"], 1)
        erased, kept = store.record("s-0").tag, store.record("s-1").tag
        assert erased in store.cache.vectors
        erase(other, "s-0")
        deadline = time.monotonic() + 30
        while erased in store.cache.vectors and time.monotonic() < deadline:
            time.sleep(0.05)
        assert erased not in store.cache.vectors
        assert kept in store.cache.vectors


@pytest.mark.parametrize("race", ["erase", "replace"])
def test_a_record_that_changes_while_it_is_unsealed_neither_fails_the_scan_nor_stays(
    local, monkeypatch, race
):
    with opened(local) as store, opened(local) as other:
        vector, index = fill(store, [1, 1])["0/0/0"], store.keystore.parts.index
        tag, fetch = store.record("s-0").tag, index.fetch

        def racing(ids):
            monkeypatch.undo()
            if race == "replace":
                put(other, "s-0", "d-0", "replaced")
                return fetch(ids)
            points = fetch(ids)
            erase(other, "s-0")
            return points

        monkeypatch.setattr(index, "fetch", racing)
        store.scan.best(vector, 10)
        assert (tag in store.cache.vectors) == (race == "replace")
        assert "0/0/0" not in scanned(store, vector, 10)


def test_a_missing_point_stops_the_scan_rather_than_hide_a_subject(local):
    with opened(local) as store:
        vector = fill(store, [1, 1])["0/0/0"]
        store.keystore.parts.index.delete_tags([store.record("s-0").tag])
        with one_line(IntegrityError, "missing from the index"):
            store.scan.best(vector, 1)
