"""Gathers one run's files, with what the flags and manifests say of each."""

import os
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from langchain_core.document_loaders import BaseLoader

from paravent.cause import Cause
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.listing import FileEntry, list_files
from paravent.connectors.sources.manifest import read_manifest
from paravent.connectors.sources.tables.rows import Columns, RowLoader
from paravent.errors import InputError
from paravent.subject import Subject

MANIFESTS = [f"{stem}.{suffix}" for stem in ("manifest", "manifeste") for suffix in ("csv", "xlsx", "json")]


def gather(paths: Sequence[Path], manifest: Path | None, subjects: tuple[Subject, ...]) -> list[FileEntry]:
    """Lists the files of a run.

    A folder's own manifest.csv is used without being asked for. With paths, only their files are taken."""
    own = [path / name for path in paths for name in MANIFESTS if os.path.isfile(path / name)]  # noqa: PTH113
    manifests = [manifest] if manifest else own
    listed = {entry.source.origin: entry for path in manifests for entry in read_manifest(path)}
    entries = list(listed.values())
    if paths:
        readmes = [path.with_name(name) for path in own for name in ("README.md", "README.txt")]
        skipped = set(map(os.path.realpath, [*own, *manifests, *readmes])) - listed.keys()
        found = [entry for entry in list_files(paths) if entry.source.origin not in skipped]
        faulty = [entry for entry in entries if entry.fault or not os.path.exists(entry.source.origin)]  # noqa: PTH110
        entries = [listed.get(entry.source.origin, entry) for entry in found]
        taken = {entry.source.origin for entry in entries}
        entries += (entry for entry in faulty if entry.source.origin not in taken)
    return [_flagged(entry, subjects) for entry in entries] if subjects else entries


def _flagged(entry: FileEntry, subjects: tuple[Subject, ...]) -> FileEntry:
    if not entry.subjects:
        return replace(entry, subjects=subjects)
    if {subject.id for subject in subjects} <= {subject.id for subject in entry.subjects}:
        return entry
    needs_review = Cause(
        "subject_disputed", "The manifest and --subject disagree on whose it is. Give only one of them."
    )
    return replace(entry, subjects=(*entry.subjects, *subjects), needs_review=needs_review)


def require_named_columns(
    columns: Columns, entries: Sequence[FileEntry], query: BaseLoader | None = None
) -> None:
    """Raises if a rule names no column.

    Call it before anything is written: under a misspelt rule, its column would pass for free text."""
    for entry in entries:
        if columns.rules.keys() - columns.used:
            with suppress(InputError):  # It is reported when its turn comes.
                loader = loader_for(entry.source, columns)
                deque(loader.lazy_load() if isinstance(loader, RowLoader) else (), maxlen=0)
    if query and columns.rules:
        deque(islice(query.lazy_load(), 1), maxlen=0)
    if unused := sorted(columns.rules.keys() - columns.used):
        raise InputError(f'No readable table has a column "{unused[0]}". Check the spelling of --column.')
