"""Checks on a caller that several services share."""

from paravent.caller import Caller
from paravent.errors import PermissionDeniedError


def require_whole_store(caller: Caller, *permissions: str) -> None:
    for permission in permissions:
        caller.require(permission)
    if caller.subjects is not None:
        raise PermissionDeniedError(
            "This concerns the whole store. Use a caller that is not limited to subjects."
        )
