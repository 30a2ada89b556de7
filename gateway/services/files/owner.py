"""Whose a file is: what its folder and the store's other files add to the rule of attribution."""

from collections.abc import Sequence
from dataclasses import replace

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.listing import FileEntry
from paravent.services.context import Context
from paravent.services.files.clues import folder_identity, folder_subject, own_folder
from paravent.services.files.versions import FileMarks, has_a_namesake
from paravent.services.ingest.admission import source_mark
from paravent.services.ingest.attribution import NAMESAKE, Attributed, Attribution, require_nobody
from paravent.services.ingest.heading import Heading
from paravent.subject import every_id, in_units

_HELD_ELSEWHERE = Cause(
    "in_another_record",
    "The same file is in another subject's record. If it is misfiled, erase it there; "
    "if it is shared, give both subjects.",
)
_MOVED = Cause(
    "moved_between_subjects",
    "It was in another subject's record under another path. Say whose it is with `paravent review`.",
)


class FileOwner:
    """Says whose each unit is. A unit is a whole file, a row, or a message with its attachments."""

    def __init__(self, context: Context, entry: FileEntry, reference: bool, by_folder: bool) -> None:
        self._context, self._entry, self._reference, self._by_folder = context, entry, reference, by_folder
        self._attribution = Attribution(context)

    def of(self, unit: Sequence[SourceDocument]) -> Attributed:
        entry, declared = self._entry, [subject for part in unit for subject in part.subjects]
        if self._reference:
            require_nobody(declared)
            return Attributed(())
        text = "\n".join(part.page_content for part in unit)
        name = folder_subject(entry.folders, text, self._by_folder)
        folder = folder_identity(name, self._by_folder) if name else None
        whose = self._attribution.settle(entry.subjects, folder, declared, text)
        if not (name or entry.subjects) and (own := own_folder(entry.folders, text)):
            # The folder that was given may hold anyone's files, so a header that disagrees with it wins.
            in_folder = self._attribution.settle((), folder_identity(own, always=False), declared, text)
            whose = whose if declared and in_folder.needs_review else in_folder
        if not whose.needs_review and has_a_namesake(self._context, unit, whose.subjects):
            return Attributed(whose.subjects, NAMESAKE)
        before = {each for subject in entry.moved_from for each in every_id(subject)}
        if before and not whose.needs_review and any(before.isdisjoint(every_id(s)) for s in whose.subjects):
            return Attributed((*whose.subjects, *entry.moved_from), _MOVED)
        if entry.units:
            whose = replace(whose, subjects=in_units(whose.subjects, entry.units))
        return replace(whose, needs_review=entry.needs_review) if entry.needs_review else whose

    def unless_held_elsewhere(
        self, unit: Sequence[SourceDocument], whose: Attributed, marks: FileMarks
    ) -> Attributed:
        """Holds a letter that another subject has too. A leaflet may well be in every patient's folder."""
        holders = list(filter(self._context.reaches, marks.other_holders(whose.subjects)))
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
