"""Carries queued posts to the platforms. Each queue has a task, so none holds up another."""

import asyncio
import logging
import time

from adapters.runtime import Runtime
from adapters.runtime.platform import RemotePlatform
from bot.loops import forever, wait_until
from core.engine import changes
from core.engine.delivery import outbox
from core.model.delivery import Receipt, UndeliveredError
from core.model.people import platform_of

# Within the lease, so that no other replica takes a post that is still being sent.
SEND_SECONDS = outbox.LEASE.total_seconds() - 5

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # Those being worked through, and whether a survey has since found more in each.
        self._queues: dict[str, bool] = {}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            with self._runtime.changes.watch(changes.OUTBOX) as self._changed:
                await forever(self._dispatch)

    async def _dispatch(self) -> None:
        self._changed.clear()
        ready, next_due = await self._runtime.read(outbox.survey)
        for queue in ready:
            platform = self._runtime.platforms.get(platform_of(queue))
            if queue in self._queues:
                self._queues[queue] = True
            elif platform:
                self._queues[queue] = False
                self._tasks.create_task(self._drain(platform, queue))
        await wait_until(self._changed, next_due, self._runtime.engine.clock())

    async def _drain(self, platform: RemotePlatform, queue: str) -> None:
        write = self._runtime.write
        try:
            # Timed from before the lease is taken, since a stall after that uses the lease up.
            asked_at = time.monotonic()
            taken = await write(outbox.take, queue)
            while taken:
                result = await _send(platform, taken, asked_at + SEND_SECONDS - time.monotonic())
                asked_at = time.monotonic()
                if isinstance(result, Receipt):
                    taken = await write(outbox.delivered_then_take, taken, result, queue)
                else:
                    await write(outbox.failed, taken, result)
                    taken = await write(outbox.take, queue)
        except Exception:
            log.exception("Could not work through the outbox of %s", queue)
            await asyncio.sleep(1)
            self._queues[queue] = True
        finally:
            if self._queues.pop(queue):
                self._changed.set()


async def _send(
    platform: RemotePlatform, taken: outbox.Taken, seconds: float
) -> Receipt | UndeliveredError:
    if seconds <= 0:
        return UndeliveredError("The server was too busy to send it in time.")
    try:
        async with asyncio.timeout(seconds):
            return await platform.deliver(taken.outgoing)
    except UndeliveredError as error:
        log.warning("Could not deliver to %s: %s", taken.outgoing.channel, error)
        return error
    except TimeoutError:
        return UndeliveredError(f"{platform.name.title()} did not answer in time.", in_doubt=True)
    except Exception as error:
        log.exception("Could not deliver to %s", taken.outgoing.channel)
        return UndeliveredError(f"Sending failed ({type(error).__name__}); see the server's log.")
