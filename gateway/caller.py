"""Who is asking, and what they may do."""

import getpass
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from paravent.errors import InputError, PermissionDeniedError

PERMISSIONS = frozenset({"ingest", "search", "cohort", "reidentify", "review", "erase", "audit", "find"})
DEFAULT_PERMISSIONS = PERMISSIONS - {"cohort", "reidentify", "find"}


@dataclass(frozen=True)
class Caller:
    """`subjects` limits the caller to those subject ids; None means all of them."""

    name: str
    permissions: Collection[str] = DEFAULT_PERMISSIONS
    subjects: Collection[str] | None = field(default=None, repr=False)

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
        if self.subjects is not None:
            object.__setattr__(self, "subjects", frozenset(self.subjects))

    def require(self, permission: str, subject_id: str | None = None) -> None:
        """Call it before looking the subject up, so that a refusal does not tell whether they exist."""
        if permission not in self.permissions:
            raise PermissionDeniedError(
                f'This caller lacks the "{permission}" permission. Use a caller that has it.'
            )
        if subject_id is not None and not self.reaches(subject_id):
            raise out_of_reach()

    def reaches(self, subject_id: str) -> bool:
        return self.subjects is None or subject_id in self.subjects


def out_of_reach() -> PermissionDeniedError:
    return PermissionDeniedError("This caller is limited to other subjects. Use another caller.")


def system_caller() -> Caller:
    try:
        return Caller(getpass.getuser())
    except (KeyError, OSError):  # A container's user often has no name.
        return Caller(f"uid-{os.getuid()}")
