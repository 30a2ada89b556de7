"""Aliases are saved before the document that uses them, and an erasure or a restore may come in between.

The first half of an alias table's version is its era. Adding aliases keeps it; whatever may remove one draws
a whole new version.
"""

from sqlalchemy import bindparam, select

from paravent.errors import UnavailableError
from paravent.store.cipher import new_id
from paravent.store.schema import ALIASES
from paravent.store.session import Session

_LENGTH = 16
_VERSION = select(ALIASES.c.version).where(ALIASES.c.tag == bindparam("tag"))


class StaleAliasesError(UnavailableError):
    """The text may use aliases that have lost their way back, and must be rewritten."""


def era_of(version: str | None) -> str:
    return (version or "")[:_LENGTH]


def next_in_era(version: str | None) -> str:
    era = era_of(version)
    return era + new_id()[len(era) :]


def require_era(session: Session, tag: str, era: str) -> None:
    if era_of(session.connection.scalar(_VERSION, {"tag": tag})) != era:
        raise StaleAliasesError("An erasure or a restore has just changed this record's aliases. Try again.")
