"""`kill -9` of a real server that has cards, forms and deadlines open on Slack and on Discord."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

import pytest

from tests import harness
from tests.cli.served import PATIENCE, Server
from tests.discord.loopback import TOKEN, serve_discord
from tests.discord.reader import Reader
from tests.slack.blockkit import read
from tests.slack.user import User
from tests.slack.webapi import BOT_USER
from tests.slack.workspace import CHANNEL, PEOPLE, workspace

eventually = partial(harness.eventually, seconds=PATIENCE)


class OnSlack:
    def __init__(self, slack):
        self.slack, self.ana = slack, User(slack, PEOPLE["ana"])

    def cards(self):
        ours = (one for one in self.slack.channels[CHANNEL].messages if one["user"] == BOT_USER)
        return [(read(one).text, read(one).buttons, one) for one in ours]

    async def command(self, text):
        await self.ana.say(CHANNEL, f"<@{BOT_USER}> {text}")

    async def approve(self, card):
        await self.ana.click(CHANNEL, card, read(card).buttons[0])

    async def open_form(self, card):
        await self.ana.click(CHANNEL, card, read(card).buttons[1])
        [form] = await eventually(lambda: self.ana.windows)
        return lambda reason: self.ana.submit(form, {"Reason": reason})


class OnDiscord:
    def __init__(self, discord):
        self.discord = discord

    def cards(self):
        show = Reader().message
        return [(show("", one.embeds), one.components, one) for one in self.discord.posted()]

    async def command(self, text):
        self.discord.say(f"<@{self.discord.world.bot_user.id}> {text}")

    async def approve(self, card):
        self.discord.click(card, "Approve")

    async def open_form(self, card):
        click = self.discord.click(card, "Reject")
        form = await eventually(lambda: click.modal)

        async def send(reason):
            [row] = form["components"]
            filled = [row | {"component": row["component"] | {"value": reason}}]
            self.discord.interact(5, {"custom_id": form["custom_id"], "components": filled}, card)

        return send


async def ask(chat, question):
    count = len(chat.cards())
    await chat.command(f"ask {question}")
    return (await eventually(lambda: chat.cards()[count:]))[0][2]


@pytest.mark.parametrize("heir", ["restart", "replica"])
async def test_buttons_forms_and_deadlines_outlive_kill_9(tmp_path, request, heir):
    shared = {}
    if heir == "replica":
        shared["UNCIRCLE_DATABASE_URL"] = request.getfixturevalue("postgres_url")

    async with workspace() as slack, serve_discord() as discord, AsyncExitStack() as servers:
        discord.shards = 2
        shared |= slack.env | {"DISCORD_TOKEN": TOKEN, "DISCORD_API_URL": discord.api_url}

        async def serve(name):
            (tmp_path / name).mkdir(exist_ok=True)
            server = Server(tmp_path / name)
            server.environment |= shared
            return servers.push(await asyncio.to_thread(server.__enter__))

        def connected(logins):
            both_shards = len(discord.sessions) == 2 and len(discord.greetings) == logins
            return both_shards and len(slack.sockets) == 1

        doomed = await serve("first")
        await eventually(lambda: connected(logins=2))
        if heir == "replica":
            await serve("second")
            await eventually(lambda: len(slack.sockets) == 2)
        chats = [OnSlack(slack), OnDiscord(discord)]
        cards = [await ask(chat, "By button?") for chat in chats]
        forms = [await chat.open_form(await ask(chat, "By form?")) for chat in chats]
        await asyncio.gather(*(ask(chat, "optional 3s By timer?") for chat in chats))

        doomed.kill()
        if heir == "restart":
            await serve("first")
        await eventually(lambda: connected(logins=4))
        for chat, card, send in zip(chats, cards, forms, strict=True):
            await chat.approve(card)
            await send("Written before the kill")

        await eventually(lambda: not any(card[1] for chat in chats for card in chat.cards()))
        for chat in chats:
            button, form, timer = (text for text, _, _ in chat.cards())
            assert "Approved by ana" in button
            assert "Written before the kill" in form
            assert "nobody answered in time" in timer
