"""Recording each generalised table in the audit log, from which the dossier lists them."""

from datetime import UTC, datetime
from typing import Any

from paravent.services.context import Context, require_whole_store

_TABLE = "risk.table"
_KEPT = (
    "target_k",
    "k",
    "rows",
    "people",
    "levels",
    "suppressed_rows",
    "information_loss",
    "all_columns",
    "sha256",
)


def record_table(context: Context, result: dict[str, Any]) -> None:
    """Logs the figures of `generalise_table`. The only titles kept are those that the operator typed."""
    require_whole_store(context.caller, "audit")
    today = datetime.now(UTC).isoformat(timespec="seconds")
    context.log(_TABLE, date=today, **{key: result[key] for key in _KEPT})


def recorded_tables(context: Context) -> list[dict[str, Any]]:
    return [entry["details"] for entry in context.store.logged(_TABLE)][::-1]
