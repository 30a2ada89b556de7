"""kill -9, at every step and at random moments."""

import itertools
import random
import time
from collections import Counter
from contextlib import suppress

import pytest

from paravent.settings import Settings
from paravent.store.maintenance.backup import back_up
from paravent.store.maintenance.restore import restore
from paravent.store.store import Store
from tests.store.helpers import contents, erase, opened, put
from tests.store.model import Model, observe, perform
from tests.store.processes import CONTEXT, killed_at, start

SUBJECTS = ["p1", "p2", "p3", "p4"]


def operate(arm, settings, operation):
    store = Store.open(settings)
    arm()
    perform(store, *operation)


def create(arm, settings):
    arm()
    put(Store.open(settings), "p1", "a", "first")


def put_back(arm, settings, backup):
    arm()
    restore(settings, backup)


@pytest.mark.parametrize("name", ["put", "erase", "erase document", "rotate"])
def test_a_kill_at_any_step_leaves_the_operation_done_or_not_begun(settings, name):
    outcomes = []
    for step in itertools.count():
        subject = f"p{step}"
        operation = (name, subject, "a", "second")
        with opened(settings) as store:
            put(store, subject, "a", "first"), put(store, subject, "b", "other")
            before = observe(store, [subject])
        killed = killed_at(step, operate, settings, operation)
        with opened(settings) as store:
            found = observe(store, [subject])
            assert found in (before, before.after(*operation)), f"step {step}"
            outcomes.append(found == before.after(*operation))
            if name.startswith("erase"):  # A half-done one was completed, and none was signed in vain.
                assert len(list(store.receipts)) == sum(outcomes)
            if not killed:
                assert store.keystore.parts.master.count_versions(store.keystore.keys.store_id) == 1
                break
    assert step >= 5
    assert outcomes == sorted(outcomes) and outcomes[-1]


def test_a_kill_at_any_step_of_creation_leaves_a_store_that_opens(tmp_path):
    for step in itertools.count():
        settings = Settings(data=tmp_path / f"data-{step}")
        killed = killed_at(step, create, settings)
        with opened(settings) as store:
            put(store, "p1", "a", "second")
            assert contents(store) == {"p1": {"a": "second"}}
        if not killed:
            break
    assert step >= 10


def test_a_kill_at_any_step_of_a_restore_revives_nobody(local, tmp_path):
    with opened(local) as store:
        put(store, "p1", "a", "monday"), put(store, "p2")
        back_up(store, tmp_path / "backup")
        erase(store, "p2")
    for step in itertools.count():
        with opened(local) as store:
            put(store, "p1", "a", "tuesday")
        killed = killed_at(step, put_back, local, tmp_path / "backup")
        with opened(local) as store:
            assert observe(store, ["p2"]) in [
                Model({"p1": {"a": day}}, {"p2"}) for day in ("monday", "tuesday")
            ]
        if not killed:
            break
    assert step >= 5


def work(settings, model, seed, pipe):
    choices, store = random.Random(seed), Store.open(settings)
    while True:
        operation = model.choose(choices, SUBJECTS)
        pipe.send(("begun", operation))
        receipt = perform(store, *operation)
        pipe.send(("acknowledged", receipt and receipt.id))
        model = model.after(*operation)


def kill_at_random(settings, model, seed):
    """Returns what the child reported. The delay follows its pace, so a slow machine tests no less."""
    choices = random.Random(f"kill {seed}")
    reading, writing = CONTEXT.Pipe(duplex=False)
    child = start(work, settings, model, seed, writing)
    writing.close()
    reports, began = [reading.recv()], time.monotonic()
    reports.append(reading.recv())
    time.sleep(choices.random() * (time.monotonic() - began))
    child.kill()
    child.join()
    assert child.exitcode == -9
    with suppress(EOFError):
        while True:
            reports.append(reading.recv())
    return reports


@pytest.mark.parametrize("kills", [3, pytest.param(200, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])])
def test_kills_at_random_moments_undo_nothing_that_was_acknowledged(settings, kills):
    model, receipts, acknowledged, interrupted = Model(), set(), 0, Counter()
    for seed in range(kills):
        under_way = ("nothing",)
        for state, value in kill_at_random(settings, model, seed):
            if state == "acknowledged":
                model, acknowledged = model.after(*under_way), acknowledged + 1
                receipts |= {value} - {None}
            under_way = value if state == "begun" else ("nothing",)
        interrupted[under_way[0]] += 1
        allowed = [model, model.after(*under_way)]
        if under_way[0] == "put":
            allowed.append(model.after("enrol", under_way[1]))
        with opened(settings) as store:
            model = observe(store, SUBJECTS)
            assert model in allowed, f"seed {seed}"
            assert receipts <= {receipt.id for receipt in store.receipts}
        if (seed + 1) % 25 == 0:
            print(f"{seed + 1} kills, {acknowledged} operations acknowledged, killed in {dict(interrupted)}")
