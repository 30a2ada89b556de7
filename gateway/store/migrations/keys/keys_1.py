"""The key store of format 1."""

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

revision = "keys_1"
down_revision = None

_SECRET_COLUMNS = {
    "paravent_state": ("wrapped_epoch", "wrapped_secret"),
    "paravent_records": ("lookup", "wrapped_key", "identity", "legal_hold"),
    "paravent_aliases": ("sealed",),
    "paravent_documents": ("sealed",),
    "paravent_names": ("lookup",),
}


def upgrade() -> None:
    op.create_table(
        "paravent_state",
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
    op.create_table(
        "paravent_records",
        Column("tag", Text, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("lookup", LargeBinary, nullable=False, unique=True),
        Column("wrapped_key", LargeBinary, nullable=False),
        Column("identity", LargeBinary, nullable=False),
        Column("legal_hold", LargeBinary),
        Column("version", Text, nullable=False),
        Column("written_at", Double, nullable=False),
    )
    op.create_table(
        "paravent_aliases",
        Column("tag", Text, ForeignKey("paravent_records.tag", ondelete="CASCADE"), primary_key=True),
        Column("version", Text, nullable=False),
        Column("expired", Boolean, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_table(
        "paravent_documents",
        Column("id", Text, primary_key=True),
        Column("tag", Text, ForeignKey("paravent_records.tag", ondelete="CASCADE"), nullable=False),
        Column("digest", Text, nullable=False),
        Column("held", Boolean, nullable=False, index=True),
        Column("shared", Boolean, nullable=False),
        Column("chunks", Integer, nullable=False),
        Column("written_at", Double, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
        UniqueConstraint("tag", "digest", "held"),
    )
    op.create_table(
        "paravent_names",
        Column("lookup", LargeBinary, nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column(
            "tag", Text, ForeignKey("paravent_records.tag", ondelete="CASCADE"), nullable=False, index=True
        ),
        Column("document", Text, ForeignKey("paravent_documents.id", ondelete="CASCADE"), index=True),
    )
    op.create_table(
        "paravent_tombstones",
        Column("id_hash", LargeBinary, primary_key=True),
        Column("receipt", Text, nullable=False),
    )
    op.create_table(
        "paravent_pending",
        Column("receipt", Text, primary_key=True),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_table("paravent_garbage", Column("id", Text, primary_key=True))
    op.create_table(
        "paravent_credentials", Column("id", Text, primary_key=True), Column("sealed", LargeBinary)
    )
    if op.get_bind().dialect.name == "postgresql":
        _keep_out_of_statistics()


def _keep_out_of_statistics() -> None:
    # The planner's samples outlive a deleted row, and can be read from pg_stats.
    for table, columns in _SECRET_COLUMNS.items():
        for column in columns:
            op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")
