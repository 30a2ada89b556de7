"""Goes once the server's tests import from `paravent.store`."""

from paravent.store.store import Credentials

__all__ = ["Credentials"]
