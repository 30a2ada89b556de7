"""What every use case works with."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from paravent.caller import Caller, out_of_reach, system_caller
from paravent.errors import PermissionDeniedError, SubjectError
from paravent.finding import Known
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.store import Record, Store, pending_merges
from paravent.subject import Subject, as_subject
from paravent.transform.aliases import AliasTable

if TYPE_CHECKING:
    from paravent.connectors.embedder import Embedder
    from paravent.pseudonymiser import Pseudonymiser, Scope

ORIGIN_SPREAD = 365  # Days.
_READING = ("search", "cohort")


class Models:
    """Loads each model on first use: erasing or auditing must work on a machine that has none."""

    def __init__(self, policy: Policy, settings: Settings, store: Store) -> None:
        self._policy, self._settings, self._store = policy, settings, store

    @cached_property
    def pseudonymiser(self) -> "Pseudonymiser":
        from paravent.pseudonymiser import Pseudonymiser

        return Pseudonymiser(self._policy, self._settings)

    @cached_property
    def embedder(self) -> "Embedder":
        from paravent.connectors.embedder import load_embedder

        # Loaded first, so that a new store is never tied to a misspelt name.
        embedder = load_embedder(self._settings.embedder).with_mask(self._policy.mask)
        embedder = embedder.for_store(self._store.recorded_embedder())
        self._store.require_embedder(embedder.name)
        return embedder


@dataclass(frozen=True)
class Context:
    store: Store
    policy: Policy
    settings: Settings
    caller: Caller
    models: Models
    llm: Any = None  # A LangChain chat model, when one was given in place of an address.

    def close(self) -> None:
        self.store.close()

    def warm_up(self) -> None:
        """Loads the models now, so that a missing one shows at once and no request waits for it."""
        self.models.pseudonymiser.detector.find("Vue par le Dr Roy.")
        _ = self.models.embedder

    def probe(self) -> None:
        """Raises unless the key store, the audit log and the index answer."""
        self.store.receipts.count_pending()
        self.store.audit.head()
        self.store.probe_index()

    @property
    def public_key(self) -> str:
        return self.store.public_key

    def record(self, subject: Subject | str, permission: str) -> Record:
        """Finds a record by any of its identifiers. A restricted one is refused to a search."""
        subject_id = as_subject(subject).id
        self.caller.require(permission)
        try:
            record = self.store.record(subject_id)
        except SubjectError:
            # First, so that a refusal does not tell a limited caller who exists.
            self.caller.require(permission, subject_id)
            raise
        if not self.reaches(record):
            raise out_of_reach()
        if permission in _READING:
            record.require_unrestricted()
        return record

    def searchable_records(self) -> Iterator[Record]:
        """Yields the records of the caller's subjects, but for those that are restricted."""
        if self.caller.subjects is None:
            yield from self.store.records()
        for subject_id in self.caller.subjects or ():
            with suppress(SubjectError):
                record = self.store.record(subject_id)
                if self.reaches(record) and not record.is_restricted():
                    yield record

    def require_reach(self, subject_id: str) -> None:
        if not self.reaches_id(subject_id):
            raise out_of_reach()

    def reaches_id(self, subject_id: str) -> bool:
        """Tells whether the caller may touch the subject of any identifier, who may have no record yet."""
        if self.caller.subjects is not None:
            with suppress(SubjectError):
                return self.reaches(self.store.record(subject_id))
        return self.caller.reaches(subject_id)

    def reaches(self, record: Record) -> bool:
        """Tells whether the caller may touch a record. One about nobody is beyond a limited caller."""
        return self.caller.subjects is None or any(map(self.caller.reaches, record.scope_ids))

    def aliases(self, record: Record, stored: bytes | None) -> AliasTable:
        return AliasTable(
            record.digest, stored, reversible=self.policy.reversible, origin_spread=ORIGIN_SPREAD
        )

    def mapping(self, record: Record) -> dict[str, Known]:
        return self.aliases(record, record.aliases()).mapping()

    def scope(self, record: Record) -> "Scope":
        """Makes a scope with a copy of the record's aliases: those that a question adds are not kept.

        All that is asked of a record or sent from it is guarded in one, so a restriction stops it here.
        """
        from paravent.pseudonymiser import Scope

        record.require_unrestricted()
        return Scope(self.aliases(record, record.aliases()), record.subject)

    def log(self, action: str, record: Record | None = None, **details: Any) -> None:
        self.store.log(self.caller.name, action, record, {"policy": self.policy.hash} | details)


def require_whole_store(caller: Caller, *permissions: str) -> None:
    for permission in permissions:
        caller.require(permission)
    if caller.subjects is not None:
        raise PermissionDeniedError(
            "This concerns the whole store. Use a caller that is not limited to subjects."
        )


def open_context(
    settings: Settings,
    policy: Policy | str | PathLike[str] | None = None,
    caller: Caller | None = None,
    llm: Any = None,
    *,
    create: bool = True,
) -> Context:
    loaded = Policy.load(policy or settings.policy)  # First, so that a broken policy creates nothing.
    store = Store.open(settings, create=create, forget=forget)
    context = Context(
        store, loaded, settings, caller or system_caller(), Models(loaded, settings, store), llm
    )
    if pending_merges(store):
        from paravent.services.subjects.merge import resume_merges

        resume_merges(context)
    return context


def forget(stored: bytes, aliases: Sequence[str] | None) -> bytes:
    """Removes these aliases from a stored table or, given None, its whole mapping."""
    table = AliasTable(_no_digest, stored)
    if aliases is None:
        table.forget_all()
    else:
        table.forget(aliases)
    return table.to_bytes()


def _no_digest(purpose: str, value: str) -> str:
    raise AssertionError("Forgetting hashes nothing.")
