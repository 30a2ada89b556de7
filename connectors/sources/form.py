"""Builds text from a structure, remembering which pieces are identifiers and where each came from."""

from collections.abc import Callable, Mapping, Sequence

from pydantic import SkipValidation

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.people import person_name
from paravent.finding import Known
from paravent.policies.columns import is_placeholder
from paravent.spans import overlapping
from paravent.subject import Subject

Edit = tuple[int, int, str]  # Start, end, replacement.
Rewrite = Callable[["JoinedDocument"], Sequence[Edit]]

_SHORTEST_NUMBER = 5  # A shorter one is hidden in its own field only: elsewhere it is a dose or a year.


class JoinedDocument(SourceDocument):
    """Holds rows or messages that are read as one text, and may be several subjects'."""

    owners: SkipValidation[tuple[tuple[int, Subject | None], ...]] = ()
    """The offset at which each begins, and whose it is."""


class Form:
    def __init__(self) -> None:
        self.known: dict[Known, None] = {}
        self.length = 0
        self._pieces: list[str] = []
        self._fields: list[tuple[int, int, str]] = []
        self._slots: list[tuple[int, int]] = []
        self._owners: list[tuple[int, Subject | None]] = []

    def begin(self, subjects: Sequence[Subject]) -> None:
        """Says whose the text is from here on."""
        self._owners.append((self.length, next(iter(subjects), None)))

    def add(self, text: str, entity: str | None = None) -> None:
        if entity and any(map(str.isalnum, text)):
            self._fields.append((self.length, self.length + len(text), entity))
            self.declare(entity, text)
        self._pieces.append(text)
        self.length += len(text)

    def slot(self, text: str, entity: str | None = None) -> None:
        """Adds a piece that `rewritten` gives back."""
        self._slots.append((self.length, self.length + len(text)))
        self.add(text, entity)

    def line(self, label: str, value: str | None, entity: str | None = None) -> None:
        if value and value.strip():
            self.add(f"{label} : " if label else "")
            self.add(" ".join(value.split()) if entity else value.strip(), entity)
            self.add("\n")

    def person(self, label: str, written: str | None) -> None:
        """Adds an author or a sender, which may also be a department or a program.

        It is hidden here in any case, and elsewhere only if it reads like a name."""
        written = " ".join((written or "").split())
        if any(map(str.isalpha, written)):
            self.add(f"{label} : ")
            self._fields.append((self.length, self.length + len(written), "PERSON"))
            self.add(written + "\n")
            self.declare("PERSON", person_name(written))

    def declare(self, entity: str, value: str | None) -> None:
        value = " ".join((value or "").split())
        shortest = _SHORTEST_NUMBER if any(map(str.isdigit, value)) else 2
        if len(value) >= shortest and entity not in ("DATE", "AGE") and not is_placeholder(value):
            self.known[Known(entity, value)] = None

    def has_text(self) -> bool:
        return any(piece.strip() for piece in self._pieces)

    def document(
        self,
        *,
        metadata: Mapping[str, object] | None = None,
        subjects: tuple[Subject, ...] = (),
        needs_review: Cause | None = None,
    ) -> SourceDocument:
        return SourceDocument(
            page_content="".join(self._pieces),
            known=tuple(self.known),
            fields=tuple(self._fields),
            metadata=dict(metadata or {}),
            subjects=subjects,
            needs_review=needs_review,
        )

    def rewritten(self, rewrite: Rewrite, *, repeat: bool = False) -> list[str]:
        """Returns each slot's new text.

        An edit over several slots goes to the first or, with `repeat`, to each."""
        document = JoinedDocument(
            page_content="".join(self._pieces),
            known=tuple(self.known),
            fields=tuple(self._fields),
            owners=tuple(self._owners),
        )
        text, edits = document.page_content, rewrite(document)
        slots, last_placed = [], None
        for start, end in self._slots:
            pieces: list[str] = []
            for edit in overlapping(edits, start, end, key=lambda edit: edit[:2]):
                pieces += text[start : edit[0]], edit[2] if repeat or edit != last_placed else ""
                start, last_placed = edit[1], edit
            slots.append("".join([*pieces, text[start:end]]))
        return slots
