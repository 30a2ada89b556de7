"""Defines a document together with what its source says about it."""

from datetime import date

from langchain_core.documents import Document
from pydantic import ConfigDict, Field, SkipValidation

from paravent.cause import Cause
from paravent.finding import Known
from paravent.subject import Subject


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
