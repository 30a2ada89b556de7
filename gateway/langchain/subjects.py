"""A document's subject, from its metadata."""

from datetime import date
from typing import Any

from langchain_core.documents import Document

from paravent.dates import parse_date
from paravent.errors import InputError
from paravent.subject import Subject

SUBJECT_ID = "subject_id"
_IDENTITY = ("given_name", "family_name", "birth_date")


def split_subject(document: Document) -> tuple[Subject | None, dict[str, Any]]:
    """The subject, and the rest of the metadata."""
    if not isinstance(document, Document):
        raise InputError(f"Expected a LangChain Document, not {type(document).__name__}.")
    metadata = dict(document.metadata)
    # As text, "subject" is what loaders call the title of an e-mail or a PDF.
    if isinstance(metadata.get("subject"), Subject):
        return metadata.pop("subject"), metadata
    if metadata.get(SUBJECT_ID) is None:
        return None, metadata
    subject = metadata.pop(SUBJECT_ID)
    if isinstance(subject, Subject):
        return subject, metadata
    given_name, family_name, born = (metadata.pop(key, None) or None for key in _IDENTITY)
    return Subject(subject_id(subject), given_name, family_name, _day(born)), metadata


def subject_id(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _day(written: Any) -> date | None:
    if written is None or isinstance(written, date):
        return written
    if (day := parse_date(str(written))) is None:
        raise InputError('The "birth_date" metadata is not a full date. Write it as 1951-04-02.')
    return day
