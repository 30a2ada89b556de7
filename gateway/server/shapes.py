"""Parts of requests and replies that several routes share."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Annotated, Any

from langchain_core.documents import Document
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, field_validator

from paravent.cause import Note
from paravent.limits import MAX_PASSAGES
from paravent.subject import Subject

SubjectId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=256)]
Units = Annotated[list[str], Field(description="Care units that the subject joins.")]
Reason = Annotated[str, Field(description="Why, for the audit log.")]


def one_or_list(item: Any) -> BeforeValidator:
    """For a list field that also takes one item alone."""
    return BeforeValidator(
        lambda value: value if isinstance(value, list) else [value], json_schema_input_type=item | list[item]
    )


class Closed(BaseModel):
    """A field that is not listed is refused."""

    model_config = ConfigDict(extra="forbid")


class PersonalDetails(Closed):
    given_name: str | None = None
    family_name: str | None = None
    birth_date: date | None = None

    @field_validator("birth_date", mode="before")
    @classmethod
    def _written_out(cls, value: Any) -> Any:
        # Pydantic would read a number as a timestamp.
        if value is not None and not isinstance(value, date) and "-" not in str(value)[1:]:
            raise ValueError("write it as YYYY-MM-DD")
        return value


class Identity(PersonalDetails):
    id: SubjectId
    birth_name: str | None = None
    identifiers: list[SubjectId] = Field([], description="Other numbers, such as `900077^^^LABO`.")
    units: Units = Field([])

    def subject(self) -> Subject:
        return Subject(
            self.id,
            self.given_name,
            self.family_name,
            self.birth_date,
            self.birth_name,
            self.identifiers,
            units=self.units,
        )


def _from_id(value: Any) -> Any:
    return {"id": value} if isinstance(value, str) else value


IdentityOrId = Annotated[Identity, BeforeValidator(_from_id, json_schema_input_type=Identity | SubjectId)]


class Retrieval(Closed):
    subject: SubjectId | None = Field(None, description="The id of the subject whose record is read.")
    k: int = Field(4, ge=1, le=MAX_PASSAGES, description="How many passages.")
    reference: bool = Field(False, description="Also read the reference collection.")
    cohort: bool | list[SubjectId] = Field(
        False, description='Every subject, or those listed. It needs the "cohort" permission.'
    )


class Restoring(Closed):
    reidentify: bool = Field(False, description='Real values in the answer. It needs "reidentify".')
    reason: Reason | None = None


class Passage(BaseModel):
    id: str | None = Field(description="The document's.")
    text: str = Field(description="Pseudonymised.")
    metadata: dict[str, Any]


def passages(documents: Sequence[Document]) -> list[Passage]:
    return [Passage(id=each.id, text=each.page_content, metadata=each.metadata) for each in documents]


class CodedNote(BaseModel):
    """Gives a note by its stable code, for a client that words it itself."""

    code: str
    value: int | str | None = Field(description="Its page, rank or count.")
    because: str | None = Field(description="The code of the error behind it.")
    within: list[int] = Field(description="The ranks of the attachments that it is about, outermost first.")


def coded_notes(notes: Iterable[Note]) -> list[CodedNote]:
    return [
        CodedNote(code=one.code, value=one.value, because=one.because, within=[*one.within]) for one in notes
    ]
