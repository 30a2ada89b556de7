"""Text that only passes through: it is pseudonymised, checked or embedded, and nothing of it is stored."""

from collections.abc import Sequence

import numpy as np

from paravent.anonymizer import Result, anonymize_in, passing_scope
from paravent.errors import InputError
from paravent.finding import SafeText
from paravent.guard.fragments import MAX_CHARACTERS
from paravent.limits import require_text
from paravent.services.ask.conversation import IN_PROCESS, open_guard
from paravent.services.context import Context
from paravent.subject import Subject
from paravent.transform.chunks import cut_and_embed


def anonymize(context: Context, text: str, subject: Subject | None = None) -> Result:
    """Reads no record: `subject` only says what else to hide."""
    context.caller.require("search")
    if subject:
        context.require_reach(subject.id)
    result = anonymize_in(passing_scope(subject), text, context.models.pseudonymiser)
    context.log("anonymize", counts=result.report["counts"])
    return result


def check(context: Context, text: str, subject: Subject | str | None = None) -> None:
    """Raises BlockedError for a direct identifier, anything shaped like one, or a value of the subject."""
    require_text(text, MAX_CHARACTERS, "text")
    open_guard(context, IN_PROCESS, subject).check(text, "text")


def embed(context: Context, texts: Sequence[str], subject: str | None = None) -> tuple[np.ndarray, int]:
    """Returns one unit vector for each pseudonymised text, and the tokens read.

    A text longer than the embedder's window is not cut short: it gets the mean of its chunks.
    """
    guard, embedder = open_guard(context, IN_PROCESS, subject), context.models.embedder
    if not all(text.strip() for text in texts):
        raise InputError("An input is empty. Leave it out.")
    embedded = list(cut_and_embed(map(SafeText, guard.send(list(texts))), embedder))
    tokens = [np.maximum(embedder.count_tokens(chunks), 1) for chunks, _ in embedded]
    sums = np.stack([own @ vectors for own, (_, vectors) in zip(tokens, embedded, strict=True)])
    guard.party.ensure_live()
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype("<f4"), int(sum(map(sum, tokens)))
