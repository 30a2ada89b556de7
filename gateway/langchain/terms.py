"""The arguments that the chat model, the middleware and the embeddings share."""

from dataclasses import dataclass
from typing import Any

from paravent.guard.guard import Guard
from paravent.services import Context, PinnedSubject, granted_reason, model_recipient, open_guard
from paravent.subject import Subject


@dataclass(frozen=True, repr=False)
class Terms:
    """Making one checks the caller's right to re-identify, and enrols a Subject. An id must be known."""

    context: Context
    subject: Subject | str | None
    recipient: str | None
    reidentify: bool = False
    reason: str | None = None

    def __post_init__(self) -> None:
        granted_reason(self.context, self.reidentify, self.reason)
        if isinstance(self.subject, Subject):
            PinnedSubject.of(self.context, self.subject)

    def guard(self, model: Any) -> Guard:
        """Opens the guard of one request. The model's address is read each time, since it can be changed."""
        recipient = model_recipient(self.context.policy, model, self.recipient)
        return open_guard(
            self.context, recipient, self.subject, reidentify=self.reidentify, reason=self.reason
        )
