"""Wakes the engine when a deadline comes. APScheduler holds no truth: the rows do."""

import time
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from adapters.hub import Hub
from bot.loops import SWEEP_SECONDS, forever
from core.engine import changes, jobs, messages, signin, timers
from core.engine.transaction import Tx

CLEAN_UP_SECONDS = 3600
# After a gap this long between sweeps the machine has slept, and nobody could click. A sweep that
# fails counts as such a gap: the database was away or full.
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
        try:
            if await self._act():
                return
        except Exception:
            self._last_turn = 0
            raise
        await self._wake.wait()

    async def _act(self) -> bool:
        """Decide a batch of what is due and say so, or else set the alarm."""
        hub = self._hub
        due = await hub.read(timers.next_due, dict(hub.online))
        if time.time() - self._last_turn > ASLEEP_SECONDS:
            hub.was_cut_off()
        self._last_turn = time.time()
        now = hub.engine.clock()
        if due and due <= now:
            await hub.write(timers.decide_due, dict(hub.online))
            return True
        if due:
            when = datetime.now(UTC) + (due - now)
            self._alarms.add_job(self._ring, "date", run_date=when, id="due", replace_existing=True)
        if time.time() - self._cleaned_at > CLEAN_UP_SECONDS:
            self._cleaned_at = time.time()
            await hub.write(clean_up)
        return False


def clean_up(tx: Tx) -> None:
    messages.purge(tx)
    jobs.purge(tx)
    signin.purge(tx)
