"""What every use case works with."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from paravent.caller import Caller, out_of_reach, system_caller
from paravent.errors import IntegrityError, PermissionDeniedError, SubjectError
from paravent.finding import Known
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.store import Record, Store, pending_merges
from paravent.subject import Subject, as_subject, every_id
from paravent.transform.aliases import AliasTable

if TYPE_CHECKING:
    from paravent.connectors.embedder import Embedder
    from paravent.pseudonymiser import Pseudonymiser, Scope

ORIGIN_SPREAD = 365  # Days.
_READING = ("search", "cohort")
_IN_EMERGENCY = ("search", "reidentify", "find")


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

    def under(self, policy: Policy) -> "Context":
        """Returns this context with another policy, for text that is not stored."""
        return replace(self, policy=policy, models=Models(policy, self.settings, self.store))

    def warm_up(self) -> None:
        """Loads the models now, so that a missing one shows at once and no request waits for it."""
        self.models.pseudonymiser.detector.find("Vue par le Dr Roy.")
        _ = self.models.embedder

    def probe(self) -> None:
        """Raises unless the key store, the audit log and the index answer."""
        self.store.probe()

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
        if not self.reaches(record, permission):
            raise out_of_reach(self.caller)
        if permission in _READING:
            record.require_unrestricted()
        return record

    def require_reach(self, subject: Subject | str) -> None:
        """Raises unless one of the subject's identifiers is within reach, or the caller may enrol them."""
        subject = as_subject(subject)
        if any(map(self.reaches_id, every_id(subject))):
            return
        if not (self.caller.may_enrol(subject) and self.store.is_unknown(subject)):
            raise out_of_reach(self.caller)

    def reaches_id(self, subject_id: str) -> bool:
        """Tells whether the caller may touch the subject of any identifier, who may have no record yet."""
        if self.caller.subjects is not None:
            with suppress(SubjectError):
                return self.reaches(self.store.record(subject_id))
        return self.caller.reaches(subject_id)

    def reaches(self, record: Record, permission: str | None = None) -> bool:
        """Tells whether the caller may touch a record. One about nobody is beyond a limited caller.

        An emergency access counts only where a `permission` to read is named."""
        if self.caller.subjects is None:
            return True
        with suppress(IntegrityError):  # Nothing says whose a damaged record is.
            if any(map(self.caller.reaches, record.scope_ids)):
                return True
            if record.subject and self.caller.cares_for(record.subject):
                return True
        return permission in _IN_EMERGENCY and self.emergency_until(record) is not None

    def emergency_until(self, record: Record) -> str | None:
        """Returns when the caller's emergency access ends. Its audit entry is all that grants it."""
        if "emergency" not in self.caller.permissions or self.reaches(record):
            return None
        now = datetime.now(UTC)
        opened = (event["details"] for event in self.store.history(record, "emergency.open"))
        ends = (
            one["until"]
            for one in opened
            if one["operator"] == self.caller.name
            and datetime.fromisoformat(one["since"]) <= now < datetime.fromisoformat(one["until"])
        )
        return max(ends, default=None)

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
        if record and not action.startswith("emergency.") and self.emergency_until(record):
            self.store.log(self.caller.name, "emergency.use", record, {"action": action})
        self.store.log(self.caller.name, action, record, {"policy": self.policy.hash} | details)


def require_whole_store(caller: Caller, *permissions: str) -> None:
    for permission in permissions:
        caller.require(permission)
    if caller.subjects is not None:
        raise PermissionDeniedError(
            "This concerns the whole store. Use a caller that is not limited to subjects or units."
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
