"""Reading a store that cannot be written to. Locks, SQLite and the embedded index all write as they read."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from paravent.connectors.disk import reporting
from paravent.errors import UnavailableError
from paravent.settings import Settings
from paravent.store.erasure.replay import Forget
from paravent.store.parts import data_folder, ledger_path, master_key_path
from paravent.store.store import Store

_DATABASES = ("keys.db", "keys.db-journal", "audit.db", "audit.db-wal")


def is_read_only(settings: Settings) -> bool:
    folder, ledger = data_folder(settings), ledger_path(settings)
    paths = [folder, ledger.parent, ledger, *(folder / name for name in _DATABASES)]
    return any(os.path.exists(path) and not os.access(path, os.W_OK) for path in paths)  # noqa: PTH110


@contextmanager
def opened_copy(settings: Settings, forget: Forget, beside: Path | None) -> Iterator[Store]:
    """Opens a passing copy of the sealed files. Given a file to put it `beside`, it has the index too."""
    folder, ledger = data_folder(settings), ledger_path(settings)
    with reporting(beside.parent if beside else folder):
        scratch = tempfile.TemporaryDirectory(prefix=".paravent-", dir=beside and beside.parent)
    with scratch:
        copy = Path(scratch.name)
        with reporting(folder):
            files = {copy / name: folder / name for name in _DATABASES} | {copy / "erasures.log": ledger}
            index = (folder / "index").rglob("*") if beside else ()
            files |= {copy / path.relative_to(folder): path for path in index}
            _copy(files)
        moved = {"data": copy, "ledger_file": None, "master_key_file": master_key_path(settings)}
        # An erasure completed here would be given a receipt that the real log never had.
        store = Store.open(settings.model_copy(update=moved), create=False, forget=forget, resume=False)
        store.is_copy = True
        with closing(store):
            yield store


def _copy(files: dict[Path, Path]) -> None:
    def stamps() -> list[object]:
        return [path.exists() and (path.stat().st_mtime_ns, path.stat().st_size) for path in files.values()]

    before = stamps()
    for target, source in files.items():
        (target if source.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
        if source.is_file():
            shutil.copyfile(source, target)
    if stamps() != before:
        raise UnavailableError(
            "Another user wrote to this store while it was being read. Run this as that user, or try again."
        )
