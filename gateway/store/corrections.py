"""A correction of an identity or of its units. It goes through the ledger, so that no restore undoes it."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from sqlalchemy import select

from paravent.errors import InputError, IntegrityError
from paravent.store.cipher import Key
from paravent.store.formats import StoredCorrection, open_identity, open_layout
from paravent.store.schema import RECORDS, SUBJECT
from paravent.store.session import Session
from paravent.store.subjects import set_identity
from paravent.subject import Subject

_TRAITS = ("given_name", "family_name", "birth_date", "birth_name")
_LISTS = ("identifiers", "units")


def seal_correction(key: Key, before: Subject, after: Subject) -> str:
    def only_in(one: Subject, other: Subject) -> dict[str, list[str]]:
        return {name: [x for x in getattr(one, name) if x not in getattr(other, name)] for name in _LISTS}

    traits = {name: str(new) for name in _TRAITS if (new := getattr(after, name)) != getattr(before, name)}
    correction = StoredCorrection(traits=traits, added=only_in(after, before), removed=only_in(before, after))
    return key.seal_json("correction", correction).hex()


def open_correction(key: Key, sealed: str) -> StoredCorrection:
    correction: StoredCorrection = open_layout(key, "correction", bytes.fromhex(sealed))
    return correction


def apply_correction(session: Session, tag: str, sealed: str) -> None:
    if (record := session.record(tag)) is None:
        return
    # The event is in the ledger, so raising would stop the store for good.
    with suppress(IntegrityError, InputError):
        correction = open_correction(session.record_key(record), sealed)
        # A merge that a restore has left to do again must not bring back what was removed since.
        for row in (record, *session.records(select(RECORDS.c.tag).filter_by(merged_into=tag))):
            if row.kind == SUBJECT and (identity := open_identity(session.row_key(row), row)):
                own = (
                    correction
                    if row.tag == tag
                    else StoredCorrection(traits={}, added={}, removed=correction["removed"])
                )
                set_identity(session, row, _corrected(identity.subject, own))


def _corrected(subject: Subject, correction: StoredCorrection) -> Subject:
    changes: dict[str, Any] = dict(correction["traits"])
    if "birth_date" in changes:
        changes["birth_date"] = date.fromisoformat(changes["birth_date"])
    for name in _LISTS:
        kept = [one for one in getattr(subject, name) if one not in correction["removed"][name]]
        changes[name] = [*kept, *correction["added"].get(name, ())]
    return replace(subject, **changes)
