"""A full disk or a stopped service gives a clear error, no false receipt, and a clean retry."""

import itertools
import resource
import shutil
import signal
from contextlib import suppress
from types import SimpleNamespace

import hvac
import pytest
from sqlalchemy import text

from paravent.errors import ConfigurationError, ErasedSubjectError, UnavailableError
from paravent.settings import Settings
from paravent.store.maintenance.backup import back_up, read_section
from paravent.store.maintenance.rotation import rotate
from paravent.store.store import Store
from tests.store.helpers import ODILE, YANN, contents, erase, one_line, opened, put
from tests.store.model import Model, observe, perform
from tests.store.processes import at_step, start


def retry_erasure(store, subject):
    with suppress(ErasedSubjectError):
        erase(store, subject)
    store.receipts.complete()


def test_postgresql_stopped_at_any_step_of_an_erasure(served, postgres, monkeypatch):
    with opened(served) as store:
        put(store, YANN, text="his")
        for step in itertools.count():
            subject = f"p{step}"
            put(store, subject)
            with monkeypatch.context() as patch:
                at_step(step, postgres.stop, patch.setattr)
                try:
                    erase(store, subject)
                    break
                except UnavailableError as error:
                    assert str(error).startswith("PostgreSQL failed") and "\n" not in str(error)
            postgres.start()
            retry_erasure(store, subject)
            assert observe(store, [subject]) == Model({YANN.id: {"letter": "his"}}, {subject})
            assert len(list(store.receipts)) == step + 1
    assert step >= 5


@pytest.mark.parametrize("call", ["rotate_key", "decrypt_data", "trim_key"])
def test_vault_stopped_in_the_middle_of_a_rotation(served, vault, monkeypatch, call):
    with opened(served) as store:
        put(store, ODILE), put(store, YANN, text="his")
        receipt = erase(store, ODILE.id)
        method = getattr(hvac.api.secrets_engines.Transit, call)
        with monkeypatch.context() as patch, one_line(UnavailableError, "Vault cannot be reached"):
            patch.setattr(
                hvac.api.secrets_engines.Transit, call, lambda *a, **k: (vault.stop(), method(*a, **k))
            )
            perform(store, "rotate")
        with one_line(UnavailableError, "Vault cannot be reached"):
            Store.open(served)
    vault.start()
    with opened(served) as store:
        assert [one.backups_unreadable_at for one in store.receipts] == [None]
        perform(store, "rotate")
        assert store.receipts.issue(receipt.id).backups_unreadable_at
        assert contents(store) == {YANN.id: {"letter": "his"}}


def test_not_even_vaults_root_can_bring_a_retired_version_back(served, vault, tmp_path):
    with opened(served) as store:
        back_up(store, tmp_path / "old")
        rotate(store, tmp_path / "fresh", "admin")
    old, transit = next(read_section(tmp_path / "old", "paravent_state")), vault.root.secrets.transit
    name = f"paravent-{old['store_id']}"
    with pytest.raises(hvac.exceptions.InvalidRequest):
        transit.update_key_configuration(
            name, min_decryption_version=int(old["wrapped_epoch"].split(":")[1][1:])
        )
    with pytest.raises(hvac.exceptions.InvalidRequest):
        transit.decrypt_data(name, old["wrapped_epoch"])


def test_a_wrong_token_mount_or_home_of_the_master_key_is_named(served, vault):
    Store.open(served).close()
    cases = {
        "refused the token": {"vault_token": "wrong"},
        "Enable transit": {"vault_token": vault.root.token, "vault_mount": "nowhere"},
        "is in Vault": {"vault_url": None},
    }
    for message, change in cases.items():
        with one_line(ConfigurationError, message):
            Store.open(Settings(**served.model_dump() | change))


def test_postgresql_samples_no_key_into_its_statistics(served):
    with opened(served) as store:
        put(store, ODILE).update_aliases(lambda _: b"table"), put(store, YANN)
        with store.keystore.write() as session:
            session.connection.execute(text("ANALYZE"))
            query = text("SELECT attname FROM pg_stats WHERE schemaname = current_schema()")
            sampled = set(session.connection.scalars(query))
        assert "tag" in sampled
        assert not sampled & {
            "wrapped_key",
            "wrapped_epoch",
            "wrapped_secret",
            "identity",
            "sealed",
            "lookup",
        }
        assert "database_files_until_rotation" in erase(store, ODILE.id).outside_reach


def test_with_qdrant_unreachable_nothing_is_acknowledged_and_no_receipt_signed(tmp_path, closed_port):
    settings = Settings(data=tmp_path / "data", qdrant_url=f"http://127.0.0.1:{closed_port}")
    with opened(settings) as store:
        with one_line(UnavailableError, "Qdrant cannot be reached"):
            put(store, ODILE)
        assert store.record(ODILE.id).fingerprint("letter") is None
        with one_line(UnavailableError, "Qdrant cannot be reached"):
            erase(store, ODILE.id)
    with opened(settings) as store:
        assert (contents(store), list(store.receipts), store.receipts.count_pending()) == ({}, [], 1)


@pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
def test_an_erasure_pointed_at_another_qdrant_gets_no_receipt_until_it_reaches_the_right_one(
    tmp_path, monkeypatch
):
    from qdrant_client import QdrantClient

    def on(server):
        monkeypatch.setattr(
            "paravent.connectors.qdrant_server.connect", lambda *_: QdrantClient(path=tmp_path / server)
        )
        return opened(Settings(data=tmp_path / "data", qdrant_url="local mode"))

    with on("right") as store:
        record = put(store, ODILE)
    with on("wrong") as store:
        # A write must not make this index the store's, before the erasure or while it is pending.
        reads = (store.probe, store.record(ODILE.id).documents)
        for use in (
            *reads,
            lambda: put(store, YANN),
            lambda: erase(store, ODILE.id),
            lambda: put(store, YANN),
        ):
            with one_line(UnavailableError, "never held"):
                use()
    with on("right") as store:
        assert (len(list(store.receipts)), store.keystore.parts.index.count([record.tag])) == (1, 0)


def test_an_index_that_keeps_the_points_gets_no_receipt(local, monkeypatch):
    with opened(local) as store:
        put(store, ODILE)
        with monkeypatch.context() as patch, one_line(UnavailableError, "still holds points"):
            patch.setattr(store.keystore.parts.index, "delete_tags", lambda tags: None)
            erase(store, ODILE.id)
        assert list(store.receipts) == []
    with opened(local) as store:
        assert len(list(store.receipts)) == 1


def test_the_index_is_not_written_to_on_a_full_disk(local, monkeypatch):
    with opened(local) as store:
        put(store, ODILE, text="first")
        with monkeypatch.context() as patch, one_line(UnavailableError, "disk is full"):
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
            put(store, ODILE, text="second")
        assert contents(store) == {ODILE.id: {"letter": "first"}}


def fail_past(size, settings, operation):
    """The kernel refuses to write any file past that size."""
    store = Store.open(settings)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    with one_line(UnavailableError, "free space"):
        perform(store, *operation)


@pytest.mark.parametrize("name", ["erase", "rotate"])
@pytest.mark.parametrize(
    "size", [0, 500, 20_000], ids=["nothing fits", "half a line fits", "half a journal fits"]
)
def test_a_write_that_the_disk_refuses(local, name, size):
    with opened(local) as store:
        put(store, ODILE), put(store, YANN, text="his")
    child = start(fail_past, size, local, (name, ODILE.id))
    child.join()
    assert child.exitcode == 0
    with opened(local) as store:
        assert len(list(store.receipts)) == (ODILE.id not in contents(store))
        retry_erasure(store, ODILE.id)
        perform(store, "rotate")
        assert observe(store, [ODILE.id]) == Model({YANN.id: {"letter": "his"}}, {ODILE.id})
