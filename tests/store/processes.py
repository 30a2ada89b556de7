"""Light child processes, and ways of killing them."""

import functools
import multiprocessing
import os
import signal
from contextlib import contextmanager
from pathlib import Path

from paravent.connectors.database import Database
from paravent.connectors.master_key import FileMasterKey
from paravent.connectors.qdrant_embedded import EmbeddedIndex
from paravent.connectors.vault import VaultMasterKey

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        "pytest",
        "alembic.command",
        "psycopg",
        "sqlalchemy.dialects.postgresql",
        "sqlalchemy.dialects.sqlite",
        "paravent.connectors.qdrant_embedded",
        "paravent.connectors.vault",
        "paravent.store.maintenance.restore",
        "paravent.store.maintenance.rotation",
    ]
)


def start(target, *arguments):
    process = CONTEXT.Process(target=target, args=arguments, daemon=True)
    process.start()
    return process


def killed_at(step, action, *arguments):
    """Runs `action(arm, *arguments)` in a child that dies that many steps after `arm()`, or else ends."""
    child = start(_run_until, step, action, arguments)
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


def _run_until(step, action, arguments):
    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    action(lambda: at_step(step, die, setattr), *arguments)


def at_step(step, strike, patch):
    """A step ends on both sides of a commit, and after each write to a file, the index or Vault."""
    steps = iter(range(1_000_000))

    def tick():
        if next(steps) == step:
            strike()

    def then_tick(method):
        @functools.wraps(method)
        def wrapped(*arguments, **options):
            result = method(*arguments, **options)
            tick()
            return result

        return wrapped

    transaction = Database._transaction

    @contextmanager
    def ticking_transaction(self, first, turn=None):
        writes = first != "BEGIN" and "READ ONLY" not in first
        with transaction(self, first, turn) as connection:
            yield connection
            if writes:
                tick()
        if writes:
            tick()

    patch(Database, "_transaction", ticking_transaction)
    for owner, name in [
        (os, "fsync"),
        (Path, "replace"),
        (EmbeddedIndex, "_update"),
        (FileMasterKey, "wrap"),
        (VaultMasterKey, "_call"),
    ]:
        patch(owner, name, then_tick(getattr(owner, name)))
