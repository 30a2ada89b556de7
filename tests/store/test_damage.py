"""What was altered, lost or misconfigured gives one clear line, and loses nothing more."""

import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from paravent.audit import log
from paravent.errors import ConfigurationError, IntegrityError, UnavailableError
from paravent.settings import Settings
from paravent.store import schema
from paravent.store.formats import point_ids
from paravent.store.maintenance.restore import restore
from paravent.store.schema import ALIASES, DOCUMENTS, RECORDS
from paravent.store.store import Store
from tests.store.helpers import ODILE, YANN, contents, erase, flipped, one_line, opened, put, texts


def points_of(store, record):
    with store.keystore.read() as session:
        return point_ids(session.documents(tag=record.tag)[0].id)


@pytest.mark.parametrize("which", [0, 1], ids=["text", "vectors"])
def test_a_point_that_was_altered_moved_or_dropped_is_refused(store, which):
    hers, his, index = put(store, ODILE), put(store, YANN, text="his"), store.keystore.parts.index
    point, other = points_of(store, hers)[which], points_of(store, his)[which]
    stored = index.fetch([point, other])
    for altered in (flipped(stored[point]), stored[other]):
        index.put(hers.tag, {point: altered})
        with one_line(IntegrityError, "altered or moved"):
            hers.documents()
    index.delete([point])
    with one_line(IntegrityError, "missing from the index"):
        hers.documents()
    assert texts(his) == {"letter": "his"}
    assert erase(store, ODILE.id).destroyed["documents"] == 1


@pytest.mark.parametrize(
    "column", [RECORDS.c.wrapped_key, RECORDS.c.identity, ALIASES.c.sealed, DOCUMENTS.c.sealed], ids=str
)
def test_a_row_that_was_altered_or_moved_is_refused(local, column):
    with opened(local) as store:
        hers, his = put(store, ODILE), put(store, YANN)
        for record in (hers, his):
            record.update_aliases(lambda _: b"table")
        with store.keystore.read() as session:
            own, other = (session.connection.scalar(select(column).filter_by(tag=r.tag)) for r in (hers, his))
        for altered in (flipped(own), other):
            with store.keystore.write() as session:
                session.connection.execute(
                    column.table.update().filter_by(tag=hers.tag), {column.name: altered}
                )
            with one_line(IntegrityError, "altered or moved"):
                record = store.record(ODILE.id)
                record.aliases(), record.documents()


def test_an_id_that_was_pointed_at_another_record_is_refused(store):
    hers, his = put(store, ODILE), put(store, YANN)
    with store.keystore.write() as session:
        lookup = hers.row(session).lookup
        session.update_record(hers.tag, lookup=b"aside")
        session.update_record(his.tag, lookup=lookup)
    with one_line(IntegrityError, "another subject"):
        store.record(ODILE.id)


def test_a_wrong_master_key_is_refused_and_left_alone(local, tmp_path):
    with opened(local) as store, opened(Settings(data=tmp_path / "other")):
        put(store, ODILE, text="kept")
    path = tmp_path / "data.key"
    right = path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o600
    digit = right.rindex(b'"') - 1
    wrong = {
        (tmp_path / "other.key").read_bytes(): "of another store",
        right[:digit] + (b"1" if right[digit] == ord("0") else b"0") + right[digit + 1 :]: "does not open",
        bytes(range(200, 232)): "not a Paravent master key",
        b"": "not a Paravent master key",
        b'{"paravent_master_key": 2}': "later Paravent",
    }
    for content, message in wrong.items():
        path.write_bytes(content)
        with one_line(ConfigurationError, message):
            Store.open(local)
        assert path.read_bytes() == content
    path.unlink()
    with one_line(ConfigurationError, "is missing"):
        Store.open(local)
    path.write_bytes(right)
    with opened(local) as store:
        assert contents(store) == {ODILE.id: {"letter": "kept"}}


def test_a_ledger_that_is_missing_behind_or_altered_stops_the_store(settings):
    ledger = settings.data / "erasures.log"
    with opened(settings) as store:
        put(store, ODILE)
        before = ledger.read_bytes()
        erase(store, ODILE.id)
    current = ledger.read_bytes()
    ledger.unlink()
    with one_line(IntegrityError, "is missing"):
        Store.open(settings)
    for content, message in {before: "is behind", current + current[len(before) :]: "was altered"}.items():
        ledger.write_bytes(content)
        with one_line(IntegrityError, message):
            Store.open(settings)
    ledger.write_bytes(current + b"1 erase a line that a crash cut sh")
    with opened(settings):
        assert ledger.read_bytes() == current


def test_no_new_store_is_made_over_a_lost_or_damaged_key_store(local):
    with opened(local) as store:
        put(store, ODILE)
    (local.data / "keys.db").write_bytes(b"not a database" * 100)
    with one_line(IntegrityError, "is damaged"):
        Store.open(local)
    (local.data / "keys.db").unlink()
    with one_line(IntegrityError, "store restore"):
        Store.open(local)


def test_a_folder_that_was_removed_can_start_again_beside_its_old_key(local):
    with opened(local) as store:
        put(store, ODILE)
    shutil.rmtree(local.data)
    with opened(local) as store:
        assert contents(store) == {}


def test_settings_that_cannot_work_create_nothing(tmp_path, closed_port):
    data, closed = tmp_path / "data", f"127.0.0.1:{closed_port}"
    cases = [
        ({}, ConfigurationError, "There is no store"),
        ({"master_key_file": data / "master.key"}, ConfigurationError, "may not lie in the data folder"),
        ({"database_url": "mysql://me:secret@127.0.0.1/db"}, ConfigurationError, "must look like postgresql"),
        (
            {"database_url": f"postgresql://me:secret@{closed}/db"},
            UnavailableError,
            "^(?!.*secret)PostgreSQL",
        ),
        ({"vault_url": f"http://{closed}"}, ConfigurationError, "without a token"),
        ({"qdrant_url": closed}, ConfigurationError, "must look like https"),
    ]
    for values, kind, message in cases:
        with one_line(kind, message):
            Store.open(Settings(data=data, **values), create=False)
    assert list(tmp_path.iterdir()) == []


def test_another_index_than_the_stores_own_is_refused(local, closed_port):
    """An erasure would count zero points there, and say so on its receipt."""
    Store.open(local).close()
    with one_line(ConfigurationError, "Correct qdrant_url"):
        Store.open(local.model_copy(update={"qdrant_url": f"http://127.0.0.1:{closed_port}"}))


def test_a_store_that_a_later_version_migrates_is_refused_even_by_a_running_process(settings):
    with opened(settings) as store:
        record = put(store, ODILE)
        with store.keystore.write() as session:
            session.connection.execute(text("UPDATE paravent_keys_version SET version_num = 'keys_99'"))
        for use in (record.documents, lambda: put(store, YANN), lambda: Store.open(settings)):
            with one_line(ConfigurationError, "later Paravent"):
                use()


def test_an_audit_log_a_ledger_or_a_backup_of_a_later_version_is_refused_and_left_alone(local, tmp_path):
    ledger, backup = local.data / "erasures.log", tmp_path / "backup"
    backup.write_bytes(b"paravent backup 3\nlaid out otherwise")
    with opened(local) as store:
        with one_line(ConfigurationError, "backup was written by a later Paravent"):
            restore(local, backup)
        ledger.write_bytes(later := ledger.read_bytes() + b"3 laid out otherwise\n")
        with one_line(ConfigurationError, "ledger .* later Paravent"):
            Store.open(local)
        with store.keystore.parts.audit.write() as connection:
            connection.execute(text("UPDATE paravent_audit_version SET version_num = 'audit_99'"))
    with one_line(ConfigurationError, "store was written by a later Paravent"):
        Store.open(local)
    assert ledger.read_bytes() == later


def test_the_migrations_build_the_tables_that_the_code_uses(store):
    parts = store.keystore.parts
    for database, metadata in ((parts.keys, schema.METADATA), (parts.audit, log.METADATA)):
        own = {
            "include_name": lambda name, kind, _, tables=metadata.tables: kind != "table" or name in tables
        }
        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection, opts=own), metadata) == []
