"""The log's search index: FTS5 on SQLite, and text search on PostgreSQL.

All of it is derived from the log and can be rebuilt. It stands apart from the log's own rows,
which are wide: a filter can pass over the whole of this table in milliseconds.

Text is split into words here, for the index and for a query alike. So both databases find the
same things, and nothing that a person types reaches either one's query language as syntax.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from core.store.rows import Condition, Rows
from core.store.statements import Statement

# Only the newest matches are ranked together, so that a common word costs no more than a rare one.
WINDOW = 500
# How much of each part of an entry can be found.
LONGEST_PART = 20_000
LONGEST_WORD = 60

# Outside the models' metadata, since each database has its own form of it.
INDEX = sa.Table(
    "log_index",
    sa.MetaData(),
    sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("listed", sa.Boolean),
    sa.Column("channel", sa.String),
    sa.Column("token_id", sa.Integer),
    # Seconds since 1970.
    sa.Column("time", sa.Double),
    sa.Column("level", sa.String),
    sa.Column("status", sa.String),
    # It took its default because nobody answered.
    sa.Column("unanswered", sa.Boolean),
    sa.Column("project", sa.String),
    # Their ids, with a space on either side of each.
    sa.Column("people", sa.String),
)
_FTS = sa.table("log_index_words", *map(sa.column, ("rowid", "title", "outcome", "rest")))
_FTS_ITSELF: Any = sa.literal_column(_FTS.name)
_VECTOR: Any = sa.literal_column("log_index.words")
_CONFIGURATION: Any = sa.literal_column("'log_words'")


def _weighed(part: str, weight: str) -> Any:
    vector = sa.func.to_tsvector(_CONFIGURATION, sa.bindparam(part, type_=sa.Text))
    return sa.func.setweight(vector, sa.literal_column(f"'{weight}'"))


_ADD_FILTERS = Statement(sa.insert(INDEX).inline())
_ADD_WORDS = Statement(sa.insert(_FTS).inline())
_ADD_BOTH = Statement(
    sa.insert(sa.table(INDEX.name, *map(sa.column, [*INDEX.c.keys(), "words"]))).values(
        **{name: sa.bindparam(name) for name in INDEX.c.keys()},  # noqa: SIM118
        words=_weighed("title", "A").concat(_weighed("outcome", "B")).concat(_weighed("rest", "D")),
    )
)

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
# Scripts that put no space round a word: each character is indexed, and sought in sequence.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Parts(NamedTuple):
    """An entry's text, from what counts most in a ranking to what counts least."""

    title: str
    outcome: str
    rest: str


class Sought(NamedTuple):
    # An entry matches if it has all the words of any one of these.
    alternatives: Sequence[Sequence[str]]
    # A word also finds the longer ones that start with it.
    prefixes: bool = False


def is_derived(table: str | None) -> bool:
    """Tell the index's tables from those that the models describe."""
    return bool(table and table.startswith(INDEX.name))


def words(text: str) -> list[str]:
    """Split text, dropping case, accents and punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text.casefold())


def add(rows: Rows, filters: Mapping[str, Any], parts: Parts) -> None:
    split = {name: _spaced(text[:LONGEST_PART]) for name, text in parts._asdict().items()}
    if rows.is_postgres:
        rows.run(_ADD_BOTH, **filters, **split)
    else:
        rows.run(_ADD_FILTERS, **filters)
        rows.run(_ADD_WORDS, rowid=filters["seq"], **split)


def remove(rows: Rows, seq: int | None = None) -> None:
    """Take out one entry, or all. Their words linger in the index until `compact`."""
    for table, key in [(INDEX, INDEX.c.seq)] + ([] if rows.is_postgres else [(_FTS, _FTS.c.rowid)]):
        rows.connection.execute(sa.delete(table).where(sa.true() if seq is None else key == seq))


def compact(rows: Rows) -> None:
    rows.connection.exec_driver_sql(
        "ANALYZE log_index"
        if rows.is_postgres
        else "INSERT INTO log_index_words (log_index_words) VALUES ('optimize')"
    )


def newest(rows: Rows, where: Sequence[Condition], top: int | None, most: int) -> list[int]:
    statement = sa.select(INDEX.c.seq).where(*where, *_up_to(INDEX.c.seq, top))
    return list(rows.connection.scalars(statement.order_by(INDEX.c.seq.desc()).limit(most)))


def matches(
    rows: Rows, sought: Sought, where: Sequence[Condition], top: int | None, most: int
) -> dict[int, float]:
    """Score the newest matches, from entry `top` down. A higher score is a better match."""
    statement = (_postgres if rows.is_postgres else _sqlite)(sought, where, top, most)
    return {seq: score for seq, score in rows.connection.execute(statement)}  # noqa: C416


def _sqlite(sought: Sought, where: Sequence[Condition], top: int | None, most: int) -> Any:
    query = _expression(sought, '"{}"', "*", " AND ", " OR ")
    # The unary plus keeps the planner from running the search once for each row of the table.
    same_entry = INDEX.c.seq == sa.literal_column("+log_index_words.rowid")
    return (
        sa.select(_FTS.c.rowid, -sa.func.bm25(_FTS_ITSELF, 10.0, 4.0, 1.0))
        .join_from(_FTS, INDEX, same_entry)
        .where(_FTS_ITSELF.op("MATCH")(query), *where, *_up_to(_FTS.c.rowid, top))
        .order_by(_FTS.c.rowid.desc())
        .limit(most)
    )


def _postgres(sought: Sought, where: Sequence[Condition], top: int | None, most: int) -> Any:
    written = _expression(sought, "'{}'", ":*", " & ", " | ")
    query = sa.func.to_tsquery(_CONFIGURATION, written)
    # 1: a long entry does not win by its length.
    return (
        sa.select(INDEX.c.seq, sa.func.ts_rank(_VECTOR, query, sa.literal_column("1")))
        .where(_VECTOR.bool_op("@@")(query), *where, *_up_to(INDEX.c.seq, top))
        .order_by(INDEX.c.seq.desc())
        .limit(most)
    )


def _expression(sought: Sought, quoted: str, star: str, both: str, either: str) -> str:
    def term(word: str) -> str:
        is_prefix = sought.prefixes and len(word) > 2
        return quoted.format(_spaced(word)) + (star if is_prefix else "")

    return either.join(f"({both.join(map(term, group))})" for group in sought.alternatives)


def _spaced(text: str) -> str:
    spaced = text if text.isascii() else _UNSPACED.sub(r" \g<0> ", " ".join(words(text)))
    return " ".join(word[:LONGEST_WORD] for word in words(spaced))


def _up_to(seq: Any, top: int | None) -> list[Condition]:
    return [] if top is None else [seq <= top]
