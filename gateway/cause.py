"""Why a document was held or refused, for a person and for a program."""

from typing import Self

from paravent.errors import ParaventError


class Cause(str):
    """A message that names no value, with a stable `code`. Programs read the code: the wording may change."""

    code: str

    def __new__(cls, code: str, message: str) -> Self:
        cause = super().__new__(cls, message)
        cause.code = code
        return cause

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (self.code, str(self))

    @classmethod
    def of(cls, error: ParaventError) -> Self:
        return cls(error.code, str(error))

    def at(self, place: str) -> "Cause":
        """Puts a place, such as "Page 2", before the message, unless it is there already."""
        return self if self.startswith(f"{place}: ") else Cause(self.code, f"{place}: {self}")
