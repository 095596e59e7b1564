"""Messages wait here for the writer, so that a click elsewhere need not queue behind them all."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from core.model.events import Click, Event, Visit


class Backlog:
    def __init__(self, writers: int) -> None:
        # Whoever stores or reads messages holds one. PostgreSQL's other writers stay free.
        self.places = asyncio.Semaphore(max(1, writers // 2))
        self._in_channel = Counter[str]()

    @asynccontextmanager
    async def turn(self, event: Event) -> AsyncIterator[None]:
        """A click keeps its place in its own channel, where an earlier message may be an answer."""
        if isinstance(event, Click | Visit) and event.channel not in self._in_channel:
            yield
            return
        self._in_channel[event.channel] += 1
        try:
            async with self.places:
                yield
        finally:
            self._in_channel -= Counter([event.channel])
