"""The one way in which a subject gets a record, or a record learns more of its subject."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from paravent.caller import Caller, out_of_reach
from paravent.connectors.sources.identity import KEYED_ON_NIR, TRAITS_PREFIX, is_nir
from paravent.errors import (
    ErasedSubjectError,
    InputError,
    PermissionDeniedError,
    SubjectError,
    UnknownSubjectError,
)
from paravent.services.context import Context
from paravent.services.subjects.matching import (
    completed,
    fields_agree,
    has_another_ins,
    has_married,
    has_no_number,
    is_another_person,
    is_vouched_for,
)
from paravent.store import Directory, Record, authorities, erased_error
from paravent.subject import INS, Identifier, Subject, as_subject, identifiers_of


def enrol(context: Context, subject: Subject) -> Record:
    """Gets or creates the subject's record. It adds identifiers and fills in traits, and changes none.

    It keeps to the caller's subjects, but checks no permission: which one is needed depends on the use case.
    """
    before: set[str] = set()

    def settle(directory: Directory) -> tuple[Record | None, Subject]:
        record, identity = _Enrolment(context, directory, subject).settle()
        before.update(record.identity.units if record else ())
        return record, identity

    with _within_scope(context, subject):
        record = context.store.enrol(subject, settle)
    if added := sorted({*record.identity.units} - before):
        context.log("subject.units", record, added=added)
    return record


def identify(context: Context, subject: Subject) -> Record | None:
    """Returns the record that `enrol` would give, or None if it would make one. It raises alike."""
    with _within_scope(context, subject), context.store.directory() as directory:
        return _Enrolment(context, directory, subject).settle()[0]


def enrolled_identity(context: Context, subject_id: str) -> Subject | None:
    """Returns None for an unknown id. An erased one raises: not even a held file of theirs may come back."""
    try:
        return context.store.record(subject_id).subject
    except ErasedSubjectError:
        raise
    except UnknownSubjectError:
        return None


@contextmanager
def _within_scope(context: Context, subject: Subject) -> Iterator[None]:
    """Keeps a refusal from telling a limited caller anything of another subject."""
    try:
        yield
    except SubjectError:
        context.require_reach(subject)
        raise


@dataclass(frozen=True, repr=False)
class _Enrolment:
    """Works out, within one transaction, whose record a subject has and what it then says."""

    context: Context
    directory: Directory
    subject: Subject

    def settle(self) -> tuple[Record | None, Subject]:
        # 1. Follow each identifier or, failing them all, the name and birth date.
        holders = {identifier: self._holder(identifier) for identifier in identifiers_of(self.subject)}
        records = {record for record in holders.values() if record}
        if not records or (len(holders) == 1 and has_no_number(self.subject)):
            records |= set(self._by_traits())
        new = [identifier for identifier, record in holders.items() if not record]
        # 2. They must lead to one record at most, which is the caller's and this person's.
        for each in records:
            if not self.context.reaches(each):
                raise out_of_reach(self.context.caller)
        if len(records) > 1:
            raise SubjectError(
                "This subject's identifiers lead to two records. If they are one person, merge them with "
                "`paravent subject merge`; otherwise correct the source.",
                code="two_records",
            )
        if not records:
            first = self._with_id(self.subject, self._best_id(new))
            caller = self.context.caller
            if not caller.may_enrol(first):
                self._require_scope(first.id, new)
            require_own_units(caller, first.units)
            return None, replace(first, units=first.units or [*(caller.units or ())])
        [record] = records
        if is_another_person(record.identity, self.subject) and not has_married(
            record.identity, self.subject
        ):
            raise SubjectError(
                "This id is enrolled under another name, birth date or INS. Check the id or, if the record "
                "is wrong, run `paravent subject correct`.",
                code="identity_differs",
            )
        # 3. Add what it lacked, and show the site's number as soon as it is known.
        identity = completed(record.identity, self.subject)
        [current, *_] = identifiers_of(identity)
        if better := [one for one in new if self._rank(one) > self._rank(current)]:
            identity = self._with_id(identity, self._best_id(better))
        self._require_scope(None, new)
        require_own_units(self.context.caller, {*identity.units} - {*record.identity.units})
        return record, identity

    def _holder(self, identifier: Identifier) -> Record | None:
        """Finds who has this identifier. Sources spell one authority in several ways, or leave it out."""
        directory = self.directory
        written = self.subject.id if Identifier.parse(self.subject.id) == identifier else identifier.written
        if not identifier.authority:
            return self._bare_holder(identifier, written)
        holders = directory.holders(written)
        found = [one for one in holders if directory.has(one.identity, identifier)]
        # Until the site names its authority, the number that a source puts first may be the site's own.
        may_be_own = not directory.site and identifier.number == Identifier.parse(self.subject.id).number
        for record in [] if found else holders:
            is_unopposed = not is_another_person(record.identity, self.subject)
            is_bare = "" in authorities(record.identity, identifier.number)
            if is_vouched_for(record.identity, self.subject) or (may_be_own and (is_bare or is_unopposed)):
                found.append(record)
        if len(found) > 1:
            raise _ambiguous()
        if not found and (
            directory.receipt_of(written)
            or (may_be_own and directory.receipt_of(identifier.number))
            or (not directory.site and directory.session.tombstone(identifier.number))
        ):
            raise erased_error()
        return found[0] if found else None

    def _bare_holder(self, identifier: Identifier, written: str) -> Record | None:
        record = self.directory.find(written)
        if not (record and self.directory.site) or self.directory.has(record.identity, identifier):
            return record
        # It is another authority's number, which the site may well give to someone else.
        if is_nir(identifier.number) or is_vouched_for(record.identity, self.subject):
            return record
        if is_another_person(record.identity, self.subject):
            return None
        raise _ambiguous()

    def _by_traits(self) -> list[Record]:
        """Finds the same name and birth date, where one side has no number: two numbers are two people."""
        subject = self.subject
        return [
            record
            for record in (self.directory.born_on(subject.birth_date) if subject.birth_date else ())
            if (has_no_number(subject) or has_no_number(record.identity))
            and all(fields_agree(record.identity, subject))
            and not has_another_ins(record.identity, subject)
            and self.context.reaches(record)
        ]

    def _rank(self, identifier: Identifier) -> int:
        """Says how well an identifier would serve as an id."""
        if identifier.authority == INS or is_nir(identifier.number):
            return 0
        if identifier.number.startswith(TRAITS_PREFIX):
            return 1
        return 3 if not self.directory.site or self.directory.is_own(identifier.authority) else 2

    def _best_id(self, identifiers: list[Identifier]) -> str:
        best = max(identifiers, key=self._rank)
        # A program may key its records on a NIR. None is ever taken from a header for that.
        if not self._rank(best) and (best.authority or best != Identifier.parse(self.subject.id)):
            raise InputError(KEYED_ON_NIR, code=KEYED_ON_NIR.code)
        if not best.authority:
            return best.number
        # An id always leads back to its record, so it is bare only if nobody can dispute the number.
        rivals = [record.identity for record in self.directory.holders(best.number)]
        if self.directory.site:
            is_free = self.directory.is_own(best.authority) and all(
                best.number not in record.scope_ids for record in self.directory.holders(best.number)
            )
        else:
            is_free = not rivals and not self.directory.receipt_of(best.number)
        return best.number if is_free else best.written

    @staticmethod
    def _with_id(subject: Subject, subject_id: str) -> Subject:
        return replace(subject, id=subject_id, identifiers=[one.written for one in identifiers_of(subject)])

    def _require_scope(self, new_id: str | None, new: list[Identifier]) -> None:
        """Keeps a limited caller from taking a number that the site may have given to someone else."""
        own = [one.number for one in new if self.directory.is_own(one.authority) and self._rank(one) > 1]
        if not all(map(self.context.caller.reaches, filter(None, [new_id, *own]))):
            raise out_of_reach(self.context.caller)


def require_own_units(caller: Caller, units: Iterable[str]) -> None:
    """Keeps a limited caller from opening a record to others, or closing it to them."""
    if caller.subjects is not None and not {*units} <= {*(caller.units or ())}:
        raise PermissionDeniedError(
            "A limited caller changes only their own units. Use a caller that is not limited.",
            code="foreign_unit",
        )


def _ambiguous() -> SubjectError:
    return SubjectError(
        "This number may be another authority's. Write it as NUMBER^^^AUTHORITY, or give the subject's name "
        "and birth date too.",
        code="identifier_ambiguous",
    )


@dataclass(frozen=True, repr=False)
class PinnedSubject:
    """Holds on to one record, so that a long-lived object never enrols again a subject erased since."""

    context: Context = field(compare=False)
    record: Record

    @classmethod
    def of(cls, context: Context, subject: Subject | str) -> "PinnedSubject":
        """Enrols the subject if the caller may ingest. Any other caller only reaches one who is there."""
        subject = as_subject(subject)
        if "ingest" in context.caller.permissions:
            try:
                return cls(context, enrol(context, subject))
            except PermissionDeniedError:
                if "emergency" not in context.caller.permissions or context.reaches_id(subject.id):
                    raise
        return cls(context, context.record(subject, "search"))

    @property
    def id(self) -> str:
        return self.record.identity.id

    @property
    def tag(self) -> str:
        return self.record.tag

    def require(self, asked: Subject | str | None = None) -> None:
        """Raises if `asked` is another subject, or if this one has been erased."""
        if asked is not None and not self._answers_to(as_subject(asked).id):
            raise InputError("This object is bound to another subject. Use an unbound one.")
        enrolled_identity(self.context, self.id)
        self.record.ensure_live()

    def _answers_to(self, identifier: str) -> bool:
        try:
            return identifier == self.id or self.context.store.record(identifier) == self.record
        except SubjectError:
            return False

    def keyed_id(self, purpose: str, content: Any) -> str:
        """Makes an id that only the subject's key confirms. Its tag, which Qdrant sees, finds the record."""
        digest = self.record.digest(f"key/{purpose}", json.dumps(content, sort_keys=True))
        return f"pv1:{self.record.tag}:{digest[:32]}"
