"""The SDK's client: each gateway event on its way to the engine."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

import discord
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from adapters.discord import commands, parse, replies, servers
from adapters.discord.directory import Directory, describe
from adapters.discord.ids import NAME, address
from adapters.message_menu import MESSAGE_MENU
from adapters.runtime import Runtime
from core.model.cards import Reply, note
from core.model.errors import UnavailableError
from core.model.events import Click, Command, Deletion, Edit, Event, Message
from core.model.people import ChannelInfo

# Enough to know that an update which follows an edit, such as a link's preview, changed no text.
RECENT_MESSAGES = 200
OUTAGE_SECONDS = 60
# For the interactions under way when a shard ends. Once it is closed, they cannot be answered.
PARTING_SECONDS = 3
# How long the SDK may try to get a session back. Its own pauses grow to a quarter of an hour.
RESUME_SECONDS = 60

log = logging.getLogger(__name__)


def _is_not_about_voice(record: logging.LogRecord) -> bool:
    """The SDK warns at start-up that it cannot join calls."""
    return "voice will NOT be supported" not in str(record.msg)


class Client(discord.Client):
    """One shard. A client that is never told to `listen` only makes requests."""

    def __init__(
        self,
        runtime: Runtime,
        directory: Directory,
        before_another_login: Callable[[int], Awaitable[None]],
        **options: Any,
    ) -> None:
        logging.getLogger("discord.client").addFilter(_is_not_about_voice)
        super().__init__(
            allowed_mentions=discord.AllowedMentions.none(), max_messages=RECENT_MESSAGES, **options
        )
        self.runtime = runtime
        self.directory = directory
        self.tree = commands.Tree(self, self._on_command)
        for name, entry in MESSAGE_MENU.items():
            self._add_message_command(name, entry.label)
        self._before_another_login = before_another_login
        self._shard = self.shard_id or 0
        self._registered = False
        self._offline_limit: asyncio.Timeout | None = None
        self._queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._answering: set[asyncio.Task[None]] = set()

    async def listen(self) -> None:
        """Take events until Discord refuses the bot, or has been away too long."""
        # On Python 3.11 a handshake can swallow a cancellation. Closing the client then ends it.
        connecting = asyncio.create_task(self.connect())
        try:
            async with asyncio.timeout(RESUME_SECONDS) as self._offline_limit:
                await asyncio.shield(connecting)
        finally:
            connecting.cancel()
            self._offline_limit = None
            self._set_online(False)
            if self._answering:
                await asyncio.wait(self._answering, timeout=PARTING_SECONDS)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not initial:
            await self._before_another_login(self._shard)

    def _set_online(self, online: bool) -> None:
        """Timers run for all servers or for none, so they wait for every shard."""
        live, limit = self.directory.live, self._offline_limit
        if online and not self.is_closed():
            live[self._shard] = self
        elif not live.pop(self._shard, None):
            return
        self.runtime.set_online(NAME, len(live) == (self.shard_count or 1))
        if limit and not limit.expired():
            limit.reschedule(None if online else asyncio.get_running_loop().time() + RESUME_SECONDS)

    async def on_disconnect(self) -> None:
        log.info("The connection to Discord dropped (shard %d)", self._shard + 1)
        self._set_online(False)

    async def on_connect(self) -> None:
        self._set_online(True)
        log.info("Connected to Discord (shard %d of %d)", self._shard + 1, self.shard_count or 1)
        if self._registered or self._shard:
            return
        try:
            await self.tree.sync()
            self._registered = True
        except discord.DiscordException as error:
            log.warning("Could not register the commands, but mentions still work: %s", error)

    on_resumed = on_connect

    async def on_message(self, message: discord.Message) -> None:
        own_id = self.directory.own_id
        # Without the intent, what is not meant for the bot arrives empty.
        if not (parse.is_speech(message, own_id) and (message.content or message.attachments)):
            return
        async with self._in_order(message.channel.id):
            if await self._refuses_message(message):
                return
            event = await self._read(message)
            try:
                reply = await self._take_in(event)
            except Exception:
                log.exception("Could not take in a Discord message")
                reply = Reply(note=note(replies.FAILED) if event.addressed else None)
        if await replies.answer_message(self.directory, message, reply):
            await self.runtime.inbox.shown(reply)

    async def on_raw_message_edit(self, update: discord.RawMessageUpdateEvent) -> None:
        message, before, own_id = update.message, update.cached_message, self.directory.own_id
        unchanged = message.edited_at is None or (before and before.content == message.content)
        if unchanged or not parse.is_speech(message, own_id):
            return
        async with self._in_order(update.channel_id):
            if await servers.refusal(self.runtime, self.directory, message):
                return
            now = await self._read(message)
            edit = Edit(id=now.id, channel=now.channel, thread=now.thread, text=now.text)
            await self._take_in(edit)

    async def on_raw_message_delete(self, deleted: discord.RawMessageDeleteEvent) -> None:
        await self._forget(deleted.channel_id, [deleted.message_id])

    async def on_raw_bulk_message_delete(self, deleted: discord.RawBulkMessageDeleteEvent) -> None:
        await self._forget(deleted.channel_id, deleted.message_ids)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        kinds = discord.InteractionType
        if interaction.type in (kinds.component, kinds.modal_submit):
            place = parse.place_of(interaction.channel)
            await self._answer(interaction, parse.read_click(interaction, place))

    async def on_guild_channel_update(self, before: Any, after: Any) -> None:
        if not self.directory.serves(after.guild.id) or isinstance(after, discord.CategoryChannel):
            return
        note_channel = self.runtime.directory.note_channel
        if not parse.is_hidden(after):
            if describe(before) != describe(after):
                await note_channel(describe(after))
        elif not parse.is_hidden(before):
            # Who can read it is no longer known, so it shares nothing.
            await note_channel(ChannelInfo(id=address(after.id), name=before.name))

    async def on_guild_role_update(self, before: discord.Role, after: discord.Role) -> None:
        if not (self.directory.serves(after.guild.id) and after.is_default()):
            return
        opening = discord.Permissions(view_channel=True, administrator=True)
        if (before.permissions ^ after.permissions) & opening:
            for channel in after.guild.channels:
                if not (isinstance(channel, discord.CategoryChannel) or parse.is_hidden(channel)):
                    await self.runtime.directory.note_channel(describe(channel))

    async def _on_command(self, interaction: discord.Interaction) -> None:
        await self._answer(interaction, parse.read_command(interaction))

    async def _answer(self, interaction: discord.Interaction, event: Command | Click) -> None:
        if interaction.guild_id and self.directory.serves(interaction.guild_id):
            members = parse.people_in(interaction, only_members=True).values()
            self.directory.names.note(interaction.guild_id, [event.author, *members])
        with self.runtime.availability.arrival(address(interaction.channel_id or 0)):
            answering = asyncio.create_task(
                replies.answer_interaction(self.runtime, self.directory, interaction, event)
            )
            self._answering.add(answering)
            answering.add_done_callback(self._answering.discard)
            await answering

    async def _read(self, message: discord.Message) -> Message:
        if isinstance(message.channel, discord.PartialMessageable):
            message.channel = await self.directory.channel(message.channel.id)
        if message.guild:
            members = (
                u for u in [message.author, *message.mentions] if isinstance(u, discord.Member)
            )
            self.directory.names.note(message.guild.id, map(parse.person, members))
        return parse.read_message(message, parse.place_of(message.channel), self.directory.own_id)

    async def _refuses_message(self, message: discord.Message) -> bool:
        reason = await servers.refusal(self.runtime, self.directory, message)
        # Say why, or they may think that they have answered a card.
        if reason in (servers.FROM_UNLISTED, servers.UNCHECKED):
            await replies.answer_message(self.directory, message, Reply(note=note(reason)))
        return bool(reason)

    async def _forget(self, channel_id: int, messages: Iterable[int]) -> None:
        async with self._in_order(channel_id):
            channel, thread = parse.place_of(await self.directory.channel(channel_id))
            for message in messages:
                await self._take_in(Deletion(id=str(message), channel=channel, thread=thread))

    @retry(
        retry=retry_if_exception_type(UnavailableError),
        wait=wait_exponential(0.1, max=5),
        stop=stop_after_delay(OUTAGE_SECONDS),
        reraise=True,
    )
    async def _take_in(self, event: Event) -> Reply:
        """Discord never sends an event again, so keep trying through a restart of the database."""
        return await self.runtime.inbox.receive(event)

    @asynccontextmanager
    async def _in_order(self, channel_id: int) -> AsyncIterator[None]:
        """Each event has its own task, and one that needs a look-up must not be overtaken."""
        with self.runtime.availability.arrival(address(channel_id)):
            async with self._queues.setdefault(channel_id, asyncio.Lock()):
                yield

    def _add_message_command(self, name: str, label: str) -> None:
        @self.tree.context_menu(name=label)
        async def chosen(interaction: discord.Interaction, message: discord.Message) -> None:
            place = parse.place_under(message, interaction.channel)
            await self._answer(interaction, parse.command_at(place, interaction, name))
