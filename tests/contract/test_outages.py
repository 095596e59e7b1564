"""Slack, Discord and the built-in chat in one process, with one of them broken."""

import pytest
from pydantic import SecretStr

from tests.discord.loopback import TOKEN, serve_discord
from tests.discord.service import ask_and_approve, bot_for
from tests.harness import eventually
from tests.slack.driver import SlackChat, settings_for
from tests.slack.workspace import workspace


@pytest.mark.parametrize("fault", ["outage", "token"])
async def test_a_broken_slack_stops_nothing_else(tmp_path, fault):
    async with workspace() as slack, serve_discord() as discord:
        slack.down = fault == "outage"
        wrong = {"slack_bot_token": SecretStr("xoxb-wrong")} if fault == "token" else {}
        async with bot_for(discord, tmp_path, **settings_for(slack) | wrong) as bot:
            stuck = await bot.ask(channel="slack:C01", level="optional", timeout="1m")
            timed = await bot.ask(level="optional", timeout="1m")
            await bot.online("discord")
            await ask_and_approve(discord)
            await bot.advance(3600)
            assert (await bot.checkpoint(timed))["via"] == "timer"
            cause = "SLACK_BOT_TOKEN" if wrong else "could not be reached"
            assert cause in await why_it_waits(bot, stuck)


@pytest.mark.parametrize("fault", ["outage", "token"])
async def test_a_broken_discord_stops_nothing_else(tmp_path, fault):
    async with workspace() as slack, serve_discord() as discord:
        discord.down = fault == "outage"
        token = "wrong" if fault == "token" else TOKEN
        async with bot_for(discord, tmp_path, token, **settings_for(slack)) as bot:
            await eventually(lambda: discord.requests)
            stuck = await bot.ask(channel=discord.channel, level="optional", timeout="1m")
            chat = SlackChat(slack, bot)
            await chat.connected()
            await chat.slash("ana", "ask Ship it?")
            await chat.click("ben", *await chat.cards(), "Approve")
            await bot.advance(3600)
            assert [entry.channel for entry in await bot.log()] == [chat.channel]
            cause = "DISCORD_TOKEN" if fault == "token" else "Could not reach Discord"
            assert cause in await why_it_waits(bot, stuck)


async def why_it_waits(bot, checkpoint):
    async def cause():
        await bot.advance(120)
        view = await bot.checkpoint(checkpoint)
        assert (view["status"], view["delivered"]) == ("open", False)
        return "not logged in" not in (view["delivery_error"] or "") and view["delivery_error"]

    return await eventually(cause)
