"""API keys: making, listing, revoking and recognising them."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from paravent.caller import PERMISSIONS, Caller
from paravent.errors import InputError, NotFoundError
from paravent.services.context import Context
from paravent.services.subjects.enrolment import enrol
from paravent.store import Credentials, StoredApiKey
from paravent.subject import Subject

PREFIX = "pvk_"
MAX_SUBJECTS = 1000

_KEY = re.compile(rf"{PREFIX}(?P<id>[0-9a-f]{{12}})_[0-9a-f]{{64}}")
_MAX_NAME_CHARACTERS = 100


@dataclass(frozen=True)
class ApiKey:
    id: str
    name: str
    permissions: list[str]
    subjects: list[str] | None = field(repr=False)  # None is every subject. With units, those besides theirs.
    created_at: str
    expires_at: str | None
    units: list[str] | None = None


def create_key(
    context: Context,
    name: str,
    permissions: Collection[str],
    subjects: Collection[str] | None = None,
    days: int | None = None,
    units: Collection[str] | None = None,
) -> str:
    """Returns a new key, which is kept only as a hash. Subjects not yet known get an empty record."""
    key = _create(context, Caller(name, permissions, subjects, units), days, only_first=False)
    assert key
    return key


def create_first_key(context: Context) -> str | None:
    """Returns None if this store has ever had a key: revoking the last one must not hand out another."""
    return _create(context, Caller("administrator", PERMISSIONS), None, only_first=True)


def list_keys(context: Context) -> list[ApiKey]:
    keys = [_described(context, *entry) for entry in Credentials(context.store).unrevoked().items()]
    return sorted(keys, key=lambda key: (key.created_at, key.id))


def revoke_key(context: Context, key_id: str) -> None:
    credentials = Credentials(context.store)
    if not key_id.isascii() or not (content := credentials.get(key_id)):
        raise NotFoundError("No key in force has this id. `paravent key list` shows them.")
    credentials.revoke(key_id)
    context.log("key.revoke", key=key_id, name=content["name"])


def recognise(context: Context, key: str) -> ApiKey | None:
    """Looks the key up in the store each time, so that a revocation holds from the next request."""
    match = _KEY.fullmatch(key)
    content = _in_force(context, match["id"]) if match else None
    if match and content and hmac.compare_digest(content["hash"], _hash(key)):
        return _described(context, match["id"], content)
    return None


def is_in_force(context: Context, key_id: str) -> bool:
    return _in_force(context, key_id) is not None


def _in_force(context: Context, key_id: str) -> StoredApiKey | None:
    content = Credentials(context.store).get(key_id)
    end = content["expires_at"] if content else None
    return None if end and datetime.fromisoformat(end) <= datetime.now(UTC) else content


def _create(context: Context, holder: Caller, days: int | None, *, only_first: bool) -> str | None:
    if len(holder.name) > _MAX_NAME_CHARACTERS or not holder.name.isprintable():
        raise InputError(f"A key's name is one line of {_MAX_NAME_CHARACTERS} characters at most.")
    key_id, now = secrets.token_hex(6), datetime.now(UTC).replace(microsecond=0)
    key = f"{PREFIX}{key_id}_{secrets.token_hex(32)}"
    content: StoredApiKey = {
        "format": 1,
        "hash": _hash(key),
        "name": holder.name,
        "permissions": sorted(holder.permissions),
        "tags": None if holder.subjects is None else _tags(context, holder.subjects),
        "created_at": now.isoformat(),
        "expires_at": None if days is None else (now + timedelta(days)).isoformat(),
    }
    if holder.units is not None:
        content["units"] = sorted(holder.units)
    if not Credentials(context.store).add(key_id, content, only_first=only_first):
        return None
    context.log("key.create", key=key_id, name=holder.name, permissions=content["permissions"])
    return key


def _tags(context: Context, subject_ids: Collection[str]) -> list[str]:
    """Returns tags, which are random: the key keeps no trace of an erased subject, nor right over the id."""
    if len(subject_ids) > MAX_SUBJECTS:
        raise InputError(f"A key lists {MAX_SUBJECTS:,} subjects at most. Make several keys.")
    subjects = [Subject(subject_id) for subject_id in subject_ids]
    return sorted({enrol(context, subject).tag for subject in subjects})


def _described(context: Context, key_id: str, content: StoredApiKey) -> ApiKey:
    subjects = None
    if content["tags"] is not None:
        records = context.store.records_tagged(content["tags"])
        # A duplicate's key does not follow it: the record that was kept holds more than it was given.
        subjects = sorted(record.identity.id for record in records if not record.merged_into)
    return ApiKey(
        key_id,
        content["name"],
        content["permissions"],
        subjects,
        content["created_at"],
        content["expires_at"],
        content.get("units"),
    )


def _hash(key: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
