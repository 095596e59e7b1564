"""The contract suite's chat, on real discord.py under simcord."""

import asyncio
import re
from contextlib import asynccontextmanager

import discord
import simcord
from simcord.actors import _component_interaction, _dispatch_actor_interaction
from simcord.backend import serializers
from simcord.backend.models import Overwrite
from simcord.components import walk_components
from simcord.enums import OverwriteType
from simcord.interactions import resolve_handle

from adapters.discord import TRAITS
from adapters.discord.platform import DiscordPlatform
from bot.platforms import Adapter
from tests.contract.driver import Outcome, Seen
from tests.discord.reader import Reader
from tests.harness import Bot

# simcord replaces the network. Should anything slip past it, nothing listens here.
NOWHERE = "127.0.0.1:9"
TEXT_BOX = 4


class Simulated(DiscordPlatform):
    """simcord logs the client in and feeds it events, in place of `run`."""

    def __init__(self, runtime):
        super().__init__(
            runtime,
            token="unused",
            api_url=f"http://{NOWHERE}/api/v10",
            gateway_url=f"ws://{NOWHERE}",
        )

    async def run(self):
        await asyncio.Event().wait()

    async def download(self, attachment):
        """simcord serves its files only through the SDK. `test_proxy.py` has a real download."""
        return await self.client.http.get_from_cdn(attachment.url)


class DiscordChat:
    platform = "discord"

    def __init__(self, bot, env):
        self.bot, self.env, self.backend = bot, env, env.backend
        self.guild = env.create_guild("Acme")
        self.room = self.guild.create_text_channel("design")
        self.channel = f"discord:{self.room.id}"
        manage = discord.Permissions(manage_messages=True)
        self.moderators = self.guild.create_role("moderators", permissions=manage)
        self.oncall = self.guild.create_role("oncall", mentionable=True)
        self.group = f"discord:{self.oncall.id}"
        roles = {
            "ana": [self.moderators],
            "ben": [self.moderators, self.oncall],
            "cy": [self.moderators],
            "gus": [self.oncall],
        }
        self.members = {
            who: self.guild.add_member(env.create_user(who), roles=held)
            for who, held in roles.items()
        }
        self.names = {one.id: one.name for one in [*self.members.values(), self.oncall]}
        self.mention = f"<@{self.backend.bot_user.id}>"
        self._sent = {}
        self._latest = {}
        self._setting_up = set()
        self._settling = asyncio.Lock()

    @property
    def adapter(self):
        return self.bot.runtime.platforms["discord"]

    async def watch(self):
        await self.env.settle()
        await self.slash("ana", "watch")
        self._setting_up = set(self.backend.messages[self.room.id])

    async def settle(self):
        await self.bot.settle()
        # Two people may click at once, but simcord lets only one caller wait for it.
        async with self._settling:
            await self.env.settle()

    def person(self, who):
        return f"discord:{self.members[who].id}"

    def handle(self, channel_id):
        return simcord.ChannelHandle(self.env, self.guild, self.backend.get_channel(channel_id))

    def thread(self, root):
        """Find a message's thread, or start it as a person would."""
        if not root:
            return self.room
        if int(root) not in self.backend.channels:
            ana = self.members["ana"].id
            self.backend.create_thread(self.room.id, "Talk", ana, message_id=int(root))
        return self.handle(int(root))

    async def say(self, who, text, thread="", to_bot=False, **extras):
        text = f"{self.mention} {self._typed(text)}" if to_bot else self._typed(text)
        message = await self.members[who].send(self.thread(thread), text, **extras)
        self._sent[str(message.id)], self._latest[who] = message, message.id
        await self.settle()
        return str(message.id)

    async def attach(self, who, text, files, thread=""):
        return await self.say(who, text, thread, to_bot=True, attachments=list(files.items()))

    async def edit(self, who, message, text):
        await self.members[who].edit(self._sent[message], self._typed(text))
        await self.settle()

    async def delete(self, who, message):
        await self.members[who].delete(self._sent[message])
        await self.settle()

    def deliver_twice(self):
        def repeat(event, payload):
            if event == "MESSAGE_CREATE":
                self.adapter.client._connection.parsers[event](payload)

        self.backend.subscribers.append(repeat)

    async def unfurl(self, message):
        rooms = self.backend.messages.values()
        [found] = (room[int(message)] for room in rooms if int(message) in room)
        self.backend.emit("MESSAGE_UPDATE", self.payload(found) | {"embeds": [{"title": "A page"}]})
        await self.settle()

    def deny(self, who, **permissions):
        """Take permissions from one member, or from the bot, in the channel."""
        user = self.members.get(who, self.backend.bot_user)
        denied = discord.Permissions(**permissions).value
        self.backend.set_overwrite(
            self.room.id, Overwrite(user.id, OverwriteType.MEMBER, deny=denied)
        )

    async def say_directly(self, who, text):
        await self.members[who].send_dm(text)
        await self.settle()

    async def reply_directly(self, who, copy, text):
        message, _ = copy.handle
        reference = {"channel_id": str(message.channel_id), "message_id": copy.id}
        await self.members[who].send_dm(text, reference=reference)
        await self.settle()

    async def remove(self, card):
        message, _ = card.handle
        self.backend.delete_message(message.channel_id, message.id)
        await self.env.settle()
        await self.settle()

    async def leave_group(self, who):
        self.backend.remove_member_role(self.guild.id, self.members[who].id, self.oncall.id)

    async def slash(self, who, text, thread=""):
        """With words, as a client sends it that still shows the one option for any text."""
        if " " not in text:
            return await self.command(who, text, thread)
        options = [{"name": "text", "type": 3, "value": self._typed(text)}]
        actor, room, resolved = self.members[who], self.thread(thread), {}
        for name in set(re.findall(r"@(\w+)", text)) & self.members.keys():
            resolve_handle(actor, self.members[name], resolved, channel_id=room.id)
        data = {"id": "1", "name": "uncircle", "type": 1, "options": options, "resolved": resolved}
        return await self.outcome(await _dispatch_actor_interaction(actor, 2, room, data))

    async def command(self, who, name, thread="", **options):
        typed = {k: self._typed(v) if isinstance(v, str) else v for k, v in options.items()}
        room = self.thread(thread)
        return await self.outcome(await self.members[who].slash(room, f"uncircle {name}", **typed))

    async def choose(self, who, message, label):
        target = self._sent[message]
        room = self.handle(target.channel.id)
        return await self.outcome(await self.members[who].context_menu(room, label, target))

    async def cards(self, thread=""):
        return [self.seen(message) for message in self.posted(int(thread or self.room.id))]

    async def direct(self, who):
        return [self.seen(one) for one in self._direct(who) if not self._is_answer(one)]

    async def told(self, who):
        answers = filter(self._is_answer, self._direct(who))
        latest = (one for one in answers if one.id > self._latest.get(who, 0))
        return "\n".join(self.seen(one).text for one in latest)

    async def click(self, who, card, label):
        message, actions = card.handle
        # simcord's public `click` refuses a button that has since been taken away.
        data = {"custom_id": actions[label], "component_type": 2}
        return await self.outcome(
            await _component_interaction(self._actor(who, message.channel_id), message, data)
        )

    async def submit(self, who, opened, values):
        boxes = self._boxes(opened.handle)
        filled = {
            box["custom_id"]: self._entered(who, box, values.get(label, self._shown(box)))
            for label, box in boxes.items()
        }
        assert set(values) <= set(boxes), f"the form has only {list(boxes)}"
        actor = self._actor(who, opened.handle._interaction.channel_id)
        return await self.outcome(await actor.submit_modal(opened.handle, filled))

    async def restart(self, down_for=0):
        await self.bot.restart(down_for)
        await self.env.restart_bot(self.adapter.client)
        await self.bot.online("discord")
        await self.settle()

    def payload(self, message):
        return dict(serializers.message_payload(self.backend, message))

    def posted(self, channel_id):
        return [
            message
            for message in self.backend.messages.get(channel_id, {}).values()
            if message.author_id == self.backend.bot_user.id
            and not (message.is_ephemeral or message.system_metadata)
            and message.id not in self._setting_up
        ]

    def seen(self, message):
        buttons = (one for one in walk_components(message.components) if one["type"] == 2)
        actions = {re.sub(r"^\[\w+\] ", "", one["label"]): one["custom_id"] for one in buttons}
        pinged = [self.names[one] for one in [*message.ping_user_ids, *message.ping_role_ids]]
        return Seen(
            id=str(message.id),
            text=Reader(self.names, at="").message(message.content, message.embeds),
            buttons=list(actions),
            pings=pinged + ["everyone"] * message.mention_everyone,
            files={
                file["filename"]: self.backend.cdn.get(file["url"]).decode()
                for file in message.attachments
            },
            handle=(message, actions),
        )

    async def outcome(self, result):
        await self.settle()
        assert result.acknowledged, "Discord would say that the interaction failed"
        if result.modal:
            form = {label: self._shown(box) for label, box in self._boxes(result).items()}
            return Outcome(form=form, handle=result)
        answers = [one for one in [result.response, *result.followups] if one and one.ephemeral]
        notes = [self.seen(one._message) for one in answers]
        private = "\n".join(text for one in notes for text in [one.text, *one.files.values()])
        return Outcome(private=private, handle=notes[0] if notes else None)

    def _actor(self, who, channel_id):
        member = self.members[who]
        return member if self.backend.get_channel(channel_id).guild_id else member.user

    def _shown(self, box):
        chosen = [self.names[int(one["id"])] for one in box.get("default_values", ())]
        return box.get("value") or ", ".join(chosen)

    def _entered(self, who, box, text):
        """In a picker, choose whoever has that name."""
        if box["type"] == TEXT_BOX:
            return text
        choices = self.members | {"oncall": self.oncall, "me": self.members[who]}
        return [choices[text.removeprefix("@").lower()]] if text else []

    def _boxes(self, result):
        return {row["label"]: row["component"] for row in result.modal["components"]}

    def _direct(self, who):
        return self.posted(self.backend.dm_channels.get(self.members[who].id))

    def _is_answer(self, message):
        return "In answer to your message" in self.seen(message).text

    def _typed(self, text):
        tags = {one.name: one.mention for one in [*self.members.values(), self.oncall]}
        return re.sub(r"@(\w+)", lambda name: tags.get(name[1], name[0]), text)


@asynccontextmanager
async def open_chat(tmp_path):
    async with Bot(
        tmp_path, adapters=[Adapter(TRAITS, lambda _, runtime: Simulated(runtime))]
    ) as bot:
        # `simcord.run` must end in the task that began it, and a fixture does not.
        env = simcord.Env(bot.runtime.platforms["discord"].client, settle_timeout=30)
        await env.start()
        try:
            chat = DiscordChat(bot, env)
            await chat.watch()
            yield chat
        finally:
            await env.shutdown()
        env.raise_errors()
