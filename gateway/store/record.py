"""All that is stored under one tag."""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from sqlalchemy import Row

from paravent.errors import UnavailableError, UnknownSubjectError
from paravent.store.alias_era import era_of, next_in_era, require_era
from paravent.store.cache import Cache, Opened
from paravent.store.cipher import Key, new_id, new_secret
from paravent.store.document import (
    StoredDocument,
    open_held,
    open_indexed,
    point_ids,
    seal_held,
    seal_indexed,
)
from paravent.store.embedding import require_same
from paravent.store.enrolment import refuse_if_erased
from paravent.store.erasure.holds import Hold, open_holds, require_no_hold
from paravent.store.erasure.ledger import Event
from paravent.store.erasure.replay import ERASE
from paravent.store.identity import open_identity
from paravent.store.keystore import KeyStore
from paravent.store.manifest import Listing
from paravent.store.schema import ALIASES, UNASSIGNED
from paravent.store.session import Session
from paravent.store.writing import Version, add_marks, enter
from paravent.subject import Subject


class Record:
    """Pins a tag and its key. Each method asks the key store again, and raises once the subject is erased."""

    def __init__(self, keystore: KeyStore, cache: Cache, session: Session, row: Row[Any]) -> None:
        self._keystore = keystore
        self._cache = cache
        self._found = session.epoch, row
        self.tag: str = row.tag
        self.is_unassigned: bool = row.kind == UNASSIGNED

    # Opened on first use, so that one damaged record does not end a walk through many.
    @cached_property
    def _secret(self) -> bytes:
        epoch, row = self._found
        return epoch.unwrap(self.tag, row.wrapped_key)

    @cached_property
    def key(self) -> Key:
        return Key(self._secret, self._keystore.keys.store_id, self.tag)

    @cached_property
    def subject(self) -> Subject | None:
        epoch, row = self._found
        return open_identity(epoch.row_key(self.tag, self._secret), row.identity, row.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and other.tag == self.tag

    def __hash__(self) -> int:
        return hash(self.tag)

    def ensure_live(self) -> None:
        with self._keystore.read() as session:
            self.row(session)

    def version(self) -> str:
        """It changes whenever a document comes or goes."""
        with self._keystore.read() as session:
            return str(self.row(session).version)

    def digest(self, purpose: str, value: str) -> str:
        return self.key.digest(purpose, value).hex()

    def seal(self, purpose: str, data: bytes) -> bytes:
        """For state that is kept elsewhere. Erasing the subject makes it unreadable; nothing less does."""
        self.ensure_live()
        return self.key.seal(f"outside/{purpose}", data)

    def unseal(self, purpose: str, sealed: bytes) -> bytes:
        self.ensure_live()
        return self.key.open(f"outside/{purpose}", sealed)

    def aliases(self) -> bytes | None:
        return self._read_aliases()[1]

    def update_aliases(self, change: Callable[[bytes | None], bytes]) -> str:
        """`change` runs outside any lock, and again if another writer came first. Returns their era."""
        while True:
            version, stored = self._read_aliases()
            changed = change(stored)
            if changed == stored:
                self.ensure_live()
                return era_of(version)
            with self._keystore.write() as session:
                self.row(session)
                if getattr(session.aliases(self.tag), "version", None) == version:
                    sealed = self._row_key(session).seal("aliases", changed)
                    write = (
                        ALIASES.update().filter_by(tag=self.tag)
                        if version
                        else ALIASES.insert().values(tag=self.tag)
                    )
                    version = next_in_era(version)
                    session.connection.execute(write.values(sealed=sealed, version=version, expired=False))
                    return era_of(version)

    def fingerprint(self, document_id: str) -> str | None:
        listings = self._listings(digest=self.document_digest(document_id))
        return listings[-1].fingerprint if listings else None

    def document_ids(self) -> list[str]:
        """Of the indexed documents, without fetching them."""
        return [listing.document_id for listing in self._listings(held=False)]

    def is_held(self, document_id: str) -> bool:
        return bool(self._listings(digest=self.document_digest(document_id), held=True))

    def put(
        self,
        document: StoredDocument,
        fingerprint: str,
        mentions: Sequence[str] = (),
        *,
        inherit: bool = False,
        marks: Iterable[str] = (),
        era: str | None = None,
    ) -> None:
        """Replaces the document of this id, held or not. `mentions` are the names of the people in it.
        With `inherit`, it amends what it replaces: see `Version`.
        With the `era` of its aliases, it raises StaleAliasesError if some may have been removed since."""
        listing = Listing(new_id(), document.id, fingerprint, new_secret())
        points = seal_indexed(self._document_key(listing.secret), listing.row_id, document)
        digest, shared = self.document_digest(document.id), bool(document.content.get("shared"))
        version = Version(
            listing, digest, False, shared, len(document.chunks), mentions, marks, inherit=inherit, era=era
        )
        self._write(version, points)

    def hold(
        self,
        document_id: str,
        content: dict[str, Any],
        fingerprint: str,
        mentions: Sequence[str] = (),
        marks: Iterable[str] = (),
        *,
        inherit: bool = False,
    ) -> str:
        """An indexed version stays. An unassigned document goes when any of content["subjects"] is erased."""
        listing = Listing(new_id(), document_id, fingerprint, new_secret())
        points = seal_held(self._document_key(listing.secret), listing.row_id, content)
        digest, shared = self.document_digest(document_id), bool(content.get("shared"))
        candidates = content.get("subjects", ()) if self.is_unassigned else ()
        self._write(Version(listing, digest, True, shared, 0, mentions, marks, candidates, inherit), points)
        return listing.row_id

    def mark(self, document_id: str, marks: Iterable[str]) -> None:
        """For `Store.marked`. Marks go with the version of the document that bears them."""
        with self._keystore.write() as session:
            self.row(session)
            add_marks(session, self.tag, self.document_digest(document_id), marks)

    def sealed_vectors(self) -> list[bytes]:
        """As Qdrant holds them."""
        _, listings, points = self._load(held=False)
        return [points.get(point_ids(listing.row_id)[1], b"") for listing in listings]

    def documents(self) -> list[StoredDocument]:
        """In order of writing. The list is shared, and the same while nothing changed: never alter it."""
        cached = self._cache.get(self.tag) or Opened("", {})
        with self._keystore.read() as session:
            if self.row(session).version == cached.version:
                return cached.documents
        version, listings, points = self._load(cached.by_row, held=False)
        by_row = {one.row_id: cached.by_row.get(one.row_id) or self._open(one, points) for one in listings}
        opened = Opened(version, by_row)
        self._cache.keep(self.tag, opened)
        self.ensure_live()
        return opened.documents

    def get(self, document_id: str) -> StoredDocument | None:
        _, listings, points = self._load(digest=self.document_digest(document_id), held=False)
        self.ensure_live()
        return self._open(listings[0], points) if listings else None

    def version_in(self, row_id: str) -> StoredDocument | None:
        """The document of this row of the manifest, unless it has been replaced or deleted since."""
        _, listings, points = self._load(id=row_id, held=False)
        return self._open(listings[0], points) if listings else None

    def held(self) -> dict[str, dict[str, Any]]:
        _, listings, points = self._load(held=True)
        self.ensure_live()
        return {one.row_id: open_held(self._document_key(one.secret), one.row_id, points) for one in listings}

    def drop_held(self, hold_id: str) -> None:
        with self._keystore.write() as session:
            self.row(session)
            session.drop_documents(session.documents(tag=self.tag, id=hold_id, held=True))
        self._tidy()

    def delete(self, document_id: str) -> bool:
        """Destroys the document's key, and a restore will not bring it back. No purge, no receipt."""
        digest = self.document_digest(document_id)
        with self._keystore.amend() as (session, append):
            row = self.row(session)
            if not session.documents(tag=self.tag, digest=digest):
                return False
            require_no_hold(open_holds(self.key, row))
            append(Event(ERASE, self.tag, {"documents": [digest]}))
        self._cache.drop(self.tag)
        self._tidy()
        return True

    def row(self, session: Session) -> Row[Any]:
        if (row := session.record(self.tag)) is None:
            self._cache.drop(self.tag)
            raise UnknownSubjectError(
                "This subject has been erased. Nothing of theirs can be read or written."
            )
        return row

    def document_digest(self, document_id: str) -> str:
        return self.digest("store/document id", document_id)[:32]

    def legal_holds(self) -> list[Hold]:
        with self._keystore.read() as session:
            return open_holds(self.key, self.row(session))

    def _write(self, version: Version, points: dict[str, bytes]) -> None:
        with self._keystore.write() as session:
            self.row(session)
            if not version.held:
                require_same(session.state.embedder, self._keystore.embedder)
            if version.era is not None:
                require_era(session, self.tag, version.era)
            for subject_id in version.candidates:
                refuse_if_erased(session, subject_id)
            # With the row locked, so that an erasure comes wholly before or wholly after. Points that a crash
            # leaves here are unreadable: their key was never stored.
            self._keystore.put_points(self.tag, points)
            replaced = enter(session, self.tag, self._row_key(session), version)
        if replaced:
            self._tidy()

    def _tidy(self) -> None:
        # The change is committed. Points left now are unreadable, and listed for the next time.
        with suppress(UnavailableError):
            self._keystore.collect_garbage()

    def _read_aliases(self) -> tuple[str | None, bytes | None]:
        with self._keystore.read() as session:
            self.row(session)
            row = session.aliases(self.tag)
            return (row.version, self._row_key(session).open("aliases", row.sealed)) if row else (None, None)

    def _listings(self, **equal: Any) -> list[Listing]:
        return self._manifest(**equal)[1]

    def _manifest(self, **equal: Any) -> tuple[str, list[Listing]]:
        with self._keystore.read() as session:
            version, row_key = self.row(session).version, self._row_key(session)
            return version, [Listing.open(row_key, row) for row in session.documents(tag=self.tag, **equal)]

    def _load(self, known: Container[str] = (), **equal: Any) -> tuple[str, list[Listing], dict[str, bytes]]:
        """A document may be replaced between the two reads. Its points are lost only if it was not."""
        points: dict[str, bytes] = {}
        before = None
        while True:
            version, listings = self._manifest(**equal)
            ids = [
                point_ids(one.row_id)[: 1 if equal["held"] else 2]
                for one in listings
                if one.row_id not in known
            ]
            wanted = [point for pair in ids for point in pair if point not in points]
            points |= self._keystore.parts.index.fetch(wanted)
            if version == before or all(point in points for point in wanted):
                return version, listings, points
            before = version

    def _row_key(self, session: Session) -> Key:
        return session.epoch.row_key(self.tag, self._secret)

    def _document_key(self, secret: bytes) -> Key:
        return Key(secret, self._keystore.keys.store_id, self.tag)

    def _open(self, listing: Listing, points: dict[str, bytes]) -> StoredDocument:
        return open_indexed(self._document_key(listing.secret), listing.row_id, listing.document_id, points)
