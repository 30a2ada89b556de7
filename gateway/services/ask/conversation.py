"""Opening a guard for one request: who asks, about whom, and who receives it.

No conversation is stored, so erasure has nothing to reach here.
"""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from langchain_core.documents import Document

from paravent.errors import InputError, IntegrityError
from paravent.finding import Known
from paravent.guard.aliases import ConversationAliases
from paravent.guard.earlier_turns import FindingCache
from paravent.guard.guard import UNPLACED, Guard
from paravent.guard.screen import Screen
from paravent.names import full_name, identifiers
from paravent.normalise import folded_words
from paravent.policies.schema import Recipient
from paravent.pseudonymiser import Scope
from paravent.services.ask.renumbering import Renumbering
from paravent.services.ask.search import Found
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.store import Record
from paravent.subject import Subject

IN_PROCESS = Recipient(perimeter="inside")

_NOTE_FORMAT = "1."  # Then, sealed and in base64, the JSON of a _Note.
_Note = dict[str, tuple[str, str]]  # (entity, value), by alias.


@dataclass(frozen=True, repr=False)
class Parties:
    """Ties a guard to `home`, the subject's record if there is one, and to `others` that gave passages."""

    context: Context
    home: Record | None
    others: Sequence[Record] = ()
    owners: dict[str, Record] = field(default_factory=dict)  # Of the others' aliases.

    @property
    def may_reidentify(self) -> bool:
        return "reidentify" in self.context.caller.permissions

    @property
    def shares_today(self) -> bool:
        return self.context.settings.send_today

    def aliases(self) -> ConversationAliases:
        return ConversationAliases(
            self.digest, self._stored_aliases, reversible=self.context.policy.reversible
        )

    def scope(self) -> Scope:
        return Scope(self.aliases(), self.home.subject if self.home else None)

    def earlier_turns(self, terms: str) -> FindingCache:
        aliases = hashlib.sha256(self._stored_aliases or b"").hexdigest()
        self.context.store.cache.watch()
        return FindingCache(self.context.store.cache.turns, self.digest, f"{aliases} {terms}")

    def log(self, action: str, **details: Any) -> None:
        if action == "guard.input":  # Each subject may ask who received their record.
            for other in self.others:
                self.context.log(action, other, **{key: details[key] for key in ("recipient", "perimeter")})
        if action != "reidentify":
            self.context.log(action, None if action == UNPLACED else self.home, **details)
            return
        by_record: dict[Record | None, list[str]] = {}
        for alias in details.pop("aliases"):
            by_record.setdefault(self.owners.get(alias, self.home), []).append(alias)
        for record, aliases in by_record.items():
            # A reason may name someone, so it is always sealed under some record.
            self.context.log(action, record or self.context.store.reference(), aliases=aliases, **details)

    def ensure_live(self) -> None:
        for record in filter(None, (self.home, *self.others)):
            record.require_unrestricted()

    def digest(self, purpose: str, value: str) -> str:
        if self.home is not None:
            return self.home.digest(purpose, value)
        # Each caller gets other aliases, so that a provider cannot link what they ask.
        return self._keys.digest(purpose, json.dumps([self.context.caller.name, value]))

    def seal(self, mapping: Mapping[str, Known]) -> str:
        """Writes a note that may sit in a checkpoint: erasing the subject makes it unreadable."""
        note: _Note = {name: (known.entity, known.value) for name, known in mapping.items()}
        return (
            _NOTE_FORMAT
            + base64.b64encode(self._keys.seal("conversation", json.dumps(note).encode())).decode()
        )

    def unseal(self, note: object) -> dict[str, Known]:
        try:
            sealed = base64.b64decode(str(note).removeprefix(_NOTE_FORMAT), validate=True)
            content: _Note = json.loads(self._keys.unseal("conversation", sealed))
        except (ValueError, IntegrityError):
            raise IntegrityError(
                "A message of this conversation was altered, or is about another subject. Start a new one."
            ) from None
        return {name: Known(entity=entity, value=value) for name, (entity, value) in content.items()}

    @cached_property
    def _stored_aliases(self) -> bytes | None:
        return self.home.aliases() if self.home else None

    @cached_property
    def _keys(self) -> Record:
        return self.home or self.context.store.reference()


def open_guard(
    context: Context,
    recipient: Recipient,
    subject: Subject | str | None = None,
    *,
    reidentify: bool = False,
    reason: str | None = None,
) -> Guard:
    """Raises BlockedError for a recipient that may receive nothing. With no subject, no record is read."""
    context.caller.require("search")
    reason = granted_reason(context, reidentify, reason)
    parties = Parties(context, None if subject is None else context.record(subject, "search"))
    scope = parties.scope()
    if isinstance(subject, Subject) and subject != scope.subject:
        scope = replace(scope, declared=identifiers(subject))
        if scope.subject and not {*scope.declared} <= {*identifiers(scope.subject)}:
            scope.table.cleared.hashes.clear()  # The reviewer did not know this identity.
    return Guard(Screen(context.models.pseudonymiser, scope), parties, recipient, reason)


def guard_passages(
    context: Context, recipient: Recipient, found: Found, reason: str | None
) -> tuple[Guard, list[Document]]:
    """Opens a guard for what a search found, for a subject or a cohort. `reason` has been granted."""
    renumbering = Renumbering(context, found)
    parties = Parties(context, found.record, renumbering.records)
    table = parties.aliases()
    mapping: dict[str, Known] = {}
    declared: list[Known] = []
    names = Counter(map(_name, renumbering.records))
    for record in renumbering.records:
        if record.subject and (name := _name(record)) and names[name] == 1:  # Never one of two namesakes.
            table.adopt(record.subject, renumbering.own_alias(record, record.subject))
        if record.subject:
            declared += [*identifiers(record.subject), *context.scope(record).known()]
        own = renumbering.mapping(record)
        mapping |= own
        parties.owners.update(dict.fromkeys(own, record))
    scope = Scope(table, found.record.subject if found.record else None, declared)
    guard = Guard(Screen(context.models.pseudonymiser, scope), parties, recipient, reason, mapping)
    return guard, renumbering.documents


def granted_reason(context: Context, reidentify: bool, reason: str | None) -> str | None:
    if not reidentify:
        return None
    context.caller.require("reidentify")
    if not isinstance(reason, str) or not reason.strip():
        raise InputError("Re-identifying needs a reason, for the audit log. Give one.")
    if not context.policy.reversible:
        raise InputError(f'Policy "{context.policy.name}" keeps no way back. Ask without re-identifying.')
    return require_reason(reason)


def _name(record: Record) -> frozenset[str]:
    return frozenset(folded_words(full_name(record.subject)) if record.subject else ())
