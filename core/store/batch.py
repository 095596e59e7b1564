"""Sending many rows' changes with one `executemany` for each statement."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, Executable

Params = Mapping[str, object]


class Write(NamedTuple):
    """A statement whose result nobody reads."""

    statement: Executable
    # Raised if it finds no row to change.
    conflict: Exception | None = None

    def send(self, connection: Connection, rows: list[Params]) -> None:
        if connection.execute(self.statement, rows).rowcount != len(rows) and self.conflict:
            raise self.conflict


class Batch:
    """Holds writes back until any other statement runs, so that no reader can tell."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._groups: dict[Hashable, tuple[Write, list[Params]]] = {}
        self._subjects: set[Hashable] = set()

    def add(self, write: Write, params: Params, subject: Hashable) -> None:
        """Grouping reorders writes, but never two with the same `subject`."""
        if subject in self._subjects:
            self.send()
        self._subjects.add(subject)
        self._groups.setdefault((write.statement, *params), (write, []))[1].append(params)

    def send(self, *_: object) -> None:
        groups, self._groups, self._subjects = self._groups, {}, set()
        for write, rows in groups.values():
            write.send(self._connection, rows)
