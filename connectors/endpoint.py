"""Checks on the address of a service, before anything is sent to it."""

import ssl
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from paravent.errors import ConfigurationError
from paravent.hosts import is_this_machine


def require_endpoint(setting: str, url: str, ca_file: Path | None, *, has_secret: bool) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ConfigurationError(f"{setting} must look like https://host:port. Correct it.")
    if has_secret and parts.scheme == "http" and not is_this_machine(parts.hostname):
        raise ConfigurationError(f"{setting} would send a secret in clear to another machine. Use https://.")
    if ca_file is not None:
        trusting(ca_file)


@lru_cache(maxsize=4)
def trusting(ca_file: Path | None) -> ssl.SSLContext:
    """A client's TLS context, for that private authority or else for the public ones."""
    import httpx

    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
    except OSError:
        raise ConfigurationError(
            f"{ca_file} is not a readable PEM certificate. Correct the setting ca_file."
        ) from None
