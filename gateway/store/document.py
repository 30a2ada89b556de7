"""Goes once the benchmarks import from `paravent.store`."""

from paravent.store.formats import StoredDocument

__all__ = ["StoredDocument"]
