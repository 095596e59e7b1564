"""The contract suite's chat: real Bolt, in Socket Mode, against the stand-in."""

import html
import re
from contextlib import asynccontextmanager
from copy import deepcopy

from pydantic import SecretStr

from adapters.slack.manifest import manifest
from tests.contract.driver import Outcome, Seen
from tests.harness import Bot, eventually
from tests.slack.blockkit import read, unescape
from tests.slack.standin import APP_TOKEN, BOT_TOKEN
from tests.slack.user import User
from tests.slack.webapi import BOT_USER
from tests.slack.workspace import CHANNEL, GROUP, PEOPLE, workspace


def settings_for(slack):
    tokens = {"slack_bot_token": SecretStr(BOT_TOKEN), "slack_app_token": SecretStr(APP_TOKEN)}
    return tokens | {"slack_api_url": slack.api_url}


@asynccontextmanager
async def open_chat(tmp_path):
    async with workspace() as slack, Bot(tmp_path, **settings_for(slack)) as bot:
        chat = SlackChat(slack, bot)
        await chat.connected()
        yield chat


class SlackChat:
    platform = "slack"
    channel = f"slack:{CHANNEL}"
    group = f"slack:{GROUP}"

    def __init__(self, slack, bot):
        self.slack = slack
        self.bot = bot
        self._told = {}

    def person(self, who):
        return f"slack:{PEOPLE[who]}"

    def user(self, who):
        return User(self.slack, PEOPLE[who])

    async def connected(self):
        await self.bot.online("slack")
        await self.settle()

    async def settle(self):
        await eventually(lambda: not self.bot.runtime.platforms["slack"].listener.sending)
        await self.bot.settle()

    async def restart(self, down_for=0):
        await self.bot.restart(down_for)
        await self.connected()

    async def say(self, who, text, thread="", to_bot=False, files=None):
        user = self.user(who)
        before = self._private_state(user)
        text = f"<@{BOT_USER}> " * to_bot + markup(text)
        ts = await user.say(CHANNEL, text, thread, files)
        self._told[who] = (await self._outcome(user, before)).private
        return ts

    async def attach(self, who, text, files, thread=""):
        return await self.say(who, text, thread, to_bot=True, files=files)

    async def edit(self, who, message, text):
        await self.user(who).edit(CHANNEL, message, markup(text))
        await self.settle()

    async def delete(self, who, message):
        await self.user(who).delete(CHANNEL, message)
        await self.settle()

    def deliver_twice(self):
        self.slack.deliveries = 2

    async def unfurl(self, message):
        await self.user("ana").unfurl(CHANNEL, message)
        await self.settle()

    async def say_directly(self, who, text):
        await self.user(who).say(self.slack.direct_channel(PEOPLE[who]), text)
        await self.settle()

    async def reply_directly(self, who, copy, text):
        await self.user(who).say(copy.handle[0], text, copy.id)
        await self.settle()

    async def remove(self, card):
        await self.user("ana").delete(card.handle[0], card.id)
        await self.settle()

    async def leave_group(self, who):
        self.slack.groups[GROUP]["users"].remove(PEOPLE[who])

    async def told(self, who):
        return self._told.get(who, "")

    async def slash(self, who, text):
        return await self._act(who, User.slash, CHANNEL, markup(text))

    async def choose(self, who, message, label):
        installed = {one["name"]: one["callback_id"] for one in manifest()["features"]["shortcuts"]}
        return await self._act(who, User.shortcut, CHANNEL, message, installed[label])

    async def click(self, who, card, label):
        channel, message = card.handle
        button = read(message).buttons[card.buttons.index(label)]
        return await self._act(who, User.click, channel, message, button)

    async def submit(self, who, opened, values):
        """Pick one person where there is a picker. Anything else goes in the box beside it."""
        values = dict(values)
        for block in opened.handle["blocks"]:
            kind, label = (
                block.get("element", {}).get("type", ""),
                block.get("label", {}).get("text"),
            )
            if kind.endswith("users_select") and label in values:
                written = values.pop(label)
                user = PEOPLE.get(written)
                if not user and any(
                    one.get("block_id", "").endswith(".typed") for one in opened.handle["blocks"]
                ):
                    values["Or a group, or names"] = written
                else:
                    user = user or written.removeprefix("slack:")
                    values[label] = [user] if kind.startswith("multi") else user
        return await self._act(who, User.submit, opened.handle, values)

    async def cards(self, thread=""):
        return self._seen(CHANNEL, thread)

    async def direct(self, who):
        return self._seen(self.slack.direct_channel(PEOPLE[who]), "")

    def _seen(self, channel, thread):
        seen = []
        for message in self.slack.channels[channel].messages:
            root = message.get("thread_ts", message["ts"])
            if message.get("user") != BOT_USER or thread != ("" if root == message["ts"] else root):
                continue
            if "files" not in message or not seen:
                seen.append(self.see(channel, message))
            # A file follows its card, as a message of its own.
            for file in message.get("files", ()):
                seen[-1].files[file["name"]] = self.slack.files[file["id"]].decode()
        return seen

    def see(self, channel, message):
        names = {user["id"]: user["name"] for user in self.slack.users.values()}
        names |= {group["id"]: group["handle"] for group in self.slack.groups.values()}
        reading = read(message, names)
        labels = (unescape(button["text"]["text"]) for button in reading.buttons)
        return Seen(
            id=message.get("ts", ""),
            text=reading.text,
            buttons=[re.sub(r"^\[\w+\] ", "", label) for label in labels],
            pings=[names.get(who, who) for who in reading.pings],
            handle=(channel, deepcopy(message)),
        )

    async def _act(self, who, action, *args):
        user = self.user(who)
        before = self._private_state(user)
        await action(user, *args)
        return await self._outcome(user, before)

    def _private_state(self, user):
        user.windows.clear()
        return len(user.notes), set(self.slack.files)

    async def _outcome(self, user, before):
        await self.settle()
        notes, files = before
        view = user.windows[-1] if user.windows else {"blocks": []}
        if form := {
            unescape(block["label"]["text"]): block["element"].get("initial_value", "")
            for block in view["blocks"]
            if block["type"] == "input"
        }:
            return Outcome(form=form, handle=view)
        shown = [self.see(CHANNEL, each).text for each in (*user.notes[notes:], view)]
        # What is too long for a window is sent as a file.
        for message in self.slack.channels[self.slack.direct_channel(user.id)].messages:
            new = (file["id"] for file in message.get("files", ()) if file["id"] not in files)
            shown += [self.slack.files[file].decode() for file in new]
        return Outcome(private="\n".join(filter(None, shown)))


def markup(typed):
    """Do to a message what Slack's own composer does."""
    controls = {name: f"<@{user}>" for name, user in PEOPLE.items()}
    controls |= {word: f"<!{word}>" for word in ("here", "channel", "everyone")}
    controls["oncall"] = f"<!subteam^{GROUP}|@oncall>"
    text = re.sub(r"https?://\S+", r"<\g<0>>", html.escape(typed, quote=False))
    return re.sub(r"(?<![\w;])@(\w+)", lambda found: controls.get(found[1], found[0]), text)
