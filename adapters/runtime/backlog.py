"""Messages wait here for the writer, so that a click elsewhere need not queue behind them all."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from core.model.events import Click, Event, Message, Visit


class Backlog:
    def __init__(self, writers: int) -> None:
        # Whoever stores or reads messages holds one. PostgreSQL's other writers stay free.
        self.places = asyncio.Semaphore(max(1, writers // 2))
        self._in_channel = Counter[str]()
        # The events that hold a place, each with what is set when it is done.
        self._placed: dict[asyncio.Event, Event] = {}

    @asynccontextmanager
    async def turn(self, event: Event) -> AsyncIterator[None]:
        """A click keeps its place in its own channel, where an earlier message may be an answer."""
        if isinstance(event, Click | Visit) and event.channel not in self._in_channel:
            yield
            return
        self._in_channel[event.channel] += 1
        try:
            async with self.places, self._in_order(event):
                yield
        finally:
            self._in_channel -= Counter([event.channel])

    @asynccontextmanager
    async def _in_order(self, event: Event) -> AsyncIterator[None]:
        """With several writers, a deletion could otherwise commit before its message."""
        earlier = [done for done, one in self._placed.items() if _must_follow(event, one)]
        self._placed[mine := asyncio.Event()] = event
        try:
            for done in earlier:
                await done.wait()
            yield
        finally:
            del self._placed[mine]
            mine.set()


def _must_follow(event: Event, earlier: Event) -> bool:
    """Within a channel, only the messages of different threads may go side by side."""
    if event.channel != earlier.channel:
        return False
    if isinstance(event, Message) and isinstance(earlier, Message):
        return event.thread in (earlier.thread, earlier.id)
    return True
