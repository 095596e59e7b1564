"""Staying connected to Discord.

The SDK's own loop is not used. It logs in every five seconds while sessions are refused, which
costs the token within two hours, and it closes the REST session when the gateway gives up.
"""

import asyncio
import logging
import time

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from adapters.discord.client import Client
from adapters.discord.invite import MEND_INTENT, MEND_TOKEN, bare_token

API_URL = "https://discord.com/api/v10"
REQUESTS_A_SECOND = 50
HANDSHAKE_SECONDS = 30
# Discord resets a token after 1,000 logins in a day. One every two minutes is 720.
LONGEST_WAIT = 120
FIRST_WAIT = 0.5
SPARE_LOGINS = 20

REFUSED_TOKEN = f"Discord refused the token: {MEND_TOKEN}"
INTENT_OFF = 4014
CLOSE_CODES = {
    4004: REFUSED_TOKEN,
    4010: "Discord refused the shard: check its number and the count of shards",
    4011: "The bot is in too many servers for one connection: Discord requires sharding",
}

log = logging.getLogger(__name__)


class Backoff:
    """Each drop doubles the wait, and only time spent connected halves it again."""

    def __init__(self) -> None:
        self.wait = FIRST_WAIT / 2

    def after(self, seconds_connected: float) -> float:
        earned = self.wait * 0.5 ** (seconds_connected // LONGEST_WAIT)
        self.wait = min(max(earned * 2, FIRST_WAIT), LONGEST_WAIT)
        return self.wait


def pacing() -> aiohttp.TraceConfig:
    """Keep within the limit on all requests, which the SDK learns of only by breaking it."""
    slots = asyncio.Semaphore(REQUESTS_A_SECOND)

    async def take_slot(_: object, __: object, request: aiohttp.TraceRequestStartParams) -> None:
        # Answers to interactions carry no token, do not count, and cannot wait.
        if "Authorization" in request.headers:
            await slots.acquire()
            asyncio.get_running_loop().call_later(1, slots.release)

    trace = aiohttp.TraceConfig()
    trace.on_request_start.append(take_slot)
    return trace


class Connection:
    def __init__(self, client: Client, token: str, gateway_url: str | None) -> None:
        self.client = client
        self.gateway_url = gateway_url
        # Why there is no connection, in words for the operator and for requesters.
        self.fault = "The bot has not logged in to Discord yet"
        self._token = bare_token(token)
        self._resumable: DiscordWebSocket | None = None

    async def run(self) -> None:
        backoff = Backoff()
        async with self.client:
            while True:
                connected_at = None
                try:
                    await self._log_in()
                    socket = self.client.ws = await self._open()
                    connected_at = time.monotonic()
                    await self._listen(socket)
                except Exception as error:
                    self.fault = self._diagnose(error)
                wait = backoff.after(time.monotonic() - connected_at if connected_at else 0)
                # Discord asks every client to reconnect now and then.
                level = logging.INFO if self._resumable and wait == FIRST_WAIT else logging.WARNING
                log.log(level, "%s. Trying again in %g s.", self.fault, wait)
                await asyncio.sleep(wait)

    async def _log_in(self) -> None:
        if self.client.application:
            return
        if not (self._token.isascii() and self._token.isprintable()):
            raise discord.LoginFailure
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                await self.client.login(self._token)
        except Exception:
            # Each attempt opens a session, and closing one closes its connector too.
            await self.client.http.close()
            self.client.http.connector = discord.utils.MISSING
            raise

    async def _open(self) -> DiscordWebSocket:
        last = self._resumable
        gateway = last.gateway if last else URL(self.gateway_url or await self._ask_for_gateway())
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                return await DiscordWebSocket.from_client(
                    self.client,
                    initial=True,
                    gateway=gateway,
                    shard_id=self.client.shard_id,
                    resume=last is not None,
                    session=last.session_id if last else None,
                    sequence=last.sequence if last else None,
                )
        except aiohttp.WSServerHandshakeError:
            # The session's own host may be gone for good.
            self._resumable = None
            raise

    async def _ask_for_gateway(self) -> str:
        """Discord's own count of logins also covers a process that keeps being restarted."""
        _, url, logins = await self.client.http.get_bot_gateway()
        if logins["remaining"] < SPARE_LOGINS:
            wait = logins["reset_after"] / 1000
            log.warning("Today's Discord logins are nearly used up. Waiting %.0f s.", wait)
            await asyncio.sleep(wait)
        return url

    async def _listen(self, socket: DiscordWebSocket) -> None:
        self._resumable = None
        try:
            while True:
                await socket.poll_event()
        except ReconnectWebSocket as request:
            # Resuming costs no login, and replays what was missed.
            self._resumable = socket if request.resume and socket.session_id else None
            raise
        finally:
            self.client.set_online(False)
            await socket.close(code=4000 if self._resumable else 1000)

    def _diagnose(self, error: Exception) -> str:
        if isinstance(error, discord.LoginFailure) or getattr(error, "status", None) == 401:
            return REFUSED_TOKEN
        if isinstance(error, ReconnectWebSocket):
            return "The connection to Discord dropped"
        if not isinstance(error, discord.ConnectionClosed):
            return (
                f"Could not reach Discord ({type(error).__name__}): check the network, and "
                "DISCORD_API_URL and DISCORD_GATEWAY_URL if they are set"
            )
        self._resumable = None
        if error.code == INTENT_OFF:
            self.client.wanted.message_content = False
            return (
                "The Message Content Intent is off, so the bot will hear only mentions, commands "
                f"and buttons. For nudges, {MEND_INTENT}"
            )
        return CLOSE_CODES.get(error.code, f"Discord closed the connection with code {error.code}")
