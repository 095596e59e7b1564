"""Let 1,000 deadlines fall due at once, with 100,000 checkpoints open. The aim is 1 s.

    python -m benchmarks.deadlines [OPEN]

The whole service runs, with the garbage collector set as in `serve`. The clock starts at the
deadline, and stops once every waiting caller has been told of its commit. Half are RECOMMENDED,
which also posts a message. It is done three times.
"""

import asyncio
import statistics
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from sqlmodel import col, select

from benchmarks.common import Store, databases, fill, new_caller, print_table, request, verdict
from bot.cli.serve import collect_garbage_less
from core.engine import changes
from core.engine.transaction import Tx
from core.features import gates
from core.store.tables import Checkpoint
from tests.harness import Bot

AIM_SECONDS = 1
DUE, WAVES = 1000, 3
HOUR = timedelta(hours=1)


def open_all(store: Store, count: int, now: datetime) -> None:
    with store.engine() as engine:
        engine.clock = lambda: now
        with engine.write() as tx:
            caller = new_caller(tx)

        def add(tx: Tx, number: int) -> None:
            # Those that fall due together are scattered among the rest.
            turn, place = divmod(number, count // DUE)
            level = "optional" if turn % 2 else "recommended"
            gates.open_gate(tx, request(level=level, timeout=(place + 1) * 3600), caller)

        fill(engine, count, add)


async def wave(bot: Bot, deadline: datetime) -> float:
    due = await bot.runtime.read(
        lambda tx: tx.db.exec(select(Checkpoint).filter_by(deadline=deadline)).all()
    )
    with ExitStack() as stack:
        told = [
            stack.enter_context(bot.runtime.changes.watch(changes.checkpoint(one.id)))
            for one in due
        ]
        bot.ahead += deadline - bot.now() - timedelta(seconds=0.5)
        bot.runtime.changes.announce([changes.TIMERS])
        for event in told:
            await event.wait()
        took = bot.now() - deadline
    by_timer = (col(Checkpoint.via) == "timer", col(Checkpoint.decided_at) >= deadline)
    assert await bot.runtime.read(lambda tx: tx.db.count(Checkpoint, *by_timer)) == len(due) == DUE
    return took.total_seconds()


async def waves(store: Store, opened: datetime) -> list[float]:
    async with Bot(store.home, database_url=store.url) as bot:
        collect_garbage_less()
        return [await wave(bot, opened + HOUR * (number + 1)) for number in range(WAVES)]


def rows(count: int) -> Iterator[list[str]]:
    for new_store in databases():
        open_all(store := new_store(), count, now := datetime.now(UTC))
        times = asyncio.run(waves(store, now))
        shown = (f"{seconds:.2f} s" for seconds in (statistics.median(times), max(times)))
        yield [store.name, f"{count:,}", *shown, verdict(max(times) < AIM_SECONDS)]


def main(count: int = 100_000) -> None:
    print_table(["Database", "Open", "Median", "Slowest", f"Within {AIM_SECONDS} s"], rows(count))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
