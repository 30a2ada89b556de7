"""Pseudonymising text without a store."""

import hmac
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from paravent.finding import Finding, Known
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.policies.schema import Policy
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.report import document_report
from paravent.settings import Settings
from paravent.subject import Subject, as_subject
from paravent.transform.aliases import AliasTable


@dataclass(frozen=True)
class Result:
    """Holds pseudonymised text, which is still personal data. Whether it is anonymous is for a DPO to say."""

    text: str = field(repr=False)
    findings: list[Finding]
    report: dict[str, Any]


class Anonymizer:
    """Stores nothing and remembers nothing between calls, so its aliases cannot be restored."""

    def __init__(self, policy: Policy | str | PathLike[str] | None = None) -> None:
        settings = Settings.load()
        self.policy = Policy.load(policy or settings.policy)
        self._pseudonymiser = Pseudonymiser(self.policy, settings)

    def anonymize(self, text: str, subject: Subject | str | None = None) -> Result:
        """Raises BlockedError if the verifier is certain that an identifier is left."""
        return next(self.anonymize_many([text], subject))

    def anonymize_many(self, texts: Iterable[str], subject: Subject | str | None = None) -> Iterator[Result]:
        """Gives one person one alias across all the texts."""
        scope = passing_scope(None if subject is None else as_subject(subject))
        for text in texts:
            yield anonymize_in(scope, text, self._pseudonymiser)


def passing_scope(subject: Subject | None = None, declared: Sequence[Known] = ()) -> Scope:
    """Gives aliases under a key that is never written down."""
    key = secrets.token_bytes(32)

    def digest(purpose: str, value: str) -> str:
        return hmac.digest(key, f"{purpose} {value}".encode(errors="surrogatepass"), "sha256").hex()

    return Scope(AliasTable(digest), subject, declared)


def anonymize_in(scope: Scope, text: str, pseudonymiser: Pseudonymiser) -> Result:
    require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
    draft = pseudonymiser.settle(text, pseudonymiser.find(text, scope), scope)
    return Result(draft.text, list(draft.findings), document_report(draft, pseudonymiser))
