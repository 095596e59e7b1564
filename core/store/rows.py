"""Typed reads and writes of rows, as Core statements: the ORM costs three times as much."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar, cast

from sqlalchemy import (
    ColumnElement,
    Connection,
    Insert,
    Select,
    Update,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from core.store.tables import Table

T = TypeVar("T", bound=Table)
Condition = ColumnElement[bool]


class Rows:
    """Rows come back as read-only records with their table's fields."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @property
    def is_postgres(self) -> bool:
        return self.connection.dialect.name == "postgresql"

    def get(self, table: type[T], key: object, *, lock: bool = False) -> T | None:
        """Read by primary key. A lock lasts until the commit; SQLite has one writer anyway."""
        return cast(T | None, self.connection.execute(_by_key(table, lock), {"key_": key}).first())

    def one(self, table: type[T], key: object, *, lock: bool = False) -> T:
        return cast(T, self.connection.execute(_by_key(table, lock), {"key_": key}).one())

    def query(self, statement: Select[Any], table: type[T], **parameters: object) -> list[T]:
        """Run a statement that was built once, for a path where building it would be the cost."""
        return cast(list[T], self.connection.execute(statement, parameters).all())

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
        with self.connection.execute(statement.execution_options(yield_per=500)) as rows:
            yield from cast(Iterator[T], rows)

    def count(self, table: type[Table], *where: Condition) -> int:
        statement = select(func.count()).select_from(table.__table__).where(*where)
        return self.connection.execute(statement).scalar_one()

    def scalar(self, statement: Select[Any]) -> Any:
        return self.connection.execute(statement).scalar()

    def insert(self, table: type[T], /, **values: object) -> T:
        return cast(T, self.connection.execute(_insert(table), values).one())

    def insert_new(self, table: type[T], /, **values: object) -> T | None:
        """Insert, or give None if a unique constraint says that the row is there already."""
        statement = _insert_new(table, self.is_postgres)
        return cast(T | None, self.connection.execute(statement, values).first())

    def set(self, table: type[T], key: object, /, **values: object) -> T:
        """Update by primary key, and give the row as it now is."""
        return cast(T, self.connection.execute(_set(table), {"key_": key, **values}).one())

    def update(self, table: type[Table], /, *where: Condition, **values: object) -> int:
        """Update the rows that still match, and count them."""
        statement = update(table.__table__).where(*where).values(values)
        return self.connection.execute(statement).rowcount

    def delete(self, table: type[Table], *where: Condition) -> int:
        return self.connection.execute(delete(table.__table__).where(*where)).rowcount


def _has_key(table: type[Table]) -> Condition:
    (key,) = table.__table__.primary_key
    return key == bindparam("key_")


@cache
def _by_key(table: type[Table], lock: bool) -> Select[Any]:
    statement = select(table.__table__).where(_has_key(table))
    return statement.with_for_update() if lock else statement


@cache
def _insert(table: type[Table]) -> Insert:
    return insert(table.__table__).returning(table.__table__)


@cache
def _insert_new(table: type[Table], postgres: bool) -> Insert:
    statement = (postgresql if postgres else sqlite).insert(table.__table__)
    return cast(Insert, statement.on_conflict_do_nothing().returning(table.__table__))


@cache
def _set(table: type[Table]) -> Update:
    return update(table.__table__).where(_has_key(table)).returning(table.__table__)
