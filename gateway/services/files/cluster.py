"""Ingesting files with the workers of a Ray cluster, a subject at a time.

Ray sees where the store is, and ciphertext. Passwords and keys come from each worker's own settings.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from paravent.caller import Caller
from paravent.connectors.ray_cluster import connected
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.tables.rows import Columns
from paravent.errors import ConfigurationError, IntegrityError, ParaventError, UnavailableError
from paravent.policies.schema import Policy
from paravent.services.context import Context, Models, forget
from paravent.services.files.ingest import ingest_files
from paravent.services.ingest.outcome import FileResult
from paravent.settings import Settings
from paravent.store import Store, data_folder

_TASK, _RESULT = "backfill task", "backfill result"
_SEALED = b"sealed "


@dataclass(frozen=True, repr=False)
class _Task:
    entries: list[FileEntry]
    policy: Policy
    caller: Caller
    embedder: str
    reference: bool
    by_folder: bool
    columns: Columns


def backfill(
    context: Context,
    entries: Iterable[FileEntry],
    address: str,
    *,
    reference: bool = False,
    by_folder: bool = False,
    columns: Columns | None = None,
) -> Iterator[FileResult]:
    """Does as `ingest_files`, in any order. Files that a killed worker had finished come back unchanged."""
    context.caller.require("ingest")
    settings, store, columns = context.settings, context.store, columns or Columns()
    common = _Task([], context.policy, context.caller, settings.embedder, reference, by_folder, columns)
    # Unpickled only after the seal has shown that it comes from a holder of this store's key.
    tasks = (store.seal(_TASK, pickle.dumps(replace(common, entries=own))) for own in by_subject(entries))
    is_shared = bool(settings.qdrant_url and settings.database_url)
    with connected(address) as cluster:
        if cluster.machines > 1 and not is_shared:
            raise ConfigurationError(
                "Several machines cannot share the embedded index or SQLite. Set qdrant_url and "
                "database_url, or use --ray local."
            )
        for answer in cluster.run(partial(_work, data_folder(settings)), tasks, here=not is_shared):
            if not answer.startswith(_SEALED):
                raise UnavailableError(f"A Ray worker stopped: {answer.decode()}")
            results, used = pickle.loads(store.unseal(_RESULT, answer.removeprefix(_SEALED)))
            columns.used.update(used)
            yield from results


def by_subject(entries: Iterable[FileEntry]) -> list[list[FileEntry]]:
    """Groups files by the subjects given, or else by subfolder. One with neither is a group of its own."""
    groups = defaultdict(list)
    for place, entry in enumerate(entries):
        owner = tuple(subject.id for subject in entry.subjects[:1]) or entry.folders[1:2] or place
        content = entry.source.content
        # A worker has its own working folder.
        source = replace(entry.source, content=content.absolute()) if isinstance(content, Path) else None
        groups[owner].append(replace(entry, source=source or entry.source))
    return list(groups.values())


def _work(data: Path, sealed: bytes) -> bytes:
    """Runs one task, and lets no error out: Ray would keep the traceback in its store and its logs."""
    try:
        settings = Settings.load(data=data)
        with closing(Store.open(settings, create=False, forget=forget)) as store:
            return _SEALED + store.seal(_RESULT, _ingest(store, settings, sealed))
    except ParaventError as error:
        return str(error).encode(errors="replace")
    except Exception as error:  # noqa: BLE001
        return f"{type(error).__name__}. Run `paravent doctor` on its machine.".encode()


def _ingest(store: Store, settings: Settings, sealed: bytes) -> bytes:
    try:
        task: _Task = pickle.loads(store.unseal(_TASK, sealed))
    except IntegrityError:
        raise ConfigurationError("Its settings lead to another store. Give it the same as here.") from None
    settings = settings.model_copy(update={"embedder": task.embedder})
    context = Context(store, task.policy, settings, task.caller, Models(task.policy, settings, store))
    results = ingest_files(
        context, task.entries, reference=task.reference, by_folder=task.by_folder, columns=task.columns
    )
    return pickle.dumps((list(results), task.columns.used))
