"""The only ways in which a known identity changes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from paravent.errors import InputError, SubjectError
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.services.subjects.matching import fields_agree, has_another_ins
from paravent.store import Directory, Record
from paravent.subject import Identifier, Subject, every_id
from paravent.transform.merging import with_subject_renamed

_TRAITS = ("given_name", "family_name", "birth_date", "birth_name")


def correct_subject(
    context: Context,
    subject: Subject | str,
    reason: str,
    *,
    given_name: str | None = None,
    family_name: str | None = None,
    birth_date: date | None = None,
    birth_name: str | None = None,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
) -> Subject:
    """Corrects the traits that are given, and adds or removes identifiers. Returns the new identity."""
    record, reason = context.record(subject, "erase"), require_reason(reason)
    asked = Subject(record.identity.id, given_name, family_name, birth_date, birth_name, add)
    removed = {Identifier.parse(one).written for one in Subject("-", identifiers=remove).identifiers}
    changes = {name: value for name in _TRAITS if (value := getattr(asked, name))}
    if not (changes or add or removed):
        raise InputError("Nothing to correct. Give a name, a birth date, or an identifier to add or remove.")
    protected = {one.identity.id for one in record.merged()} | {*record.scope_ids}

    def corrected(directory: Directory, stored: Subject) -> Subject:
        if removed - {*stored.identifiers} or removed & protected:
            raise InputError("Only an identifier that is not, and never was, a record's id can be removed.")
        identifiers = [one for one in (*stored.identifiers, *asked.identifiers) if one not in removed]
        new = replace(stored, identifiers=identifiers, **changes)
        _require_same_person(
            replace(stored, identifiers=[one for one in identifiers if one in stored.identifiers]), new, asked
        )
        _require_free(context, directory, record, asked.identifiers)
        return new

    with context.store.directory() as directory:  # A trial, so that a refusal leaves no entry.
        before, after = _traits(record.identity), _traits(corrected(directory, record.identity))
    with audited_first(context, "subject.correct", record, reason=reason, before=before, after=after):
        record = context.store.correct(record, corrected)
    rename_alias(context, record)
    return record.identity


def rename_alias(context: Context, record: Record) -> None:
    """Has the subject's own alias restore their name as it is now."""
    if record.aliases() is not None:
        record.update_aliases(
            lambda stored: with_subject_renamed(
                record.digest, stored, record.identity, context.policy.reversible
            )
        )


def _require_same_person(stored: Subject, new: Subject, asked: Subject) -> None:
    """Lets a trait change if as many others vouch for it. More than that is another person's identity."""
    agreement = fields_agree(stored, new)
    if agreement.count(False) > max(agreement.count(True), 1):
        raise SubjectError(
            "So many changes would give this record to another person. Check the id; if its documents are "
            "misfiled, move them with `paravent subject move`.",
            code="identity_differs",
        )
    if has_another_ins(stored, asked):
        raise SubjectError(
            "This subject has another INS. Remove it as you add this one.", code="identity_differs"
        )


def _require_free(context: Context, directory: Directory, record: Record, identifiers: Sequence[str]) -> None:
    for written in identifiers:
        holder = directory.find(written)  # It raises for an erased one.
        if holder == record:
            continue
        wanted = Identifier.parse(written)
        if directory.is_own(wanted.authority):
            context.caller.require("erase", wanted.number)
        if holder:
            raise SubjectError(
                "Another record has this identifier. If they are one person, merge them with "
                "`paravent subject merge`.",
                code="two_records",
            )


def _traits(subject: Subject) -> dict[str, object]:
    written = {name: str(value) for name in _TRAITS if (value := getattr(subject, name))}
    return {**written, "identifiers": every_id(subject)}
