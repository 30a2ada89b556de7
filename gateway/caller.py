"""Who is asking, and what they may do."""

import getpass
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from paravent.errors import InputError, PermissionDeniedError
from paravent.subject import Subject, unit_names

PERMISSIONS = frozenset(
    {"ingest", "search", "cohort", "reidentify", "review", "erase", "audit", "find", "emergency"}
)
DEFAULT_PERMISSIONS = PERMISSIONS - {"cohort", "reidentify", "find", "emergency"}


@dataclass(frozen=True)
class Caller:
    """Reaches the ids in `subjects` and the subjects of `units` or, given neither, everyone."""

    name: str
    permissions: Collection[str] = DEFAULT_PERMISSIONS
    subjects: Collection[str] | None = field(default=None, repr=False)
    units: Collection[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("A caller needs a name: the audit log records it.")
        if isinstance(self.permissions, str) or isinstance(self.subjects, str):
            raise InputError("A caller's permissions and subjects are lists, not single strings.")
        permissions = frozenset(name.replace("re-identify", "reidentify") for name in self.permissions)
        if unknown := permissions - PERMISSIONS:
            raise InputError(
                f"Unknown permission: {', '.join(sorted(unknown))}. Use {', '.join(sorted(PERMISSIONS))}."
            )
        object.__setattr__(self, "permissions", permissions)
        if self.units is not None:
            object.__setattr__(self, "units", frozenset(unit_names(self.units)))
        # So `subjects` alone tells whether a caller is limited.
        if self.subjects is not None or self.units is not None:
            object.__setattr__(self, "subjects", frozenset(self.subjects or ()))

    def require(self, permission: str, subject_id: str | None = None) -> None:
        """Call it before looking the subject up, so that a refusal does not tell whether they exist."""
        if permission not in self.permissions:
            raise PermissionDeniedError(
                f'This caller lacks the "{permission}" permission. Use a caller that has it.'
            )
        if subject_id is not None and not self.reaches(subject_id):
            raise out_of_reach(self)

    def reaches(self, subject_id: str) -> bool:
        return self.subjects is None or subject_id in self.subjects

    def cares_for(self, subject: Subject) -> bool:
        return any(unit in subject.units for unit in self.units or ())

    def may_enrol(self, subject: Subject) -> bool:
        """Tells whether a care team may open this record. A nameless one would take anyone's documents."""
        return bool(self.units and subject.family_name and subject.birth_date)


def out_of_reach(caller: Caller | None = None) -> PermissionDeniedError:
    if caller and caller.units is not None:
        return PermissionDeniedError(
            "No subject of this caller's units has this id. Have them added to a unit, or open an emergency "
            "access. A new subject needs a name and a birth date.",
            code="outside_care_team",
        )
    return PermissionDeniedError("This caller is limited to other subjects. Use another caller.")


def system_caller() -> Caller:
    try:
        return Caller(getpass.getuser())
    except (KeyError, OSError):  # A container's user often has no name.
        return Caller(f"uid-{os.getuid()}")
