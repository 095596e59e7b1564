"""Statements that are compiled once and run straight on the driver.

SQLAlchemy writes the SQL and converts the values. Left out is its work on every execution, which
takes several times as long as a statement by key does in the database.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Dialect, Float

Convert = Callable[[Any], Any]


class Statement:
    """Build one at import, and run it with `Rows.run`. It can hold no `IN` of varying length."""

    def __init__(self, clause: Any) -> None:
        self.clause = clause
        self.record: Any = namedtuple("Record", clause.exported_columns.keys(), rename=True)  # type: ignore[misc]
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
        self.sql = str(compiled)
        self._named = not dialect.positional
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._names = list(compiled.positiontup or binds)
        self._fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._fixed |= {column.key: column.default.arg for column in compiled.insert_prefetch}
        self._into = _converters(
            binds[name].type.dialect_impl(dialect).bind_processor(dialect) for name in self._names
        )
        columns = clause.exported_columns
        self.returns_rows = bool(columns)
        self._out_of = _converters(_reader(column.type, dialect) for column in columns)

    def parameters(self, values: Mapping[str, object]) -> Any:
        stated = {**self._fixed, **values}
        ordered = _converted([stated[name] for name in self._names], self._into)
        return dict(zip(self._names, ordered, strict=True)) if self._named else ordered

    def values_in(self, row: Sequence[Any]) -> list[Any]:
        return _converted(list(row), self._out_of)


def _reader(kind: Any, dialect: Dialect) -> Any:
    """Both drivers give a float as it is, and SQLAlchemy would ask for the column's wire type."""
    if isinstance(kind, Float):
        return None
    return kind.dialect_impl(dialect).result_processor(dialect, None)


def _converters(each: Any) -> list[tuple[int, Convert]]:
    return [(index, convert) for index, convert in enumerate(each) if convert]


def _converted(values: list[Any], converters: list[tuple[int, Convert]]) -> list[Any]:
    for index, convert in converters:
        if values[index] is not None:
            values[index] = convert(values[index])
    return values
