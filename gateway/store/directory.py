"""From an identifier to its record. A bare number is the site's own, or else must have one holder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from sqlalchemy import Row, select

from paravent.errors import IntegrityError, SubjectError
from paravent.store.record import Record
from paravent.store.schema import NAMES, SUBJECT
from paravent.store.session import Session, erased_error
from paravent.store.subjects import any_authority, birth_token, number_token, set_identity
from paravent.subject import Identifier, Subject, identifiers_of


@dataclass(frozen=True, repr=False)
class Directory:
    """Looks subjects up within one transaction. `site` has the names of the site's own authority."""

    session: Session
    open: Callable[[Row[Any]], Record]
    site: Collection[str]

    def find(self, written: str) -> Record | None:
        """Returns the one record of an identifier, if any. Raises if it is ambiguous, or was erased."""
        wanted = Identifier.parse(written)
        holders = self.holders(written)
        if exact := [one for one in holders if self.has(one.identity, wanted)]:
            holders, erased = exact, False
        else:
            holders = [] if wanted.authority else holders
            erased = self.receipt_of(written) is not None
        if len(holders) + erased > 1:
            raise SubjectError(
                "Several authorities have given this number, to different subjects. Write it as "
                "NUMBER^^^AUTHORITY, or set site_authority.",
                code="identifier_ambiguous",
            )
        if erased:
            raise erased_error()
        return holders[0] if holders else None

    def holders(self, written: str) -> list[Record]:
        """Returns the records that have this identifier's number, from whichever authority."""
        session, number = self.session, Identifier.parse(written).number
        rows = [session.find(session.keys.hash_id(written)), *self._rows(number_token(number))]
        records = list({row.tag: self.open(row) for row in rows if row and row.kind == SUBJECT}.values())
        if not all(authorities(record.identity, number) for record in records):
            raise IntegrityError(
                "The key store leads this id to another subject: it was altered. Restore a backup."
            )
        return records

    def born_on(self, day: date) -> list[Record]:
        return [self.open(row) for row in self._rows(birth_token(day))]

    def qualify_disputed(self, subject: Subject) -> None:
        """Adds its authority to another record's id, which would now lead here or nowhere."""
        for number in {one.number for one in identifiers_of(subject)}:
            holders = self.holders(number)
            for record in holders if len(holders) > 1 else ():
                [first, *_] = identifiers_of(record.identity)
                if record.identity.id == number and not self.has(record.identity, Identifier(number)):
                    renamed = replace(record.identity, id=first.written)
                    set_identity(self.session, record.row(self.session), renamed)

    def is_own(self, authority: str) -> bool:
        return not authority or authority in self.site

    def has(self, subject: Subject, wanted: Identifier) -> bool:
        """Tells whether the subject has this number from this very authority."""
        found = authorities(subject, wanted.number)
        return any(map(self.is_own, found)) if self.is_own(wanted.authority) else wanted.authority in found

    def receipt_of(self, written: str) -> str | None:
        """Returns the id of the receipt of the erasure that bars this identifier."""
        barred = self.barred_form(written)
        return self.session.tombstone(barred) if barred else None

    def barred_form(self, written: str) -> str | None:
        """Returns the form under which an erasure bars this identifier."""
        wanted = Identifier.parse(written)
        forms = [written, wanted.written]
        if self.is_own(wanted.authority):
            forms += [wanted.number, *(Identifier(wanted.number, name).written for name in self.site)]
        if not wanted.authority:
            forms.append(any_authority(wanted.number))
        return next(filter(self.session.tombstone, dict.fromkeys(forms)), None)

    def _rows(self, token: str) -> list[Row[Any]]:
        [lookup] = self.session.name_lookups([token])
        return list(self.session.records(select(NAMES.c.tag).filter_by(lookup=lookup)))


def authorities(subject: Subject, number: str) -> set[str]:
    """Returns the authorities from which the subject has this number. An unknown one is empty."""
    return {one.authority for one in identifiers_of(subject) if one.number == number}
