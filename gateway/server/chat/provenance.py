"""What goes with an answer: whose record was read, the passages, and the warnings."""

from typing import Self

from pydantic import BaseModel, Field

from paravent.cause import Cause
from paravent.server.shapes import Passage, passages
from paravent.services import Briefing, Citation


class AnswerWarning(BaseModel):
    code: str
    message: str

    @classmethod
    def of(cls, cause: Cause) -> Self:
        return cls(code=cause.code, message=str(cause))


class Provenance(BaseModel):
    subject: str | None = Field(description="The id of the record that was read.")
    warnings: list[AnswerWarning]
    sources: list[Passage]
    citations: list[Citation] = Field(description="Their `file` and `date` are real, and need `reidentify`.")


def provenance(briefing: Briefing | None) -> Provenance:
    if briefing is None:
        return Provenance(subject=None, warnings=[], sources=[], citations=[])
    return Provenance(
        subject=briefing.subject,
        warnings=list(map(AnswerWarning.of, briefing.warnings)),
        sources=passages(briefing.sources),
        citations=briefing.citations,
    )
