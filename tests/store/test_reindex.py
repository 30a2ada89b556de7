from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from paravent.errors import ConfigurationError
from paravent.settings import Settings
from paravent.store.maintenance.reindex import reindex
from tests.store.helpers import (
    ODILE,
    YANN,
    contents,
    count_points,
    document,
    erase,
    erase_document,
    one_line,
    opened,
    put,
)
from tests.store.processes import killed_at


def narrower(documents):
    return [replace(each, vectors=np.eye(len(each.chunks), 8)) for each in documents]


def fill(store):
    store.require_embedder("old")
    put(store, ODILE, "letter", "Apixaban.", mentions=["Yann Le Goffic"]).mark("letter", ["a file"])
    put(store, ODILE, "note", "Toux.")
    put(store, YANN).hold("letter", {"text": "held"}, "newer")
    store.reference().put(document("protocol", "Antidote."), "any")


def widths(store):
    return {each.vectors.shape[1] for record in store.records_where() for each in record.documents()}


def dates(store):
    with store.keystore.read() as session:
        return {
            (row.digest, row.held, row.written_at, session.record(row.tag).written_at)
            for row in session.documents()
        }


def test_only_the_vectors_change(store):
    fill(store)
    before = contents(store), dates(store)
    assert sum(reindex(store, "new", narrower)) == 4
    odile, yann = store.record(ODILE.id), store.record(YANN.id)
    assert widths(store) == {8}
    assert (contents(store), dates(store)) == before
    assert odile.fingerprint("letter") == "Apixaban."
    assert list(store.marked("a file")) == [(odile, "letter")]
    assert [(mention.record, mention.documents) for mention in store.mentions_of(yann)] == [(odile, 1)]
    assert list(yann.held().values()) == [{"text": "held"}]
    assert count_points(store, odile) == 4
    store.require_embedder("new")
    assert list(reindex(store, "new", narrower)) == []


def test_meanwhile_every_embedder_is_refused_and_erasure_works(local):
    with opened(local) as store, opened(local) as running:
        fill(running)

        def erasing(documents):
            if documents[0].chunks == ["Apixaban."]:
                erase_document(running, ODILE.id, "letter")
            elif documents[0].id == "letter":
                erase(running, YANN.id)
            for name in ("old", "new"):
                with one_line(ConfigurationError, "being re-indexed with new"):
                    running.require_embedder(name)
            with one_line(ConfigurationError, "being re-indexed"):
                put(running, ODILE, "late")
            return narrower(documents)

        assert sum(reindex(store, "new", erasing)) == 2
        assert contents(store) == {ODILE.id: {"note": "Toux."}}
        with one_line(ConfigurationError, "indexed with new"):
            put(running, ODILE, "late")


@pytest.mark.parametrize(("then", "left", "width"), [("new", 1, 8), ("old", 2, 48)])
def test_a_stopped_run_is_resumed_or_undone_without_doing_anything_twice(local, then, left, width):
    with opened(local) as store:
        store.require_embedder("old")
        for subject in "abc":
            put(store, subject)
        run = reindex(store, "new", narrower)
        next(run), next(run), run.close()
        embed = narrower if then == "new" else lambda some: [document(d.id, *d.chunks) for d in some]
        assert sum(reindex(store, then, embed)) == left
        assert widths(store) == {width}


def reindexing(arm, settings):
    with opened(settings) as store:
        arm()
        list(reindex(store, "new", narrower))


@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.soak)])
def test_a_kill_at_any_step_loses_nothing_and_never_leaves_mixed_vectors_in_use(tmp_path, stride):
    for step in count(2 % stride, stride):
        settings = Settings(data=tmp_path / f"data-{step}")
        with opened(settings) as store:
            store.require_embedder("old")
            put(store, ODILE), put(store, YANN)
            before = contents(store)
        if not killed_at(step, reindexing, settings):
            break
        with opened(settings) as store:
            assert contents(store) == before
            for name, width in (("old", 48), ("new", 8)):
                if widths(store) != {width}:
                    with pytest.raises(ConfigurationError):
                        store.require_embedder(name)
            list(reindex(store, "new", narrower))
            store.require_embedder("new")
            assert (contents(store), widths(store)) == (before, {8})
    assert step > 10
