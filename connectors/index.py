"""What the store asks of Qdrant: to keep opaque bytes under an id and a tag."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Index(Protocol):
    """Ids are UUIDs. A call that returns is on disk; one that raises may have been done in part."""

    def put(self, tag: str, points: Mapping[str, bytes]) -> None: ...

    def fetch(self, ids: Sequence[str]) -> dict[str, bytes]:
        """Absent points are left out. Nothing here vouches for the bytes."""

    def delete(self, ids: Sequence[str]) -> None:
        """The bytes may linger in the engine's files."""

    def delete_tags(self, tags: Sequence[str]) -> None: ...

    def count(self, tags: Sequence[str]) -> int: ...

    def close(self) -> None: ...
