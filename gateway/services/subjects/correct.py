"""The only ways in which a known identity changes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from paravent.connectors.sources.identity import KEYED_ON_NIR, is_nir
from paravent.errors import InputError, SubjectError
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.services.subjects.enrolment import enrol, identify, rewrite_identity
from paravent.services.subjects.matching import completed, fields_agree, has_another_ins, is_another_person
from paravent.services.subjects.merge import merge_subjects
from paravent.store import Directory, Record
from paravent.subject import Identifier, Subject, as_subject, every_id, identifiers_of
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
    before: list[Subject] = []

    def corrected(directory: Directory, stored: Subject) -> Subject:
        if removed - {*stored.identifiers} or removed & protected:
            raise InputError("Only an identifier that is not, and never was, a record's id can be removed.")
        identifiers = [one for one in (*stored.identifiers, *asked.identifiers) if one not in removed]
        new = replace(stored, identifiers=identifiers, **changes)
        _require_same_person(
            replace(stored, identifiers=[one for one in identifiers if one in stored.identifiers]), new, asked
        )
        _require_free(context, directory, record, asked.identifiers)
        before[:] = [stored]
        return new

    record = rewrite_identity(context, record, corrected)
    context.log(
        "subject.correct", record, reason=reason, before=_traits(before[0]), after=_traits(record.identity)
    )
    if record.aliases() is not None:
        record.update_aliases(
            lambda stored: with_subject_renamed(
                record.digest, stored, record.identity, context.policy.reversible
            )
        )
    return record.identity


def change_id(context: Context, old: Subject | str, new: Subject, reason: str) -> None:
    """Gives a record a new id, or merges it into the one that has it. The old id still finds it."""
    record, reason = context.record(old, "erase"), require_reason(reason)
    if is_another_person(record.identity, new) or is_another_person(record.identity, as_subject(old)):
        raise SubjectError(
            "The old id is enrolled under another name, birth date or INS than the new one. Check both.",
            code="identity_differs",
        )
    # The old record's identifiers, such as its INS, would lead to it as well as to the new one.
    others = [one.written for one in identifiers_of(new) if one.written not in every_id(record.identity)]
    alone = replace(new, identifiers=others)
    if (holder := identify(context, alone)) and holder != record:
        merge_subjects(context, record.identity.id, into=holder.identity.id, reason=reason)
        enrol(context, new)
        return
    if is_nir(new.id):
        raise InputError(KEYED_ON_NIR, code=KEYED_ON_NIR.code)

    def renumbered(directory: Directory, stored: Subject) -> Subject:
        _require_free(context, directory, record, [one.written for one in identifiers_of(new)])
        [first, *_] = identifiers_of(new)
        is_disputed = any(one != record for one in directory.holders(first.number))
        is_foreign = directory.site and not directory.is_own(first.authority)
        whole = completed(stored, new)
        new_id = first.written if is_disputed or is_foreign else first.number
        return replace(whole, id=new_id, identifiers=[one.written for one in identifiers_of(whole)])

    changed = rewrite_identity(context, record, renumbered)
    context.log(
        "subject.renumber", changed, reason=reason, before=record.identity.id, after=changed.identity.id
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
