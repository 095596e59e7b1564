"""Posting and editing cards, never twice."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import aiohttp
import discord

from adapters.discord import faults, network, render
from adapters.discord.directory import FIND_ID, Directory
from adapters.discord.ids import snowflake
from adapters.discord.invite import not_listed
from adapters.discord.parse import place_of
from core.model.delivery import Outgoing, Receipt, UndeliveredError

# To find a post whose reply was lost, read one page of history, then on back to the time of the
# attempt. Our clock may differ from Discord's.
PAGE = 100
FURTHEST_BACK = 2000
CLOCK_DRIFT = timedelta(minutes=5)
FITTING_TAG = re.compile(r"\b(uncircle|decisions?)\b", re.IGNORECASE)


async def deliver(directory: Directory, outgoing: Outgoing) -> Receipt:
    room = await _find_room(directory, outgoing)
    guild = getattr(room, "guild", None)
    roles = await directory.roles_in(outgoing.card, guild.id if guild else None)
    drawing = render.draw(
        outgoing.card, roles, key=outgoing.key, notify=guild is not None, bare=outgoing.is_fallback
    )

    try:
        message = await _write(directory, room, outgoing, drawing)
    except discord.Forbidden as error:
        if guild and error.code == faults.MISSING_PERMISSIONS:
            await _blame_the_content(directory, room, drawing)
        raise

    channel, thread = place_of(message.channel)
    # A card that is the root of a thread stays in the parent channel, and keeps its thread.
    thread = thread or outgoing.thread
    return Receipt(channel=channel, thread=thread, ref=str(message.id), link=message.jump_url)


async def _write(
    directory: Directory, room: Any, outgoing: Outgoing, drawing: render.Drawing
) -> Any:
    if outgoing.ref:
        message = room.get_partial_message(_number(outgoing.ref))
    else:
        found = outgoing.tried_at and await _find_posted(
            directory, room, outgoing.key, outgoing.tried_at
        )
        with network.no_repeats():
            message = found or await _post(room, outgoing, drawing)
    # After an earlier attempt even a new post may be the old message, returned for its nonce.
    if (outgoing.ref or outgoing.tried_at) and not outgoing.card.file:
        await _edit(message, drawing, outgoing.is_refresh)
    return message


async def _blame_the_content(directory: Directory, room: Any, drawing: render.Drawing) -> None:
    """Discord does not say which permission is missing. If text would go through, fall back."""
    may = await directory.own_permissions(room)
    if not (
        may.send_messages_in_threads if isinstance(room, discord.Thread) else may.send_messages
    ):
        return
    lacks = {
        "Embed Links": drawing.embeds and not may.embed_links,
        "Attach Files": drawing.file and not may.attach_files,
    }
    if missing := " and ".join(name for name in lacks if lacks[name]):
        raise UndeliveredError(f"The bot lacks {missing} in this Discord channel", bad_content=True)


async def _find_room(directory: Directory, outgoing: Outgoing) -> Any:
    """Find the Discord channel or thread that holds the message, or is to hold it."""
    if outgoing.recipient and not outgoing.ref:
        if directory.servers:
            await _served_channel(directory, outgoing)
        return await directory.client.create_dm(discord.Object(_number(outgoing.recipient)))
    channel = await _served_channel(directory, outgoing)
    if isinstance(channel, discord.CategoryChannel):
        raise UndeliveredError("That is a category: give one of the channels in it", final=True)
    if isinstance(channel, discord.ForumChannel):
        # A post's first message lives in the post.
        root = outgoing.thread or outgoing.ref
    else:
        in_thread = isinstance(channel, discord.TextChannel) and outgoing.thread != outgoing.ref
        root = outgoing.thread if in_thread else ""
    if not root:
        return channel

    try:
        thread = await directory.channel(_number(root))
    except discord.NotFound:
        if outgoing.ref or isinstance(channel, discord.ForumChannel):
            raise
        thread = await _start_thread(directory, channel.get_partial_message(int(root)), outgoing)
    # A thread's id must not let a requester post in another channel, or in a private thread.
    if place_of(thread) != (outgoing.channel, root):
        raise UndeliveredError(f"{root} is not an open thread of {outgoing.channel}", final=True)
    return thread


async def _served_channel(directory: Directory, outgoing: Outgoing) -> Any:
    channel = await directory.channel(_number(outgoing.channel))
    if (guild := getattr(channel, "guild", None)) and not directory.serves(guild.id):
        raise UndeliveredError(not_listed(guild.id))
    return channel


async def _start_thread(
    directory: Directory, root: discord.PartialMessage, outgoing: Outgoing
) -> Any:
    try:
        return await root.create_thread(name=render.thread_name(outgoing))
    except discord.HTTPException as error:
        if error.code != faults.THREAD_EXISTS:
            raise
    return await directory.channel(root.id)


async def _post(room: Any, outgoing: Outgoing, drawing: render.Drawing) -> Any:
    if isinstance(room, discord.ForumChannel):
        name = render.thread_name(outgoing)
        tags = _tags(room)
        try:
            post = await room.create_thread(name=name, applied_tags=tags, **drawing.for_sending())
        except discord.Forbidden as error:
            if tags and tags[0].moderated and error.code == faults.MISSING_PERMISSIONS:
                raise UndeliveredError(faults.NEEDS_TAG) from None
            raise
        except (discord.DiscordServerError, aiohttp.ClientError, OSError) as error:
            # A forum takes no nonce, so a post that is still on its way must land before we look.
            raise UndeliveredError(str(faults.undelivered(error)), in_doubt=True) from error
        return post.message
    try:
        return await room.send(nonce=render.nonce(outgoing.key), **drawing.for_sending())
    except discord.Forbidden:
        if isinstance(room, discord.Thread) and room.locked:
            raise UndeliveredError(faults.LOCKED) from None
        raise


def _tags(forum: discord.ForumChannel) -> list[discord.ForumTag]:
    """Take a tag that is meant for cards or, where a post must have one, the first."""
    usable = [tag for tag in forum.available_tags if not tag.moderated]
    fitting = [tag for tag in usable if FITTING_TAG.search(tag.name)]
    # With only moderators' tags, it takes Manage Threads.
    return (fitting or (usable or list(forum.available_tags)) * forum.flags.require_tag)[:1]


async def _edit(message: Any, drawing: render.Drawing, is_refresh: bool) -> None:
    try:
        await message.edit(**drawing.for_editing())
    except discord.HTTPException as error:
        if error.code != faults.THREAD_ARCHIVED:
            raise
        if is_refresh and (await message.fetch()).components:
            return
        # A post wakes an archived thread, but an edit does not.
        try:
            await message.channel.edit(archived=False)
        except discord.Forbidden:
            raise UndeliveredError(faults.LOCKED) from None
        await message.edit(**drawing.for_editing())


async def _find_posted(
    directory: Directory, room: Any, key: str, tried_at: datetime
) -> discord.Message | None:
    """Look for an earlier attempt's message. Discord remembers a nonce for only a few minutes."""

    def is_ours(message: discord.Message) -> bool:
        return message.author.id == directory.own_id and render.is_stamped(message, key)

    if isinstance(room, discord.ForumChannel):
        posts = [post async for post in room.archived_threads(limit=PAGE)]
        posts += await room.guild.active_threads()
        ours = (p for p in posts if (p.parent_id, p.owner_id) == (room.id, directory.own_id))
        for count, post in enumerate(sorted(ours, key=lambda post: -post.id)):
            if count and discord.utils.snowflake_time(post.id) < tried_at - CLOCK_DRIFT:
                break
            with suppress(discord.NotFound):
                if is_ours(first := await post.fetch_message(post.id)):
                    return first
        return None

    seen = 0
    history: AsyncIterator[discord.Message] = room.history(limit=FURTHEST_BACK)
    async for message in history:
        if is_ours(message):
            return message
        seen += 1
        if seen >= PAGE and message.created_at < tried_at - CLOCK_DRIFT:
            break
    return None


def _number(written: str) -> int:
    if (number := snowflake(written)) is None:
        raise UndeliveredError(f"{written[:80]!r} is not a Discord id: {FIND_ID}", final=True)
    return number
