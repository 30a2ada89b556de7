"""Assessing the risk for a recipient, and signing the assessment off."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from paravent.errors import InputError
from paravent.services.ask.recipients import recipient_named
from paravent.services.context import Context, require_whole_store
from paravent.services.risk.measure import basis, measure
from paravent.services.risk.rare_cases import send_to_review
from paravent.services.risk.release import ASSESSED, SIGNED_OFF, index_digest, standing
from paravent.store import verify_audit

MAX_VALID_DAYS = 366
_MAX_NAME = 200


@dataclass(frozen=True)
class Assessment:
    """`figures` is what the audit log keeps. `exposed` has subject ids by test, and is kept nowhere."""

    verdict: str
    figures: dict[str, Any] = field(repr=False)
    exposed: dict[str, list[str]] = field(repr=False)
    sent_to_review: int = 0


def assess(
    context: Context,
    recipient: str | None = None,
    *,
    outside: Path | None = None,
    rare_diseases: Path | None = None,
    k: int = 5,
    valid_days: int = 180,
    review: bool = False,
) -> Assessment:
    """Assesses the index. With the "reidentify" permission, the vectors of clear text are measured too."""
    require_whole_store(context.caller, "audit", "cohort", *["review"] * review)
    if recipient is not None:
        recipient_named(context.policy, recipient)
    if k < 2 or not 1 <= valid_days <= MAX_VALID_DAYS:
        raise InputError(f"k must be 2 or more, and an assessment is valid for 1 to {MAX_VALID_DAYS} days.")
    given = {"outside": outside, "rare_diseases": rare_diseases}
    paths = {name: file.resolve() for name, file in given.items() if file is not None}
    files = {name: str(path) for name, path in paths.items()}
    # Hashed before they are read: a file that changes in between voids the assessment.
    rests_on = basis(context, "", files)
    measured = measure(context, k, **paths)
    today = datetime.now(UTC).replace(microsecond=0)
    figures = {
        "format": 1,
        "id": secrets.token_hex(8),
        "recipient": recipient,
        "date": today.isoformat(),
        "expires": (today + timedelta(days=valid_days)).isoformat(),
        "basis": rests_on | {"index": measured.index},
        **measured.figures,
    }
    context.log(ASSESSED, **figures, files=files)
    exposed = {
        test: sorted(record.subject.id for record in records if record.subject)
        for test, records in measured.exposed.items()
    }
    return Assessment(
        figures["verdict"], figures, exposed, send_to_review(context, measured) if review else 0
    )


def sign_off(context: Context, recipient: str, by: str) -> str:
    """Signs off the recipient's last assessment, which must pass and still hold. Returns its id."""
    require_whole_store(context.caller, "audit", "cohort")
    name = " ".join(by.split())
    if not any(map(str.isalpha, name)) or len(name) > _MAX_NAME:
        raise InputError(f"A sign-off needs the name of who gives it, in {_MAX_NAME} characters at most.")
    verify_audit(context.store)
    found = standing(context, recipient, index_digest(context))
    found.require_clear("not_signed")
    assessment_id: str = (found.assessment or {})["id"]
    today = datetime.now(UTC).isoformat(timespec="seconds")
    context.log(SIGNED_OFF, assessment=assessment_id, recipient=recipient, by=name, date=today)
    return assessment_id
