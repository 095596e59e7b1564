"""Add the log's search index, on each database's own full-text engine."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    serial = sa.BigInteger() if postgres else sa.Integer()
    op.create_table(
        "log_index",
        sa.Column("seq", serial, autoincrement=False, nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("token_id", sa.Integer()),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("level", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("unanswered", sa.Boolean(), nullable=False),
        sa.Column("project", sa.String()),
        sa.Column("people", sa.String(), nullable=False),
        *([sa.Column("words", TSVECTOR(), nullable=False)] if postgres else []),
        sa.PrimaryKeyConstraint("seq", name="pk_log_index"),
    )
    op.create_index("log_index_by_time", "log_index", ["time", "seq"])
    if not postgres:
        op.execute(
            "CREATE VIRTUAL TABLE log_index_words "
            "USING fts5(title, outcome, rest, tokenize = 'porter ascii')"
        )
        return
    # The built-in English drops words such as "up" and "not", which tell decisions apart.
    op.execute("CREATE TEXT SEARCH DICTIONARY log_stems (TEMPLATE = snowball, LANGUAGE = english)")
    op.execute("CREATE TEXT SEARCH CONFIGURATION log_words (COPY = simple)")
    op.execute(
        "ALTER TEXT SEARCH CONFIGURATION log_words ALTER MAPPING FOR asciiword WITH log_stems"
    )
    # Every search reads the whole list of pending additions, so keep it at its shortest.
    op.execute(
        "CREATE INDEX log_index_by_words ON log_index USING gin (words) "
        "WITH (gin_pending_list_limit = 64)"
    )
