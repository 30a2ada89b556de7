"""The operator's signed attestation of an erasure. docs/erasure.md describes each field."""

import hmac
import json
import secrets
from dataclasses import asdict, field, replace
from typing import Any, Literal

from pydantic import ConfigDict, InstanceOf
from pydantic.dataclasses import dataclass

from paravent.audit.log import Checkpoint
from paravent.audit.notice import Notice
from paravent.audit.signing import PublicKey, Signer, canonical
from paravent.errors import InputError, IntegrityError

_FORMAT = 2
_SINCE_FORMAT_2 = ("controller", "received_on")


@dataclass(frozen=True, config=ConfigDict(extra="forbid", strict=True, hide_input_in_errors=True))
class Receipt:
    """Attests an erasure. Its attributes are the fields of its JSON, and two that are stored nowhere.

    `salt` is for the requester alone: with it, and only with it, the receipt can be tied to an id. `notices`
    are for the recipients (art. 19), and come with the erasure itself, not with a receipt issued again."""

    format: int
    id: str
    scope: Literal["subject", "document", "mentions", "way_back", "old_keys"]
    store: str
    tag: str | None
    subject_commitment: str | None
    operator: str
    reason: str
    requested_at: str
    erased_at: str
    backups_unreadable_at: str | None
    void: bool
    key_epoch: int
    destroyed: dict[str, int]
    mentions: dict[str, int]
    checked: list[str]
    kept: list[str]
    outside_reach: list[str]
    audit_sequence: int
    audit_hash: str
    signing_key: str
    signature: str
    controller: str | None = None
    received_on: str | None = None
    salt: str | None = field(default=None, repr=False, compare=False)
    notices: tuple[InstanceOf[Notice], ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Receipt":
        """Reads a receipt, and checks its shape alone. Call `verify`."""
        try:
            fields = json.loads(text, object_pairs_hook=_without_repeats)
            if fields["format"] > _FORMAT:
                raise IntegrityError("This receipt was written by a later Paravent, or altered. Upgrade it.")
            if any((name in fields) != (fields["format"] == 2) for name in _SINCE_FORMAT_2):
                raise ValueError("not the fields of its format")
            return cls(
                **fields | {"signature": bytes.fromhex(fields["signature"]).hex()}, salt=None, notices=()
            )
        except (ValueError, LookupError, TypeError, RecursionError):
            raise IntegrityError(
                "This is not a Paravent receipt, or it was altered. Ask for the original file."
            ) from None

    def to_dict(self) -> dict[str, Any]:
        absent = [name for name in _SINCE_FORMAT_2 if self.format == 1 and getattr(self, name) is None]
        return {
            name: value for name, value in asdict(self).items() if name not in ("salt", "notices", *absent)
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def to_html(self) -> str:
        """Renders a printable page in French and English. Only the JSON can be verified."""
        from paravent.audit.page import render

        return render("receipt.html", receipt=self)

    def verify(self, public_key: str | bytes, subject: str | None = None, salt: str | None = None) -> None:
        """Raises unless this key signed it. Get the key from the operator, never along with the receipt."""
        key = PublicKey(public_key)
        if key.id != self.signing_key:
            raise IntegrityError("The receipt was signed with another key than this one. Do not trust it.")
        altered = "The receipt was altered after signing. Do not trust it."
        key.verify("receipt", _signed_part(self), bytes.fromhex(self.signature), altered)
        if self.void:
            raise IntegrityError(
                f"The receipt {self.id} is void: the store was since restored without its erasure ledger. "
                "Ask for the erasure to be done again."
            )
        if subject is not None:
            self._verify_subject(subject, salt or self.salt)

    def _verify_subject(self, subject_id: str, salt: str | None) -> None:
        if not salt:
            raise InputError("Checking whom a receipt is about takes the salt that was issued with it.")
        if _commitment(salt.strip(), subject_id.strip()) != self.subject_commitment:
            raise IntegrityError("The receipt is genuine, but not about this subject, or not with this salt.")


def sign_receipt(facts: dict[str, Any], signer: Signer, subject_id: str | None = None) -> Receipt:
    salt = secrets.token_hex(16) if subject_id else None
    unsigned = Receipt(
        # The oldest that will do, since an auditor may verify it with an earlier Paravent.
        format=2 if any(map(facts.get, _SINCE_FORMAT_2)) else 1,
        subject_commitment=_commitment(salt, subject_id) if salt and subject_id else None,
        signing_key=signer.public.id,
        signature="",
        salt=salt,
        **facts,
    )
    return replace(unsigned, signature=signer.sign("receipt", _signed_part(unsigned)).hex())


def checkpoint_of(receipt: Receipt) -> Checkpoint:
    return Checkpoint(receipt.audit_sequence, receipt.audit_hash)


def _signed_part(receipt: Receipt) -> bytes:
    return canonical({name: value for name, value in receipt.to_dict().items() if name != "signature"})


def _commitment(salt: str, subject_id: str) -> str:
    return hmac.digest(canonical(salt), canonical(subject_id), "sha256").hex()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader would see the first of two fields of one name, and the signature would cover the second.
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("repeated field")
    return fields
