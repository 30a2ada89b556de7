"""SQLite and PostgreSQL, behind the same three kinds of transaction."""

import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from paravent.connectors.waiting import busy, holding, patience
from paravent.errors import ConfigurationError, IntegrityError, ParaventError, UnavailableError

_LOCK_NOT_AVAILABLE, _READ_ONLY = "55P03", "25006"


class Database:
    """`read` sees one snapshot. `write` may run beside other writers, so lock the rows that you change.
    `exclusive` runs beside readers only. Do not nest them."""

    place: str

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read(self) -> AbstractContextManager[Connection]:
        raise NotImplementedError

    def write(self) -> AbstractContextManager[Connection]:
        raise NotImplementedError

    def exclusive(self) -> AbstractContextManager[Connection]:
        raise NotImplementedError

    def purge(self, markers: Collection[bytes]) -> bool:
        """Removes deleted rows from the files, and raises if a marker is left. False where it cannot."""
        return False

    def close(self) -> None:
        self._engine.dispose()

    def _explain(self, error: Any) -> ParaventError:
        raise NotImplementedError

    @contextmanager
    def _transaction(self, first: str, turn: "threading.Lock | None" = None) -> Iterator[Connection]:
        try:
            with holding(turn, self.place) if turn else nullcontext(), self._engine.begin() as connection:
                connection.exec_driver_sql(first)
                yield connection
        except exc.DBAPIError as error:
            raise self._explain(error.orig) from None


class Sqlite(Database):
    def __init__(self, path: Path, *, holds_keys: bool) -> None:
        self.place = str(path)
        # SQLite's own waiting is by sleeps, which starves threads.
        self._writer = threading.Lock()
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        # A write-ahead log would keep deleted keys. EXTRA makes the removal of the journal durable.
        journal, sync = ("DELETE", "EXTRA") if holds_keys else ("WAL", "FULL")
        pragmas = (
            f"journal_mode={journal} synchronous={sync} secure_delete=ON foreign_keys=ON temp_store=MEMORY"
        )

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, _: object) -> None:
            limit_waits(connection)
            for pragma in pragmas.split():
                connection.execute(f"PRAGMA {pragma}")

        @event.listens_for(engine, "checkout")
        def limit_waits(connection: sqlite3.Connection, *_: object) -> None:
            connection.execute(f"PRAGMA busy_timeout={patience() * 1000:.0f}")

        super().__init__(engine)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN IMMEDIATE", self._writer)

    exclusive = write

    def purge(self, markers: Collection[bytes]) -> bool:
        with self._transaction("VACUUM", self._writer) as connection:
            # Through SQLite: closing a descriptor of our own would drop this process's locks on the file.
            driver: Any = connection.connection.driver_connection
            try:
                pages = driver.serialize() if markers else b""
            except sqlite3.Error as error:
                raise self._explain(error) from None
        if any(marker in pages for marker in markers):
            raise IntegrityError(f"{self.place} still holds a destroyed key after its purge. Try again.")
        return True

    def _explain(self, error: Any) -> ParaventError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            return busy(self.place)
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return IntegrityError(
                f"{self.place} is damaged. Move it aside, then run `paravent store restore`."
            )
        return UnavailableError(f"{self.place}: {error}. Check the disk and its free space, then try again.")


class Postgres(Database):
    place = "PostgreSQL"

    def __init__(self, url: str, *, lock_name: str) -> None:
        self._lock = zlib.crc32(lock_name.encode())
        address = postgres_address(url)
        timeout = {} if "connect_timeout" in address.query else {"connect_timeout": 10}
        try:
            engine = create_engine(
                address,
                # A pooler in transaction mode, such as PgBouncer, loses track of prepared statements.
                connect_args={"prepare_threshold": None, **timeout},
                isolation_level="READ COMMITTED",
                pool_pre_ping=True,
                max_overflow=-1,
                hide_parameters=True,
            )
        except ImportError:
            raise ConfigurationError('PostgreSQL needs an extra: pip install ".[postgres]".') from None
        super().__init__(engine)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def write(self) -> AbstractContextManager[Connection]:
        return self._locking("pg_advisory_xact_lock_shared")

    def exclusive(self) -> AbstractContextManager[Connection]:
        return self._locking("pg_advisory_xact_lock")

    def _locking(self, function: str) -> AbstractContextManager[Connection]:
        return self._transaction(
            f"SET LOCAL lock_timeout = {patience() * 1000:.0f}; SELECT {function}({self._lock})"
        )

    def _explain(self, error: Any) -> ParaventError:
        if getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            return busy(self.place)
        if getattr(error, "sqlstate", None) == _READ_ONLY:
            return UnavailableError(
                "PostgreSQL is read-only. Point database_url at the primary.", code="store_read_only"
            )
        cause = " ".join(str(error).partition("\n")[0].split())[:200]
        return UnavailableError(
            f"PostgreSQL failed ({cause}). Check database_url and the server, then try again."
        )


def postgres_address(url: str) -> URL:
    try:
        address = make_url(url)
        if address.get_backend_name() in ("postgres", "postgresql"):
            return address.set(drivername="postgresql+psycopg")
    except (exc.ArgumentError, ValueError):
        pass
    raise ConfigurationError("database_url must look like postgresql://user@host/database. Correct it.")
