"""The operator's signed attestation of an erasure. docs/erasure.md describes each field."""

import hmac
import json
import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from paravent.audit.log import Checkpoint
from paravent.audit.signing import PublicKey, Signer, canonical
from paravent.errors import InputError, IntegrityError

Scope = Literal["subject", "document", "mentions", "way_back", "old_keys"]
_NOT_A_RECEIPT = "This is not a Paravent receipt of format 1, or it was altered. Ask for the original file."


class Statement(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: Literal[1]
    id: str
    scope: Scope
    store: str
    tag: str | None
    subject_commitment: str | None
    operator: str
    reason: str
    requested_at: str
    erased_at: str
    backups_unreadable_at: str | None
    key_epoch: int
    destroyed: dict[str, int]
    mentions: dict[str, int]
    checked: list[str]
    kept: list[str]
    outside_reach: list[str]
    audit_sequence: int
    audit_hash: str
    signing_key: str


@dataclass(frozen=True)
class Receipt:
    """`salt` is for the requester alone: with it, and only with it, the receipt can be tied to an id."""

    statement: Statement
    signature: str
    salt: str | None = field(default=None, repr=False, compare=False)

    @classmethod
    def issue(cls, facts: dict[str, Any], signer: Signer, subject_id: str | None = None) -> "Receipt":
        salt = secrets.token_hex(16) if subject_id else None
        commitment = _commitment(salt, subject_id) if salt and subject_id else None
        statement = Statement(format=1, subject_commitment=commitment, signing_key=signer.public.id, **facts)
        return cls(statement, signer.sign("receipt", canonical(statement.model_dump())).hex(), salt)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Receipt":
        """Reading checks the shape alone. Call `verify`."""
        try:
            fields = json.loads(text, object_pairs_hook=_without_repeats)
            signature = bytes.fromhex(fields.pop("signature")).hex()
            return cls(Statement.model_validate(fields), signature)
        except (ValidationError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise IntegrityError(_NOT_A_RECEIPT) from None

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.statement.audit_sequence, self.statement.audit_hash)

    def to_dict(self) -> dict[str, Any]:
        return self.statement.model_dump() | {"signature": self.signature}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def to_html(self) -> str:
        """A printable page in French and English. Only the JSON can be verified."""
        from paravent.audit.page import render

        return render(self.to_dict())

    def verify(self, public_key: str | bytes, subject: str | None = None, salt: str | None = None) -> None:
        """Raises unless this key signed it. Get the key from the operator, never along with the receipt."""
        key = PublicKey(public_key)
        if key.id != self.statement.signing_key:
            raise IntegrityError("The receipt was signed with another key than this one. Do not trust it.")
        message, signature = canonical(self.statement.model_dump()), bytes.fromhex(self.signature)
        key.verify("receipt", message, signature, "The receipt was altered after signing. Do not trust it.")
        if subject is not None:
            self._verify_subject(subject, salt or self.salt)

    def _verify_subject(self, subject_id: str, salt: str | None) -> None:
        if not salt:
            raise InputError("Checking whom a receipt is about takes the salt that was issued with it.")
        if _commitment(salt.strip(), subject_id.strip()) != self.statement.subject_commitment:
            raise IntegrityError("The receipt is genuine, but not about this subject, or not with this salt.")


def _commitment(salt: str, subject_id: str) -> str:
    return hmac.digest(canonical(salt), canonical(subject_id), "sha256").hex()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader would see the first of two fields of one name, and the signature would cover the second.
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("repeated field")
    return fields
