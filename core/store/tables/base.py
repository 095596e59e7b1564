"""What the tables share."""

from typing import Any, ClassVar

import sqlalchemy
from pydantic import TypeAdapter
from sqlmodel import Field, SQLModel

# A constraint needs a name before a migration can change it.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}

# SQLite's own integer key is 64 bits wide, and counts up only under that name.
Serial: Any = sqlalchemy.BigInteger().with_variant(sqlalchemy.Integer(), "sqlite")


class Table(SQLModel):
    __table__: ClassVar[sqlalchemy.Table]
    # A table's row is never validated, so pydantic's schema and its assignment are only a cost.
    model_config = {"defer_build": True}
    __setattr__ = object.__setattr__  # type: ignore[assignment]


class Json(sqlalchemy.TypeDecorator[Any]):
    """An immutable value, stored as JSON text. To change it, assign a new one."""

    impl = sqlalchemy.String
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: sqlalchemy.Dialect) -> str | None:
        if value is None:
            return None
        return self._adapter.dump_json(value, exclude_defaults=True).decode()

    def process_result_value(self, value: Any, dialect: sqlalchemy.Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        return sqlalchemy.String()


def json_field(kind: Any, **options: Any) -> Any:
    return Field(sa_type=Json(kind), **options)


def reference(target: str, **options: Any) -> Any:
    """Make a column that holds another row's number."""
    return Field(foreign_key=target, sa_type=Serial, **options)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> sqlalchemy.Index:
    """Index only some rows, so that history does not slow down what is live."""
    clause = sqlalchemy.text(where)
    return sqlalchemy.Index(
        name, *columns, unique=unique, sqlite_where=clause, postgresql_where=clause
    )
