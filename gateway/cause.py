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

    def __reduce__(self) -> tuple[type[Self], tuple[str, str], dict[str, object]]:
        return type(self), (self.code, str(self)), vars(self)

    @classmethod
    def of(cls, error: ParaventError) -> Self:
        return cls(error.code, str(error))

    def at(self, place: str) -> "Cause":
        """Puts a place, such as "Page 2", before the message, unless it is there already."""
        return self if self.startswith(f"{place}: ") else Cause(self.code, f"{place}: {self}")


class Note(Cause):
    """Says what a file's reader left out or replaced, with all that another language needs to say it too.

    `value` is its page, rank or count. `because` is the code of the error that it quotes. `within` has the
    ranks of the attachments that it comes from, outermost first.
    """

    value: int | str | None = None
    because: str | None = None
    within: tuple[int, ...] = ()

    def __new__(
        cls, code: str, message: str, value: int | str | None = None, because: str | None = None
    ) -> Self:
        note = super().__new__(cls, code, message)
        note.value, note.because = value, because
        return note

    def inside(self, label: str, rank: int) -> "Note":
        note = Note(self.code, f"{label} {rank}: {self}", self.value, self.because)
        note.within = (rank, *self.within)
        return note

    def counting(self, count: int) -> "Note":
        """Ends a heading, such as "Rows left out", with its count."""
        return Note(self.code, f"{self}: {count}.", count)
