import time

import pytest
from langchain_core.documents import Document

from paravent import Gateway
from paravent.errors import UnknownSubjectError
from paravent.services.admin import maintenance
from paravent.services.erase.retention import Expiry, expire, place_legal_hold
from paravent.services.risk import rare_cases
from paravent.store.schema import ALIASES, RECORDS
from tests.services.family import CHILD, DPO, HER_LETTER, MOTHER, admit_family, way_back
from tests.store.helpers import damage, files_with


@pytest.fixture
def family(tmp_path, policy_with):
    policy = policy_with("retention: {way_back_days: 30, records_days: 365}")
    with Gateway.open(tmp_path / "data", policy) as gateway:
        yield admit_family(gateway)


@pytest.fixture
def wait(monkeypatch):
    clock = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: clock() + days * 86_400)


def test_the_way_back_ends_first_and_the_record_later(family, wait, tmp_path):
    context = family._context
    context.store.unassigned().hold("whose", {"text": "en clair"}, "v1")
    maintenance.back_up(context, tmp_path / "backup")
    wait(29)
    assert expire(context) == Expiry()
    family.ingest([Document("Otite guérie.")], CHILD)

    wait(31)
    assert expire(context, dry_run=True) == Expiry(ways_back=1, unassigned_documents=1)
    assert way_back(family, MOTHER)
    receipts = expire(context).receipts
    assert [receipt.scope for receipt in receipts] == ["way_back", "document"]
    receipts[0].verify(family.public_key)
    assert (receipts[0].tag, receipts[0].salt) == (context.store.record(MOTHER.id).tag, None)
    assert (way_back(family, MOTHER), bool(way_back(family, CHILD))) == (set(), True)
    assert "apixaban" in family.search("traitement", MOTHER)[0].page_content
    assert expire(context) == Expiry()
    maintenance.restore(context.settings, DPO, tmp_path / "backup")
    assert (way_back(family, MOTHER), context.store.unassigned().held()) == (set(), {})

    wait(366)
    place_legal_hold(context, CHILD, "litige")
    result = expire(context)
    assert (result.records, result.ways_back, result.under_legal_hold) == (1, 0, 1)
    assert way_back(family, CHILD)
    with pytest.raises(UnknownSubjectError):
        family.search("traitement", MOTHER.id)
    assert family.ingest([Document(HER_LETTER)], MOTHER).indexed == 1


def test_a_damaged_alias_table_is_destroyed_with_the_others(family, wait):
    context = family._context
    altered = damage(context.store, context.store.record(CHILD.id), ALIASES.c.sealed)
    wait(31)
    assert expire(context).ways_back == 2
    assert (way_back(family, MOTHER), files_with(context.settings.data, altered[13:45])) == (set(), [])
    wait(366)
    assert (expire(context).records, list(context.store.records())) == (2, [])


def test_a_record_that_does_not_open_is_counted_and_the_others_expire(family, wait):
    store = family._context.store
    damage(store, store.record(CHILD.id), RECORDS.c.identity)
    wait(366)
    result = expire(family._context)
    assert (result.records, result.damaged) == (1, 1)


def test_the_review_of_a_rare_case_does_not_start_retention_again(family, wait):
    context = family._context
    record = context.store.record(MOTHER.id)

    def hold_as_rare():
        rare_cases._hold(context, record, record.documents()[0], [])
        return family.review.pending()[0].id

    wait(29)
    family.review.release(hold_as_rare())
    hold_as_rare()
    wait(31)
    assert (expire(context).ways_back, family.review.pending()) == (2, [])
    hold_as_rare()
    assert (expire(context), len(family.review.pending())) == (Expiry(), 1)
    wait(366)
    assert expire(context).records == 2


def test_a_record_that_is_written_to_during_the_run_is_spared(family, wait, monkeypatch):
    wait(366)
    due = list(family._context.store.idle_subjects(time.time()))
    monkeypatch.setattr(family._context.store, "idle_subjects", lambda *_: due)
    family.ingest([Document("Otite guérie.")], CHILD)
    assert expire(family._context).records == 1
    assert len(family.search("otite", CHILD)) == 2


def test_an_expiry_gives_the_notices_that_it_makes_impossible_to_write_later(family, wait):
    context = family._context
    context.log("copy", context.store.record(MOTHER.id), recipient="Dr Roy", copy="c0ffee")
    wait(366)
    saved = []
    assert expire(context, save_notices=saved.extend).records == 2
    assert [one.recipient for one in saved] == ["Dr Roy"]
