"""What the tables share."""

from typing import Any, ClassVar

import sqlalchemy
from sqlmodel import SQLModel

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

    @classmethod
    def columns(cls) -> Any:
        return cls.__table__.c


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> sqlalchemy.Index:
    """Index only some rows, so that history does not slow down what is live."""
    clause = sqlalchemy.text(where)
    return sqlalchemy.Index(
        name, *columns, unique=unique, sqlite_where=clause, postgresql_where=clause
    )
