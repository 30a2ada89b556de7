"""Auditing a change before it is made: the log and the key store cannot commit together."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from paravent.errors import ParaventError
from paravent.services.context import Context
from paravent.store import Record


@contextmanager
def audited_first(context: Context, action: str, record: Record, **details: Any) -> Iterator[None]:
    """Writes the entry, then lets the change be made. A kill leaves an entry too many, never one too few."""
    context.log(action, record, **details)
    try:
        yield
    except BaseException:
        with suppress(ParaventError):
            context.log("interrupted", record, of=action)
        raise
