"""Which embedder a store's vectors come from."""

from paravent.errors import ConfigurationError

CHANGING = "changing to "  # Before the recorded name, while the store is being re-indexed.


def require_same(recorded: str | None, name: str | None) -> None:
    if recorded is None or name is None or recorded == name:
        return
    if recorded.startswith(CHANGING):
        raise ConfigurationError(
            f"This store is being re-indexed with {recorded.removeprefix(CHANGING)}. Wait for the end or, if "
            "it was stopped, run `paravent store reindex` again."
        )
    raise ConfigurationError(
        f"This store was indexed with {recorded}, whose vectors cannot be compared with those of {name}. "
        "Use that embedder, or run `paravent store reindex`."
    )
