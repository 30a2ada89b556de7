"""Widening an erasure to the records merged into its own. A backup from before the merge has them whole."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Row

from paravent.errors import IntegrityError
from paravent.store.formats import EventBody, Renaming, open_renaming
from paravent.store.session import Session


def across_merges(session: Session, tag: str, body: EventBody) -> EventBody:
    """Adds what the documents and aliases to erase were called before they were merged."""
    widened = body.copy()
    if merged := session.merged_into(tag):
        widened["merged"] = {
            row.tag: _former_digests(session, row, body.get("documents", [])) for row in merged
        }
    for kept, digest in body.get("held_elsewhere", ()):
        for row in session.merged_into(kept):
            former = [(row.tag, old) for old in _former_digests(session, row, [digest])]
            widened["held_elsewhere"] = [*widened["held_elsewhere"], *former]
    for kept, names in body.get("forget", {}).items():
        gone = set(names or ())
        for row in session.merged_into(kept):
            renaming = None if names is None else _renaming(session, row)
            old = renaming and [old for old, new in renaming["names"].items() if new in gone]
            widened["forget"] = {**widened["forget"], row.tag: None if renaming is None else old}
    return widened


def _former_digests(session: Session, row: Row[Any], digests: list[str]) -> list[str]:
    renaming = _renaming(session, row) if digests else None
    return [renaming["documents"][new] for new in digests if new in renaming["documents"]] if renaming else []


def _renaming(session: Session, row: Row[Any]) -> Renaming | None:
    with suppress(IntegrityError):  # Damage must not stand in the way of an erasure.
        return open_renaming(session.record_key(row), row)
    return None
