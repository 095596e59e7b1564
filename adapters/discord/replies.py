"""Giving the engine's ephemeral reply to the person who acted."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import timedelta

import aiohttp
import discord

from adapters.discord import render, servers
from adapters.discord.directory import Directory, answering
from adapters.discord.network import REQUEST_SECONDS
from adapters.runtime import Runtime
from core.model.cards import Button, Card, Reply, code, link, note
from core.model.errors import UnavailableError
from core.model.events import Click, Command

# Discord drops an interaction that has no answer after three seconds. The rest is for the way back.
DEADLINE, PATIENCE, LEAST_PATIENCE = 3.0, 2.0, 0.3
UNSENT = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)

FAILED = "Something went wrong on my side. Please try again."
TAP_AGAIN = note("That took too long for Discord to open the form. Please tap again.")
FORM_IS_READY = note("The form is ready. Tap to fill it in.")
NO_DIRECT_MESSAGE = note(
    "I could not send you a direct message. Use ",
    code("/uncircle"),
    " or a card's buttons, and only you will see the answer.",
)

log = logging.getLogger(__name__)


async def answer_interaction(
    runtime: Runtime, directory: Directory, interaction: discord.Interaction, event: Command | Click
) -> None:
    answering.set(interaction)
    if isinstance(event, Command):
        event = event.but(cannot_post=_cannot_post(interaction, event))
    due = time.monotonic() + patience(discord.utils.utcnow() - interaction.created_at)
    work = asyncio.create_task(_take_in(runtime, directory, interaction, event, due))
    await asyncio.wait([work], timeout=due - time.monotonic())
    if not work.done():
        # The decision goes ahead even if Discord has stopped listening.
        with suppress(*UNSENT):
            await _defer(interaction)
    try:
        reply = await work
    except Exception:
        log.exception("Could not take in a Discord interaction")
        # Discord has closed the form, so this is the only copy of what was typed.
        typed = event.values if isinstance(event, Click) and event.values else {}
        reply = Reply(page=Card(body=(FAILED,), details="\n\n".join(typed.values())))
    if isinstance(event, Command) and reply.form and interaction.response.is_done():
        # Too late for a form. Reading an older thread may be as slow the next time; a tap is not.
        button = Button(action=reply.form.action, label=reply.form.title, style="primary")
        reply = Reply(note=FORM_IS_READY.but(buttons=(button,)))
    try:
        await _respond(directory, interaction, reply)
        await runtime.inbox.shown(reply)
    except UNSENT as error:
        _report("an interaction", error)


def patience(age: timedelta) -> float:
    """Discord counts from the tap. An age that cannot be true shows only that our clock is off."""
    spent = age.total_seconds()
    return max(PATIENCE - spent, LEAST_PATIENCE) if 0 < spent < DEADLINE else PATIENCE


async def _take_in(
    runtime: Runtime,
    directory: Directory,
    interaction: discord.Interaction,
    event: Command | Click,
    due: float,
) -> Reply:
    if reason := await servers.refusal(runtime, directory, interaction):
        return Reply(note=note(reason))
    work = asyncio.create_task(runtime.inbox.receive(event))
    await asyncio.wait([work], timeout=due - time.monotonic())
    if not work.done():
        # It is being acknowledged, so from here on a restart must not lose it.
        with suppress(UnavailableError):
            key = await runtime.inbox.defer(event)
            await asyncio.wait([work])
            await runtime.inbox.finish(key)
    return await work


async def answer_message(directory: Directory, message: discord.Message, reply: Reply) -> bool:
    """Only an interaction can be answered privately in a channel, so write to them directly.

    Give False if it may not have arrived. A note that the engine kept then goes out by the outbox.
    """
    card = reply.note or reply.page
    if card is None or message.author.bot:
        return True
    if not isinstance(message.channel, discord.DMChannel):
        source = ("In answer to ", link("your message", message.jump_url))
        card = card.but(notes=(*card.notes, source))
    # With the nonce of the kept note, Discord drops that if this one did arrive.
    nonce = render.nonce(reply.kept or f"answer {message.id}")
    try:
        async with asyncio.timeout(REQUEST_SECONDS):
            try:
                await message.author.send(nonce=nonce, **_draw(directory, card).for_sending())
            except discord.HTTPException as error:
                if reply.kept and error.status >= 429:
                    raise
                with suppress(discord.Forbidden):
                    instead = _draw(directory, NO_DIRECT_MESSAGE)
                    await message.reply(nonce=nonce, **instead.for_sending())
    except UNSENT as error:
        _report("a message", error)
        return False
    return True


def _report(answered: str, error: Exception) -> None:
    code = getattr(error, "code", type(error).__name__)
    log.warning("Discord did not take the answer to %s (code %s)", answered, code)


def _cannot_post(interaction: discord.Interaction, command: Command) -> str:
    """Discord offers our commands even in channels that are closed to the bot."""
    may = interaction.app_permissions
    needed = {"View Channel": may.view_channel, "Embed Links": may.embed_links}
    if isinstance(interaction.channel, discord.Thread):
        needed["Send Messages in Threads"] = may.send_messages_in_threads
    elif isinstance(interaction.channel, discord.TextChannel) and command.thread:
        # It came from a message's menu, and the answer goes under that message.
        needed["Send Messages in Threads"] = may.send_messages_in_threads
        if not interaction.channel.get_thread(int(command.thread)):
            needed["Create Public Threads"] = may.create_public_threads
    else:
        needed["Send Messages"] = may.send_messages
    missing = ", ".join(name for name, held in needed.items() if not held)
    if not (missing and interaction.guild_id):
        return ""
    return f"I cannot post here until this channel’s settings give me: {missing}."


async def _respond(directory: Directory, interaction: discord.Interaction, reply: Reply) -> None:
    response = interaction.response
    card = reply.note or reply.page
    if reply.form:
        if not response.is_done():
            await response.send_modal(render.draw_form(reply.form, interaction.guild))
            return
        card = TAP_AGAIN
    if card:
        drawing = _draw(directory, card)
        if drawing.file and not response.is_done():
            # An upload can take longer than is left.
            await _defer(interaction)
        send = interaction.followup.send if response.is_done() else response.send_message
        await send(ephemeral=True, **drawing.for_sending())
        return
    if not response.is_done():
        # A button can be acknowledged silently, now that what it did is stored.
        await response.defer(ephemeral=True, thinking=interaction.message is None)
    if response.type is discord.InteractionResponseType.deferred_channel_message:
        await interaction.delete_original_response()


async def _defer(interaction: discord.Interaction) -> None:
    """Show "thinking". Silence would pass for success, which a kill could still make untrue."""
    await interaction.response.defer(ephemeral=True, thinking=True)


def _draw(directory: Directory, card: Card) -> render.Drawing:
    return render.draw_page(card, directory.known_roles_in(card))
