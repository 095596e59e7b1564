"""Taking in what people do, and asking the platform whatever the engine needs to know of it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from functools import partial, wraps
from typing import TypeVar

from adapters.runtime.backlog import Backlog
from adapters.runtime.bridge import Bridge
from adapters.runtime.directory import LOOKUP_SECONDS, Directory
from adapters.runtime.rush import Rush
from adapters.runtime.vectors import Vectors
from core.engine import changes
from core.engine.answers import attempts
from core.engine.checkpoints.pending_answers import Unsettled
from core.engine.conversation import deferred
from core.engine.lookups import Lookups, NeedsLookup
from core.engine.transaction import Tx
from core.features import unread_turns
from core.inbound import inbox, notes
from core.model.cards import Reply
from core.model.errors import RefusedError, UnavailableError
from core.model.events import Event
from core.model.platforms import traits_of

T = TypeVar("T")
R = TypeVar("R")
Operation = Callable[[Tx, T, Lookups], Reply]
# What an operation waits for before each try.
Turn = Callable[[], AbstractAsyncContextManager[None]]
FORM_SECONDS = 1.5
# How often an answer that waits for an earlier one looks whether its turn has come.
QUEUE_SECONDS = 0.05


class Inbox:
    def __init__(self, bridge: Bridge, directory: Directory, vectors: Vectors) -> None:
        self._bridge, self._directory, self._vectors = bridge, directory, vectors
        self._backlog = Backlog(bridge.engine.database.writers)
        self._rush = Rush(bridge, self._backlog)

    async def receive(self, event: Event) -> Reply:
        """Take in what someone did in a chat. Acknowledge it only once this or `defer` returns."""
        with self._bridge.availability.arrival(event.channel):
            async with self._rush.offered(event) as is_stored:
                reply = Reply() if is_stored else await self._take_in(event)
        if not isinstance(reply, Unsettled):
            return reply
        known = dict.fromkeys(reply.lookups)
        # A form cannot open late, and its author is checked again when it is sent.
        with suppress(TimeoutError):
            async with asyncio.timeout(FORM_SECONDS if reply.form else None):
                known = await self._directory.ask(reply.lookups)
        # The answer is stored, so a database that fails now only delays it.
        with suppress(UnavailableError):
            reply = await self._settle(_keeping(attempts.settle, event), reply.id, known)
        return Reply(note=reply.note, form=reply.form) if isinstance(reply, Unsettled) else reply

    async def shown(self, reply: Reply) -> None:
        """Say that a reply has reached its reader, so that it is not sent to them as well."""
        if reply.kept:
            with suppress(UnavailableError):
                await self._bridge.write(notes.shown, reply.kept)

    async def defer(self, event: Event) -> str:
        """Store an event that is still being taken in. Call `finish` with this once it is."""
        return await self._bridge.write(deferred.store, event)

    async def finish(self, key: str) -> None:
        await self._bridge.write(deferred.remove, key)

    async def retry(self, pending_id: int) -> None:
        """Ask the platform again about a stored answer's author."""
        await self._settle(attempts.retry, pending_id, Lookups())

    async def read_unread(self, topic_id: int) -> None:
        """Read a few of the turns that were stored in a rush."""
        await self._with_lookups(
            unread_turns.read_some, topic_id, Lookups(), lambda: self._backlog.places
        )

    async def _take_in(self, event: Event) -> Reply:
        known, turn = await self._vectors.ahead_of(event), partial(self._backlog.turn, event)
        try:
            return await self._with_lookups(_keeping(inbox.receive, event), event, known, turn)
        except RefusedError as refusal:
            reply = inbox.refusal(event, refusal)
        if traits_of(event.channel).confirms_notes:
            return await self._bridge.write(notes.keep, event, reply)
        return reply

    async def _settle(self, settle: Operation[int], pending_id: int, known: Lookups) -> Reply:
        """Count a stored answer, or refuse it."""
        give_up_at = time.monotonic() + LOOKUP_SECONDS
        while isinstance(reply := await self._with_lookups(settle, pending_id, known), Unsettled):
            if not reply.queued or time.monotonic() > give_up_at:
                self._bridge.changes.announce([changes.TIMERS])
                break
            await asyncio.sleep(QUEUE_SECONDS)
        return reply

    async def _with_lookups(
        self,
        operation: Callable[[Tx, T, Lookups], R],
        subject: T,
        known: Lookups,
        turn: Turn = nullcontext,
    ) -> R:
        while True:
            try:
                async with turn():
                    return await self._bridge.write(operation, subject, known)
            except NeedsLookup as need:
                known |= await self._directory.ask(need.lookups)


def _keeping(operation: Operation[T], event: Event) -> Operation[T]:
    """Keep the reply's note in the same transaction, if it matters."""

    @wraps(operation)
    def run(tx: Tx, subject: T, known: Lookups) -> Reply:
        reply = operation(tx, subject, known)
        return notes.keep(tx, event, reply) if notes.matters(tx, event, reply) else reply

    return run if traits_of(event.channel).confirms_notes else operation
