"""The queue of held documents."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field

from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, IdentityOrId
from paravent.services import Held, HeldDocument, Review

router = gated_router("/api/v1", "Review")

HeldId = Annotated[str, Path(description="Random: it says nothing of the document.")]


class Queue(BaseModel):
    held: list[Held]


class ReviewedSpan(Closed):
    start: int
    end: int


class Hidden(ReviewedSpan):
    entity: str


class Decision(Closed):
    hide: list[Hidden] = Field([], max_length=10_000, description="More spans to hide.")
    clear: list[ReviewedSpan] = Field(
        [], max_length=10_000, description="Doubts or findings to leave in clear."
    )
    subject: IdentityOrId | None = Field(None, description="Whose document it is.")


@router.get("/review", openapi_extra=needs("review"))
def review_queue(context: AsCaller) -> Queue:
    """Oldest first, without their text."""
    return Queue(held=list(Review(context).pending()))


@router.get("/review/{held_id}", openapi_extra=needs("review"))
def show_held(held_id: HeldId, context: AsCaller) -> HeldDocument:
    """The document in clear. The reading is audited."""
    return Review(context).show(held_id)


@router.post("/review/{held_id}/release", status_code=204, openapi_extra=needs("review"))
def release_held(held_id: HeldId, body: Decision, context: AsCaller) -> None:
    """It is verified again, and stays held if anything is left."""
    Review(context).release(
        held_id,
        hide=[(span.start, span.end, span.entity) for span in body.hide],
        clear=[(span.start, span.end) for span in body.clear],
        subject=body.subject.subject() if body.subject else None,
    )


@router.delete("/review/{held_id}", status_code=204, openapi_extra=needs("review"))
def drop_held(held_id: HeldId, context: AsCaller) -> None:
    """Destroy it without indexing it."""
    Review(context).drop(held_id)
