"""Reads the messages that were stored in a rush, one short transaction at a time."""

import logging

from adapters.runtime import Runtime
from bot.loops import forever, wait_until
from core.engine import changes
from core.features import unread_turns
from core.model.errors import UnavailableError

TOPICS_AT_ONCE = 100

log = logging.getLogger(__name__)


class Reader:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def run(self) -> None:
        with self._runtime.changes.watch(changes.UNREAD) as self._changed:
            await forever(self._turn)

    async def _turn(self) -> None:
        self._changed.clear()
        waiting = await self._runtime.read(unread_turns.topic_ids, TOPICS_AT_ONCE)
        for topic_id in waiting:
            await self._read(topic_id)
        if not waiting:
            await wait_until(self._changed, None, self._runtime.engine.clock())

    async def _read(self, topic_id: int) -> None:
        try:
            await self._runtime.inbox.read_unread(topic_id)
        except UnavailableError:
            raise
        except Exception:
            # Or the topic could never take another message.
            log.exception("The latest turns of topic %s could not be read for offers", topic_id)
            await self._runtime.write(unread_turns.skip, topic_id)
