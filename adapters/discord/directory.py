"""What Discord knows of channels, roles and people: from the gateway's cache, or by asking."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import discord
from cachetools import LRUCache

from adapters.discord.ids import address, snowflake
from adapters.discord.invite import not_listed
from adapters.discord.markup import Roles
from adapters.discord.names import Names, Requests
from adapters.discord.parse import Place, is_hidden, is_speech, place_of, read_message
from adapters.discord.parse import person as person_of
from core.model.cards import Card, Span
from core.model.errors import NotFoundError
from core.model.events import Message
from core.model.people import ChannelInfo, Person, Reach, Roster, Standing, local_id, similar_to

HISTORY = 200
CACHED_CHANNELS = 10_000
MOST_SERVERS_ASKED = 20
# Discord finds members only by how their name starts, and a slip is seldom in the first letters.
NAME_PREFIX = 2
FIND_ID = "turn on Developer Mode in Discord's settings, then use Copy Channel ID on the channel"
READING = discord.Permissions(view_channel=True, read_message_history=True)

# The interaction that the current task is answering. It carries the member's roles and permissions.
answering: ContextVar[discord.Interaction | None] = ContextVar("answering", default=None)


class Directory:
    # It makes requests, whether or not this replica holds the gateway.
    client: discord.Client

    def __init__(self, servers: Collection[int]) -> None:
        # The only servers to work in. Empty: all.
        self.servers = servers
        # The connected shards. For their servers the cache follows each change as it happens.
        self.live: dict[int, discord.Client] = {}
        self.names = Names()
        self._fetched: LRUCache[int, Any] = LRUCache(CACHED_CHANNELS)
        self._requests = Requests()

    @property
    def own_id(self) -> int:
        assert self.client.user
        return self.client.user.id

    @property
    def guilds(self) -> list[discord.Guild]:
        return [guild for shard in self.live.values() for guild in shard.guilds]

    def serves(self, server: int | None) -> bool:
        """A direct message has no server."""
        return not (self.servers and server) or server in self.servers

    async def is_member(self, user: int) -> bool:
        """Tell whether someone is in any of the listed servers."""
        asked = (self._member(server, user) for server in self.servers)
        found = await asyncio.gather(*asked, return_exceptions=True)
        if any(isinstance(one, discord.Member) for one in found):
            return True
        absent = (discord.NotFound, discord.Forbidden)
        for one in found:
            if isinstance(one, BaseException) and not isinstance(one, absent):
                raise one
        return False

    async def channel(self, number: int) -> Any:
        """Find a channel or thread. Its kind and its parent never change, so any copy will do."""
        if known := self._cached(number) or self._fetched.get(number):
            return known
        channel = await self._fetch_channel(number)
        # Saves a replica without the gateway a request for each card. Threads are not cached,
        # since one can be deleted and made again.
        if isinstance(channel, discord.TextChannel):
            self._fetched[number] = channel
        return channel

    async def roles_in(self, card: Card, guild_id: int | None) -> Roles:
        """Name the roles that a card mentions. People and roles have ids of the same form."""
        if not _mentioned(card) or (self.live and not guild_id):
            return self.known_roles_in(card)
        # A direct message does not say which server its roles are of.
        numbers = [guild_id] if guild_id else (await self._servers())[:MOST_SERVERS_ASKED]
        return self.known_roles_in(card, await asyncio.gather(*map(self._guild, numbers)))

    def known_roles_in(self, card: Card, guilds: Sequence[discord.Guild] | None = None) -> Roles:
        guilds = guilds or self.guilds
        roles = (guild.get_role(number) for number in _mentioned(card) for guild in guilds)
        return {role.id: role.name for role in roles if role}

    async def describe(self, written: str) -> ChannelInfo:
        name = local_id(written)
        number = await self._find_named(name[1:]) if name.startswith("#") else snowflake(written)
        if number is None:
            raise NotFoundError(f"{written[:80]!r} is not a Discord channel's id: {FIND_ID}")
        try:
            channel = await self._current(number)
        except discord.NotFound:
            raise NotFoundError(f"Discord has no channel {number}: {FIND_ID}") from None
        except discord.Forbidden:
            channel = None
        if channel is None or is_hidden(channel):
            raise NotFoundError(
                f"The bot cannot see {written}: add it to that server (see `uncircle setup "
                "discord`) and give it View Channel there"
            )
        if (guild := getattr(channel, "guild", None)) and not self.serves(guild.id):
            raise NotFoundError(not_listed(guild.id))
        if isinstance(channel, discord.CategoryChannel):
            raise NotFoundError(f"{written} is a category: give one of the channels in it")
        if (place := place_of(channel)).channel != address(number):
            raise NotFoundError(
                f"{written} is a thread: give the channel {place.channel} and the thread {number}"
            )
        return describe(channel)

    async def standing(self, person: str, channel: str, groups: Sequence[str]) -> Standing:
        click = answering.get()
        if (
            click
            and isinstance(click.user, discord.Member)
            # The SDK reads a member's roles from its cache of the server, so that must be current.
            and self._followed(click.user.guild.id)
            and address(click.user.id) == person
            and click.channel
            and place_of(click.channel).channel == channel
        ):
            return _standing(click.user, click.permissions, groups)

        user_id, channel_id = snowflake(person), snowflake(channel)
        if user_id is None or channel_id is None:
            return Standing(active=False)
        try:
            room = await self.channel(channel_id)
            if isinstance(room, discord.DMChannel):
                theirs = any(user.id == user_id for user in room.recipients)
                return Standing(may_decide=theirs, moderator=theirs)
            room, member = await self._with_member(room, user_id)
        except discord.NotFound:
            return Standing(active=False)
        # Of a hidden channel's permissions, only an administrator's are certain.
        certain = member.guild_permissions & discord.Permissions(administrator=True)
        return _standing(
            member, certain if is_hidden(room) else room.permissions_for(member), groups
        )

    async def own_permissions(self, room: Any) -> discord.Permissions:
        """Give what the bot may do in a server's channel, or in a thread's parent."""
        channel, me = await self._with_member(room, self.own_id)
        return discord.Permissions(channel.permissions_for(me).value)

    async def reach(self, person: str) -> Reach:
        """Go by their roles in each server that they share with the bot."""
        user = snowflake(person) or 0

        async def readable(server: int) -> list[str] | None:
            try:
                member = await self._member(server, user)
            except (discord.NotFound, discord.Forbidden):
                # DISCORD_SERVERS may list one that the bot is not in.
                return None
            rooms = (room for room in await self._channels(member.guild) if not is_hidden(room))
            return [address(room.id) for room in rooms if room.permissions_for(member) >= READING]

        # Those where they have been seen come first, in case there are too many to ask.
        servers = sorted(await self._servers(), key=lambda one: not self.names.get(one, user))
        found = await asyncio.gather(*map(readable, servers[:MOST_SERVERS_ASKED]))
        theirs = frozenset(channel for one in found for channel in one or ())
        is_member = any(one is not None for one in found)
        return Reach(channels=theirs, is_member=is_member, is_partial=len(found) < len(servers))

    async def roster(self, approver: str, channel: str | None) -> Roster:
        number, room = snowflake(approver), snowflake(channel or "")
        guild = getattr(await self.channel(room), "guild", None) if room else None
        found = self.names.get(guild.id, number) if guild and number else None
        guild = await self._guild(guild.id) if guild and not found else None
        roles = {one.id: one.name for one in (guild.roles if guild else ())}
        if number and (number in roles or number == room):
            # Listing members would need another privileged intent.
            return Roster(found=Person(id=approver, name=roles.get(number, "")), members=None)
        with suppress(discord.NotFound):
            if number and guild:
                found = await self.names.fetch(guild, number)
            elif number and not found:
                found = person_of(await self.client.fetch_user(number))
        if found:
            return Roster(found=found, members=() if found.is_bot else (approver,))
        known = [Person(id=address(key), name=name) for key, name in roles.items()]
        name = local_id(approver)
        if guild and self._followed(guild.id) and not number:
            members = await guild.query_members(name, limit=100, cache=False)
            for member in members or await guild.query_members(name[:NAME_PREFIX], cache=False):
                known += [person_of(member), Person(id=address(member.id), name=member.name)]
        return Roster(similar=similar_to(name, known))

    async def history(self, channel: str, thread: str) -> list[Message]:
        place, channel_id, thread_id = Place(channel, thread), snowflake(channel), snowflake(thread)
        if channel_id is None or thread_id is None:
            return []
        parent = await self.channel(channel_id)

        async def replies() -> list[discord.Message] | None:
            # The root may have no thread yet, and a thread may have no root.
            with suppress(discord.NotFound):
                room = await self.channel(thread_id)
                if place_of(room) != place:
                    return None
                return [message async for message in room.history(limit=HISTORY)]
            return []

        async def root() -> list[discord.Message]:
            with suppress(discord.NotFound):
                if isinstance(parent, discord.ForumChannel):
                    return [await (await self.channel(thread_id)).fetch_message(thread_id)]
                if thread_id != channel_id:
                    return [await parent.fetch_message(thread_id)]
            return []

        latest, first = await asyncio.gather(replies(), root())
        found = {} if latest is None else {one.id: one for one in [*first, *latest]}
        return [
            read_message(one, place, self.own_id).but(sent_at=one.created_at)
            for _, one in sorted(found.items())
            if is_speech(one, self.own_id)
        ]

    def _followed(self, guild_id: int) -> discord.Guild | None:
        guilds = (shard.get_guild(guild_id) for shard in self.live.values())
        return next((guild for guild in guilds if guild and not guild.unavailable), None)

    def _cached(self, number: int) -> Any:
        return next(filter(None, (shard.get_channel(number) for shard in self.live.values())), None)

    async def _servers(self) -> list[int]:
        if self.servers:
            return list(self.servers)
        if any(len(self.live) == (shard.shard_count or 1) for shard in self.live.values()):
            return [guild.id for guild in self.guilds]
        return [one.id async for one in self.client.fetch_guilds(limit=None, with_counts=False)]

    async def _guild(self, guild_id: int) -> discord.Guild:
        return self._followed(guild_id) or await self._requests.share(
            ("server", guild_id), lambda: self.client.fetch_guild(guild_id, with_counts=False)
        )

    async def _fetch_channel(self, number: int) -> Any:
        return await self._requests.share(number, lambda: self.client.fetch_channel(number))

    async def _channels(self, guild: discord.Guild) -> Sequence[discord.abc.GuildChannel]:
        return guild.channels if self._followed(guild.id) else await guild.fetch_channels()

    async def _member(self, server: int, user: int) -> discord.Member:
        """No event tells us of a member's new roles, so a cached member is never trusted."""
        click = answering.get()
        is_theirs = click and (click.guild_id, click.user.id) == (server, user)
        if (
            click
            and is_theirs
            and isinstance(click.user, discord.Member)
            and self._followed(server)
        ):
            return click.user
        try:
            return await (await self._guild(server)).fetch_member(user)
        except discord.NotFound:
            # A cached name would pass them off as someone who can answer.
            self.names.forget(server, user)
            raise

    async def _with_member(self, room: Any, user: int) -> tuple[Any, discord.Member]:
        parent = room.parent_id if isinstance(room, discord.Thread) else room.id
        channel, member = await asyncio.gather(
            self._current(parent, room.guild.id), self._member(room.guild.id, user)
        )
        return channel, member

    async def _current(self, number: int, server: int | None = None) -> Any:
        """Find a channel with its permissions, and its server's roles, as they are now."""
        cached = self._cached(number)
        if (guild := getattr(cached, "guild", None)) and self._followed(guild.id):
            return cached
        if server:
            channel, guild = await asyncio.gather(self._fetch_channel(number), self._guild(server))
            channel.guild = guild
        elif not isinstance(
            channel := await self._fetch_channel(number), discord.abc.PrivateChannel
        ):
            channel.guild = await self._guild(channel.guild.id)
        return channel

    async def _find_named(self, name: str) -> int:
        async def rooms(server: int) -> Sequence[discord.abc.GuildChannel]:
            # DISCORD_SERVERS may list one that the bot is not in.
            with suppress(discord.NotFound, discord.Forbidden):
                return await self._channels(await self._guild(server))
            return []

        matches = [
            channel.id
            for listed in await asyncio.gather(*map(rooms, await self._servers()))
            for channel in listed
            if isinstance(channel, discord.TextChannel | discord.ForumChannel)
            and channel.name.casefold() == name.casefold()
            and not is_hidden(channel)
        ]
        if len(matches) != 1:
            fault = "Several Discord channels are" if matches else "No Discord channel is"
            where = " in the servers that DISCORD_SERVERS lists" if self.servers else ""
            mend = "" if matches else " The bot finds only those that it may view."
            raise NotFoundError(
                f"{fault} named #{name[:80]}{where}.{mend} To give an id, {FIND_ID}"
            )
        return matches[0]


def describe(channel: Any) -> ChannelInfo:
    if isinstance(channel, discord.abc.PrivateChannel):
        return ChannelInfo(id=address(channel.id))
    guild = channel.guild
    private = isinstance(channel, discord.Thread)
    return ChannelInfo(
        id=address(channel.id),
        name=channel.name,
        space=address(guild.id),
        public=not private and channel.permissions_for(guild.default_role).view_channel,
        outsiders=False,
    )


def _mentioned(card: Card) -> set[int]:
    """List the ids that are to be pinged, or that have no name to be shown by."""
    spans = (span for text in card.texts() for span in text if isinstance(span, Span))
    bare = (one for one in spans if one.kind == "ping" or (one.kind == "person" and not one.text))
    return set(filter(None, (snowflake(one.ref) for one in bare)))


def _standing(member: discord.Member, may: discord.Permissions, groups: Sequence[str]) -> Standing:
    held = {address(role.id) for role in member.roles}
    manages = may.manage_messages or may.administrator
    return Standing(may_decide=manages, moderator=manages, groups=frozenset(groups) & held)
