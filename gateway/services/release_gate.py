"""The release gate. Assessments and sign-offs are entries of the audit log, where an edit shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from paravent.errors import BlockedError, ConfigurationError
from paravent.evidence.cohort.verdicts import PASS
from paravent.policies.schema import Recipient
from paravent.services.assessment import filled_records
from paravent.services.basis import IndexDigest, basis
from paravent.services.context import Context

ASSESSED, SIGNED_OFF = "risk.assess", "risk.sign_off"

_CHANGES = {
    "policy": "the policy",
    "models": "a model",
    "reference": "the reference set, or a file that it was given,",
    "index": "the content of the index",
}
_OBSTACLES = {
    "not_allowed": "the policy allows it nothing. Set allow_pseudonymised: true, then assess it",
    "not_assessed": "it has no assessment. Run `paravent risk assess --recipient`",
    "fail": "its last assessment failed. Settle the cases that it lists, then assess again",
    "inconclusive": "its last assessment was inconclusive, which is a rejection. Supply what it lacked",
    "expired": "its assessment has expired. Assess again",
    **{
        name: f"its assessment is void, for {what} has changed. Assess again"
        for name, what in _CHANGES.items()
    },
    "not_signed": "nobody has signed its assessment off. Run `paravent risk sign-off`",
}


@dataclass(frozen=True)
class Standing:
    """An export may leave when `obstacles` is empty."""

    name: str
    assessment: dict[str, Any] | None
    sign_off: dict[str, Any] | None
    obstacles: list[str]

    def require_clear(self, *but: str) -> None:
        if left := [obstacle for obstacle in self.obstacles if obstacle not in but]:
            raise BlockedError(f'Blocked for recipient "{self.name}": {_OBSTACLES[left[0]]}.')


def recipient_named(context: Context, name: str) -> Recipient:
    if name not in context.policy.recipients:
        raise ConfigurationError(
            f'Policy "{context.policy.name}" has no recipient "{name}". Add it under recipients.'
        )
    return context.policy.recipients[name]


def index_digest(context: Context) -> str:
    digest = IndexDigest()
    for record, documents in filled_records(context):
        digest.add(record, documents)
    return digest.hex()


def standing(context: Context, name: str, index: str) -> Standing:
    """Only the last assessment counts, so a later failure withdraws an earlier pass. Verify the log first."""
    recipient = recipient_named(context, name)
    assessment = _last(context, ASSESSED, recipient=name)
    sign_off = assessment and _last(context, SIGNED_OFF, assessment=assessment["id"])
    obstacles = [] if recipient.may_receive else ["not_allowed"]
    obstacles += _faults(context, assessment, index) if assessment else ["not_assessed"]
    if assessment and not sign_off:
        obstacles.append("not_signed")
    return Standing(name, assessment, sign_off or None, obstacles)


def _faults(context: Context, assessment: dict[str, Any], index: str) -> Iterator[str]:
    if assessment["verdict"] != PASS:
        yield assessment["verdict"]
    if datetime.now(UTC) >= datetime.fromisoformat(assessment["expires"]):
        yield "expired"
    today = basis(context, index, assessment["files"])
    yield from (part for part in _CHANGES if today[part] != assessment["basis"][part])


def _last(context: Context, action: str, **wanted: str) -> dict[str, Any] | None:
    found = None
    for entry in context.store.logged(action):
        if wanted.items() <= entry["details"].items():
            found = entry["details"]
    return found
