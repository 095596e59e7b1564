"""Note which topics have turns that are stored, and not yet read."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("topics", sa.Column("last_unread", sa.Integer(), nullable=True))
    is_set = sa.text("last_unread IS NOT NULL")
    op.create_index("unread", "topics", ["id"], sqlite_where=is_set, postgresql_where=is_set)
