"""Faults that come together."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp
import pytest
from aiohttp import web

from adapters.discord import client, replies
from core.inbound.notes import HELD_FOR
from core.model.delivery import UndeliveredError
from core.model.errors import UnavailableError
from tests.discord.loopback import global_rate_limit, lose_the_answer
from tests.discord.outgoing_cards import outgoing
from tests.discord.service import bot_for, cards_in, online
from tests.harness import eventually


async def test_giving_up_during_a_global_rate_limit_blocks_no_later_request(server, adapter):
    server.mishaps.append(global_rate_limit(1))
    with suppress(TimeoutError, UndeliveredError):
        await asyncio.wait_for(adapter.deliver(outgoing(server.channel)), 0.5)
    server.mishaps.clear()
    await asyncio.wait_for(adapter.deliver(outgoing(server.channel)), 30)
    assert server.posted()


async def test_a_tap_is_answered_though_the_gateway_is_let_go(server, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "PARTING_SECONDS", 60)
    arrived = asyncio.Event()

    async def fail_afterwards(event):
        arrived.set()
        await eventually(lambda: "discord" not in bot.runtime.online)
        await asyncio.sleep(0.1)
        raise UnavailableError("away")

    async with bot_for(server, tmp_path) as bot:
        await online(bot)
        await bot.ask(channel=server.channel)
        [card] = await eventually(lambda: cards_in(server))
        bot.runtime.inbox.receive = fail_afterwards
        server.click(card, "Approve")
        await arrived.wait()
    assert "try again" in str([(one.content, one.embeds) for one in server.posted()])


def fail_after_acting(request, carry_out):
    carry_out()
    return web.Response(status=502)


def everything_posted(server):
    return [one for room in server.world.messages for one in server.posted(room)]


@pytest.mark.parametrize("mishap", [fail_after_acting, lose_the_answer])
@pytest.mark.parametrize("in_forum", [False, True])
async def test_a_post_is_looked_for_before_it_is_sent_again(server, adapter, mishap, in_forum):
    async def forget_nonces(path):
        server.nonces.clear()

    sent = outgoing(f"discord:{server.forum().id}" if in_forum else server.channel)
    server.before_request, server.mishaps = forget_nonces, [mishap]
    with pytest.raises(UndeliveredError) as raised:
        await adapter.deliver(sent)
    # A forum's post has no nonce, so it must have had time to land.
    assert (raised.value.in_doubt, raised.value.bad_content) == (in_forum, False)
    await adapter.deliver(sent.but(tried_at=datetime.now(UTC)))
    assert len(everything_posted(server)) == 1


async def test_a_post_is_not_repeated_after_a_reset_on_macos(server, adapter, monkeypatch):
    read_answer, resets = aiohttp.ClientResponse.start, [aiohttp.ClientOSError(54, "Reset")]

    async def reset_once(response, connection):
        await read_answer(response, connection)
        if response.method == "POST" and resets:
            raise resets.pop()

    monkeypatch.setattr(aiohttp.ClientResponse, "start", reset_once)
    with pytest.raises(UndeliveredError, match="Could not reach"):
        await adapter.deliver(outgoing(f"discord:{server.forum().id}"))
    assert len(everything_posted(server)) == 1


@pytest.mark.parametrize("trouble", ["lost answer", "outage", "hang"])
async def test_a_private_note_arrives_once(server, bot, monkeypatch, trouble):
    answer, over = replies.answer_message, asyncio.Event()

    async def answer_and_tell(*arguments):
        try:
            return await answer(*arguments)
        finally:
            over.set()

    async def hang(path):
        if path.endswith("/messages"):
            monkeypatch.setattr(server, "before_request", None)
            await over.wait()

    monkeypatch.setattr(replies, "answer_message", answer_and_tell)
    if trouble == "hang":
        monkeypatch.setattr(replies, "REQUEST_SECONDS", 0.3)
        server.before_request = hang
    else:
        outage = trouble == "outage"
        server.mishaps.append((lambda *_: web.Response(status=503)) if outage else lose_the_answer)
    server.say(f"<@{server.world.bot_user.id}> ask")
    await eventually(over.is_set)
    await bot.advance(HELD_FOR.total_seconds())
    [told] = everything_posted(server)
    assert told.channel_id == server.world.get_dm_channel(server.ana.id).id
