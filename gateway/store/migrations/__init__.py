"""Alembic migrations, applied on opening. Keys and audit each have their own line of revisions.

Whatever changes the meaning of anything stored, even inside a sealed value, needs a new revision of the keys:
that is what makes an earlier Paravent refuse the store, on opening and in every transaction.
"""

import threading
from pathlib import Path
from typing import cast

from sqlalchemy import Connection, inspect, text

from paravent.connectors.database import Database
from paravent.store.cipher import later_format

HEADS = {"keys": "keys_2", "audit": "audit_1"}
_ALEMBIC = threading.Lock()  # It keeps the migration in progress in globals.


def revision(database: Database, part: str) -> str | None:
    with database.read() as connection:
        if not inspect(connection).has_table(version_table(part)):
            return None
        return cast(str | None, connection.scalar(text(f"SELECT version_num FROM {version_table(part)}")))


def upgrade(database: Database, part: str) -> None:
    if revision(database, part) != HEADS[part]:
        with _ALEMBIC, database.exclusive() as connection:
            _run(connection, part)


def version_table(part: str) -> str:
    return f"paravent_{part}_version"


def _run(connection: Connection, part: str) -> None:
    # Alembic is slow to import, and seldom needed.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    folder = str(Path(__file__).parent).replace("%", "%%")
    config = Config(attributes={"connection": connection, "version_table": version_table(part)})
    config.set_main_option("script_location", folder)
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"{folder}/{part}")
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise later_format("This store") from None
