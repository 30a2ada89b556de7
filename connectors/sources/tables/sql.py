"""Streams the rows of an SQL query from the server."""

from collections.abc import Iterator
from pathlib import Path

from langchain_core.document_loaders import BaseLoader
from sqlalchemy import Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, SQLAlchemyError
from sqlalchemy.pool import NullPool

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.rows import Columns, row_document
from paravent.errors import InputError

_ROWS_AT_ONCE = 500
_READ_ONLY = {"postgresql": "SET TRANSACTION READ ONLY", "sqlite": "PRAGMA query_only = ON"}


class SqlLoader(BaseLoader):
    """Reads a query's rows.

    The same address and query are the same source, so give the query an ORDER BY. It is never committed, and
    is read-only on PostgreSQL and SQLite."""

    def __init__(self, url: str, query: str, columns: Columns | None = None) -> None:
        try:
            self._url = make_url(url)
        except (ArgumentError, ValueError):
            raise InputError("Write the database's address as postgresql://user@host/name.") from None
        self._query, self._columns = query, columns or Columns()
        where = [self._url.get_backend_name(), self._url.host, self._url.port, self._url.database]
        self.origin = f"{where} {' '.join(query.split())}"

    def lazy_load(self) -> Iterator[SourceDocument]:
        # A driver's message may quote the password, the query or a row.
        with self._connect() as connection:
            try:
                yield from self._rows(connection)
            except SQLAlchemyError as error:
                cause = type(getattr(error, "orig", error)).__name__
                raise InputError(
                    f"The query failed ({cause}). Try it in an SQL client; it must only read."
                ) from None

    def _connect(self) -> Connection:
        if self._url.get_backend_name() == "sqlite" and not Path(self._url.database or "").is_file():
            raise InputError("There is no such database file. Check the address.")
        waiting = {"connect_timeout": 10} if self._url.get_backend_name() == "postgresql" else {}
        try:
            return create_engine(self._url, poolclass=NullPool, connect_args=waiting).connect()
        except (ImportError, NoSuchModuleError):
            raise InputError(
                "The database's driver is missing. For PostgreSQL, install the postgres extra."
            ) from None
        except SQLAlchemyError:
            raise InputError("The database cannot be reached. Check its address and password.") from None

    def _rows(self, connection: Connection) -> Iterator[SourceDocument]:
        if statement := _READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(statement)
        streamed = connection.execution_options(yield_per=_ROWS_AT_ONCE, no_parameters=True)
        result = streamed.exec_driver_sql(self._query.strip().rstrip(";"))
        header = list(result.keys())
        roles = self._columns.roles(header)
        row = 0
        for row, values in enumerate(result, 1):
            cells = [
                "(binaire)" if isinstance(value, bytes | memoryview) else as_text(value) for value in values
            ]
            document = row_document(header, roles, cells, row=row, source="sql")
            document.origin = self.origin
            yield document
        if not row:
            raise InputError("The query gives no row. Check it in an SQL client.")
