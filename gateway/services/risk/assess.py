"""Assessing the risk for a recipient, and signing the assessment off."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from paravent.connectors.sources.source import Source
from paravent.errors import BlockedError, InputError
from paravent.limits import require_text
from paravent.services.ask.recipients import recipient_named
from paravent.services.context import Context, require_whole_store
from paravent.services.reasons import require_reason
from paravent.services.risk.history import ASSESSED, FORMAT, SIGNED_OFF, AssessmentLog, shown
from paravent.services.risk.measure import basis, measure, record_reader
from paravent.services.risk.rare_cases import send_to_review
from paravent.services.risk.release import FAILURES, GENERALISED, index_digest, standing
from paravent.store import verify_audit

MAX_VALID_DAYS = 366
_MAX_NAME = 200
_MAX_STATEMENT = 5000


@dataclass(frozen=True)
class Assessment:
    """`figures` is what the audit log keeps. `exposed` has subject ids by test, and is kept nowhere."""

    verdict: str
    figures: dict[str, Any] = field(repr=False)
    exposed: dict[str, list[str]] = field(repr=False)
    sent_to_review: int = 0
    standing_failures: Sequence[str] = ()  # The ids of those that block the recipient's export.

    def summary(self) -> dict[str, Any]:
        """Returns the assessment as `list_assessments` shows it."""
        return shown(self.figures)


@dataclass(frozen=True)
class SignOff:
    """`blank` names what was signed without being stated, and `overridden` the failures set aside."""

    assessment: str
    blank: list[str]
    overridden: list[str]


def assess(
    context: Context,
    recipient: str | None = None,
    *,
    outside: Path | Source | None = None,
    rare_diseases: Path | Source | None = None,
    k: int = 5,
    valid_days: int = 180,
    review: bool = False,
    generalise: bool = False,
) -> Assessment:
    """Assesses a recipient's export, or else the index. `generalise` coarsens an export that fails.

    With the "reidentify" permission, the vectors of clear text are measured too."""
    require_whole_store(context.caller, "audit", "cohort", *["review"] * review)
    perimeter = recipient_named(context.policy, recipient).perimeter if recipient is not None else None
    if generalise and perimeter != "outside":
        raise InputError("Only an export that leaves the perimeter is generalised. Name its recipient.")
    if k < 2 or not 1 <= valid_days <= MAX_VALID_DAYS:
        raise InputError(f"k must be 2 or more, and an assessment is valid for 1 to {MAX_VALID_DAYS} days.")
    given = {"outside": outside, "rare_diseases": rare_diseases}
    files = {name: str(file.resolve()) for name, file in given.items() if isinstance(file, Path)}
    # Hashed before they are read: a file that changes in between voids the assessment.
    rests_on = basis(context, "", files)
    reader = record_reader(context, outside, rare_diseases)
    measured = measure(context, k, reader, for_export=recipient is not None, generalising=generalise)

    table = reader.table
    contents = {
        "outside": table and table.digest,
        "rare_diseases": rare_diseases and hashlib.sha256(Source.of(rare_diseases).read()).hexdigest(),
    }
    keyed = context.store.reference().digest  # The table is about people.
    inputs = {name: keyed("assessed file", digest) for name, digest in contents.items() if digest}
    unquoted = measured.figures["tests"]["linkage"]["unquoted_columns"]
    titles = [title for number, title in table.titles.items() if number not in unquoted] if table else []
    today = datetime.now(UTC).replace(microsecond=0)
    figures = {
        "format": FORMAT,
        "id": secrets.token_hex(8),
        "recipient": recipient,
        "date": today.isoformat(),
        "expires": (today + timedelta(days=valid_days)).isoformat(),
        "basis": rests_on | {"index": measured.index},
        "text": measured.text,
        "inputs": inputs,
        # Kinds and not titles: a table with no header has someone's data there.
        "table": table
        and {
            "fingerprint": inputs["outside"][:12],
            "rows": table.rows,
            "people": table.people,
            "columns": table.columns,
        },
        "compared": sorted(keyed("assessed column", title)[:12] for title in titles),
        **measured.figures,
    }
    for record, edits in measured.edits.items():  # Under the subject's key, so an erasure destroys them.
        context.log(GENERALISED, record, assessment=figures["id"], recipient=recipient, edits=edits)
    context.log(ASSESSED, **figures, files=files)
    exposed = {
        test: sorted(record.subject.id for record in records if record.subject)
        for test, records in measured.exposed.items()
    }
    held = send_to_review(context, measured) if review else 0
    failures = AssessmentLog(context).standing_failures(recipient) if recipient else []
    return Assessment(figures["verdict"], figures, exposed, held, [each["id"] for each in failures])


def list_assessments(context: Context) -> dict[str, Any]:
    """Lists every assessment, newest first, and what stands in the way of each recipient's export."""
    require_whole_store(context.caller, "audit", "cohort")
    verify_audit(context.store)
    index, recipients = index_digest(context), []
    for name, rule in context.policy.recipients.items():
        found, is_gated = standing(context, name, index), rule.perimeter == "outside"
        recipients.append(
            {
                "name": name,
                "perimeter": rule.perimeter,
                "may_receive": rule.may_receive,
                "assessment": found.assessment and found.assessment["id"],
                "obstacles": found.obstacles if is_gated else [],
                "may_override": is_gated and found.may_override,
            }
        )
    return {"assessments": AssessmentLog(context).listed(), "recipients": recipients}


def sign_off(
    context: Context,
    recipient: str,
    by: str,
    *,
    purpose: str | None = None,
    means: str | None = None,
    override: str | None = None,
    assessment: str | None = None,
) -> SignOff:
    """Signs off the recipient's last assessment, which must still hold, and be `assessment` if one is named.

    Failures that stand refuse it, unless `override` gives the reason to set them aside."""
    require_whole_store(context.caller, "audit", "cohort")
    name = " ".join(by.split())
    if not any(map(str.isalpha, name)) or len(name) > _MAX_NAME:
        raise InputError(f"A sign-off needs the name of who gives it, in {_MAX_NAME} characters at most.")
    stated = {"purpose": (purpose or "").strip() or None, "means": (means or "").strip() or None}
    for what, statement in stated.items():
        require_text(statement or "", _MAX_STATEMENT, what)
    reason = None if override is None else require_reason(override)
    verify_audit(context.store)
    found = standing(context, recipient, index_digest(context))
    found.require_clear("not_signed", *(FAILURES if reason else ()))
    assert found.assessment
    signed: str = found.assessment["id"]
    if assessment not in (None, signed):
        raise BlockedError(
            "Blocked: that is not the recipient's last assessment. Read the last one, and sign it.",
            code="assessment_superseded",
        )
    if reason and not found.failures:
        raise InputError("No failure stands. Sign off without an override.", code="nothing_to_override")
    if reason and not found.may_override:
        raise BlockedError(
            "Blocked: no reason overrides a direct identifier, or a test that could not conclude. Mend that, "
            "and assess again.",
            code="not_overridable",
        )
    overridden = [each["id"] for each in found.failures]
    earlier = (found.sign_off or {}).get("override")  # Signing again must not hide an override.
    context.log(
        SIGNED_OFF,
        None,
        assessment=signed,
        recipient=recipient,
        by=name,
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        override=reason or earlier,
        overridden=overridden,
        **stated,
    )
    return SignOff(signed, [what for what, statement in stated.items() if not statement], overridden)
