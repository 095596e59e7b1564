"""SQLModel's session, with the few things that every part of the engine needs besides."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import sqlalchemy
import sqlmodel
from sqlalchemy import ColumnElement, bindparam, event, func
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import make_transient_to_detached
from sqlalchemy.orm.attributes import instance_state, set_committed_value
from sqlmodel import select
from sqlmodel.sql.expression import SelectOfScalar

from core.store.batch import Batch, Params, Write
from core.store.tables import Table

Row = TypeVar("Row", bound=Table)
Condition = ColumnElement[bool]
BATCH = 500


class Session(sqlmodel.Session):
    """Row locks matter only on PostgreSQL: SQLite has one writer."""

    _batch: Batch | None = None

    @property
    def is_postgres(self) -> bool:
        return self.get_bind().dialect.name == "postgresql"

    def get(self, entity: type[Row], ident: Any, **options: Any) -> Row | None:  # type: ignore[override]
        """Read by key with a statement that is built once. The session builds one every time."""
        if (query := _by_key(entity)) is None or ident is None or any(options.values()):
            return super().get(entity, ident, **options)
        known = self.identity_map.get(self.identity_key(entity, ident))
        if known is not None and not instance_state(known).expired:
            return cast(Row, known)
        return self.exec(query, params={"key": ident}).first()

    def insert(self, row: Row) -> Row:
        """Do what `add` and `flush` do, with one Core statement and at half the cost."""
        table, (key,) = row.__table__, row.__table__.primary_key
        values = {
            name: value for name in _columns(table) if (value := getattr(row, name)) is not None
        }
        result = self._flushed().execute(_insert(table), values)
        if key.name not in values and result.inserted_primary_key:
            setattr(row, key.name, result.inserted_primary_key[0])
        make_transient_to_detached(row)
        self.add(row)
        # The session forgets a row that nothing holds, and would have to read it back.
        self.info.setdefault("inserted", []).append(row)
        return row

    def update(self, row: Table, /, **values: object) -> None:
        """Do what assigning and `flush` do, likewise."""
        changed = {name: value for name, value in values.items() if getattr(row, name) != value}
        if changed:
            (key,) = row.__table__.primary_key
            params = {"row": getattr(row, key.name), **changed}
            self.write(Write(_update(row.__table__)), params, id(row))
        for name, value in changed.items():
            set_committed_value(row, name, value)

    def write(self, write: Write, params: Params, subject: Hashable) -> None:
        """Run a statement. In a `batched` block it waits for others of its kind."""
        connection = self._flushed()
        if self._batch:
            self._batch.add(write, params, subject)
        else:
            write.send(connection, [params])

    @contextmanager
    def batched(self) -> Iterator[None]:
        """If the block raises, what it had not sent is dropped: use it within a savepoint."""
        connection = self.connection()
        batch = self._batch = Batch(connection)
        event.listen(connection, "before_execute", batch.send)
        try:
            yield
            batch.send()
        finally:
            event.remove(connection, "before_execute", batch.send)
            self._batch = None

    def lock(self, query: SelectOfScalar[Row], **params: object) -> Sequence[Row]:
        """Read rows that nobody else can change before the commit."""
        if not self.is_postgres:
            return self.exec(query, params=params).all()
        # Whoever holds the lock now may be changing anything that was read without one.
        self.flush()
        for row in self.identity_map.values():
            if id(row) not in self.info.get("locked", ()):
                self.expire(row)
        rows = self.exec(_locking(query), params=params).all()
        self.note_locked(*rows)
        return rows

    def note_locked(self, *rows: object) -> None:
        self.info.setdefault("locked", {}).update((id(row), row) for row in rows)

    def get_locked(self, table: type[Row], key: object) -> Row | None:
        known = self.identity_map.get(self.identity_key(table, key))
        if not self.is_postgres or id(known) in self.info.get("locked", ()):
            return self.get(table, key)
        query = _by_key(table)
        assert query is not None
        return next(iter(self.lock(query, key=key)), None)

    def one_locked(self, table: type[Row], key: object) -> Row:
        return self.get_locked(table, key) or self.get_one(table, key)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo what the block wrote if it raises."""
        earlier = list(self.info.get("inserted", ()))
        try:
            with self.begin_nested():
                yield
        except Exception:
            for row in self.info.get("inserted", ())[len(earlier) :]:
                if row in self:
                    self.expunge(row)
            # `info` holds what is true only under a lock, and the block's locks are gone.
            self.info.clear()
            self.info["inserted"] = earlier
            # The session undoes only the changes that it made itself, and not a statement's.
            self.expire_all()
            raise

    def insert_new(self, table: type[Table], /, **values: object) -> bool:
        """Insert a row, unless a unique constraint says that it is there already."""
        return bool(self._flushed().execute(_insert_new(table, self.is_postgres), values).rowcount)

    def count(self, table: type[Table], *where: Any, **equal: object) -> int:
        query = select(func.count()).select_from(table).filter_by(**equal).where(*where)
        return self.exec(query).one()

    def batches(self, table: type[Row], *where: Condition | bool) -> Iterator[Sequence[Row]]:
        """Read a table in flat memory, with no cursor left open while the reader writes."""
        (key,) = table.__table__.primary_key
        query = rest = select(table).where(*where).order_by(key).limit(BATCH)
        while batch := self.exec(rest).all():
            rest = query.where(key > getattr(batch[-1], key.name))
            yield batch

    def _flushed(self) -> sqlalchemy.Connection:
        self.flush()
        return self.connection()


@cache
def _by_key(table: type[Row]) -> SelectOfScalar[Row] | None:
    key, *others = table.__table__.primary_key
    return None if others else select(table).where(key == bindparam("key"))


@lru_cache(maxsize=32)
def _locking(query: SelectOfScalar[Row]) -> SelectOfScalar[Row]:
    return query.with_for_update(key_share=True)


@cache
def _columns(table: sqlalchemy.Table) -> list[str]:
    return table.columns.keys()


@cache
def _insert(table: sqlalchemy.Table) -> Any:
    return table.insert()


@cache
def _update(table: sqlalchemy.Table) -> Any:
    (key,) = table.primary_key
    return table.update().where(key == bindparam("row"))


@cache
def _insert_new(table: type[Table], postgres: bool) -> Any:
    statement = (postgresql if postgres else sqlite).insert(table.__table__)
    return statement.on_conflict_do_nothing().inline().execution_options(preserve_rowcount=True)
