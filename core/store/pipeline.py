"""One transaction's statements on PostgreSQL, sent together whenever an answer is needed.

A decision is a dozen small statements, and most give nothing back. A cursor would spend a round
trip on each, and more time on its own bookkeeping than the server does on the work.
"""

from collections.abc import Sequence
from typing import Any

from psycopg import Connection, abc, errors, pq
from psycopg.adapt import PyFormat, Transformer
from psycopg.generators import fetch_many, send
from sqlalchemy import PoolProxiedConnection


class Pipeline:
    def __init__(self, pooled: PoolProxiedConnection) -> None:
        connection: Any = pooled.driver_connection
        self._connection: Connection[Any] = connection
        if "prepared" not in pooled.info:
            pooled.info.update(prepared={}, adapter=Transformer(connection))
        self._prepared: dict[str, bytes] = pooled.info["prepared"]
        self._adapter: abc.Transformer = pooled.info["adapter"]
        self._queue: list[tuple[str, Any]] = []

    def send(self, sql: str, values: Sequence[object] = ()) -> None:
        """Queue a statement. If it fails, the next `fetch` or `flush` raises its error."""
        self._queue.append(
            (sql, self._adapter.dump_sequence(values, [PyFormat.TEXT] * len(values)))
        )

    def fetch(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        self.send(sql, values)
        result = self._exchange()[-1]
        self._adapter.set_pgresult(result)
        return self._adapter.load_rows(0, result.ntuples, tuple)

    def flush(self) -> None:
        if self._queue:
            self._exchange()

    def commit(self) -> None:
        """Send it with the last writes. The driver's own commit then finds nothing to do."""
        if self._queue:
            self.send("COMMIT")
            self._exchange()

    def discard(self) -> None:
        self._queue.clear()

    def _exchange(self) -> list[pq.abc.PGresult]:
        connection, wire = self._connection, self._connection.pgconn
        queue, self._queue = self._queue, []
        if wire.transaction_status == pq.TransactionStatus.IDLE:
            assert connection.isolation_level
            level = connection.isolation_level.name.replace("_", " ")
            queue.insert(0, (f"BEGIN ISOLATION LEVEL {level}", ()))
        named = [(self._name_of(sql), values) for sql, values in queue]
        try:
            wire.enter_pipeline_mode()
            for name, values in named:
                wire.send_query_prepared(name, values)
            wire.pipeline_sync()
            connection.wait(send(wire))
            # One more answer marks the end.
            answers = [connection.wait(fetch_many(wire)) for _ in range(len(named) + 1)]
            wire.exit_pipeline_mode()
        except BaseException:
            # Half-way through an exchange, it is of no use to the next transaction.
            connection.close()
            raise
        return [self._checked(result) for answer in answers[:-1] for result in answer]

    def _name_of(self, sql: str) -> bytes:
        if sql not in self._prepared:
            name = b"uncircle_%d" % len(self._prepared)
            self._checked(self._connection.pgconn.prepare(name, sql.encode()))
            self._prepared[sql] = name
        return self._prepared[sql]

    def _checked(self, result: pq.abc.PGresult) -> pq.abc.PGresult:
        if result.status != pq.ExecStatus.FATAL_ERROR:
            return result
        if self._connection.pgconn.status == pq.ConnStatus.BAD:
            raise errors.OperationalError(result.get_error_message())
        raise errors.error_from_result(result)
