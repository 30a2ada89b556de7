"""Whose the parts of one file are, from all that is known of it."""

from collections.abc import Sequence
from dataclasses import replace

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.listing import Entry
from paravent.errors import InputError
from paravent.services.admission import source_mark
from paravent.services.attribution import Attributed, Attribution
from paravent.services.context import Context
from paravent.services.file_marks import FileMarks, has_a_namesake
from paravent.services.filing import Heading, folder_identity, folder_subject

_NAMESAKE = "A subject has its patient's name and birth date, but another NIR. Give its subject's id."
_HELD_ELSEWHERE = (
    "The same file is in another subject's record. If it is misfiled, erase it there; "
    "if it is shared, give both subjects."
)


class FileOwner:
    """A unit is what cannot be split: a whole file, a row, or a message with its attachments."""

    def __init__(self, context: Context, entry: Entry, reference: bool, by_folder: bool) -> None:
        self._context, self._entry, self._reference, self._by_folder = context, entry, reference, by_folder
        self._attribution = Attribution(context)

    def of(self, unit: Sequence[SourceDocument]) -> Attributed:
        entry, declared = self._entry, [subject for part in unit for subject in part.subjects]
        if self._reference:
            if declared:
                raise InputError(
                    "It names a patient, so it is no reference document. Ingest it under its subject."
                )
            return Attributed(())
        text = "\n".join(part.page_content for part in unit)
        name = folder_subject(entry.folders, text, self._by_folder)
        folder = folder_identity(name, self._by_folder) if name else None
        whose = self._attribution.settle(entry.subjects, folder, declared, text)
        if not whose.doubt and has_a_namesake(self._context, unit, whose.subjects):
            return Attributed(whose.subjects, _NAMESAKE)
        return replace(whose, doubt=entry.doubt) if entry.doubt else whose

    def unless_held_elsewhere(
        self, unit: Sequence[SourceDocument], whose: Attributed, marks: FileMarks
    ) -> Attributed:
        """One leaflet may well be copied to every patient's folder. One letter is not."""
        holders = marks.other_holders(whose.subjects)
        if not holders:
            return whose
        heading = Heading("\n".join(part.page_content for part in unit))
        same_path = {
            record for record, _ in self._context.store.marked(source_mark(self._entry.source.origin))
        }
        others = [
            record.subject
            for record in holders
            if record.subject
            and (heading.births or heading.numbers or heading.mentions(record.subject) or record in same_path)
        ]
        return Attributed((*whose.subjects, *others), _HELD_ELSEWHERE) if others else whose
