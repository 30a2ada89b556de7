"""The master key in the transit engine of HashiCorp Vault."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paravent.connectors.endpoint import require_endpoint
from paravent.connectors.master_key import version_of
from paravent.errors import ConfigurationError, UnavailableError

try:
    import hvac
    import hvac.exceptions
    import requests
except ImportError:
    raise ConfigurationError('Vault needs an extra: pip install ".[vault]".') from None

_TIMEOUT_SECONDS = 15


class VaultMasterKey:
    """Wraps keys with a transit key named `<prefix>-<store id>`."""

    def __init__(self, url: str, token: str, mount: str, prefix: str, ca_file: Path | None = None) -> None:
        require_endpoint("vault_url", url, ca_file, has_secret=True)
        session = requests.Session()
        session.trust_env = False  # A proxy named by HTTP_PROXY would read the token and the keys.
        session.verify = str(ca_file) if ca_file else True
        client = hvac.Client(url, token, session=session, timeout=_TIMEOUT_SECONDS)
        self._transit = client.secrets.transit
        self._mount = mount
        self._prefix = prefix

    def add_version(self, store_id: str) -> None:
        # Creating a key that exists changes nothing, so a new store simply starts at version 2.
        self._call(self._transit.create_key, store_id)
        self._call(self._transit.rotate_key, store_id)

    def wrap(self, store_id: str, key: bytes) -> str:
        self.count_versions(store_id)  # Encrypting would silently create a key that was deleted.
        answer = self._call(self._transit.encrypt_data, store_id, plaintext=b64encode(key).decode())
        wrapped: str = answer["data"]["ciphertext"]
        return wrapped

    def unwrap(self, store_id: str, wrapped: str) -> bytes:
        if not wrapped.startswith("vault:"):
            raise ConfigurationError("This store's master key is a file. Unset vault_url.")
        return b64decode(
            self._call(self._transit.decrypt_data, store_id, ciphertext=wrapped)["data"]["plaintext"]
        )

    def retire_before(self, store_id: str, wrapped: str) -> None:
        version = version_of(wrapped)
        # Apart: Vault wants the two equal before a trim, and hvac refuses that in one call.
        self._call(self._transit.update_key_configuration, store_id, min_encryption_version=version)
        self._call(self._transit.update_key_configuration, store_id, min_decryption_version=version)
        # Those minimums can be lowered again. Only this is final.
        self._call(self._transit.trim_key, store_id, min_version=version)

    def count_versions(self, store_id: str) -> int:
        key: dict[str, int] = self._call(self._transit.read_key, store_id)["data"]
        return key["latest_version"] - max(key["min_available_version"], 1) + 1

    def _call(self, method: Callable[..., Any], store_id: str, **arguments: Any) -> Any:
        name = f"{self._prefix}-{store_id}"
        try:
            return method(name=name, mount_point=self._mount, **arguments)
        except (hvac.exceptions.Forbidden, hvac.exceptions.Unauthorized, requests.exceptions.InvalidHeader):
            raise ConfigurationError(
                f"Vault refused the token for {self._mount}/keys/{name}. Correct vault_token or its policy."
            ) from None
        except hvac.exceptions.InvalidPath:
            raise ConfigurationError(
                f"Vault has no {self._mount}/keys/{name}. Enable transit there, "
                "or correct vault_mount and vault_key."
            ) from None
        except hvac.exceptions.InvalidRequest:
            raise ConfigurationError(
                f"The master key {self._mount}/keys/{name} in Vault does not open these keys: "
                "it is missing, or they date from before a rotation. "
                "Check vault_key, and use a backup made since."
            ) from None
        except requests.exceptions.SSLError:
            raise ConfigurationError(
                "Vault's certificate is not trusted. Name its authority in ca_file."
            ) from None
        except (hvac.exceptions.VaultError, requests.RequestException):
            raise UnavailableError(
                "Vault cannot be reached, or is sealed. Check vault_url and the server, then try again."
            ) from None
