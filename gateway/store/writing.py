"""Putting one version of a document into the manifest, once its points are in the index."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from paravent.store.cipher import Key, new_id
from paravent.store.manifest import Listing
from paravent.store.names import mark_token, mention_tokens
from paravent.store.schema import CANDIDATE, DOCUMENTS, MARK, MENTION, NAMES
from paravent.store.session import Session


@dataclass(frozen=True, repr=False)
class Version:
    listing: Listing
    digest: str
    held: bool
    shared: bool
    chunks: int = 0
    mentions: Sequence[str] = ()
    marks: Iterable[str] = ()
    candidates: Sequence[str] = ()  # The ids of the subjects whom an unassigned document may be about.
    # Made from the stored version: it takes over its mentions and marks, and retention does not start again.
    inherit: bool = False
    era: str | None = None


def enter(session: Session, tag: str, row_key: Key, version: Version) -> bool:
    """With the record's row locked. True if it replaced something."""
    earlier = session.documents(tag=tag, digest=version.digest)
    replaced = [row for row in earlier if row.held or not version.held]
    lookups = _lookups(session, version)
    if version.inherit:
        query = select(NAMES).where(NAMES.c.document.in_([row.id for row in replaced]))
        for name in session.connection.execute(query):
            lookups[name.kind].add(name.lookup)
    session.drop_documents(replaced)
    # Never before an earlier version, whatever the clock says.
    written_at = max([time.time(), *(row.written_at + 0.001 for row in earlier)])
    row = {
        "id": version.listing.row_id,
        "tag": tag,
        "digest": version.digest,
        "held": version.held,
        "shared": version.shared,
        "chunks": version.chunks,
        "written_at": written_at,
        "sealed": version.listing.seal(row_key, version.digest, session.state.embedder, held=version.held),
    }
    session.connection.execute(DOCUMENTS.insert(), row)
    for kind, found in lookups.items():
        session.add_names(kind, found, tag, version.listing.row_id)
    renewed = {} if version.inherit else {"written_at": written_at}
    session.update_record(tag, version=new_id(), **renewed)
    return bool(replaced)


def add_marks(session: Session, tag: str, digest: str, marks: Iterable[str]) -> None:
    lookups = set(session.name_lookups(map(mark_token, marks)))
    for row in session.documents(tag=tag, digest=digest):
        borne = session.connection.scalars(select(NAMES.c.lookup).filter_by(document=row.id))
        session.add_names(MARK, lookups - set(borne), tag, row.id)


def _lookups(session: Session, version: Version) -> dict[str, set[bytes]]:
    return {
        CANDIDATE: {session.id_lookup(subject_id) for subject_id in version.candidates},
        MENTION: set(session.name_lookups(mention_tokens(version.mentions))),
        MARK: set(session.name_lookups(map(mark_token, version.marks))),
    }
