"""Legal holds. A record may have several, and nothing of it is erased until the last is released."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import Row

from paravent.audit.signing import now
from paravent.errors import LegalHoldError
from paravent.store.cipher import Key, new_id

_KIND = "legal holds"


@dataclass(frozen=True)
class Hold:
    """A refusal quotes the reason, and errors end up in logs: it must not name the subject."""

    operator: str
    reason: str
    id: str = field(default_factory=lambda: new_id()[:8])
    time: str = field(default_factory=now)


def open_holds(key: Key, row: Row[Any]) -> list[Hold]:
    """Oldest first."""
    return [Hold(**hold) for hold in key.open_json(_KIND, row.legal_hold)] if row.legal_hold else []


def seal_holds(key: Key, holds: list[Hold]) -> str | None:
    """As the ledger keeps them."""
    return key.seal_json(_KIND, [asdict(hold) for hold in holds]).hex() if holds else None


def require_no_hold(holds: list[Hold]) -> None:
    if holds:
        first, more = holds[0], f" It is one of {len(holds)} holds." * (len(holds) > 1)
        raise LegalHoldError(
            f"A legal hold placed by {first.operator} on {first.time[:10]} forbids this erasure: "
            f"{first.reason}.{more} Lift it with `paravent hold release`."
        )
