"""Acts on a message that retires a patient's number: HL7's merge (A40) and change of identifier (A47)."""

from collections.abc import Sequence

from paravent.cause import Cause
from paravent.errors import ErasedSubjectError, PermissionDeniedError, SubjectError
from paravent.services.context import Context
from paravent.services.subjects.enrolment import enrol, identify
from paravent.services.subjects.matching import is_another_person
from paravent.services.subjects.merge import merge_subjects
from paravent.store import Record
from paravent.subject import Subject, every_id

_MAY_NOT_MERGE = Cause(
    "may_not_erase",
    'It merges two patient numbers, which needs the "erase" permission on both. Ingest it as a caller who '
    "has it, or run `paravent subject merge` and drop it.",
)
_TWO_PEOPLE = Cause(
    "identity_differs",
    "It merges two subjects whose names, birth dates or INS differ. If they are one person, run "
    "`paravent subject correct`, then ingest it again.",
)
_ONE_IS_ERASED = Cause(
    "subject_erased",
    "It merges an erased subject's number into this record. See whether to erase this one too.",
)


def obstacle_to_merge(context: Context, kept: Record, retired: Sequence[Subject]) -> Cause | None:
    for old in retired:
        if not context.reaches_id(old.id):
            return _MAY_NOT_MERGE
        try:
            record = _record_of(context, old)
        except PermissionDeniedError:
            return _MAY_NOT_MERGE
        except SubjectError as error:
            return _ONE_IS_ERASED if isinstance(error, ErasedSubjectError) else Cause.of(error)
        if record != kept and "erase" not in context.caller.permissions:
            return _MAY_NOT_MERGE
        if record and record != kept and is_another_person(record.identity, kept.identity):
            return _TWO_PEOPLE
    return None


def retire(context: Context, kept: Record, retired: Sequence[Subject]) -> None:
    """Merges each retired number's record. One that has none is kept, for a late message or an erasure."""
    for old in retired:
        record = _record_of(context, old)
        if record is None:
            enrol(context, Subject(kept.identity.id, identifiers=every_id(old)))
            context.log("subject.merge", kept)
        elif record != kept:
            merge_subjects(
                context, record.identity.id, into=kept.identity.id, reason="Asked by an HL7 message."
            )


def _record_of(context: Context, old: Subject) -> Record | None:
    # By number alone: the former name that the message gives may be the very mistake that it corrects.
    return identify(context, Subject(old.id, identifiers=old.identifiers))
