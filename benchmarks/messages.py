"""Store chat messages and read them, by words alone. The aim is to store 1,000 a second, 600 on
PostgreSQL.

    python -m benchmarks.messages [MESSAGES]

Each goes from the server's event loop into the engine, and is stored once it is committed. It is
read once it has been past the triggers and the search for a hint among 200 decisions, which in a
rush follows behind. Threads are 20 messages long, and each waits for its last message's commit.
"""

import asyncio
import sys
import time
from collections.abc import Iterator

from adapters.runtime import Runtime
from benchmarks.common import (
    Store,
    databases,
    fill,
    message,
    new_caller,
    open_and_approve,
    print_table,
    verdict,
)
from bot.loops.reader import Reader
from core.features import unread_turns
from core.store.tables import StoredMessage

AIMS = {"SQLite": 1000, "PostgreSQL": 600}
THREAD = 20


async def rates(store: Store, count: int, at_once: int) -> tuple[float, float]:
    with store.engine() as engine:
        runtime = Runtime(engine)
        caller = await runtime.write(new_caller)
        fill(engine, 200, lambda tx, _: open_and_approve(tx, caller))
        threads = iter(range(count // THREAD))

        async def talk() -> None:
            for thread in threads:
                for turn in range(THREAD):
                    await runtime.inbox.receive(message(thread * THREAD + turn, f"t{thread}"))

        reader = asyncio.create_task(Reader(runtime).run())
        started = time.perf_counter()
        await asyncio.gather(*(talk() for _ in range(at_once)))
        storing = time.perf_counter() - started
        while await runtime.read(unread_turns.topic_ids, 1):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        reading = time.perf_counter() - started
        reader.cancel()
        stored = await runtime.read(lambda tx: tx.db.count(StoredMessage))
        runtime.close()
    assert stored == count // THREAD * THREAD
    return stored / storing, stored / reading


def rows(count: int) -> Iterator[list[str]]:
    for new_store in databases():
        _, alone = asyncio.run(rates(new_store(), count // 4, 1))
        stored, read = asyncio.run(rates(store := new_store(), count, 32))
        shown = (f"{rate:,.0f}" for rate in (alone, stored, read))
        yield [store.name, *shown, verdict(stored >= AIMS[store.name])]


def main(count: int = 10_000) -> None:
    heads = ["Database", "One thread", "32 threads: stored", "Stored and read", "Aim"]
    print_table(heads, rows(count))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
