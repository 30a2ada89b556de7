"""All that is stored under one tag."""

import time
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import Row, select

from paravent.errors import (
    IntegrityError,
    LegalHoldError,
    PermissionDeniedError,
    UnavailableError,
    UnknownSubjectError,
)
from paravent.store.cache import Cache, Opened
from paravent.store.cipher import Key, new_id
from paravent.store.erasure.across_merges import across_merges
from paravent.store.erasure.ledger import Event
from paravent.store.erasure.replay import ERASE
from paravent.store.formats import (
    HeldContent,
    Hold,
    Listing,
    Points,
    Renaming,
    StoredDocument,
    StoredIdentity,
    open_holds,
    open_identity,
    open_renaming,
    point_ids,
)
from paravent.store.keystore import KeyStore, require_same_embedder
from paravent.store.schema import CANDIDATE, DOCUMENTS, MARK, MENTION, MERGED, NAMES, UNASSIGNED
from paravent.store.session import Session
from paravent.store.subjects import mark_token, mention_tokens
from paravent.subject import Subject

_Opened = TypeVar("_Opened")


class StaleAliasesError(UnavailableError):
    """Says that the text may use aliases that have lost their values, and must be rewritten."""


class SupersededError(UnavailableError):
    """Says that the version to replace has been replaced or deleted meanwhile."""


@dataclass(frozen=True, repr=False)
class _Version:
    """Describes one version of a document, on its way into the manifest."""

    listing: Listing
    held: bool
    shared: bool
    chunks: int = 0
    mentions: Sequence[str] = ()
    marks: Iterable[str] = ()
    candidates: Sequence[str] = ()  # The ids of the subjects whom an unassigned document may be about.
    # Made from the stored version: it takes over its mentions and marks, and retention does not start again.
    inherit: bool = False
    era: str | None = None
    replaces: str | None = None  # The fingerprint of the indexed version, whose place and date it takes.


class Record:
    """Pins a tag and its key. Each method asks the key store again, and raises once the subject is erased."""

    def __init__(self, keystore: KeyStore, cache: Cache, session: Session, row: Row[Any]) -> None:
        self._keystore = keystore
        self._cache = cache
        self._found = session.epoch, row
        self.tag: str = row.tag
        self.is_unassigned: bool = row.kind == UNASSIGNED
        self.merged_into: str | None = row.merged_into if row.kind == MERGED else None  # A tag.

    # Opened on first use, so that one damaged record does not end a walk through many.
    @cached_property
    def _secret(self) -> bytes:
        epoch, row = self._found
        return epoch.unwrap(self.tag, row.wrapped_key)

    @cached_property
    def key(self) -> Key:
        return Key(self._secret, self._keystore.keys.store_id, self.tag)

    @cached_property
    def _identity(self) -> StoredIdentity | None:
        epoch, row = self._found
        return open_identity(epoch.row_key(self.tag, self._secret), row)

    @property
    def subject(self) -> Subject | None:
        return self._identity.subject if self._identity else None

    @property
    def identity(self) -> Subject:
        """Gives the subject of a record that is known to have one."""
        assert self.subject
        return self.subject

    @property
    def scope_ids(self) -> list[str]:
        """Lists the ids by which a caller's subjects may name this record: its own, now or before."""
        return [self._identity.subject.id, *self._identity.former_ids] if self._identity else []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and other.tag == self.tag

    def __hash__(self) -> int:
        return hash(self.tag)

    def ensure_live(self) -> None:
        self.version()

    def version(self) -> str:
        """Returns a value that changes whenever a document comes or goes."""
        with self._keystore.read() as session:
            return str(self.row(session).version)

    def digest(self, purpose: str, value: str) -> str:
        return self.key.digest(purpose, value).hex()

    def seal(self, purpose: str, data: bytes) -> bytes:
        """Seals state that is kept elsewhere. Erasing the subject makes it unreadable; nothing less does."""
        self.ensure_live()
        return self.key.seal(f"outside/{purpose}", data)

    def unseal(self, purpose: str, sealed: bytes) -> bytes:
        self.ensure_live()
        return self.key.open(f"outside/{purpose}", sealed)

    def aliases(self) -> bytes | None:
        return self._read_aliases()[1]

    def update_aliases(self, change: Callable[[bytes | None], bytes]) -> str:
        """Saves the aliases and returns their era. `change` runs unlocked, and again if it lost a race."""
        while True:
            version, stored = self._read_aliases()
            changed = change(stored)
            if changed == stored:
                self.ensure_live()
                return _era_of(version)
            with self._keystore.write() as session:
                self.row(session)
                if session.alias_version(self.tag) == version:
                    era = _era_of(version)
                    version = era + new_id()[len(era) :]
                    session.put_aliases(self.tag, self._row_key(session).seal("aliases", changed), version)
                    return _era_of(version)

    def fingerprint(self, document_id: str, *, indexed: bool = False) -> str | None:
        """Returns that of the latest version or, with `indexed`, of the one that is not held."""
        digest = self.document_digest(document_id)
        with self._keystore.read() as session:
            self.row(session)
            rows = self._rows(session, digest=digest, held=False if indexed else None)
            with suppress(IntegrityError):  # A damaged version is there, and equals no other.
                return Listing.open(self._row_key(session), rows[-1]).fingerprint if rows else None
        return ""

    def is_intact(self, document_id: str) -> bool:
        """Tells whether this document still opens, in its indexed and its held version."""
        digest = self.document_digest(document_id)
        if (
            self.is_held(document_id)
            and None in self._open_each(Listing.open_held, digest=digest, held=True).values()
        ):
            return False
        return None not in self._open_each(Listing.open_indexed, digest=digest, held=False).values()

    def document_ids(self) -> list[str]:
        """Lists the indexed documents, without fetching them."""
        return [listing.document_id for listing in self._manifest(held=False)[1]]

    def is_held(self, document_id: str) -> bool:
        with self._keystore.read() as session:
            self.row(session)
            return bool(self._rows(session, digest=self.document_digest(document_id), held=True))

    def put(
        self,
        document: StoredDocument,
        fingerprint: str,
        mentions: Sequence[str] = (),
        *,
        inherit: bool = False,
        marks: Iterable[str] = (),
        era: str | None = None,
        replaces: str | None = None,
    ) -> None:
        """Replaces the document of this id, held or not. `mentions` are the names of the people in it.
        With `inherit`, it amends what it replaces: see `_Version`.
        With the `era` of its aliases, it raises StaleAliasesError if some may have been removed since.
        With `replaces`, it raises SupersededError unless the indexed version still has that fingerprint."""
        listing = Listing(self.key, document.id, fingerprint)
        shared, chunks = bool(document.content.get("shared")), len(document.chunks)
        version = _Version(
            listing, False, shared, chunks, mentions, marks, inherit=inherit, era=era, replaces=replaces
        )
        self._write(version, listing.seal_indexed(document))

    def hold(
        self,
        document_id: str,
        content: HeldContent,
        fingerprint: str,
        mentions: Sequence[str] = (),
        marks: Iterable[str] = (),
        *,
        inherit: bool = False,
    ) -> str:
        """Holds a document beside its indexed version. If unassigned, it goes with any of its "subjects"."""
        listing, shared = Listing(self.key, document_id, fingerprint), bool(content.get("shared"))
        candidates = content.get("subjects", ()) if self.is_unassigned else ()
        version = _Version(listing, True, shared, 0, mentions, marks, candidates, inherit)
        self._write(version, listing.seal_held(content))
        return listing.row_id

    def mark(self, document_id: str, marks: Iterable[str]) -> None:
        """Adds marks, for `Store.marked`. They go with the version of the document that bears them."""
        with self._keystore.write() as session:
            self.row(session)
            self._add_marks(session, document_id, set(session.name_lookups(map(mark_token, marks))))

    def sealed_vectors(self) -> list[bytes]:
        """Returns the vectors as Qdrant holds them."""
        (_, listings), points = self._load(held=False)
        return [points.get(point_ids(listing.row_id)[1], b"") for listing in listings]

    def documents(self) -> list[StoredDocument]:
        """Returns the documents in order of writing. The list is shared until they change: never alter it."""
        cached = self._cache.get(self.tag) or Opened("", {})
        with self._keystore.read() as session:
            if self.row(session).version == cached.version:
                return cached.documents
        (version, listings), points = self._load(cached.by_row, held=False)
        by_row = {one.row_id: cached.by_row.get(one.row_id) or one.open_indexed(points) for one in listings}
        opened = Opened(version, by_row)
        self._cache.keep(self.tag, opened)
        self.ensure_live()
        return opened.documents

    def get(self, document_id: str) -> StoredDocument | None:
        (_, listings), points = self._load(digest=self.document_digest(document_id), held=False)
        self.ensure_live()
        return listings[0].open_indexed(points) if listings else None

    def version_in(self, row_id: str) -> StoredDocument | None:
        """Returns the document of this row of the manifest, unless it has been replaced or deleted since."""
        (_, listings), points = self._load(id=row_id, held=False)
        return listings[0].open_indexed(points) if listings else None

    def held(self) -> dict[str, HeldContent]:
        (_, listings), points = self._load(held=True)
        self.ensure_live()
        return {one.row_id: one.open_held(points) for one in listings}

    def held_or_damaged(self, only: str | None = None) -> dict[str, HeldContent | None]:
        """Opens the held documents, or the one of this id. One that does not open is None."""
        return self._open_each(Listing.open_held, held=True, **{"id": only} if only else {})

    def documents_or_damaged(self) -> dict[str, StoredDocument | None]:
        """Opens the indexed documents, by their row in the manifest. One that does not open is None."""
        return self._open_each(Listing.open_indexed, held=False)

    def held_since(self, held_id: str) -> str:
        with self._keystore.read() as session:
            times = [row.written_at for row in self._rows(session, id=held_id, held=True)]
        return datetime.fromtimestamp(max(times, default=time.time()), UTC).isoformat(timespec="seconds")

    def drop_held(self, hold_id: str) -> None:
        with self._keystore.write() as session:
            self.row(session)
            session.drop_documents(self._rows(session, id=hold_id, held=True))
        self._tidy()

    def delete(self, document_id: str) -> bool:
        """Destroys the document's key, and a restore will not bring it back. No purge, no receipt."""
        digest = self.document_digest(document_id)
        with self._keystore.amend() as (session, append):
            row = self.row(session)
            if not session.documents(tag=self.tag, digest=digest):
                return False
            require_no_hold(open_holds(self.key, row))
            append(Event(ERASE, self.tag, across_merges(session, self.tag, {"documents": [digest]})))
        self._cache.drop(self.tag)
        self._tidy()
        return True

    def row(self, session: Session) -> Row[Any]:
        if (row := session.record(self.tag)) is None:
            self._cache.drop(self.tag)
            raise UnknownSubjectError(
                "This subject has been erased. Nothing of theirs can be read or written."
            )
        if row.kind == MERGED and not self.merged_into:
            raise UnknownSubjectError(
                "This record has just been merged into another. Ask again: its id now leads there.",
                code="subject_merged",
            )
        return row

    def document_digest(self, document_id: str) -> str:
        return self.digest("store/document id", document_id)[:32]

    def legal_holds(self) -> list[Hold]:
        with self._keystore.read() as session:
            return open_holds(self.key, self.row(session))

    def is_under_legal_hold(self) -> bool:
        with self._keystore.read() as session:
            return self.row(session).legal_hold is not None

    def merged(self) -> list["Record"]:
        """Lists what is left of the records merged into this one: their keys, identities and aliases."""
        with self._keystore.read() as session:
            return [
                Record(self._keystore, self._cache, session, row) for row in session.merged_into(self.tag)
            ]

    @cached_property
    def renaming(self) -> Renaming:
        """Says what became of this merged record's aliases and documents."""
        return open_renaming(self.key, self._found[1])

    def copy_marks(self, document_id: str, source: "Record", source_id: str) -> None:
        """Gives a document that was moved here the marks that it had, by which its file is recognised."""
        with self._keystore.write() as session:
            self.row(session)
            before = [
                row.id for row in session.documents(tag=source.tag, digest=source.document_digest(source_id))
            ]
            query = select(NAMES.c.lookup).filter_by(kind=MARK).where(NAMES.c.document.in_(before))
            self._add_marks(session, document_id, set(session.connection.scalars(query)))

    def _add_marks(self, session: Session, document_id: str, lookups: set[bytes]) -> None:
        for row in session.documents(tag=self.tag, digest=self.document_digest(document_id)):
            borne = session.connection.scalars(select(NAMES.c.lookup).filter_by(document=row.id))
            session.add_names(MARK, lookups - set(borne), self.tag, row.id)

    def restrictions(self) -> list[Hold]:
        with self._keystore.read() as session:
            return open_holds(self.key, self.row(session), "restriction")

    def is_restricted(self) -> bool:
        with self._keystore.read() as session:
            return self.row(session).restriction is not None

    def require_unrestricted(self) -> None:
        """Raises if the subject is erased, or if their record may not be searched or sent (art. 18, 21)."""
        if self.is_restricted():
            raise PermissionDeniedError(
                "This subject has restricted the use of their record, so it is neither searched nor sent. "
                "`paravent subject restrict --lift` ends that.",
                code="subject_restricted",
            )

    def _write(self, version: _Version, points: Points) -> None:
        with self._keystore.write() as session:
            self.row(session)
            if not version.held:
                require_same_embedder(session.state.embedder, self._keystore.embedder)
            if version.era is not None and version.era != _era_of(session.alias_version(self.tag)):
                raise StaleAliasesError(
                    "An erasure or a restore has just changed this record's aliases. Try again."
                )
            for subject_id in version.candidates:
                session.refuse_if_erased(subject_id)
            digest, row_key = self.document_digest(version.listing.document_id), self._row_key(session)
            if version.replaces is not None:
                rows = session.documents(tag=self.tag, digest=digest, held=False)
                if [Listing.open(row_key, row).fingerprint for row in rows] != [version.replaces]:
                    raise SupersededError("This document has just been replaced or deleted. Try again.")
            # With the row locked, so that an erasure comes wholly before or wholly after. Points that a crash
            # leaves here are unreadable: their key was never stored.
            self._keystore.put_points(session, self.tag, points)
            replaced = _enter(session, self.tag, digest, row_key, version)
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

    def _manifest(self, **equal: Any) -> tuple[str, list[Listing]]:
        with self._keystore.read() as session:
            version, row_key = self.row(session).version, self._row_key(session)
            return version, [Listing.open(row_key, row) for row in self._rows(session, **equal)]

    def _rows(self, session: Session, **equal: Any) -> list[Row[Any]]:
        if "id" in equal:  # Given the tag too, SQLite would walk the whole record.
            return [row for row in session.documents(**equal) if row.tag == self.tag]
        return session.documents(tag=self.tag, **equal)

    def _open_each(
        self, read: Callable[[Listing, Points], _Opened], **equal: Any
    ) -> dict[str, _Opened | None]:
        def listed() -> tuple[dict[str, Listing | None], list[str]]:
            with self._keystore.read() as session:
                self.row(session)
                rows = self._rows(session, **equal)
                listings: dict[str, Listing | None] = dict.fromkeys(row.id for row in rows)
                for row in rows:
                    with suppress(IntegrityError):
                        listings[row.id] = Listing.open(self._row_key(session), row)
            return listings, [point for row in rows for point in point_ids(row.id)[: 1 if row.held else 2]]

        listings, points = self._keystore.fetch_listed(listed)
        opened: dict[str, _Opened | None] = dict.fromkeys(listings)
        for listing in filter(None, listings.values()):
            with suppress(IntegrityError):
                opened[listing.row_id] = read(listing, points)
        self.ensure_live()
        return opened

    def _load(self, known: Container[str] = (), **equal: Any) -> tuple[tuple[str, list[Listing]], Points]:
        each = 1 if equal["held"] else 2

        def read() -> tuple[tuple[str, list[Listing]], list[str]]:
            version, listings = self._manifest(**equal)
            pairs = (point_ids(one.row_id) for one in listings if one.row_id not in known)
            return (version, listings), [point for pair in pairs for point in pair[:each]]

        return self._keystore.fetch_listed(read)

    def _row_key(self, session: Session) -> Key:
        return session.epoch.row_key(self.tag, self._secret)


def _enter(session: Session, tag: str, digest: str, row_key: Key, version: _Version) -> bool:
    """Writes the manifest's row, with the record's row locked. Returns whether it replaced a document."""
    earlier = session.documents(tag=tag, digest=digest)
    replaced = [row for row in earlier if row.held or not version.held]
    if version.replaces is not None:
        replaced = [row for row in earlier if not row.held]
    lookups = {
        CANDIDATE: {session.id_lookup(subject_id) for subject_id in version.candidates},
        MENTION: set(session.name_lookups(mention_tokens(version.mentions))),
        MARK: set(session.name_lookups(map(mark_token, version.marks))),
    }
    if version.inherit:
        query = select(NAMES).where(NAMES.c.document.in_([row.id for row in replaced]))
        for name in session.connection.execute(query):
            lookups[name.kind].add(name.lookup)
    session.drop_documents(replaced)
    written_at = max([session.now(), *(row.written_at + 0.001 for row in earlier)])
    if version.replaces is not None:
        written_at = replaced[0].written_at
    row = {
        "id": version.listing.row_id,
        "tag": tag,
        "digest": digest,
        "held": version.held,
        "shared": version.shared,
        "chunks": version.chunks,
        "written_at": written_at,
        "sealed": version.listing.seal(row_key, digest, session.state.embedder, held=version.held),
    }
    session.connection.execute(DOCUMENTS.insert(), row)
    for kind, found in lookups.items():
        session.add_names(kind, found, tag, version.listing.row_id)
    renewed = {} if version.inherit else {"written_at": written_at}
    session.update_record(tag, version=new_id(), **renewed)
    return bool(replaced)


def _era_of(version: str | None) -> str:
    """Returns the first half of an alias table's version, which adding aliases keeps. An erasure or a restore
    draws a new one, and may come between the saving of aliases and that of the document that uses them."""
    return (version or "")[:16]


def require_no_hold(holds: list[Hold]) -> None:
    if holds:
        first, more = holds[0], f" It is one of {len(holds)} holds." * (len(holds) > 1)
        raise LegalHoldError(
            f"A legal hold placed by {first.operator} on {first.time[:10]} forbids this erasure: "
            f"{first.reason}.{more} Lift it with `paravent hold release`."
        )
