"""Lists the files that a command's paths stand for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from paravent.cause import Cause
from paravent.connectors.sources.source import Source
from paravent.errors import InputError
from paravent.subject import Subject

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "__init__.py", "paravent.toml"}
_OF_A_STORE = ("keys.db", "erasures.log")


@dataclass(frozen=True, repr=False)
class FileEntry:
    """Holds a file, and what is said about it before it is opened."""

    source: Source
    subjects: tuple[Subject, ...] = ()
    folders: tuple[str, ...] = ()  # The folder that was given, then those down to the file.
    needs_review: Cause | None = None
    fault: Cause | None = None  # Why it is rejected unread.
    replaces: bool = False  # An export is the whole of its source, so rows that it no longer has are removed.
    units: tuple[str, ...] = ()  # For its subjects, whoever they turn out to be.
    moved_from: tuple[Subject, ...] = ()  # Those who have its bytes under a path that is gone.


def list_files(paths: Iterable[Path]) -> Iterator[FileEntry]:
    """Yields each file once, in name order.

    Hidden files, Office's lock files, and Paravent's own stores, master keys and settings are left out of a
    folder."""
    seen: set[str] = set()
    for path in paths:
        for entry in _walk(path) if os.path.isdir(path) else [FileEntry(Source.of(path))]:  # noqa: PTH112
            if entry.source.origin not in seen:
                seen.add(entry.source.origin)
                yield entry


def folders_listing(origin: str) -> Iterator[str]:
    """Yields the folders whose listing has the file of this real path, the nearest first."""
    path = Path(origin)
    while path.name and _is_listed(path.name):
        path = path.parent
        yield str(path)


def _walk(root: Path) -> list[FileEntry]:
    unreadable: list[OSError] = []
    paths: list[Path] = []
    for folder, folders, files in os.walk(root, onerror=unreadable.append):
        folders[:] = (name for name in folders if _is_listed(name) and not _is_store(Path(folder, name)))
        paths += (
            path for name in files if _is_listed(name) and not _is_master_key(path := Path(folder, name))
        )
        # Not followed, for it may loop; listed, so that it is reported.
        paths += (Path(folder, name) for name in folders if Path(folder, name).is_symlink())
    entries = []
    for path in sorted([*paths, *(Path(error.filename) for error in unreadable)]):
        relative = path.relative_to(root)
        entries.append(
            FileEntry(Source(relative.as_posix(), path), folders=(root.resolve().name, *relative.parts[:-1]))
        )
    return entries or [
        FileEntry(
            Source(str(root), root), fault=Cause("folder_empty", "The folder has no file. Check the path.")
        )
    ]


def _is_listed(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES


def _is_master_key(path: Path) -> bool:
    """Tells a master key by its content: it may have any name, and may be another store's or a copy."""
    with suppress(InputError, OSError), Source.of(path).open(2**24) as stream:
        return b'"paravent_master_key"' in stream.read(64)
    return False


def _is_store(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _OF_A_STORE)  # noqa: PTH113
