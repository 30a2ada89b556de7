"""The tables of the key store. A change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

METADATA = MetaData()
# A merged record has no document left. It keeps its aliases, and the key of its audit entries.
SUBJECT, REFERENCE, UNASSIGNED, MERGED = "subject", "reference", "unassigned", "merged"
# A name, number or birth date of the subject, a name in a document, the id of someone it may be about,
# a mark of its source.
NAME, MENTION, CANDIDATE, MARK = "name", "mention", "candidate", "mark"

# One row.
STATE = Table(
    "paravent_state",
    METADATA,
    Column("store_id", Text, primary_key=True),
    Column("epoch", Integer, nullable=False),
    Column("wrapped_epoch", Text, nullable=False),
    Column("wrapped_secret", LargeBinary, nullable=False),
    Column("index_place", Text, nullable=False),
    Column("embedder", Text),
    Column("ledger_offset", BigInteger, nullable=False),
    Column("ledger_head", Text, nullable=False),
    Column("audit_sequence", BigInteger),
    Column("audit_hash", Text),
)
RECORDS = Table(
    "paravent_records",
    METADATA,
    Column("tag", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("lookup", LargeBinary, nullable=False, unique=True),
    Column("wrapped_key", LargeBinary, nullable=False),
    Column("identity", LargeBinary, nullable=False),
    Column("legal_hold", LargeBinary),
    Column("version", Text, nullable=False),  # Random, so that a restore never repeats one.
    Column("written_at", Double, nullable=False, index=True),
    Column("restriction", LargeBinary),
    Column("merged_into", Text, index=True),  # A tag. While the kind is still "subject", the merge is to do.
    Column("renaming", LargeBinary),  # What a merged record's aliases and documents became.
    Column("lookups_format", Integer, index=True),  # Null until numbers and the birth date are look-ups.
)
ALIASES = Table(
    "paravent_aliases",
    METADATA,
    Column("tag", ForeignKey(RECORDS.c.tag, ondelete="CASCADE"), primary_key=True),
    Column("version", Text, nullable=False),
    Column("expired", Boolean, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
)
# The manifest. Each version of a document has a fresh id, from which those of its points follow.
DOCUMENTS = Table(
    "paravent_documents",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("tag", ForeignKey(RECORDS.c.tag, ondelete="CASCADE"), nullable=False),
    Column("digest", Text, nullable=False),
    Column("held", Boolean, nullable=False, index=True),
    Column("shared", Boolean, nullable=False),
    Column("chunks", Integer, nullable=False),
    Column("written_at", Double, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
    UniqueConstraint("tag", "digest", "held"),
)
# Keyed hashes that lead to a record or to one of its documents.
NAMES = Table(
    "paravent_names",
    METADATA,
    Column("lookup", LargeBinary, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("tag", ForeignKey(RECORDS.c.tag, ondelete="CASCADE"), nullable=False, index=True),
    Column("document", ForeignKey(DOCUMENTS.c.id, ondelete="CASCADE"), index=True),
)
TOMBSTONES = Table(
    "paravent_tombstones",
    METADATA,
    Column("id_hash", LargeBinary, primary_key=True),
    Column("receipt", Text, nullable=False),
)
# Erasures whose keys are gone, and whose purge, checks and receipt are still to come.
PENDING = Table(
    "paravent_pending",
    METADATA,
    Column("receipt", Text, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)
# Documents that left the manifest, and whose points are still to be deleted.
GARBAGE = Table("paravent_garbage", METADATA, Column("id", Text, primary_key=True))
# The server's API keys. A revoked one keeps its row, with nothing in it.
CREDENTIALS = Table(
    "paravent_credentials",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("sealed", LargeBinary),
)
# Those that a backup holds, parents first.
TABLES = (STATE, RECORDS, ALIASES, DOCUMENTS, NAMES, TOMBSTONES, PENDING, CREDENTIALS)
