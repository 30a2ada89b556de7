"""The queue of held documents."""

from typing import Annotated, Any

from fastapi import Path, Query
from pydantic import BaseModel, Field

from paravent.errors import InputError
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, IdentityOrId
from paravent.services import FileRelease, Held, HeldDocument, ReleasePreview, Review

router = gated_router("/api/v1", "Review")

HeldId = Annotated[str, Path(description="Random: it says nothing of the document.")]


class Queue(BaseModel):
    held: list[Held]
    total: int


class Dropped(BaseModel):
    dropped: int


class ReviewedSpan(Closed):
    start: int
    end: int


class Hidden(ReviewedSpan):
    entity: str


class HiddenWord(Closed):
    text: str
    entity: str


class Spans(Closed):
    hide: list[Hidden] = Field([], max_length=10_000, description="More spans to hide.")
    clear: list[ReviewedSpan] = Field(
        [], max_length=10_000, description="Doubts or findings to leave in clear."
    )

    def spans(self) -> tuple[list[tuple[int, int, str]], list[tuple[int, int]]]:
        hide = [(span.start, span.end, span.entity) for span in self.hide]
        return hide, [(span.start, span.end) for span in self.clear]


class Decision(Spans):
    hide_words: list[HiddenWord] = Field([], description="Hidden wherever they are whole words, in any case.")
    subject: IdentityOrId | None = Field(None, description="Whose document it is.")

    def arguments(self) -> dict[str, Any]:
        hide, clear = self.spans()
        return {
            "hide": hide,
            "clear": clear,
            "hide_words": [(word.text, word.entity) for word in self.hide_words],
            "subject": self.subject.subject() if self.subject else None,
        }


class OtherPart(Spans):
    id: str


class FileDecision(Decision):
    other_parts: list[OtherPart] = Field([], description="The spans of the file's other held parts.")


@router.get("/review", openapi_extra=needs("review"))
def review_queue(
    context: AsCaller,
    limit: Annotated[int | None, Query(ge=1, le=1000)] = None,
    skip: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Queue:
    """Oldest first, without their text. One whose code is `damaged` can only be dropped."""
    held, total = Review(context).page(skip, limit)
    return Queue(held=held, total=total)


@router.get("/review/{held_id}", openapi_extra=needs("review"))
def show_held(held_id: HeldId, context: AsCaller) -> HeldDocument:
    """The document in clear. The reading is audited."""
    return Review(context).show(held_id)


@router.post("/review/{held_id}/release", status_code=204, openapi_extra=needs("review"))
def release_held(held_id: HeldId, body: Decision, context: AsCaller) -> None:
    """It is verified again, and stays held if anything is left."""
    Review(context).release(held_id, **body.arguments())


@router.post("/review/{held_id}/preview", openapi_extra=needs("review"))
def preview_release(held_id: HeldId, body: Decision, context: AsCaller) -> ReleasePreview:
    """What this decision would hide, and what would keep the document held. Nothing is written."""
    return Review(context).preview(held_id, **body.arguments())


@router.post("/review/{held_id}/file/release", openapi_extra=needs("review"))
def release_held_file(held_id: HeldId, body: FileDecision, context: AsCaller) -> FileRelease:
    """Every held part of its file. The spans are this part's; the subject and the words go for all."""
    others = {part.id: part.spans() for part in body.other_parts}
    if len(others) < len(body.other_parts):
        raise InputError("A part is listed twice in other_parts. Give all its spans at once.")
    return Review(context).release_file(held_id, **body.arguments(), other_parts=others)


@router.delete("/review/{held_id}", status_code=204, openapi_extra=needs("review"))
def drop_held(held_id: HeldId, context: AsCaller) -> None:
    """Destroy it without indexing it."""
    Review(context).drop(held_id)


@router.delete("/review/{held_id}/file", openapi_extra=needs("review"))
def drop_held_file(held_id: HeldId, context: AsCaller) -> Dropped:
    """Destroy every held part of its file. Its indexed parts stay."""
    return Dropped(dropped=Review(context).drop_file(held_id))
