"""Restoring real values in a text."""

from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.subject import Subject
from paravent.transform.restore import restore


def reidentify_text(context: Context, text: str, subject: Subject | str, reason: str) -> str:
    """Puts this subject's values in place of their aliases. Those that have no mapping stay."""
    record = context.record(subject, "reidentify")
    reason = require_reason(reason)
    require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
    restored = restore(text, context.mapping(record))
    context.log("reidentify", record, reason=reason)
    return restored
