"""One request to a model, from the prompt to the answer."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Any, NoReturn, Protocol, cast

from paravent.alias_format import find_aliases
from paravent.errors import BlockedError, DetectionError, PermissionDeniedError
from paravent.finding import Finding, Known
from paravent.guard.addressee import Addressee
from paravent.guard.aliases import is_keyed
from paravent.guard.day_counts import DayCounts
from paravent.guard.earlier_turns import FindingCache
from paravent.guard.fragments import Fragment, Layout, Value, fragments_of, map_texts, readable, with_texts
from paravent.guard.handles import Handles
from paravent.guard.outgoing import Outgoing
from paravent.guard.screen import Inspection, Screen, masked
from paravent.guard.stream import StreamFilter
from paravent.policies.schema import Recipient
from paravent.transform.restore import replace_aliases
from paravent.verify.verdict import Residue, Verdict

UNPLACED = "guard.unplaced_model"  # An action of the audit log.

_CODES = {
    "recipients": "recipient_blocked",
    "guard.unplaced_models": "recipient_blocked",
    "guard.input": "prompt_blocked",
    "guard.output": "answer_blocked",
}


class Party(Protocol):
    """Says whose request this is, as the store knows them."""

    @property
    def may_reidentify(self) -> bool: ...

    @property
    def shares_today(self) -> bool: ...

    def earlier_turns(self, terms: str) -> FindingCache: ...

    def log(self, action: str, **details: Any) -> None: ...

    def ensure_live(self) -> None: ...

    def digest(self, purpose: str, value: str) -> str: ...

    def seal(self, mapping: Mapping[str, Known]) -> str: ...

    def unseal(self, note: object) -> dict[str, Known]: ...


class Guard:
    """Serves one request and is not thread-safe. Its methods run models: keep them off an event loop.

    With a `reason`, the caller has asked to re-identify and may. `mapping` has other records' aliases.
    """

    def __init__(
        self,
        screen: Screen,
        party: Party,
        recipient: Recipient,
        reason: str | None = None,
        mapping: Mapping[str, Known] | None = None,
    ) -> None:
        self.party = party
        self.policy = screen.policy
        self._screen = screen
        self._recipient = Addressee.of(recipient)
        self._reason = reason
        self._mapping = dict(mapping or {})
        self._sent: set[str] = set()
        self._unnoted: list[str] = []  # Sent, and not yet searched for aliases.
        self._day_counts = DayCounts(screen.pseudonymiser.labels)
        self._restorable: dict[str, Known] | None = None
        self._audited: set[tuple[str | None, str]] = set()
        self._handles = Handles(screen)
        if not recipient.may_receive:
            self._block(
                "the model is outside the perimeter",
                "recipients",
                "List it there with perimeter: inside, or allow_pseudonymised: true.",
            )
        if model := self._recipient.unplaced_model:
            if self.policy.guard.unplaced_models == "block":
                remedy = "Give it a base_url, or name one of the policy's recipients with recipient=."
                self._block(f"nothing shows where {model} runs", "guard.unplaced_models", remedy)
            party.log(UNPLACED, model=model)

    def send(self, value: Value, *, schema: bool = False, indexed: bool = False) -> Value:
        """Returns `value` as the model may receive it. Pass a whole conversation at once, oldest turn first.

        `schema` is for tool definitions and options, whose keys say nothing about their values.
        `indexed` is for the store's own passages, which are not the caller's fault and never block.
        """
        fragments = fragments_of(value, schema=schema)
        admit, day_counts = partial(self._admit, indexed=indexed), indexed or self._is_inside
        outgoing = Outgoing(
            self._screen, admit, day_counts=day_counts, is_spoken=not indexed and not schema, indexed=indexed
        )
        with self._auditing_failures():
            outgoing.hide(fragments, self._earlier_turns)
        if outgoing.verdict.residues:
            self._block(
                f"the prompt still carries {outgoing.verdict.describe()}", "guard.input", "Remove it."
            )
        # Only the aliases that were sent will be restored.
        texts = outgoing.texts
        self._unnoted += texts
        self._restorable = None
        if indexed:
            self._screen.note_passages("\n\n".join(texts))
        hidden = Counter(finding.entity for each in outgoing.findings for finding in each)
        recipient = self._recipient
        self.party.log(
            "guard.input", hidden=dict(hidden), recipient=recipient.name, perimeter=recipient.perimeter
        )
        self.party.ensure_live()
        return with_texts(value, texts, schema=schema)

    def today(self) -> str | None:
        """Returns today's J+n in the subject's record, if the site has opted in and the model is inside."""
        scope, has_counts = self._screen.scope, self.policy.entities["DATE"].action == "alias"
        if self.party.shares_today and self._is_inside and has_counts and scope.subject:
            return scope.table.interval(date.today())
        return None

    def handle(self, token: str) -> str:
        """Returns a token that only has to match, such as a call's id, or its hash if it tells something."""
        return token if self._handles.is_opaque(token) else f"id_{self.party.digest('handle', token)[:24]}"

    def check_handles(self, tokens: Sequence[str]) -> None:
        """Prepares `handle` for all of a conversation's tokens: those of earlier turns were checked then."""
        self._handles.judge_together(tokens, self._earlier_turns)

    def speaker(self, name: str) -> str:
        """Hashes the name of a message's author, since no detector can tell that "jdupont" is a login."""
        return f"participant_{self.party.digest('speaker', name)[:8]}"

    def require_plain_names(self, names: Iterable[str]) -> None:
        """Blocks a tool's name that carries an identifier: under an alias, it could no longer be called."""
        layout = Layout([Fragment(name, "schema") for name in dict.fromkeys(names)])
        if layout.fragments and (found := self._read(layout).residues):
            self._block(f"a tool's name carries 1 {found[0].entity}", "guard.input", "Rename the tool.")

    def check(self, value: Any, what: str = "answer") -> None:
        """Raises BlockedError if an identifier is left, even where the policy would mask it."""
        self._conclude(self._read(Layout(fragments_of(value))), what, may_mask=False)

    def receive(self, value: Value) -> Value:
        """Returns what the model wrote, blocked or masked as the policy says. It is still pseudonymised."""
        layout = Layout(fragments_of(value))
        inspection = self._read(layout)
        self._conclude(inspection, "answer", may_mask=True)
        spans = zip(layout.fragments, layout.spans, strict=True)
        texts = [
            masked(fragment.text, start, inspection.residues, self.policy.mask)
            for fragment, (start, _) in spans
        ]
        return with_texts(value, texts)

    def stream(self) -> StreamFilter:
        """Does as `receive` for a text that comes in pieces. Each piece it releases can be restored."""
        return StreamFilter(self._screen, self._read, self._judge, self._conclude)

    def restore(self, value: Value, *, inside_json: bool = False) -> Value:
        """Puts real values back if the caller asked to re-identify, and otherwise changes nothing.
        `inside_json` is for a piece of a JSON text, where a value's quotes must be escaped."""
        return value if self._reason is None else self._restore(value, None, inside_json)

    def tool_arguments(self, tool: str, arguments: Value, *, through_caller: bool = True) -> Value:
        """Puts real values back for a tool that the policy lists, and for no other.

        A caller who runs the tool reads its arguments, and so must be one who may re-identify.
        """
        if tool not in self.policy.guard.real_value_tools:
            return arguments
        if through_caller and not self.party.may_reidentify:
            raise PermissionDeniedError(
                f'The tool "{tool}" takes real values, and this caller lacks the "reidentify" permission. '
                "Use a caller that has it, or let ParaventMiddleware run the tool."
            )
        return self._restore(arguments, tool, inside_json=False)

    def note(self, value: Any) -> str | None:
        """Seals the mapping of those aliases of `value` that were sent, for a later request."""
        names = self._aliases_in(Layout(fragments_of(value)).text)
        found = {name: known for name, known in self._values().items() if name in names}
        # The record keeps its own values, and may have to forget one.
        kept = {name: known if is_keyed(name) else Known(known.entity, "") for name, known in found.items()}
        return self.party.seal(kept) if kept else None

    def resume(self, note: object, *, sent: bool = False) -> None:
        """Takes up a `note`. With `sent`, its aliases count as part of this request's input."""
        mapping = self.party.unseal(note)
        kept = {name: known for name, known in mapping.items() if is_keyed(name)}
        self._mapping |= kept
        self._screen.learn([known for known in kept.values() if self._screen.is_direct(known)])
        self._sent |= mapping.keys() if sent else set()
        self._restorable = None

    @property
    def _is_inside(self) -> bool:
        return self._recipient.perimeter == "inside"

    def _earlier_turns(self) -> FindingCache:
        scope = self._screen.scope
        identity = scope.subject and [*vars(scope.subject).values()]
        declared = [(known.entity, known.value) for known in scope.declared]
        terms = [self.policy.hash, identity, declared, bool(scope.table.cleared.hashes)]
        return self.party.earlier_turns(json.dumps(terms, default=str))

    def _admit(self, findings: Sequence[Finding], indexed: bool) -> None:
        refuses = self._recipient.identifiers == "block" and not indexed
        if refused := [finding for finding in findings if refuses or finding.action == "block"]:
            found = Verdict([Residue(f.start, f.end, f.entity, certain=False) for f in refused])
            self._block(f"the prompt carries {found.describe()}", "guard.input", "Remove it.")

    def _read(self, layout: Layout) -> Inspection:
        with self._auditing_failures():
            return self._screen.read(layout)

    @contextmanager
    def _auditing_failures(self) -> Iterator[None]:
        try:
            yield
        except DetectionError as error:
            self.party.log("guard.blocked", reason=str(error))
            raise

    def _judge(self, residues: Sequence[Residue], what: str = "answer", may_mask: bool = True) -> None:
        refused = any(self.policy.entities[residue.entity].action == "block" for residue in residues)
        if residues and (refused or not may_mask or self.policy.guard.output == "block"):
            self._block(f"the {what} carries {Verdict(residues).describe()}", "guard.output")
        self.party.ensure_live()

    def _conclude(self, inspection: Inspection, what: str = "answer", may_mask: bool = True) -> None:
        self._judge(inspection.residues, what, may_mask)
        hidden = Counter(residue.entity for residue in inspection.residues)
        self.party.log("guard.output", masked=dict(hidden), passed=dict(inspection.passed))

    def _block(self, cause: str, rule: str, remedy: str = "") -> NoReturn:
        message = f'Blocked: {cause}; policy "{self.policy.name}", rule {rule}. {remedy}'.rstrip()
        self.party.log("guard.blocked", reason=message)
        raise BlockedError(message, code=_CODES[rule])

    def _aliases_in(self, text: str) -> set[str]:
        return {alias.name for alias in find_aliases(text, self._screen.pseudonymiser.labels)}

    def _values(self) -> dict[str, Known]:
        if self._restorable is None:
            sent, self._unnoted = readable("\n\n".join(self._unnoted)), []
            self._sent |= self._aliases_in(sent)
            self._day_counts.note(sent)
            mapping = self._screen.scope.table.restorable() | self._mapping if self.policy.reversible else {}
            self._restorable = {name: known for name, known in mapping.items() if name in self._sent}
        return self._restorable

    def _restore(self, value: Value, tool: str | None, inside_json: bool) -> Value:
        values, used = self._values(), set()

        def real(name: str) -> str | None:
            if name not in values:
                return None
            used.add((tool, name))
            written = values[name].value
            return json.dumps(written, ensure_ascii=False)[1:-1] if inside_json else written

        def restored_text(text: str) -> str:
            text = self._day_counts.as_aliases(text, values.__contains__)
            return replace_aliases(text, self._screen.pseudonymiser.labels, real)

        if inside_json:
            restored: Any = restored_text(str(value))
        else:
            restored = map_texts(value, lambda fragment: restored_text(fragment.text))
        if new := used - self._audited:
            purpose = {"tool": tool} if tool else {"reason": self._reason}
            self.party.log("reidentify", aliases=sorted(name for _, name in new), **purpose)
            self._audited |= new
        if used:
            self.party.ensure_live()
        return cast(Value, restored)
