"""The one way in which a subject gets a record."""

import json
from dataclasses import dataclass, field
from typing import Any

from paravent.errors import ErasedSubjectError, InputError, SubjectError, UnknownSubjectError
from paravent.services.context import Context
from paravent.services.subjects.matching import is_another_person
from paravent.store import Record
from paravent.subject import Subject, as_subject


def enrol(context: Context, subject: Subject) -> Record:
    """Gets or creates the subject's record, and refuses an id that is someone else's.

    It checks no permission: which one is needed depends on the use case.
    """
    stored = enrolled_identity(context, subject.id)
    if stored and is_another_person(stored, subject):
        raise SubjectError(
            "This id is enrolled under another name or birth date. Check the id.", code="identity_differs"
        )
    return context.store.enrol(subject)


def enrolled_identity(context: Context, subject_id: str) -> Subject | None:
    """Returns None for an unknown id. An erased one raises: not even a held file of theirs may come back."""
    try:
        return context.store.record(subject_id).subject
    except ErasedSubjectError:
        raise
    except UnknownSubjectError:
        return None


@dataclass(frozen=True, repr=False)
class PinnedSubject:
    """Holds on to one record, so that a long-lived object never enrols again a subject erased since."""

    context: Context = field(compare=False)
    record: Record

    @classmethod
    def of(cls, context: Context, subject: Subject | str) -> "PinnedSubject":
        """Enrols the subject if the caller may ingest. Any other caller only reaches one who is there."""
        subject = as_subject(subject)
        if "ingest" not in context.caller.permissions:
            return cls(context, context.record(subject, "search"))
        context.caller.require("ingest", subject.id)
        return cls(context, enrol(context, subject))

    @property
    def id(self) -> str:
        assert self.record.subject
        return self.record.subject.id

    @property
    def tag(self) -> str:
        return self.record.tag

    def require(self, asked: Subject | str | None = None) -> None:
        """Raises if `asked` is another subject, or if this one has been erased."""
        if asked is not None and as_subject(asked).id != self.id:
            raise InputError("This object is bound to another subject. Use an unbound one.")
        enrolled_identity(self.context, self.id)
        self.record.ensure_live()

    def keyed_id(self, purpose: str, content: Any) -> str:
        """Makes an id that only the subject's key confirms. Its tag, which Qdrant sees, finds the record."""
        digest = self.record.digest(f"key/{purpose}", json.dumps(content, sort_keys=True))
        return f"pv1:{self.record.tag}:{digest[:32]}"
