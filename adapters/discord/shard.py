"""One connection to Discord's gateway.

The SDK's own loop is not used. It logs in every five seconds while sessions are refused, which
costs the token within two hours, and it closes the REST session when the gateway gives up.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from adapters.discord.client import Client
from adapters.discord.invite import MEND_INTENT, MEND_TOKEN

HANDSHAKE_SECONDS = 30
# Discord resets a token after 1,000 logins in a day. One every two minutes is 720.
LONGEST_WAIT = 120
FIRST_WAIT = 0.5

REFUSED_TOKEN = f"Discord refused the token: {MEND_TOKEN}"
INTENT_OFF = 4014
CLOSE_CODES = {
    4004: REFUSED_TOKEN,
    4010: "Discord wants another number of shards",
    4011: "Discord wants more shards",
    INTENT_OFF: "The Message Content Intent is off, so the bot will hear only mentions, commands "
    f"and buttons. For nudges, {MEND_INTENT}",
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


class Shard:
    def __init__(self, client: Client, number: int) -> None:
        self.client = client
        self.number = number
        # How long the latest socket lasted.
        self.seconds_connected = 0.0
        self.resumable: DiscordWebSocket | None = None

    async def listen(self, admit: Callable[[int], Awaitable[str]]) -> None:
        """Use one socket until it fails. `admit` waits for leave to log in, and says where."""
        self.seconds_connected = 0
        socket = await self._open(admit)
        self.resumable, opened_at = None, time.monotonic()
        try:
            while True:
                await self._take_event(socket)
        except ReconnectWebSocket as request:
            # Resuming costs no login, and replays what was missed.
            self.resumable = socket if request.resume and socket.session_id else None
            raise
        except discord.ConnectionClosed as closed:
            if closed.code == INTENT_OFF:
                self.client.wanted.message_content = False
            raise
        finally:
            self.seconds_connected = time.monotonic() - opened_at
            self.client.set_online(self.number, False)
            await socket.close(code=4000 if self.resumable else 1000)

    async def _take_event(self, socket: DiscordWebSocket) -> None:
        """One event that the SDK cannot read must not cost every server its session."""
        try:
            await socket.poll_event()
        except (AttributeError, LookupError, TypeError, ValueError):
            if self.number not in self.client.directory.live:
                raise
            log.exception("Skipped an event from Discord that could not be read")

    async def _open(self, admit: Callable[[int], Awaitable[str]]) -> DiscordWebSocket:
        last = self.resumable
        gateway = last.gateway if last else URL(await admit(self.number))
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                return await DiscordWebSocket.from_client(
                    self.client,
                    # Otherwise the SDK sleeps before it logs in, which `admit` has done.
                    initial=True,
                    gateway=gateway,
                    shard_id=self.number,
                    resume=last is not None,
                    session=last.session_id if last else None,
                    sequence=last.sequence if last else None,
                )
        except (aiohttp.WSServerHandshakeError, discord.ConnectionClosed):
            # The session's own host may be gone for good.
            self.resumable = None
            raise


def diagnose(error: BaseException) -> str:
    """Say why there is no connection, in words for the operator and for requesters."""
    if isinstance(error, discord.GatewayNotFound) and error.__cause__:
        error = error.__cause__
    if isinstance(error, discord.LoginFailure) or getattr(error, "status", None) == 401:
        return REFUSED_TOKEN
    if isinstance(error, ReconnectWebSocket):
        return "The connection to Discord dropped"
    if isinstance(error, discord.ConnectionClosed):
        return CLOSE_CODES.get(error.code, f"Discord closed the connection with code {error.code}")
    return (
        f"Could not reach Discord ({type(error).__name__}): check the network, and "
        "DISCORD_API_URL and DISCORD_GATEWAY_URL if they are set"
    )
