"""The Discord stand-in as a large server that has its troubles."""

import asyncio
import json
import time
from collections import deque
from contextlib import asynccontextmanager

import discord
from aiohttp import web
from simcord import interactions
from simcord.backend import serializers
from simcord.backend.models import Overwrite
from simcord.components import walk_components
from simcord.enums import OverwriteType

from tests.discord.loopback import TOKEN, Loopback, global_rate_limit, rate_limit
from tests.soak.chat import ACTION, PEOPLE, ROOMS, Card, Chat, Response, Room, within

COMPONENT, MODAL_SUBMIT = 3, 5
# Discord remembers one for a few minutes. Here it is forgotten before a lease ends.
NONCE_SECONDS = 3
# In a direct channel the nonce is all that tells a private note from the copy that the engine kept.
DIRECT_NONCE_SECONDS = 120
# How long a person watches "thinking…".
THINKING_SECONDS = 10


class Discord(Chat):
    def __init__(self, rng):
        super().__init__(rng)
        self.server = server = _Server(self)
        self.world = world = server.world
        guild = server.guild.id
        people = [world.make_user(f"u{number:03}").id for number in range(PEOPLE)]
        guest = world.make_user("guest").id
        self.guest = _full(guest)
        for user in (*people, guest):
            world.add_member(guild, user, roles=[server.moderators.id] * (user != guest))
            for place in (user, world.get_dm_channel(user).id):
                self.readers[_full(place)] = {_full(user)}
        view = discord.Permissions(view_channel=True).value
        for number, kind in enumerate(ROOMS):
            members, readers, overwrites = people, [*people, guest], []
            if kind == "private":
                members = readers = people[number % 3 :: 3]
                overwrites = [Overwrite(guild, OverwriteType.ROLE, deny=view)]
                for user in (*members, world.bot_user.id):
                    overwrites.append(Overwrite(user, OverwriteType.MEMBER, allow=view))
            channel = world.create_channel(guild, f"c{number:03}", overwrites=overwrites).id
            self.rooms.append(Room(_full(channel), kind, list(map(_full, members))))
            self.readers[_full(channel)] = set(map(_full, readers))

    @property
    def env(self):
        urls = {"DISCORD_API_URL": self.server.api_url}
        return urls | {"DISCORD_GATEWAY_URL": self.server.gateway_url, "DISCORD_TOKEN": TOKEN}

    @property
    def connections(self):
        return len(self.server.sessions)

    def disconnect(self):
        if self.connections:
            self.server.drop()

    def direct(self, who):
        return _full(self.world.get_dm_channel(_local(who)).id)

    def write(self, channel, who, text, thread="", to_bot=False, files=None):
        world, room = self.world, int(thread or _local(channel))
        if room not in world.channels:
            world.create_thread(_local(channel), "Talk", _local(who), message_id=room)
        uploads = [(name, text.encode()) for name, text in (files or {}).items()]
        text = f"<@{world.bot_user.id}> " * to_bot + text
        attachments = world.store_attachments(room, uploads)
        message = world.create_message(
            room, _local(who), text, attachments=attachments, broadcast=False
        )

        async def deliver():
            """Discord asks for no acknowledgement, so nobody knows whether it arrived."""
            await within(THINKING_SECONDS, lambda: self.connections)
            world.emit("MESSAGE_CREATE", serializers.message_payload(world, message))

        return str(message.id), deliver

    async def press(self, who, card, key, opens_form=False):
        data = {"custom_id": card.options[key][1], "component_type": 2}
        return await self._interact(who, card, COMPONENT, data)

    async def submit(self, who, card, form, values):
        rows = [row | {"component": _filled(row["component"], values)} for row in _rows(form)]
        data = {"custom_id": form["custom_id"], "components": rows}
        return await self._interact(who, card, MODAL_SUBMIT, data)

    async def _interact(self, who, card, kind, data):
        message, world = card.handle, self.world
        where = {"channel_id": message.channel_id, "guild_id": self.server.guild.id}
        record, payload = interactions.base_payload(
            world, type=kind, user_id=_local(who), data=data, **where
        )
        record.source_message_id = message.id
        self.server.askers[record.token] = who
        payload["message"] = serializers.message_payload(world, message)
        world.emit("INTERACTION_CREATE", payload)
        if not await within(3.5, lambda: record.responded):
            return Response()
        # "Thinking…" promises nothing, until it goes or turns into an answer.
        if record.loading and not await within(
            THINKING_SECONDS, lambda: record.token in self.server.followed_up
        ):
            return Response()
        inputs = (row["component"]["custom_id"] for row in _rows(record.modal or {}))
        return Response(True, record.modal, tuple(inputs))


class _Server(Loopback):
    def __init__(self, chat):
        super().__init__()
        self._chat = chat
        self.requests = self.world.transcript = deque(maxlen=0)
        # Whose each interaction's token is, and those that have had more than a first answer.
        self.askers, self.followed_up = {}, set()
        self.violations = []
        self._store, self.world.cdn.store_attachment = self.world.cdn.store_attachment, self._keep
        self._files = {}

    async def rest(self, request):
        path = request.match_info["path"]
        kind = "lookups" if request.method == "GET" else "posts"
        trouble = path.startswith(("channels/", "guilds/")) and self._chat.next_trouble(kind)
        # Read it now, so that it is carried out even if the bot has gone by then.
        await (request.post() if request.content_type == "multipart/form-data" else request.read())
        if trouble == "429":
            return self._chat.rng.choice((rate_limit, global_rate_limit))(1)()
        if trouble == "500":
            return web.Response(status=500, text="Server error")
        if trouble == "hang":
            await self._chat.hang()
        response = await super().rest(_Read(request))
        if response.status == 400 and b"50035" in response.body:
            self.violations.append(response.body.decode())
        await self._chat.dawdle()
        if trouble == "lost reply" and request.transport:
            request.transport.abort()
        return web.Response(status=500) if trouble == "500 after acting" else response

    async def download(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    def _keep(self, number, channel, name, data, description):
        """simcord's addresses are Discord's own. These must be on loopback."""
        self._files[str(number)] = data
        url = f"{self.api_url.removesuffix('/api/v10')}/files/{number}"
        return self._store(number, channel, name, data, description) | {
            "url": url,
            "proxy_url": url,
        }

    def _route(self, method, path, call):
        result = super()._route(method, path, call)
        route, *parts = path.strip("/").split("/")
        sent = call.json if isinstance(call.json, dict) else {}
        if route in ("interactions", "webhooks"):
            self._chat.saw_privately(self.askers[parts[1]], json.dumps(sent))
            if route == "webhooks":
                self.followed_up.add(parts[1])
        elif method in ("POST", "PATCH") and parts[1:2] == ["messages"] and "author" in result:
            self._note(self.world.get_message(int(parts[0]), int(result["id"])), sent.get("nonce"))
            is_direct = self.world.get_channel(int(parts[0])).guild_id is None
            seconds = DIRECT_NONCE_SECONDS if is_direct else NONCE_SECONDS
            asyncio.get_running_loop().call_later(seconds, self.nonces.pop, sent.get("nonce"), None)
        return result

    def _note(self, message, nonce):
        room = self.world.get_channel(message.channel_id)
        channel, thread = (room.parent_id, str(room.id)) if room.thread_metadata else (room.id, "")
        files = {one["filename"]: self._files[one["id"]].decode() for one in message.attachments}
        buttons = (one.get("custom_id", "") for one in walk_components(message.components))
        options = {found[2]: (found[1], one) for one in buttons if (found := ACTION.match(one))}
        card = Card(str(message.id), _full(channel), options, list(files), message)
        text = json.dumps([message.embeds, message.content, message.components, files])
        self._chat.saw_card(card, thread, nonce or str(time.time()), text)


class _Read:
    """A request whose body has been read, and is still to be taken for one that has a body."""

    def __init__(self, request):
        self._request, self.can_read_body = request, request.body_exists

    def __getattr__(self, name):
        return getattr(self._request, name)


@asynccontextmanager
async def serve(rng):
    chat, app = Discord(rng), web.Application()
    app.router.add_get("/gateway", chat.server.gateway)
    app.router.add_get("/files/{id}", chat.server.download)
    app.router.add_route("*", "/api/v10/{path:.*}", chat.server.rest)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    port = runner.addresses[0][1]
    chat.server.api_url = f"http://127.0.0.1:{port}/api/v10"
    chat.server.gateway_url = f"ws://127.0.0.1:{port}/gateway"
    try:
        yield chat
    finally:
        await runner.cleanup()


def _rows(form):
    return [row for row in form.get("components", ()) if "component" in row]


def _filled(box, values):
    return box | {"value": values.get(box["custom_id"], box.get("value") or "")}


def _full(number):
    return f"discord:{number}"


def _local(full):
    return int(full.removeprefix("discord:"))
