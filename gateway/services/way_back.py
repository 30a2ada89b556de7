"""The way back from aliases: using it, and removing it."""

from collections.abc import Sequence

from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.restore import restore


def reidentify(context: Context, text: str, subject: Subject | str, reason: str) -> str:
    """The text with this subject's aliases replaced by their values. Those with no way back stay."""
    record = context.record(subject, "reidentify")
    reason = require_reason(reason)
    require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
    restored = restore(text, context.way_back(record))
    context.log("reidentify", record, reason=reason)
    return restored


def forget(stored: bytes, aliases: Sequence[str] | None) -> bytes:
    """The alias table without these aliases or, given None, without any way back."""
    table = AliasTable(_no_digest, stored)
    if aliases is None:
        table.forget_all()
    else:
        table.forget(aliases)
    return table.to_bytes()


def _no_digest(purpose: str, value: str) -> str:
    raise AssertionError("Forgetting hashes nothing.")
