from contextlib import closing
from dataclasses import asdict, replace

import pytest
from sqlalchemy import text

from paravent.audit.log import ENTRIES, METADATA, AuditLog
from paravent.audit.signing import Signer
from paravent.connectors.database import Sqlite
from paravent.errors import IntegrityError

SIGNER = Signer(bytes(32))


@pytest.fixture
def database(tmp_path):
    with closing(Sqlite(tmp_path / "audit.db", holds_keys=False)) as database:
        with database.write() as connection:
            METADATA.create_all(connection)
        yield database


@pytest.fixture
def log(database):
    log = AuditLog(database, "store", SIGNER)
    for number in range(5):
        log.append(f"nurse {number}", "search", bytes([number]), tag="tag")
    return log


def run(database, statements):
    with database.write() as connection:
        for statement in statements.replace("LOG", ENTRIES.name).split(";"):
            connection.execute(text(statement))


def test_an_untouched_log_verifies_across_pages(log, monkeypatch):
    monkeypatch.setattr("paravent.audit.log._PAGE", 2)
    assert log.verify([log.head()]) == log.head()
    assert (log.head().sequence, log.counts()) == (5, {"search": 5})


@pytest.mark.parametrize("sequence", [1, 3, 5])
@pytest.mark.parametrize("value", ["'edited'", "x'ff'"])
@pytest.mark.parametrize("column", [column.name for column in ENTRIES.c if column.name != "sequence"])
def test_an_edited_entry_fails(database, log, column, value, sequence):
    run(database, f"UPDATE LOG SET {column} = {value} WHERE sequence = {sequence}")
    with pytest.raises(IntegrityError, match=f"at entry {sequence}"):
        log.verify()


@pytest.mark.parametrize(
    "statements",
    [
        "DELETE FROM LOG WHERE sequence = 1",
        "DELETE FROM LOG WHERE sequence = 3",
        "DELETE FROM LOG WHERE sequence = 4; UPDATE LOG SET sequence = 4 WHERE sequence = 5",
        "UPDATE LOG SET sequence = -sequence WHERE sequence IN (2, 3);"
        "UPDATE LOG SET sequence = 5 + sequence WHERE sequence < 0",
    ],
    ids=["first removed", "middle removed", "removed and renumbered", "swapped"],
)
def test_an_entry_removed_or_reordered_fails(database, log, statements):
    run(database, statements)
    with pytest.raises(IntegrityError, match="broken"):
        log.verify()


def test_a_recomputed_hash_fails_even_under_later_honest_entries(database, log):
    *_, before, last = log.entries()
    edited = replace(last, actor="someone else")
    with database.write() as connection:
        values = asdict(replace(edited, hash=edited.hash_after(before.hash)))
        connection.execute(ENTRIES.update().filter_by(sequence=5), values)
    log.append("nurse", "search", b"")
    with pytest.raises(IntegrityError, match="at entry 5"):
        log.verify()


def test_a_log_cut_short_of_a_checkpoint_fails_even_once_it_has_grown_again(database, log):
    checkpoint = log.head()
    run(database, "DELETE FROM LOG WHERE sequence > 3")
    with pytest.raises(IntegrityError, match="it was cut"):
        log.verify([checkpoint])
    for _ in range(3):
        log.append("nurse", "search", b"")
    with pytest.raises(IntegrityError, match="it was rewritten"):
        log.verify([checkpoint])


def test_another_stores_log_fails(database, log):
    for other in (AuditLog(database, "other", SIGNER), AuditLog(database, "store", Signer(b"x" * 32))):
        with pytest.raises(IntegrityError):
            other.verify()
