"""Where each passage of an answer comes from."""

from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Citation:
    number: int  # As the model cites it: [3]. Its text is `sources[number - 1]`.
    document: str  # The document's id.
    page: int | None  # From 1.
    spans: list[tuple[int, int]]  # Of the passage, in the document's pseudonymised text.
    header: str  # Its day, type and section, pseudonymised.
    file: str | None = None  # The real file name, if the caller re-identified.
    date: str | None = None  # The real day, as YYYY-MM-DD, if the caller re-identified.
