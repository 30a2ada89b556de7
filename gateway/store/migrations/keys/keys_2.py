"""The key store of format 2: several identifiers for one subject, restrictions and merges."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "keys_2"
down_revision = "keys_1"


def upgrade() -> None:
    op.add_column("paravent_records", Column("restriction", LargeBinary))
    op.add_column("paravent_records", Column("merged_into", Text))
    op.add_column("paravent_records", Column("renaming", LargeBinary))
    op.add_column("paravent_records", Column("lookups_format", Integer))
    op.create_index("ix_paravent_records_merged_into", "paravent_records", ["merged_into"])
    op.create_index("ix_paravent_records_lookups_format", "paravent_records", ["lookups_format"])
    op.create_index("ix_paravent_records_written_at", "paravent_records", ["written_at"])
    if op.get_bind().dialect.name == "postgresql":
        # The planner's samples outlive a deleted row, and can be read from pg_stats.
        for column in ("restriction", "renaming"):
            op.execute(f"ALTER TABLE paravent_records ALTER COLUMN {column} SET STATISTICS 0")
