"""Settings, from arguments, then PARAVENT_* variables, then a TOML file."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from paravent.errors import ConfigurationError
from paravent.validation import describe

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEFAULT_FILE = Path("paravent.toml")


class Grant(BaseModel):
    """Says what the members of a group may do, and in which care units. The unit "*" is every subject."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    permissions: tuple[str, ...] = ()
    units: tuple[str, ...] = ()


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    data: Path = Path("data")
    policy: str = "hds"
    embedder: str = DEFAULT_EMBEDDER
    site_authority: str = ""  # Who assigns the site's patient numbers. Commas part its several names.
    emergency_minutes: int = Field(default=60, gt=0, le=7 * 24 * 60)  # How long an emergency access lasts.

    # Printed on receipts, on notices to recipients and on answers to access requests.
    controller: str = ""  # The name and address of the data controller.
    dpo_contact: str = ""
    processing_purposes: str = ""  # With their legal basis.

    master_key_file: Path | None = None  # By default "<data>.key", beside the folder.
    vault_url: str | None = None
    vault_token: SecretStr | None = None
    vault_mount: str = "transit"
    vault_key: str = "paravent"
    database_url: SecretStr | None = None
    ledger_file: Path | None = None  # By default "<data>/erasures.log".
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_collection: str = "paravent"
    ca_file: Path | None = None  # A private authority for Vault, Qdrant, the LLM and the OIDC issuer.

    llm_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout: float = Field(default=120, gt=0)
    llm_max_tokens: int = Field(default=1024, gt=0)
    prompt_budget: int = Field(default=12_000, ge=500)  # The most characters of record in a prompt.
    chat_reason: str | None = None  # Under which paravent-record restores real values, for those who may.
    send_today: bool = False  # Tells a model inside the perimeter today's J+n.
    vocabulary: tuple[Path, ...] = ()  # A site's own lists of clinical words.

    requests_per_minute: int = Field(default=1200, gt=0)  # For each credential of the server.
    request_timeout: float = Field(default=20, gt=0)  # How long a request waits for the store, in all.
    session_idle_minutes: float = Field(default=15, gt=0)
    session_hours: float = Field(default=12, gt=0)
    public_url: str | None = None  # The server's address, as browsers know it.

    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    oidc_discovery_url: str | None = None
    oidc_proxy: SecretStr | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: str = "openid profile"
    oidc_acr_values: str | None = None
    oidc_user_claim: str = "sub"
    oidc_permissions_claim: str = "scope"  # In these three, commas part claims and dots go inside one.
    oidc_groups_claim: str = "groups"
    oidc_units_claim: str | None = None
    oidc_groups: dict[str, Grant] = {}

    front_end_secret: SecretStr | None = Field(default=None, min_length=32)
    front_end_key: str | None = None  # The id of a key that is refused without a signed user.
    front_end_users: dict[str, Grant] = {}

    @field_validator("oidc_groups", "front_end_users", mode="before")
    @classmethod
    def _as_table(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("vocabulary", mode="before")
    @classmethod
    def _as_paths(cls, value: Any) -> Any:
        return os.fspath(value).split(os.pathsep) if isinstance(value, str | Path) else value

    @classmethod
    def load(cls, **arguments: Any) -> "Settings":
        """Arguments that are None are left to the variables and the file."""
        variables = {name: os.environ.get(f"PARAVENT_{name.upper()}") or None for name in cls.model_fields}
        values = _read_file()
        for source in (variables, arguments):
            values |= {name: value for name, value in source.items() if value is not None}
        try:
            return cls(**values)
        except ValidationError as error:
            raise ConfigurationError(f"Invalid setting, {describe(error)}. See docs/settings.md.") from None


def _read_file() -> dict[str, Any]:
    named = os.environ.get("PARAVENT_CONFIG")
    if not named and not _DEFAULT_FILE.exists():
        return {}
    path = Path(named or _DEFAULT_FILE)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigurationError(f"{path}: {error.strerror}. Correct PARAVENT_CONFIG.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ConfigurationError(f"{path} is not valid TOML: {error}.") from None
