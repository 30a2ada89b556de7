"""Checks on an installation. They load no model."""

import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from paravent.caller import system_caller
from paravent.connectors.database import postgres_address
from paravent.detect.tagger.folder import BUILTIN, read_manifest
from paravent.detect.version import RULES_VERSION
from paravent.errors import ParaventError, UnknownSubjectError
from paravent.hosts import is_this_machine
from paravent.policies.schema import Policy
from paravent.services.context import Context, Models, forget
from paravent.services.subjects.merge import resume_merges
from paravent.settings import Settings
from paravent.store import (
    IndexedContent,
    NoStoreError,
    Store,
    damage_in,
    data_folder,
    ledger_path,
    master_key_path,
    pending_merges,
    verify_audit,
)

_HERE = "this machine"
_LAST_ENTRIES = 1000
_MOST_NAMED = 20
_CLOCK_SECONDS = 3600


@dataclass(frozen=True)
class Check:
    level: Literal["ok", "warning", "failure"]
    topic: str
    message: str


class _Location(NamedTuple):
    host: str
    disk: int | None = None


def examine(settings: Settings) -> list[Check]:
    checks: list[Check] = []
    examinations = {"policy": _policy, "embedder": _embedder, "store": _store, "separation": _separation}
    for topic, examination in examinations.items():
        try:
            for check in examination(settings):
                checks.append(check)  # One at a time: those before a failure count.
        except ParaventError as error:
            checks.append(Check("failure", topic, str(error)))
    return checks


def _policy(settings: Settings) -> Iterator[Check]:
    policy = Policy.load(settings.policy)
    yield Check("ok", "policy", f'"{policy.name}" is valid (hash {policy.hash[:12]}).')


def _embedder(_: Settings) -> Iterator[Check]:
    """Checks the default one whichever is set, because the tagger reads it too."""
    from paravent.connectors.default_model import verify_cached_files

    if verify_cached_files():
        yield Check("ok", "embedder", "The default model's files match their checksums.")


def _store(settings: Settings) -> Iterator[Check]:
    try:
        store = Store.open(settings, create=False, forget=forget)
    except NoStoreError:
        yield Check(
            "warning", "store", f"There is none yet in {data_folder(settings)}. `paravent ingest` makes it."
        )
        return
    with closing(store):
        yield Check("ok", "store", f"The master key opens the keys in {store.keys_place}.")
        yield from _master_key(settings, store)
        yield from _erasures(store)
        yield from _audit(store)
        if store.last_write() > time.time() + _CLOCK_SECONDS:
            yield Check(
                "warning",
                "clock",
                "The store was last written to after today's date, so retention counts from then. Check the "
                "clock.",
            )
        store.probe_index()
        yield Check("ok", "index", f"Qdrant ({store.index_place}) answers.")
        yield from _documents(settings, store)
        yield from _merges(settings, store)


def _audit(store: Store) -> Iterator[Check]:
    """Reads only the end of the log, which grows with every search."""
    total = verify_audit(store, last=_LAST_ENTRIES).sequence
    if total <= _LAST_ENTRIES:
        yield Check("ok", "audit", f"The ledger and the {total} entries of the log verify.")
    else:
        yield Check(
            "ok",
            "audit",
            f"The ledger and the last {_LAST_ENTRIES} of {total} entries verify. "
            "`paravent audit verify` checks them all.",
        )
    if unplaced := [one for one in store.audit.latest(_LAST_ENTRIES) if one.action == "guard.unplaced_model"]:
        yield Check(
            "warning",
            "models",
            f"{len(unplaced)} recent call(s) went to a model whose place is unknown, last on "
            f"{unplaced[0].time[:10]}. Give it recipient=, or set "
            "guard.unplaced_models: block in the policy.",
        )


def is_behind(content: IndexedContent, policy: Policy, versions: Iterable[str]) -> bool:
    """Says whether a document has no timeline, or was read under another policy or other detectors."""
    report = content.get("report", {})
    is_same = report.get("hashes", {}).get("policy") == policy.hash
    return not (is_same and "timeline" in content and {*versions} <= {*report.get("method", "").split(" + ")})


def _documents(settings: Settings, store: Store) -> Iterator[Check]:
    try:
        policy = Policy.load(settings.policy)
    except ParaventError:  # The check of the policy reports it.
        return
    # The versions of the other detectors are known only once they are loaded.
    versions = [f"rules {RULES_VERSION}"]
    if tagger := policy.detectors.tagger:
        folder = BUILTIN if tagger == "builtin" else Path(tagger).expanduser()
        versions.append(f"tagger {read_manifest(folder)['version']}")
    behind, damaged = 0, []
    for record in store.records_where():
        with suppress(UnknownSubjectError):  # Erased meanwhile.
            documents = record.documents_or_damaged()
            behind += sum(is_behind(one.content, policy, versions) for one in documents.values() if one)
            damaged += [damage.describe() for damage in filter(None, [damage_in(record, documents)])]
    if damaged:
        named = ", ".join(damaged[:_MOST_NAMED]) + ", …" * (len(damaged) > _MOST_NAMED)
        yield Check(
            "failure",
            "damage",
            f"{len(damaged)} record(s) do not open whole: {named}. Restore a backup, or run "
            "`paravent store drop-damaged` and ingest their sources again.",
        )
    if behind:
        remedy = "Run `paravent store refresh`."
        yield Check("warning", "documents", f"{behind} are behind today's policy or detectors. {remedy}")
    else:
        yield Check("ok", "documents", "None is behind today's policy and detectors.")


def _merges(settings: Settings, store: Store) -> Iterator[Check]:
    if pending_merges(store):
        policy = Policy.load(settings.policy)
        resume_merges(Context(store, policy, settings, system_caller(), Models(policy, settings, store)))
    if pending := len(pending_merges(store)):
        message = f"{pending} cannot be completed, nor their records erased. See to any damage first."
        yield Check("failure", "merges", message)


def _master_key(settings: Settings, store: Store) -> Iterator[Check]:
    if store.count_master_versions() > 1:
        yield Check("warning", "master key", "A rotation stopped midway. Run `paravent store rotate` again.")
    if not settings.vault_url and (path := master_key_path(settings)).stat().st_mode & 0o077:
        yield Check("warning", "master key", f"Other users have rights on {path}. Run chmod 600 on it.")


def _erasures(store: Store) -> Iterator[Check]:
    if pending := store.receipts.count_pending():
        yield Check(
            "failure", "erasures", f"{pending} still wait for their checks. See to the index and the disk."
        )
    if waiting := sum(not (one.backups_unreadable_at or one.void) for one in store.receipts):
        yield Check(
            "warning", "erasures", f"{waiting} not yet gone from older backups. Run `paravent store rotate`."
        )


def _separation(settings: Settings) -> Iterator[Check]:
    folder = data_folder(settings)
    database = postgres_address(settings.database_url.get_secret_value()) if settings.database_url else None
    database_host = database and (database.host or str(database.query.get("host", "")))
    places = {
        "master key": _locate(settings.vault_url, master_key_path(settings)),
        "way back": _on_host(database_host) if database else _locate(None, folder / "keys.db"),
        "index": _locate(settings.qdrant_url, folder / "index"),
    }
    together = [(a, b) for a, b in combinations(places, 2) if places[a].host == places[b].host]
    for first, second in together:
        what = "disk" if places[first].disk is not None and places[first] == places[second] else "host"
        remedy = "vault_url" if first == "master key" else "database_url or qdrant_url"
        yield Check(
            "warning", "separation", f"The {first} and the {second} share a {what}. Move one with {remedy}."
        )
    if not together:
        yield Check("ok", "separation", "The master key, the way back and the index are on three hosts.")
    if ledger_path(settings).is_relative_to(folder):
        yield Check(
            "warning",
            "separation",
            "The erasure ledger would be lost with the data folder. Move it with ledger_file.",
        )
    if database and not is_this_machine(database_host) and database.query.get("sslmode") != "verify-full":
        yield Check(
            "warning", "database", "PostgreSQL's certificate is not checked. Add sslmode=verify-full."
        )


def _locate(url: str | None, path: Path) -> _Location:
    if not url:
        existing = next(candidate for candidate in (path, *path.parents) if candidate.exists())
        return _Location(_HERE, existing.stat().st_dev)
    try:
        return _on_host(urlsplit(url).hostname)
    except ValueError:  # The check of the store reports it.
        return _Location(url)


def _on_host(host: str | None) -> _Location:
    """Tells hosts apart by name: two names for one host pass for two hosts."""
    name = (host or "").lower()
    return _Location(_HERE if is_this_machine(name) or name == socket.gethostname().lower() else name)
