"""The engine, and the transaction that each of its operations is given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection

from core.engine.lookups import Known
from core.model.cards import Reply
from core.model.extras import Extras
from core.model.policy import ChannelPolicy, Policy
from core.store.database import Database
from core.store.rows import Rows
from core.store.tables import Channel


class Tx(Rows):
    """One transaction: its rows, its moment, the policy, and what it has changed."""

    def __init__(self, connection: Connection, engine: "Engine") -> None:
        super().__init__(connection)
        self.engine = engine
        self.policy = engine.policy
        self.now = engine.clock()
        self.changes: set[str] = set()
        self.known = Known()
        # For the person whose event this is.
        self.reply = Reply()

    def settings(self, channel: str) -> ChannelPolicy:
        row = self.get(Channel, channel) if self.policy.names_channels else None
        return self.policy.of(channel, row.name if row else "")


@dataclass
class Engine:
    database: Database
    policy: Policy
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    extras: Extras = field(default_factory=Extras)
    # The kinds of job that this process can do.
    job_kinds: frozenset[str] = frozenset()

    @contextmanager
    def write(self) -> Iterator[Tx]:
        with self.database.write() as connection:
            yield Tx(connection, self)

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.database.read() as connection:
            yield Tx(connection, self)
