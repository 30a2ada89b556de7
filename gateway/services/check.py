"""Check: is an identifier left in this text?"""

from paravent.guard.pieces import MAX_CHARACTERS
from paravent.limits import require_text
from paravent.services.context import Context
from paravent.services.conversation import IN_PROCESS, open_guard
from paravent.subject import Subject


def check(context: Context, text: str, subject: Subject | str | None = None) -> None:
    """Raises BlockedError for a direct identifier, anything shaped like one, or a value of the subject."""
    require_text(text, MAX_CHARACTERS, "text")
    open_guard(context, IN_PROCESS, subject).check(text, "text")
