"""Stated limits. Past one, Paravent refuses at once."""

from paravent.errors import InputError

MAX_DOCUMENT_CHARACTERS = 5_000_000
MAX_METADATA_CHARACTERS = 100_000
MAX_QUESTION_CHARACTERS = 20_000
MAX_TEXT_FILE_BYTES = 20 * 2**20
MAX_PASSAGES = 1000
MAX_NESTING = 32


def require_text(text: object, limit: int, what: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"The {what} must be a string, not {type(text).__name__}.")
    if len(text) > limit:
        raise InputError(f"The {what} has {len(text):,} characters and the limit is {limit:,}. Split it.")
