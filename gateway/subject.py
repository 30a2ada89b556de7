"""The person whom a record is about."""

from dataclasses import dataclass
from datetime import date, datetime

from paravent.errors import InputError

_MAX_LENGTH = 256


@dataclass(frozen=True, repr=False)
class Subject:
    """Only the id is required. Whatever else is given is hidden wherever it occurs, even misspelt."""

    id: str
    given_name: str | None = None
    family_name: str | None = None
    birth_date: date | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip():
            raise InputError("A subject needs an id: pass a non-empty string, such as the patient number.")
        for field in ("id", "given_name", "family_name"):
            value = getattr(self, field)
            if value is not None and (not isinstance(value, str) or len(value) > _MAX_LENGTH):
                raise InputError(f"A subject's {field} must be text of {_MAX_LENGTH} characters at most.")
            object.__setattr__(self, field, (value or "").strip() or None)
        if isinstance(self.birth_date, datetime):
            object.__setattr__(self, "birth_date", self.birth_date.date())
        elif self.birth_date is not None and not isinstance(self.birth_date, date):
            raise InputError("A subject's birth_date must be a datetime.date.")

    def __repr__(self) -> str:
        # A repr ends up in logs and tracebacks.
        return "Subject(...)"


def as_subject(subject: "Subject | str") -> Subject:
    return subject if isinstance(subject, Subject) else Subject(id=subject)
