"""Reading a whole table in flat memory, with no cursor left open while the reader writes."""

from collections.abc import Iterator

from core.store.rows import Condition, Rows, T

BATCH = 500


def batches(rows: Rows, table: type[T], *where: Condition) -> Iterator[list[T]]:
    (key,) = table.__table__.primary_key
    after: list[Condition] = []
    while batch := rows.all(table, *where, *after, order=key, limit=BATCH):
        yield batch
        after = [key > getattr(batch[-1], key.name)]
