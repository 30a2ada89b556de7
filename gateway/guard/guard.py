"""One request to a model, from the prompt to the answer."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Protocol, TypeVar

from paravent.alias_format import find_aliases
from paravent.errors import BlockedError, DetectionError, PermissionDeniedError
from paravent.finding import Finding, Known
from paravent.guard.aliases import is_keyed
from paravent.guard.pieces import Page, Piece, map_texts, pieces_of, with_texts
from paravent.guard.screen import Reading, Screen, masked
from paravent.guard.stream import StreamFilter
from paravent.policies.schema import Recipient
from paravent.transform.restore import replace_aliases
from paravent.verify.verdict import Residue, Verdict

Value = TypeVar("Value")  # A text, or any nesting of JSON.

_HANDLE = re.compile(r"[A-Za-z0-9_.:|+/=-]*")


class Party(Protocol):
    """Whose request this is, as the store knows them."""

    @property
    def may_reidentify(self) -> bool: ...

    def log(self, action: str, **details: Any) -> None: ...

    def ensure_live(self) -> None: ...

    def digest(self, purpose: str, value: str) -> str: ...

    def seal(self, way_back: Mapping[str, Known]) -> str: ...

    def unseal(self, note: object) -> dict[str, Known]: ...


class Guard:
    """It serves one request and is not thread-safe. Its methods run models: keep them off an event loop.

    With a `reason`, the caller has asked to re-identify and may. `way_back` has other records' aliases.
    """

    def __init__(
        self,
        screen: Screen,
        party: Party,
        recipient: Recipient,
        reason: str | None = None,
        way_back: Mapping[str, Known] | None = None,
    ) -> None:
        self.party = party
        self.policy = screen.policy
        self._screen = screen
        self._recipient = recipient
        self._reason = reason
        self._way_back = dict(way_back or {})
        self._sent: set[str] = set()
        self._restorable: dict[str, Known] | None = None
        self._audited: set[tuple[str | None, str]] = set()
        self._handles: dict[str, str] = {}
        if not recipient.may_receive:
            self._block(
                "the model is outside the perimeter",
                "recipients",
                "List it there with perimeter: inside, or allow_pseudonymised: true.",
            )

    def send(self, value: Value, *, schema: bool = False, indexed: bool = False) -> Value:
        """`value` as the model may receive it. Pass a whole conversation at once, oldest turn first.

        `schema` is for tool definitions and options, whose keys say nothing about their values.
        `indexed` is for the store's own passages, which are not the caller's fault and never block.
        """
        # 1. Detect, and hide or refuse.
        page = Page(pieces_of(value, schema=schema))
        findings = self._find(page)
        page = self._hide(page, findings, indexed)
        # 2. Verify what will really be sent. A doubt is hidden too; a certainty shows that detection failed.
        verdict = self._screen.verify(page.text)
        if verdict.level == "review":
            doubts = [(residue.start, residue.end, residue.entity) for residue in verdict.residues]
            hidden = self._screen.pseudonymiser.also_hiding([], doubts, page.text, "verifier")
            page, findings = self._hide(page, hidden, indexed), [*findings, *hidden]
            verdict = self._screen.verify(page.text)
        if verdict.residues:
            self._block(f"the prompt still carries {verdict.describe()}", "guard.input", "Remove it.")
        # 3. Note the aliases: no other will be restored.
        self._sent |= self._aliases_in(page.text)
        self._restorable = None
        self.party.log("guard.input", hidden=dict(Counter(finding.entity for finding in findings)))
        self.party.ensure_live()
        return with_texts(value, [piece.text for piece in page.pieces], schema=schema)

    def handle(self, token: str) -> str:
        """For what only has to match, such as a tool call's id: itself or, if it tells something, a hash."""
        if token not in self._handles:
            words = "id " + re.sub(r"[_.:|-]", " ", token).title()
            is_opaque = _HANDLE.fullmatch(token) and not self._screen.verify(words).residues
            self._handles[token] = token if is_opaque else f"id_{self.party.digest('handle', token)[:24]}"
        return self._handles[token]

    def speaker(self, name: str) -> str:
        """For who wrote a message: always a hash, since no detector can tell that "jdupont" is a login."""
        return f"participant_{self.party.digest('speaker', name)[:8]}"

    def require_plain_names(self, names: Iterable[str]) -> None:
        """For the names of tools: under an alias, a tool could no longer be called."""
        page = Page([Piece(name, "schema") for name in dict.fromkeys(names)])
        if page.pieces and (found := self._read(page).residues):
            self._block(f"a tool's name carries 1 {found[0].entity}", "guard.input", "Rename the tool.")

    def check(self, value: Any, what: str = "answer") -> None:
        """Raises BlockedError if an identifier is left, even where the policy would mask it."""
        self._conclude(self._read(Page(pieces_of(value))), what, may_mask=False)

    def receive(self, value: Value) -> Value:
        """What the model wrote, blocked or masked as the policy says. It is still pseudonymised."""
        page = Page(pieces_of(value))
        reading = self._read(page)
        self._conclude(reading, "answer", may_mask=True)
        spans = zip(page.pieces, page.spans, strict=True)
        texts = [masked(piece.text, start, reading.residues, self.policy.mask) for piece, (start, _) in spans]
        return with_texts(value, texts)

    def stream(self) -> StreamFilter:
        """`receive` for one text that comes in pieces. What it releases can be restored piece by piece."""
        return StreamFilter(self._screen, self._read, self._judge, self._conclude)

    def restore(self, value: Value, *, inside_json: bool = False) -> Value:
        """With real values if the caller asked to re-identify, and otherwise as it is.
        `inside_json` is for a piece of a JSON text, where a value's quotes must be escaped."""
        return value if self._reason is None else self._restore(value, None, inside_json)

    def tool_arguments(self, tool: str, arguments: Value, *, through_caller: bool = True) -> Value:
        """With real values for a tool that the policy lists, and otherwise as they are.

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
        """The way back from those aliases of `value` that were sent, sealed, for a later request."""
        names = self._aliases_in(Page(pieces_of(value)).text)
        found = {name: known for name, known in self._values().items() if name in names}
        # The record keeps its own values, and may have to forget one.
        kept = {name: known if is_keyed(name) else Known(known.entity, "") for name, known in found.items()}
        return self.party.seal(kept) if kept else None

    def resume(self, note: object, *, sent: bool = False) -> None:
        """Take up a `note`. With `sent`, its aliases count as part of this request's input."""
        way_back = self.party.unseal(note)
        kept = {name: known for name, known in way_back.items() if is_keyed(name)}
        self._way_back |= kept
        self._screen.learn([known for known in kept.values() if self._screen.is_direct(known)])
        self._sent |= way_back.keys() if sent else set()
        self._restorable = None

    def _hide(self, page: Page, findings: Sequence[Finding], indexed: bool) -> Page:
        refuses = self._recipient.identifiers == "block" and not indexed
        if refused := [finding for finding in findings if refuses or finding.action == "block"]:
            found = Verdict([Residue(f.start, f.end, f.entity, certain=False) for f in refused])
            self._block(f"the prompt carries {found.describe()}", "guard.input", "Remove it.")
        return self._screen.hide(page, findings) if findings else page

    def _find(self, page: Page) -> list[Finding]:
        with self._auditing_failures():
            return self._screen.find(page)

    def _read(self, page: Page) -> Reading:
        with self._auditing_failures():
            return self._screen.read(page)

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

    def _conclude(self, reading: Reading, what: str = "answer", may_mask: bool = True) -> None:
        self._judge(reading.residues, what, may_mask)
        hidden = Counter(residue.entity for residue in reading.residues)
        self.party.log("guard.output", masked=dict(hidden), passed=dict(reading.passed))

    def _block(self, cause: str, rule: str, remedy: str = "") -> NoReturn:
        message = f'Blocked: {cause}; policy "{self.policy.name}", rule {rule}. {remedy}'.rstrip()
        self.party.log("guard.blocked", reason=message)
        raise BlockedError(message)

    def _aliases_in(self, text: str) -> set[str]:
        return {alias.name for alias in find_aliases(text, self._screen.pseudonymiser.labels)}

    def _values(self) -> dict[str, Known]:
        if self._restorable is None:
            way_back = self._screen.scope.table.way_back() | self._way_back if self.policy.reversible else {}
            self._restorable = {name: known for name, known in way_back.items() if name in self._sent}
        return self._restorable

    def _restore(self, value: Value, tool: str | None, inside_json: bool) -> Value:
        values, used = self._values(), set()

        def real(name: str) -> str | None:
            if name not in values:
                return None
            used.add((tool, name))
            written = values[name].value
            return json.dumps(written, ensure_ascii=False)[1:-1] if inside_json else written

        labels = self._screen.pseudonymiser.labels
        if inside_json:
            restored: Any = replace_aliases(str(value), labels, real)
        else:
            restored = map_texts(value, lambda piece: replace_aliases(piece.text, labels, real))
        if new := used - self._audited:
            purpose = {"tool": tool} if tool else {"reason": self._reason}
            self.party.log("reidentify", aliases=sorted(name for _, name in new), **purpose)
            self._audited |= new
        if used:
            self.party.ensure_live()
        return restored
