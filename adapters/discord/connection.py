"""Staying connected to Discord: logging in, and holding the gateway's shards.

Every replica logs in, which is all that posting needs. One at a time holds the gateway, with all
its shards: so no two can disagree on their number, or log in faster together than Discord allows.

Each shard is a client of its own. The SDK's sharded client gives a session up after one failed
attempt to resume it, and with it the answers typed meanwhile.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import aiohttp
import discord
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from adapters.discord import network, servers
from adapters.discord.client import Client
from adapters.discord.directory import Directory
from adapters.discord.faults import diagnose
from adapters.discord.invite import bare_token
from adapters.runtime import Runtime
from adapters.runtime.platform import LockLostError

GLOBAL_RATE = RateLimitItemPerSecond(50)
# The SDK waits out shorter rate limits itself; a longer one goes back to the courier.
LONGEST_PAUSE = 30.0
LOCK = "discord gateway"
LOGIN_SECONDS = 30
SPARE_LOGINS = 20
SECONDS_BETWEEN_LOGINS = 5.0
# Discord resets a token after 1,000 logins in a day. One every two minutes is 720.
LONGEST_WAIT = 120
FIRST_WAIT = 0.5
# The close codes for a wrong number of shards.
RESHARD = (4010, 4011)
# With no shard connected and pauses this long, release the gateway for another replica to try.
HAND_OVER_SECONDS = 16

log = logging.getLogger(__name__)


def pacing() -> aiohttp.TraceConfig:
    """Keep within Discord's global rate limit, which the SDK learns of only by breaking it."""
    limiter, queue = MovingWindowRateLimiter(MemoryStorage()), asyncio.Lock()
    paused_until = 0.0

    async def pace(_: object, __: object, request: aiohttp.TraceRequestStartParams) -> None:
        # Answers to interactions carry no token, do not count, and cannot wait.
        if "Authorization" not in request.headers:
            return
        async with queue:
            await asyncio.sleep(paused_until - time.monotonic())
            while not limiter.hit(GLOBAL_RATE):  # noqa: ASYNC110
                await asyncio.sleep(limiter.get_window_stats(GLOBAL_RATE).reset_time - time.time())

    async def heed(_: object, __: object, ended: aiohttp.TraceRequestEndParams) -> None:
        """Left to the SDK, the pause would never end if this request were cancelled during it."""
        nonlocal paused_until
        response = ended.response
        if response.status == 429 and "X-RateLimit-Global" in response.headers:
            seconds = float(response.headers.get("Retry-After", 1))
            paused_until = time.monotonic() + seconds
            response.close()
            raise discord.RateLimited(seconds)

    trace = network.trace_config()
    trace.on_request_start.append(pace)
    trace.on_request_end.append(heed)
    return trace


class Backoff:
    """Each drop doubles the wait, and only time spent connected halves it again."""

    def __init__(self) -> None:
        self.wait = FIRST_WAIT / 2

    def after(self, seconds_connected: float) -> float:
        earned = self.wait * 0.5 ** (seconds_connected // LONGEST_WAIT)
        self.wait = min(max(earned * 2, FIRST_WAIT), LONGEST_WAIT)
        return self.wait


class Connection:
    def __init__(
        self,
        runtime: Runtime,
        token: str,
        api_url: str | None,
        gateway_url: str | None,
        listed: Collection[int],
    ) -> None:
        self.runtime = runtime
        self.gateway_url = gateway_url
        self._endpoints = network.Endpoints(api_url, gateway_url)
        # Why nothing can be posted, until the bot has logged in.
        self.fault = "The bot has not logged in to Discord yet"
        self._token = bare_token(token)
        self._pacing = pacing()
        self._reads_content = True
        # Kept while another replica holds the gateway, so that getting it back resets no wait.
        self._backoffs: defaultdict[int, Backoff] = defaultdict(Backoff)
        self._login_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._admitted_at: dict[int, float] = {}
        self.directory = Directory(listed)
        self.directory.client = self._new_client()

    async def run(self) -> None:
        while True:
            try:
                async with self.directory.client as client:
                    await self._log_in(client)
                    while True:
                        wait = await self._take_turn()
                        await asyncio.sleep(wait)
            except Exception as error:
                # A client that has been closed cannot be used again.
                self.directory.client, self.fault = self._new_client(), diagnose(error)
                await asyncio.sleep(self._wait_after(error))

    def _new_client(self, **shard: Any) -> Client:
        return Client(
            self.runtime,
            self.directory,
            self._log_in_again,
            intents=discord.Intents(
                guilds=True, messages=True, message_content=self._reads_content
            ),
            max_ratelimit_timeout=LONGEST_PAUSE,
            connector=network.Connector(self._endpoints),
            http_trace=self._pacing,
            **shard,
        )

    async def _log_in(self, client: discord.Client) -> None:
        if not (self._token.isascii() and self._token.isprintable()):
            raise discord.LoginFailure
        async with asyncio.timeout(LOGIN_SECONDS):
            await client.login(self._token)

    async def _take_turn(self) -> float:
        """Hold the gateway until that fails, and give the pause before the next try."""
        try:
            await servers.leave_unlisted(self.runtime, self.directory)
            async with self.runtime.hold(LOCK):
                return await self._hold_gateway()
        except LockLostError:
            log.warning("Lost the database's lock, so the Discord gateway was let go")
            return self._next_wait(0)
        except Exception as error:
            return self._wait_after(error)

    async def _hold_gateway(self) -> float:
        """Run as many shards as Discord recommends, until one gives up. Give its pause."""
        count, _, _ = await self._ask_for_gateway()
        shards = [asyncio.create_task(self._keep(shard, count)) for shard in range(count)]
        try:
            return await next(asyncio.as_completed(shards))
        finally:
            for shard in shards:
                shard.cancel()
            await asyncio.wait(shards)

    async def _keep(self, shard: int, count: int) -> float:
        while True:
            try:
                async with self._new_client(shard_id=shard, shard_count=count) as client:
                    await self._log_in(client)
                    await self._admit(shard)
                    await client.listen()
            except Exception as error:
                if isinstance(error, discord.PrivilegedIntentsRequired):
                    self._reads_content = False
                wait = self._wait_after(error, shard)
                cut_off = wait >= HAND_OVER_SECONDS and not self.directory.live
                if cut_off or getattr(error, "code", None) in RESHARD:
                    return wait
                await asyncio.sleep(wait)

    def _next_wait(self, shard: int) -> float:
        now = time.monotonic()
        return self._backoffs[shard].after(now - self._admitted_at.pop(shard, now))

    def _wait_after(self, error: Exception, shard: int = 0) -> float:
        wait = self._next_wait(shard)
        log.warning("%s. Trying again in %g s.", diagnose(error), wait)
        return wait

    async def _log_in_again(self, shard: int) -> None:
        """The SDK alone would log in every five seconds, and lose the token within two hours."""
        await asyncio.sleep(self._next_wait(shard))
        await self._admit(shard)

    async def _admit(self, shard: int) -> None:
        """Wait until a shard may log in."""
        _, url, logins = await self._ask_for_gateway()
        self._endpoints.gateway = self.gateway_url or url
        # Discord's own count also covers other replicas, and a process that keeps restarting.
        if logins.get("remaining", SPARE_LOGINS) < SPARE_LOGINS:
            wait = logins["reset_after"] / 1000
            log.warning("Today's Discord logins are nearly used up. Waiting %.0f s.", wait)
            await asyncio.sleep(wait)
        lock = self._login_locks[shard % logins.get("max_concurrency", 1)]
        await lock.acquire()
        asyncio.get_running_loop().call_later(SECONDS_BETWEEN_LOGINS, lock.release)
        self._admitted_at[shard] = time.monotonic()

    async def _ask_for_gateway(self) -> tuple[int, str, Mapping[str, Any]]:
        try:
            async with network.session(self._endpoints) as http:
                told = await network.get(http, self._token, "gateway/bot")
        except aiohttp.ClientResponseError as error:
            # A proxy with a gateway of its own need not offer this route.
            if self.gateway_url and error.status == 404:
                return 1, self.gateway_url, {}
            raise
        return told["shards"], told["url"], told["session_start_limit"]
