"""The audit log of format 1."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text

revision = "audit_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "paravent_audit",
        Column("sequence", BigInteger, primary_key=True, autoincrement=False),
        Column("time", Text, nullable=False),
        Column("actor", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("tag", Text, index=True),
        Column("receipt", Text, unique=True),
        Column("details", LargeBinary, nullable=False),
        Column("hash", Text, nullable=False),
        Column("signature", LargeBinary, nullable=False),
    )
