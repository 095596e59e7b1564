"""Copying every table from one database into an empty PostgreSQL."""

from sqlalchemy import Connection, func, insert, inspect, literal, select, table

from core.model.errors import RefusedError
from core.store.tables import Table

# A row can hold a whole document.
BATCH = 200


def copy_tables(source: Connection, target: Connection) -> int:
    """Copy within the target's one transaction, and count the rows."""
    tables = Table.metadata.sorted_tables
    quote = target.dialect.identifier_preparer.format_table
    # A server that starts meanwhile waits, and a second move finds the tables full.
    target.exec_driver_sql(f"LOCK TABLE {', '.join(map(quote, tables))} IN EXCLUSIVE MODE")
    _require_empty(target)
    copied = 0
    for one in tables:
        columns = [column for column in one.columns if column.computed is None]
        rows = source.execute(select(*columns).execution_options(yield_per=BATCH))
        for batch in rows.mappings().partitions():
            target.execute(insert(one), [dict(row) for row in batch])
            copied += len(batch)
        if (serial := one.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(quote(one), serial.name)
            following = func.coalesce(func.max(serial), 0) + 1
            target.execute(select(func.setval(sequence, following, False)))
        target.exec_driver_sql(f"ANALYZE {quote(one)}")
    return copied


def _require_empty(target: Connection) -> None:
    for name in sorted(set(inspect(target).get_table_names()) - {"alembic_version"}):
        if target.scalar(select(literal(1)).select_from(table(name)).limit(1)):
            raise RefusedError(
                f"The PostgreSQL database is not empty (its table {name} has rows), so nothing "
                "was moved. Create a new one, and move before any server is started on it"
            )
