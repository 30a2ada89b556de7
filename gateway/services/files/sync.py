"""Following a folder: what has left it leaves the store.

The store keeps no path, only keyed marks. What bears the folder's mark, and that of no file which is there
now, is gone. If its bytes are in another file of the folder, it has moved.

1. Plan, and refuse what the caller may not do or what looks like an unmounted folder.
2. Ingest. A file that has moved to another subject is held.
3. Remove what was deleted, and what has moved once its new copy is indexed.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from paravent.caller import out_of_reach
from paravent.connectors.sources.batch import gather
from paravent.connectors.sources.listing import FileEntry, folders_listing, list_files
from paravent.errors import InputError, IntegrityError
from paravent.services.context import Context
from paravent.services.files.ingest import ingest_files
from paravent.services.files.versions import content_mark, folder_mark, folder_marks
from paravent.services.ingest.admission import source_mark
from paravent.services.ingest.outcome import FileResult
from paravent.services.ingest.stale import StaleParts
from paravent.services.reidentify import metadata_as_written
from paravent.store import Record
from paravent.subject import Subject

_Part = tuple[Record, str]
_MANY = 20  # From this many deletions, a tenth of the folder is implausible. Below, more than half is.


@dataclass
class GoneFile:
    """Describes a file that one record has and the folder no longer has."""

    name: str = field(repr=False)  # As it is indexed, so pseudonymised. It is empty for a held file.
    subject: str | None = field(repr=False)
    moved_to: str | None = field(repr=False)  # Where its bytes are now. Without it, the file was deleted.
    # "waiting": its new copy is held or rejected. "planned": this is a dry run.
    status: Literal["planned", "removed", "waiting", "legal_hold"] = "planned"


@dataclass(frozen=True)
class SyncReport:
    gone: list[GoneFile]
    new: list[str] = field(repr=False)  # The names of the files that the store did not have.
    files: list[FileResult]  # A dry run ingests none.
    refusal: str | None = None  # Why a real run would be refused.


def sync_folder(
    context: Context,
    folder: Path,
    subjects: tuple[Subject, ...] = (),
    *,
    reference: bool = False,
    by_folder: bool = False,
    dry_run: bool = False,
    allow_deletions: int = 0,
) -> SyncReport:
    if reference and (subjects or by_folder):
        raise InputError("The reference collection is about nobody. Give no subject.")
    sync = FolderSync(context, [folder], gather([folder], None, subjects), allow_deletions)
    if dry_run:
        return sync.preview()
    return sync.finish(list(ingest_files(context, sync.begin(), reference=reference, by_folder=by_folder)))


class FolderSync:
    """Plans, without changing anything. The caller ingests what `begin` returns, then calls `finish`."""

    def __init__(
        self,
        context: Context,
        folders: Sequence[Path],
        entries: Sequence[FileEntry],
        allow_deletions: int = 0,
    ) -> None:
        context.caller.require("ingest")
        context.caller.require("erase")
        if not folders or not all(map(os.path.isdir, folders)):
            raise InputError(
                "Only a folder that is there can be synchronised. Check the path, and that it is mounted.",
                code="not_a_folder",
            )
        self._context, self._roots = context, [os.path.realpath(folder) for folder in folders]
        self._entries = [one for one in entries if not (one.fault and one.fault.code == "folder_empty")]
        self._files = {one.source.origin: one for one in list_files(folders) if not one.fault}
        self._present = {origin: self._parts_of(origin) for origin in self._files}
        marked = {part for root in self._roots for part in self._marked(folder_mark(root))}
        self._unmarked = {part: origin for origin, parts in self._present.items() for part in parts - marked}
        self._met_damage = False
        self._unmarked |= self._of_the_first_release()
        gone = (marked | self._unmarked.keys()).difference(*self._present.values()) - self._unreadable()
        if not all(context.reaches(record) for record, _ in gone):
            raise out_of_reach()
        self._moves = self._find_moves(gone)
        self._gone = self._by_file(gone)
        self._refusal = self._implausible(allow_deletions)

    def preview(self) -> SyncReport:
        return self._report([])

    def begin(self) -> list[FileEntry]:
        if self._refusal:
            raise InputError(self._refusal, code="too_many_deletions")
        for (record, part), origin in self._unmarked.items():
            if self._context.reaches(record):
                record.mark(part, folder_marks(origin))
        owners: defaultdict[str, set[Subject]] = defaultdict(set)
        for (record, part), copies in self._moves.items():
            # So that it is still a move, and no deletion, after a review or a crash.
            record.mark(part, [_moving_mark(origin) for origin, _ in copies])
            for origin, content in copies:
                if (subject := _subject_of(record)) and not self._is_indexed(origin, content):
                    owners[origin].add(subject)
        return [replace(one, moved_from=tuple(owners[one.source.origin])) for one in self._entries]

    def finish(self, results: list[FileResult]) -> SyncReport:
        context = self._context
        failed = {result.name for result in results if result.status in ("rejected", "quarantined")}
        unsettled = {one.source.origin for one in self._entries if one.source.name in failed}
        copies = {copy for found in self._moves.values() for copy in found}
        settled = {copy for copy in copies if copy[0] not in unsettled and self._is_indexed(*copy)}
        for gone, parts in self._gone:
            if not all(settled.issuperset(self._moves.get(part, ())) for part in parts):
                gone.status = "waiting"
                continue
            stale = StaleParts(action="sync.moved" if gone.moved_to else "sync.deleted")
            stale.remove(context, parts)
            gone.status = "legal_hold" if stale.under_legal_hold else "removed"
        for root in self._roots if context.caller.subjects is None and not self._met_damage else ():
            for record, part in list(self._marked(folder_mark(root)))[:1]:
                record.mark(part, [_searched_mark(root)])
        return self._report(results)

    def _report(self, results: list[FileResult]) -> SyncReport:
        new = [one.source.name for one in self._entries if not self._present.get(one.source.origin)]
        return SyncReport([gone for gone, _ in self._gone], new, results, self._refusal)

    def _marked(self, mark: str) -> set[_Part]:
        return set(self._context.store.marked(mark))

    def _parts_of(self, origin: str) -> set[_Part]:
        return self._marked(source_mark(origin)) | self._marked(source_mark(origin, of_export=True))

    def _is_indexed(self, origin: str, content: str) -> bool:
        parts = self._parts_of(origin) & self._marked(content)
        return bool(parts) and not any(record.is_held(part) for record, part in parts)

    def _unreadable(self) -> set[_Part]:
        """Returns what came from a folder that cannot be listed now, or that has become a link."""
        closed = set()
        for origin, entry in self._files.items():
            if isinstance(path := entry.source.content, Path) and not os.path.isfile(path):  # noqa: PTH113
                closed |= {origin, str(Path(os.path.realpath(path.parent), path.name))}
        parts = {part for folder in closed for part in self._marked(folder_mark(folder))}
        return parts | {
            part for part, origin in self._unmarked.items() if closed.intersection(folders_listing(origin))
        }

    def _of_the_first_release(self) -> dict[_Part, str]:
        """Finds the folders' files that bear no folder's mark, by trying the name in their metadata.

        It reads every such document, so it is done once for a folder."""
        context, roots = self._context, self._roots
        if all(self._marked(_searched_mark(root)) for root in roots):
            return {}
        known = self._marked(folder_mark(Path(roots[0]).anchor)).union(*self._present.values())
        found: dict[_Part, str] = {}
        records = (*context.store.records(restricted_too=True), context.store.reference())
        for record in filter(context.reaches, records):
            try:
                names = list(_names(context, record, known))
            except IntegrityError:  # The next run looks again.
                names, self._met_damage = [], True
            for part, name in names:
                for origin in _paths_named(name, roots):
                    found |= {(record, part): origin} if (record, part) in self._parts_of(origin) else {}
        return found

    def _find_moves(self, gone: set[_Part]) -> dict[_Part, list[tuple[str, str]]]:
        """Gives, for each part whose bytes are still in the folder, those files and their content's mark."""
        holders: dict[str, set[_Part]] = {}
        moves = defaultdict(list)
        for entry in self._entries if gone else ():
            with suppress(InputError, OSError):  # It is reported when it is ingested.
                origin, content = entry.source.origin, content_mark(entry.source)
                if content not in holders:
                    holders[content] = self._marked(content)
                # A leaflet that another record had all along is no copy of the one that is gone.
                had = self._present.get(origin, set()) & holders[content]
                is_arriving = not had or any(record.is_held(part) for record, part in had)
                for part in gone & (holders[content] if is_arriving else self._marked(_moving_mark(origin))):
                    moves[part].append((origin, content))
        return dict(moves)

    def _by_file(self, gone: set[_Part]) -> list[tuple[GoneFile, list[_Part]]]:
        names = {one.source.origin: one.source.name for one in self._entries}
        held = {
            (record, content["id"]): content["source"]
            for record in {record for record, _ in gone}
            for content in filter(None, record.held_or_damaged().values())
        }
        files: dict[object, tuple[GoneFile, list[_Part]]] = {}
        for record, part in gone:
            source, name = held.get((record, part), part), ""
            with suppress(IntegrityError):  # It goes all the same, without its name.
                if stored := record.get(part):
                    source, name = stored.content["source"], str(stored.content["metadata"].get("source", ""))
            moved_to = next((names[origin] for origin, _ in self._moves.get((record, part), ())), None)
            file = GoneFile(name, subject.id if (subject := _subject_of(record)) else None, moved_to)
            files.setdefault((record, source, moved_to), (file, []))[1].append((record, part))
        return sorted(files.values(), key=lambda each: (each[0].subject or "", each[0].name))

    def _implausible(self, allowed: int) -> str | None:
        deleted = sum(not gone.moved_to for gone, _ in self._gone)
        total = len(self._gone) + sum(
            len({record for record, _ in parts}) for parts in self._present.values()
        )
        filled = {folder for origin in self._files for folder in (origin, *folders_listing(origin))}
        is_empty = any(root not in filled and self._marked(folder_mark(root)) for root in self._roots)
        if deleted <= allowed or not (is_empty or deleted > total / (10 if deleted >= _MANY else 2)):
            return None
        return (
            f"{deleted} of the {total} documents that came from this folder are gone from it, so nothing is "
            f"changed. Check that it is mounted. If they were deleted on purpose, allow {deleted} deletions."
        )


def _subject_of(record: Record) -> Subject | None:
    with suppress(IntegrityError):
        return record.subject
    return None


def _searched_mark(root: str) -> str:
    return f"searched {folder_mark(root)}"


def _moving_mark(origin: str) -> str:
    return f"moving to {source_mark(origin)}"


def _names(context: Context, record: Record, known: set[_Part]) -> Iterator[tuple[str, str]]:
    """Yields the ids of a record's other documents, each with its file's name, as far as it is kept."""
    for held in record.held().values():
        if (record, held["id"]) not in known:
            yield held["id"], str(held["metadata"].get("source", ""))
    if ids := [part for part in record.document_ids() if (record, part) not in known]:
        table = context.aliases(record, record.aliases())
        for stored in filter(None, map(record.get, ids)):
            yield stored.id, str(metadata_as_written(stored, table).get("source", ""))


def _paths_named(name: str, roots: Sequence[str]) -> set[str]:
    """Lists the paths within the folders that a name may stand for: it may have been given from above."""
    paths = {os.path.normpath(base / name) for root in map(Path, roots) for base in (root, *root.parents)}
    return {path for path in paths if not set(roots).isdisjoint(folders_listing(path))}
