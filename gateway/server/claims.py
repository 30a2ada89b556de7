"""From what a provider or a front end says of a person, to what that person may do."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from paravent.caller import PERMISSIONS, Caller
from paravent.errors import ConfigurationError
from paravent.server.errors import Unauthenticated
from paravent.settings import Grant, Settings
from paravent.subject import unit_names

_PERMISSION_PREFIX = "paravent:"
_SUBJECTS_CLAIM = "paravent_subjects"
_EVERY_UNIT = "*"


class Grants:
    """Holds a site's table of groups. Once one names a unit, a person reaches only the units granted."""

    def __init__(self, setting: str, table: Mapping[str, Grant]) -> None:
        if unknown := {name for grant in table.values() for name in grant.permissions} - PERMISSIONS:
            raise ConfigurationError(
                f"{setting} has an unknown permission: {', '.join(sorted(unknown))}. "
                f"Use {', '.join(sorted(PERMISSIONS))}."
            )
        for grant in table.values():
            unit_names(grant.units)  # So that a bad one stops the start.
        self._table = table
        self.names_units = any(grant.units for grant in table.values())

    def permissions(self, groups: Iterable[str]) -> set[str]:
        return {name for grant in self._of(groups) for name in grant.permissions}

    def units(self, groups: Iterable[str], others: Iterable[str] | None = None) -> set[str] | None:
        """Returns None for no limit. Only the table can lift it: in `others`, "*" is a name like any."""
        units = {unit for grant in self._of(groups) for unit in grant.units}
        if _EVERY_UNIT in units or (others is None and not self.names_units):
            return None
        return units.union(others or ())

    def _of(self, groups: Iterable[str]) -> list[Grant]:
        return [self._table[group] for group in groups if group in self._table]


class OidcRules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._grants = Grants("oidc_groups", settings.oidc_groups)

    def caller(self, claims: Mapping[str, Any]) -> Caller:
        settings = self._settings
        users = _texts(claims, settings.oidc_user_claim)
        if len(users) != 1:
            raise Unauthenticated("The token does not name one user. Check PARAVENT_OIDC_USER_CLAIM.")
        scopes = {word for text in _texts(claims, settings.oidc_permissions_claim) for word in text.split()}
        groups = _texts(claims, settings.oidc_groups_claim) if settings.oidc_groups else []
        subjects = claims.get(_SUBJECTS_CLAIM)
        if _SUBJECTS_CLAIM in claims and not _is_texts(subjects):
            raise _misshapen(_SUBJECTS_CLAIM)
        own_units = _texts(claims, settings.oidc_units_claim) if settings.oidc_units_claim else None
        permissions = {name for name in PERMISSIONS if _PERMISSION_PREFIX + name in scopes}
        return Caller(
            f"oidc:{users[0]}",
            permissions | self._grants.permissions(groups),
            subjects,
            units=self._grants.units(groups, own_units),
        )


def display_name(claims: Mapping[str, Any]) -> str | None:
    parts = (claims.get("given_name"), claims.get("family_name"))
    joined = " ".join(part for part in parts if isinstance(part, str))
    names = (claims.get("name"), joined, claims.get("preferred_username"), claims.get("email"))
    return next((name for name in names if name and isinstance(name, str)), None)


def _texts(claims: Mapping[str, Any], paths: str) -> list[str]:
    """Returns the values at each of these comma-separated paths. A claim that is absent has none."""
    texts = []
    for path in map(str.strip, paths.split(",")):
        for value in _at(claims, path):
            if isinstance(value, bool) or not isinstance(value, str | int):
                raise _misshapen(path)
            texts.append(str(value))
    return [text for text in texts if text.strip()]


def _at(value: Any, path: str) -> Iterator[Any]:
    """Follows dots into objects, and into each item of a list. A name may hold dots itself, as a URL does."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif not path and value is not None:
        yield value
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            if path == name or path.startswith(f"{name}."):
                yield from _at(inner, path[len(name) + 1 :])


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _misshapen(claim: str) -> Unauthenticated:
    return Unauthenticated(f"The token's claim {claim} is not a list of texts. Correct it at the provider.")
