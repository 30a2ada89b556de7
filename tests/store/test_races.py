import itertools
import threading
import time

import pytest

from paravent.audit.receipt import checkpoint_of
from paravent.errors import ErasedSubjectError, UnknownSubjectError
from paravent.store.store import Store, verify_audit
from tests.store.helpers import ODILE, contents, count_points, document, erase, opened, put, texts
from tests.store.model import perform
from tests.store.processes import CONTEXT, start


def race(store, role, ready, erased, results):
    """Reports whether anything that began after the erasure had returned went through."""
    store = store if isinstance(store, Store) else Store.open(store)
    try:
        record = store.record(ODILE.id)
        for turn in itertools.count():
            too_late = erased.is_set()
            try:
                if role == "pinned ingest":
                    record.put(document(f"d{turn % 3}", "text"), "v1")
                elif role == "fresh ingest":
                    put(store, ODILE, f"d{turn % 3}")
                else:
                    assert record.documents()
                    store.log("nurse", "search", record)
            except UnknownSubjectError:
                if too_late:
                    return results.put("refused")
            else:
                if too_late:
                    return results.put(f"{role} went through")
            if turn == 1:
                ready.release()
            time.sleep(0.002)
    except BaseException as error:
        results.put(repr(error))
        raise


def in_thread(target, *arguments):
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_nothing_is_read_or_written_once_an_erasure_has_returned(settings, store, kind):
    record = put(store, ODILE)
    roles = ["pinned ingest", "fresh ingest", "search"]
    ready, erased, results = CONTEXT.Semaphore(0), CONTEXT.Event(), CONTEXT.Queue()
    run, shared = (in_thread, store) if kind == "threads" else (start, settings)
    racers = [run(race, shared, role, ready, erased, results) for role in roles]
    assert all(ready.acquire(timeout=120) for _ in roles)

    receipt = erase(store, ODILE.id)
    erased.set()

    assert [results.get(timeout=120) for _ in roles] == ["refused"] * len(roles)
    for racer in racers:
        racer.join()
    assert (count_points(store, record), contents(store)) == (0, {})
    assert verify_audit(store) == checkpoint_of(receipt)  # The erasure is the last entry.
    with pytest.raises(ErasedSubjectError):
        store.enrol(ODILE)


def write(settings, name):
    with opened(settings) as store:
        for number in range(5):
            record = put(store, ODILE, f"{name}{number}", name)
            record.update_aliases(lambda table: (table or b"") + name.encode())
            store.log(name, "ingest", record)
            if name == "r":
                perform(store, "rotate")


def test_processes_that_create_write_and_rotate_together_lose_nothing(settings):
    writers = [start(write, settings, name) for name in "abr"]
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    with opened(settings) as store:
        record = store.record(ODILE.id)
        assert texts(record) == {f"{name}{number}": name for name in "abr" for number in range(5)}
        assert bytes(sorted(record.aliases())) == b"aaaaabbbbbrrrrr"
        assert verify_audit(store).sequence == 20


def test_a_document_replaced_in_the_middle_of_a_read_is_no_damage(store, monkeypatch):
    record, index = put(store, ODILE, text="first"), store.keystore.parts.index

    def replace_then_fetch(ids):
        monkeypatch.undo()
        put(store, ODILE, text="second")
        return index.fetch(ids)

    monkeypatch.setattr(index, "fetch", replace_then_fetch)
    assert texts(record) == {"letter": "second"}


def test_points_fetched_just_before_an_erasure_are_not_returned(store, monkeypatch):
    record, index = put(store, ODILE), store.keystore.parts.index

    def fetch_then_erase(ids):
        monkeypatch.undo()
        points = index.fetch(ids)
        erase(store, ODILE.id)
        return points

    monkeypatch.setattr(index, "fetch", fetch_then_erase)
    with pytest.raises(UnknownSubjectError):
        record.documents()
    assert len(store.cache) == 0
