"""Other ways to wait for an approval, each flushing its commits to disk as Uncircle does."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypedDict
from uuid import uuid4

import psycopg
from dbos import DBOS
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from benchmarks.common import Store

QUESTION = "Deploy build 1?"
Cycles = Callable[[int], None]


class Approval(TypedDict, total=False):
    question: str
    answer: str


def _sqlite(store: Store, **options: Any) -> sqlite3.Connection:
    connection = sqlite3.connect(store.home / "peer.db", check_same_thread=False, **options)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    return connection


@contextmanager
def langgraph(store: Store) -> Iterator[Cycles]:
    """Interrupt and resume in its fastest mode, which saves only when the graph stops."""
    os.environ["LANGSMITH_TRACING"] = "false"
    builder = StateGraph(Approval)
    builder.add_node("ask", lambda state: {"answer": interrupt(state["question"])})
    builder.add_edge(START, "ask")
    with ExitStack() as stack:
        if store.url:
            saver: Any = stack.enter_context(PostgresSaver.from_conn_string(store.url))
        else:
            saver = SqliteSaver(stack.enter_context(closing(_sqlite(store))))
        saver.setup()
        graph = builder.compile(checkpointer=saver)

        def cycles(count: int) -> None:
            for _ in range(count):
                config = {"configurable": {"thread_id": uuid4().hex}}
                graph.invoke({"question": QUESTION}, config, durability="exit")
                ended = graph.invoke(Command(resume="approved"), config, durability="exit")
                assert ended["answer"] == "approved"

        yield cycles


@DBOS.workflow()
def _wait_for_approval(question: str) -> Any:
    return DBOS.recv(timeout_seconds=60)


@contextmanager
def dbos(store: Store) -> Iterator[Cycles]:
    """Start a workflow that waits in `recv`, send it the answer, and take its result."""
    _sqlite(store).close()
    DBOS(
        config={
            "name": "bench",
            "system_database_url": store.url or f"sqlite:///{store.home / 'peer.db'}",
            "run_admin_server": False,
            "log_level": "ERROR",
            # On SQLite it learns of a message by polling, by default once a second.
            "notification_listener_polling_interval_sec": 0.002,
        }
    )
    DBOS.launch()

    def cycles(count: int) -> None:
        for _ in range(count):
            handle = DBOS.start_workflow(_wait_for_approval, QUESTION)
            DBOS.send(handle.workflow_id, "approved")
            assert handle.get_result() == "approved"

    try:
        yield cycles
    finally:
        DBOS.destroy()


@contextmanager
def raw_driver(store: Store) -> Iterator[Cycles]:
    """The floor: one insert and one conditional update, each committed."""
    if store.url:
        connection, mark = psycopg.connect(store.url, autocommit=True), "%s"
    else:
        connection, mark = _sqlite(store, isolation_level=None), "?"
    connection.execute("CREATE TABLE asked (id TEXT PRIMARY KEY, question TEXT, answer TEXT)")
    insert = f"INSERT INTO asked VALUES ({mark}, {mark}, NULL)"
    decide = f"UPDATE asked SET answer = 'approved' WHERE id = {mark} AND answer IS NULL"

    def cycles(count: int) -> None:
        for _ in range(count):
            connection.execute(insert, (key := uuid4().hex, QUESTION))
            assert connection.execute(decide, (key,)).rowcount == 1

    with closing(connection):
        yield cycles
