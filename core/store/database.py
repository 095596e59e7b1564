"""Connections, transactions and the schema's version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event

from core.model.errors import RefusedError

MIGRATIONS = Path(__file__).with_name("migrations")
# How long a write waits for another process, such as `token create` beside a running server.
BUSY_SECONDS = 30


class Database:
    # How many threads may write at once.
    writers = 1

    def __init__(self, file: Path) -> None:
        """Open a SQLite file, creating or upgrading it if need be."""
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        self.sql = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self.sql, "connect", _configure_sqlite)
        self.upgrade()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.sql.begin() as connection:
            # Take the write lock first, so that nothing read in the transaction can go stale.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.sql.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def upgrade(self) -> None:
        with self.write() as connection:
            try:
                command.upgrade(alembic_config(connection), "head")
            except CommandError as error:
                raise RefusedError(
                    f"This database was written by a newer Uncircle: upgrade. ({error})"
                ) from error

    def close(self) -> None:
        self.sql.dispose()


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    # Deleted and erased text must not linger in the file.
    connection.execute("PRAGMA secure_delete = ON")
