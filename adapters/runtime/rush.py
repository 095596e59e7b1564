"""While events pile up, plain talk gathers here and is stored together, to be read later."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from adapters.runtime.backlog import Backlog
from adapters.runtime.bridge import Bridge
from core.inbound import talk
from core.model.errors import UnavailableError
from core.model.events import Event, Message

# With this many messages under way, the next is part of a rush.
UNDER_WAY = 2
# How long a batch waits to fill, unless it has enough already.
GATHER_SECONDS, ENOUGH = 0.05, 16
MOST_IN_A_BATCH = 64

log = logging.getLogger(__name__)


class Waiting(NamedTuple):
    event: Event
    # Whether it was stored.
    told: asyncio.Future[bool]


class Rush:
    def __init__(self, bridge: Bridge, backlog: Backlog) -> None:
        self._bridge, self._backlog = bridge, backlog
        self._messages = 0
        self._waiting: list[Waiting] = []
        self._has_enough = asyncio.Event()
        self._storing: asyncio.Task[None] | None = None
        # The channels and threads of the events that are being taken in singly.
        self._single = Counter[tuple[str, str]]()

    @asynccontextmanager
    async def offered(self, event: Event) -> AsyncIterator[bool]:
        """Give True if the event is now stored. If not, take it in within the block."""
        is_message, place = isinstance(event, Message), _place_of(event)
        is_rushed = self._messages >= UNDER_WAY and talk.may_be_plain(event)
        # Any event keeps its place behind a message of its channel, which may be an answer.
        joins = is_rushed or any(one.channel == event.channel for one, _ in self._waiting)
        self._messages += is_message
        try:
            is_stored = joins and await self._join(event)
            self._single[place] += 1
            try:
                yield is_stored
            finally:
                self._single -= Counter([place])
        finally:
            self._messages -= is_message

    def _join(self, event: Event) -> asyncio.Future[bool]:
        told = asyncio.get_running_loop().create_future()
        self._waiting.append(Waiting(event, told))
        if len(self._waiting) >= ENOUGH or not talk.may_be_plain(event):
            self._has_enough.set()
        if not self._storing or self._storing.done():
            self._storing = asyncio.create_task(self._store_all())
        return told

    async def _store_all(self) -> None:
        while self._waiting:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_enough.wait(), GATHER_SECONDS)
            async with self._backlog.places:
                batch = self._waiting[:MOST_IN_A_BATCH]
                if len(batch) == len(self._waiting):
                    self._has_enough.clear()
                await self._store(batch)
            # Let them go on their way first, or an event that comes now could overtake them.
            await asyncio.sleep(0)
            del self._waiting[: len(batch)]

    async def _store(self, batch: list[Waiting]) -> None:
        free = [one for one in batch if _place_of(one.event) not in self._single]
        events, stored = [one.event for one in free], set()
        try:
            if any(map(talk.may_be_plain, events)):
                said = await self._bridge.write(talk.store, events)
                stored = {one.told for one, is_stored in zip(free, said, strict=True) if is_stored}
        except UnavailableError as error:
            for one in batch:
                if not one.told.done():
                    one.told.set_exception(error)
        except Exception as error:
            # Singly, only the message that is at fault fails.
            log.warning("Messages could not be stored together: %s", type(error).__name__)
        for one in batch:
            if not one.told.done():
                one.told.set_result(one.told in stored)


def _place_of(event: Event) -> tuple[str, str]:
    return event.channel, event.thread
