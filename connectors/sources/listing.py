"""The files that a command's paths stand for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from paravent.connectors.sources.source import Source
from paravent.subject import Subject

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "__init__.py"}
_OF_A_STORE = ("keys.db", "erasures.log")


@dataclass(frozen=True, repr=False)
class Entry:
    """A file, and what is said about it before it is opened."""

    source: Source
    subjects: tuple[Subject, ...] = ()
    folders: tuple[str, ...] = ()  # The folder that was given, then those down to the file.
    doubt: str | None = None
    fault: str | None = None  # Why it is rejected unread.


def list_files(paths: Iterable[Path]) -> Iterator[Entry]:
    """Each file once, in name order. Hidden files, Office's lock files and stores are left out."""
    seen: set[str] = set()
    for path in paths:
        for entry in _walk(path) if os.path.isdir(path) else [Entry(Source.of(path))]:  # noqa: PTH112
            if entry.source.origin not in seen:
                seen.add(entry.source.origin)
                yield entry


def _walk(root: Path) -> list[Entry]:
    unreadable: list[OSError] = []
    paths: list[Path] = []
    for folder, folders, files in os.walk(root, onerror=unreadable.append):
        stores = {name for name in folders if _is_store(Path(folder, name))}
        keys = {f"{name}.key" for name in stores}  # `ingest .` must not index the master key.
        folders[:] = (name for name in folders if _is_listed(name) and name not in stores)
        paths += (Path(folder, name) for name in files if _is_listed(name) and name not in keys)
        # Not followed, for it may loop; listed, so that it is reported.
        paths += (Path(folder, name) for name in folders if Path(folder, name).is_symlink())
    entries = []
    for path in sorted([*paths, *(Path(error.filename) for error in unreadable)]):
        relative = path.relative_to(root)
        entries.append(
            Entry(Source(relative.as_posix(), path), folders=(root.resolve().name, *relative.parts[:-1]))
        )
    return entries or [Entry(Source(str(root), root), fault="The folder has no file. Check the path.")]


def _is_listed(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES


def _is_store(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _OF_A_STORE)  # noqa: PTH113
