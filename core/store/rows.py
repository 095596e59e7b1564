"""Typed reads and writes of rows, as Core statements: the ORM costs three times as much.

A transaction remembers the rows that it has read by key or written, so reading one again is free.
It forgets them whenever they could have changed: on any write that is not by key, and on taking a
lock, since whoever held that may have written what it guards.

On PostgreSQL a write that gives nothing back waits for the next read, and may fail only then.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sqlalchemy import (
    ColumnElement,
    Connection,
    PoolProxiedConnection,
    Select,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, OperationalError

from core.store.statements import Statement
from core.store.tables import Table

if TYPE_CHECKING:
    from core.store.pipeline import Pipeline

T = TypeVar("T", bound=Table)
Condition = ColumnElement[bool]


class Cursor:
    """SQLite is in this process, so unlike a `Pipeline` this holds nothing back."""

    def __init__(self, pooled: PoolProxiedConnection) -> None:
        self.send = pooled.cursor().execute

    def fetch(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return cast(list[Any], self.send(sql, values).fetchall())

    def flush(self) -> None:
        pass

    commit = discard = flush


class Rows:
    """Rows come back as read-only records with their table's fields."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._dialect = connection, connection.dialect
        self.is_postgres = self._dialect.name == "postgresql"
        self._driver: Cursor | Pipeline
        if self.is_postgres:
            from core.store import pipeline

            self._driver = pipeline.Pipeline(connection.connection)
        else:
            self._driver = Cursor(connection.connection)
        self._seen: defaultdict[type[Table], dict[object, Any]] = defaultdict(dict)
        self._held: set[tuple[type[Table], object]] = set()

    @property
    def connection(self) -> Connection:
        """For any statement that has no method here."""
        self._seen.clear()
        return self._caught_up()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo what the block wrote if it raises."""
        self._call(self._driver.send, "SAVEPOINT block")
        self._caught_up()
        try:
            yield
            self._call(self._driver.send, "RELEASE block")
            self._caught_up()
        except OperationalError:
            # The whole transaction is lost, as to a full disk or a deadlock.
            raise
        except Exception:
            self.forget()
            self._driver.discard()
            self._call(self._driver.send, "ROLLBACK TO block")
            self._caught_up()
            self._call(self._driver.send, "RELEASE block")
            raise

    def finish(self) -> None:
        """Call this last in a transaction that writes."""
        self._call(self._driver.commit)

    def forget(self) -> None:
        self._seen.clear()
        self._held.clear()

    def get(self, table: type[T], key: object, *, lock: bool = False) -> T | None:
        """Read by primary key. A lock lasts until the commit; SQLite has one writer anyway."""
        lock = lock and self.is_postgres and (table, key) not in self._held
        if not lock and (row := self._seen[table].get(key)):
            return cast(T, row)
        return next(iter(self.fetch(_by_key(table, lock), table, lock=lock, key_=key)), None)

    def one(self, table: type[T], key: object, *, lock: bool = False) -> T:
        row = self.get(table, key, lock=lock)
        if row is None:
            raise LookupError(f"{table.__name__} {key} is gone")
        return row

    def many(self, table: type[T], keys: Iterable[object], *, lock: bool = False) -> list[T]:
        """Read by primary key, in its order: two that lock in one order cannot deadlock."""
        column = _key_of(table)
        statement = select(table.__table__).where(column.in_(list(keys))).order_by(column)
        rows = self.query(statement.with_for_update() if lock else statement, table)
        return self._remember(table, map(_by_key(table, False).record._make, rows), lock)

    def run(self, statement: Statement, /, **values: object) -> list[Any]:
        """Run a statement that was built once."""
        if statement.clause.is_update or statement.clause.is_delete:
            for table in self._seen:
                if table.__table__ is statement.clause.table:
                    self._seen[table].clear()
        return self._run(statement, values)

    def fetch(
        self, statement: Statement, table: type[T], /, *, lock: bool = False, **values: object
    ) -> list[T]:
        """Run one that gives whole rows. Say `lock` if it locks them."""
        return self._remember(table, self._run(statement, values), lock)

    def query(self, statement: Select[Any], table: type[T], **parameters: object) -> list[T]:
        return cast(list[T], self._caught_up().execute(statement, parameters).all())

    def all(
        self, table: type[T], *where: Condition, order: Any = (), limit: int | None = None
    ) -> list[T]:
        order = order if isinstance(order, tuple) else (order,)
        return self.query(
            select(table.__table__).where(*where).order_by(*order).limit(limit), table
        )

    def first(self, table: type[T], *where: Condition, order: Any = ()) -> T | None:
        return next(iter(self.all(table, *where, order=order, limit=1)), None)

    def stream(self, table: type[T], *where: Condition, order: Any) -> Iterator[T]:
        statement = select(table.__table__).where(*where).order_by(order)
        with self._caught_up().execute(statement.execution_options(yield_per=500)) as rows:
            yield from cast(Iterator[T], rows)

    def count(self, table: type[Table], *where: Condition) -> int:
        statement = select(func.count()).select_from(table.__table__).where(*where)
        return self._caught_up().execute(statement).scalar_one()

    def scalar(self, statement: Select[Any]) -> Any:
        return self._caught_up().execute(statement).scalar()

    def send(self, statement: Statement, /, **values: object) -> None:
        """Run a query only for its effect."""
        compiled = statement.compiled(self._dialect, values)
        self._call(self._driver.send, compiled.sql, compiled.parameters(values))

    def insert(self, table: type[T], /, **values: object) -> T:
        """Give the row as it was sent: only a key that the database picks is read back."""
        key = _key_of(table).name
        for (picked,) in self._run(_insert(table, key not in values), values):
            values[key] = picked
        return self._written(table, [_by_key(table, False).record(**_defaults(table) | values)])[0]

    def add(self, table: type[Table], /, **values: object) -> None:
        """Insert a row that is not needed back."""
        self._run(_insert(table, False), values)

    def insert_new(self, table: type[T], /, **values: object) -> T | None:
        """Insert, or give None if a unique constraint says that the row is there already."""
        rows = self._run(_insert_new(table, self.is_postgres), values)
        return next(iter(self._written(table, rows)), None)

    def set(self, table: type[T], key: object, /, **values: object) -> T:
        """Update by primary key, and give the row as it now is."""
        known = self._seen[table].get(key)
        rows = self._run(_set(table, not known), {"key_": key, **values})
        if known:
            row = self._seen[table][key] = known._replace(**values)
            return cast(T, row)
        if not rows:
            raise LookupError(f"{table.__name__} {key} is gone")
        return self._written(table, rows)[0]

    def update(self, table: type[Table], /, *where: Condition, **values: object) -> int:
        """Update the rows that still match, and count them."""
        self._seen[table].clear()
        statement = update(table.__table__).where(*where).values(values)
        return self._caught_up().execute(statement).rowcount

    def delete(self, table: type[Table], *where: Condition) -> int:
        self._seen[table].clear()
        return self._caught_up().execute(delete(table.__table__).where(*where)).rowcount

    def _remember(self, table: type[T], rows: Iterable[Any], locked: bool) -> list[T]:
        column = _key_of(table).name
        by_key = {getattr(row, column): row for row in rows}
        if locked and self.is_postgres:
            places = {(table, key) for key in by_key}
            if not places <= self._held:
                self._seen.clear()
                self._held |= places
        self._seen[table].update(by_key)
        return list(by_key.values())

    def _written(self, table: type[T], rows: list[Any]) -> list[T]:
        self._held.update((table, getattr(row, _key_of(table).name)) for row in rows)
        return self._remember(table, rows, False)

    def _run(self, statement: Statement, values: dict[str, object]) -> list[Any]:
        if not statement.returns_rows:
            self.send(statement, **values)
            return []
        compiled = statement.compiled(self._dialect, values)
        rows = self._call(self._driver.fetch, compiled.sql, compiled.parameters(values))
        return [statement.record._make(compiled.values_in(row)) for row in rows]

    def _caught_up(self) -> Connection:
        self._call(self._driver.flush)
        return self._connection

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Raise the driver's errors as SQLAlchemy would."""
        try:
            return method(*arguments)
        except self._dialect.loaded_dbapi.Error as error:
            raise DBAPIError.instance(
                None, None, error, self._dialect.loaded_dbapi.Error
            ) from error


@cache
def _key_of(table: type[Table]) -> Any:
    (key,) = table.__table__.primary_key
    return key


@cache
def _by_key(table: type[Table], lock: bool) -> Statement:
    statement = select(table.__table__).where(_key_of(table) == bindparam("key_"))
    return Statement(statement.with_for_update() if lock else statement)


@cache
def _defaults(table: type[Table]) -> dict[str, Any]:
    return {one.name: getattr(one.default, "arg", None) for one in table.__table__.columns}


@cache
def _insert(table: type[Table], returning_key: bool) -> Statement:
    statement = insert(table.__table__)
    return Statement(statement.returning(_key_of(table)) if returning_key else statement.inline())


@cache
def _insert_new(table: type[Table], postgres: bool) -> Statement:
    statement = (postgresql if postgres else sqlite).insert(table.__table__)
    return Statement(statement.on_conflict_do_nothing().returning(table.__table__))


@cache
def _set(table: type[Table], returning: bool) -> Statement:
    statement = update(table.__table__).where(_key_of(table) == bindparam("key_"))
    return Statement(statement.returning(table.__table__) if returning else statement)
