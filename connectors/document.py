"""Defines a document together with what its source says about it."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from langchain_core.documents import Document
from pydantic import ConfigDict, Field, SkipValidation

from paravent.cause import Cause
from paravent.finding import Known
from paravent.subject import Subject

Action = Literal["state", "replace", "withdraw"]


@dataclass(frozen=True, repr=False)
class SourceStatement:
    """Names a result or a document as its sender does, so that another message can replace or withdraw it."""

    key: str
    action: Action = "state"
    rank: str = ""  # Orders the statements of one key: a time stamp's digits, or a version number.
    span: tuple[int, int] | None = None  # Its lines in the text, as offsets. None is the whole document.


class SourceDocument(Document):
    """Carries a document with what its source declares. None of these fields is returned by a search."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    origin: str | None = Field(default=None, repr=False)
    """What makes it the same document next time, such as the file's full path. By default its "source"."""
    subjects: SkipValidation[tuple[Subject, ...]] = ()
    """Whose record it goes to. With a `needs_review`, whose it might be."""
    known: SkipValidation[tuple[Known, ...]] = ()
    """Identifiers that the source declares, such as the people in a header."""
    needs_review: SkipValidation[Cause | None] = None
    """Why a person must look before it is indexed. It names no value."""
    fields: SkipValidation[tuple[tuple[int, int, str], ...]] = ()
    """(start, end, entity) where the source's structure says that the text is an identifier."""
    day: date | None = Field(default=None, repr=False)
    """The document's own day, where a structured header gives it."""
    kind: str | None = Field(default=None, repr=False)
    """The document's type, in its header's own words. It is free text, which may name someone."""
    statements: SkipValidation[tuple[SourceStatement, ...]] = Field(default=(), repr=False)
    """The results and documents that it states, replaces or withdraws."""
    retired: SkipValidation[tuple[Subject, ...]] = Field(default=(), repr=False)
    """The former ids of its subject, which it asks to merge into the present one."""

    @property
    def revises(self) -> bool:
        return any(each.action != "state" for each in self.statements)
