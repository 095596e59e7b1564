"""Statements that are compiled once and run straight on the driver.

SQLAlchemy writes the SQL and converts the values. Left out is its work on every execution, which
takes several times as long as a statement by key does in the database.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Dialect, Float
from sqlmodel.sql.sqltypes import UTCDateTime

Convert = Callable[[Any], Any]


class Statement:
    """Build one at import, and run it with `Rows.run`. It can hold no `IN` of varying length."""

    def __init__(self, clause: Any) -> None:
        self.clause = clause
        self.record: Any = namedtuple("Record", clause.exported_columns.keys(), rename=True)  # type: ignore[misc]
        self.returns_rows = bool(clause.exported_columns)
        self._compiled: dict[tuple[str, ...], Compiled] = {}

    def compiled(self, dialect: Dialect, values: Mapping[str, object]) -> "Compiled":
        key = (dialect.name, *values)
        if (compiled := self._compiled.get(key)) is None:
            compiled = self._compiled[key] = Compiled(self.clause, dialect, list(values))
        return compiled


class Compiled:
    """A statement for one database and one set of named values."""

    def __init__(self, clause: Any, dialect: Dialect, given: list[str]) -> None:
        compiled = clause.compile(dialect=dialect, column_keys=given)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._names = list(compiled.positiontup or binds)
        self.sql = str(compiled)
        if not dialect.positional:
            self.sql %= {name: f"${place}" for place, name in enumerate(self._names, 1)}
        self._fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._fixed |= {column.key: column.default.arg for column in compiled.insert_prefetch}
        self._into = _converters(_writer(binds[name].type, dialect) for name in self._names)
        self._out_of = _converters(_reader(one.type, dialect) for one in clause.exported_columns)

    def parameters(self, values: Mapping[str, object]) -> list[Any]:
        stated = {**self._fixed, **values}
        return _converted([stated[name] for name in self._names], self._into)

    def values_in(self, row: Sequence[Any]) -> list[Any]:
        return _converted(list(row), self._out_of)


def _writer(kind: Any, dialect: Dialect) -> Any:
    if isinstance(kind, UTCDateTime) and dialect.name == "sqlite":
        # The text that SQLAlchemy would write, several times as fast.
        return lambda time: time.astimezone(UTC).isoformat(" ", "microseconds")[:-6]
    return kind.dialect_impl(dialect).bind_processor(dialect)


def _reader(kind: Any, dialect: Dialect) -> Any:
    # Both drivers give a float as it is, and SQLAlchemy would ask for the column's wire type.
    if isinstance(kind, Float):
        return None
    if isinstance(kind, UTCDateTime) and dialect.name == "sqlite":
        return lambda stored: datetime.fromisoformat(f"{stored}Z")
    return kind.dialect_impl(dialect).result_processor(dialect, None)


def _converters(each: Any) -> list[tuple[int, Convert]]:
    return [(index, convert) for index, convert in enumerate(each) if convert]


def _converted(values: list[Any], converters: list[tuple[int, Convert]]) -> list[Any]:
    for index, convert in converters:
        if values[index] is not None:
            values[index] = convert(values[index])
    return values
