"""Reading the audit log, a page at a time."""

from sqlalchemy import select

from paravent.audit.log import ENTRIES, Entry
from paravent.services.context import Context
from paravent.services.permissions import require_whole_store


def latest_entries(context: Context, limit: int, before: int | None = None) -> list[Entry]:
    """Newest first, with their details still sealed."""
    require_whole_store(context.caller, "audit")
    query = select(ENTRIES).order_by(ENTRIES.c.sequence.desc()).limit(limit)
    if before is not None:
        query = query.where(ENTRIES.c.sequence < before)
    with context.store.keystore.parts.audit.read() as connection:
        return [Entry(*row) for row in connection.execute(query)]
