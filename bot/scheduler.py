"""Wakes the engine when a deadline comes. APScheduler holds no truth: the rows do."""

import time
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from adapters.hub import Hub
from bot.loops import SWEEP_SECONDS, forever
from core.engine import changes, jobs, messages, signin, timers
from core.engine.transaction import Tx

CLEAN_UP_SECONDS = 3600
# A gap this long between sweeps means that the machine slept, and nobody could click.
ASLEEP_SECONDS = 60


class Scheduler:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        # The default grace time drops a job that is a second late.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        self._alarms = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._last_turn = time.time()
        self._cleaned_at = 0.0

    async def run(self) -> None:
        with self._hub.watch(changes.TIMERS) as self._wake:
            self._alarms.add_job(self._ring, "interval", seconds=SWEEP_SECONDS)
            self._alarms.start()
            try:
                await forever(self._turn)
            finally:
                self._alarms.shutdown(wait=False)

    async def _ring(self) -> None:
        # The job only sets an event: re-arming a job while it runs would lose the wake-up.
        self._wake.set()

    async def _turn(self) -> None:
        self._wake.clear()
        self._notice_sleep()
        hub = self._hub
        due = await hub.read(timers.next_due, dict(hub.online))
        now = hub.engine.clock()
        if due and due <= now:
            await hub.write(timers.decide_due, dict(hub.online))
            return
        if due:
            when = datetime.now(UTC) + (due - now)
            self._alarms.add_job(self._ring, "date", run_date=when, id="due", replace_existing=True)
        if time.time() - self._cleaned_at > CLEAN_UP_SECONDS:
            self._cleaned_at = time.time()
            await hub.write(clean_up)
        await self._wake.wait()

    def _notice_sleep(self) -> None:
        if time.time() - self._last_turn > ASLEEP_SECONDS:
            self._hub.online.update(dict.fromkeys(self._hub.online, self._hub.engine.clock()))
        self._last_turn = time.time()


def clean_up(tx: Tx) -> None:
    messages.purge(tx)
    jobs.purge(tx)
    signin.purge(tx)
