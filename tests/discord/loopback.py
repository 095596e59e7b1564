"""A Discord on a loopback port, for what simcord leaves out: sockets, HTTP and their faults.

The world and the checks on each request are simcord's. Added here are nonces, archived
threads, required tags, hidden channels and slow answers.
"""

import asyncio
import base64
import io
import json
import re
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace

import discord
from aiohttp import web
from simcord import interactions
from simcord.backend import Backend, serializers
from simcord.backend.errors import BackendError
from simcord.enums import ChannelType
from simcord.http import router

TOKEN = base64.b64encode(b"81234567890123456").decode().rstrip("=") + ".made.up"
IDENTIFY, RESUME = 2, 6
REQUIRE_TAG, OBFUSCATED = 1 << 4, 1 << 17


def answer(body, status=200, **headers):
    # The SDK reads JSON only under exactly this type.
    headers["Content-Type"] = "application/json"
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def give_posts_one_id(world):
    """On Discord a forum's post and its first message have one id; simcord gives them two."""
    create_post, create_thread = world.create_forum_post, world.create_thread

    def share_the_id(forum_id, name, first_message, **options):
        world.create_thread = partial(create_thread, message_id=first_message.id)
        try:
            return create_post(forum_id, name, first_message, **options)
        finally:
            world.create_thread = create_thread

    world.create_forum_post = share_the_id


class Loopback:
    def __init__(self):
        self.world = Backend()
        give_posts_one_id(self.world)
        self.guild = self.world.create_guild("Acme")
        self.room = self.world.create_channel(self.guild.id, "design")
        self.channel = f"discord:{self.room.id}"
        manage = discord.Permissions(manage_messages=True).value
        self.moderators = self.world.create_role(self.guild.id, "moderators", permissions=manage)
        self.ana = self.world.make_user("ana")
        self.world.add_member(self.guild.id, self.ana.id, roles=[self.moderators.id])
        self.world.subscribers.append(self._dispatch)

        self.intent_on = True
        self.gateway_up = True
        # While set, every request gets a 503.
        self.down = False
        self.logins_left = 1000
        self.application = {}
        # Every IDENTIFY and RESUME, as (opcode, data).
        self.greetings = []
        self.nonces = {}
        # Each is called in place of the next new post, with a function that carries it out.
        self.mishaps = []
        # The number of shards that it recommends, and the least that it accepts.
        self.shards = self.least_shards = 1
        self.login_times = []
        # Channels' ids: those that the bot may not view, and forums that require a tag.
        self.hidden, self.tagged = set(), set()
        # Awaited with each request's path, before it is carried out.
        self.before_request = None
        # What can be downloaded, by name.
        self.files = {}
        # What the list of the bot's servers says of each, beyond its name.
        self.summary = {}
        # Every request, as (method, path).
        self.requests = []
        # By shard: its open session, and every event so far.
        self.sessions, self._events, self._count = {}, defaultdict(list), 1

    def say(self, text):
        return self.world.create_message(self.room.id, self.ana.id, text)

    def forum(self, **moderated):
        """Make a forum. With tags, it requires one."""
        forum = self.world.create_channel(self.guild.id, "ideas", type=ChannelType.FORUM)
        tags = [
            {"id": str(n), "name": name, "moderated": is_so, "emoji_id": None, "emoji_name": None}
            for n, (name, is_so) in enumerate(moderated.items(), 1)
        ]
        self.tagged |= {forum.id} if tags else set()
        self.world.edit_channel(forum.id, {"available_tags": tags})
        return forum

    def start_post(self, forum, title, text):
        """A post and its first message have one id."""
        post = self.world.create_thread(forum.id, title, self.ana.id, broadcast=False)
        self.world.announce_thread_create(post)
        first = self.world.create_message(post.id, self.ana.id, text, broadcast=False)
        first.id, self.world.messages[post.id] = post.id, {post.id: first}
        self.world.announce_message_create(first)
        return post

    def hide(self, channel, hidden=True):
        (self.hidden.add if hidden else self.hidden.discard)(channel.id)
        self.world.emit("CHANNEL_UPDATE", serializers.channel_payload(self.world, channel))

    def _as_seen(self, channel):
        if int(channel["id"]) in self.hidden:
            view = str(discord.Permissions(view_channel=True).value)
            closed = {"id": str(self.guild.id), "type": 0, "allow": "0", "deny": view}
            masked = {"name": "___hidden___", "permission_overwrites": [closed]}
            return channel | masked | {"flags": OBFUSCATED}
        return channel | {"flags": REQUIRE_TAG} if int(channel["id"]) in self.tagged else channel

    def interact(self, kind, data, message=None, room=None):
        room = self.world.get_channel(message.channel_id) if message else room or self.room
        record, payload = interactions.base_payload(
            self.world,
            type=kind,
            channel_id=room.id,
            guild_id=room.guild_id,
            user_id=self.ana.id,
            data=data,
        )
        if message:
            record.source_message_id = message.id
            payload["message"] = serializers.message_payload(self.world, message)
        self.world.emit("INTERACTION_CREATE", payload)
        return record

    def click(self, message, label):
        buttons = (button for row in message.components for button in row["components"])
        action = next(button["custom_id"] for button in buttons if label in button["label"])
        return self.interact(3, {"custom_id": action, "component_type": 2}, message)

    def posted(self, channel_id=None):
        messages = self.world.messages.get(channel_id or self.room.id, {}).values()
        ours = (message for message in messages if message.author_id == self.world.bot_user.id)
        return [message for message in ours if not message.system_metadata]

    def drop(self, shard=0):
        """Cut a gateway connection with no goodbye."""
        self.sessions.pop(shard).transport.abort()

    async def refuse_session(self):
        await self.sessions[0].outgoing.put({"op": 9, "d": False})

    def shard_of(self, guild_id):
        return (int(guild_id) >> 22) % self._count

    def _dispatch(self, event, payload, shard=None):
        shard = self.shard_of(payload.get("guild_id") or 0) if shard is None else shard
        if event in ("CHANNEL_CREATE", "CHANNEL_UPDATE"):
            payload = self._as_seen(payload)
        elif event == "GUILD_CREATE":
            payload = payload | {"channels": [self._as_seen(one) for one in payload["channels"]]}
        events = self._events[shard]
        events.append({"op": 0, "t": event, "s": len(events) + 1, "d": payload})
        if shard in self.sessions:
            self.sessions[shard].outgoing.put_nowait(events[-1])

    async def gateway(self, request):
        if not self.gateway_up:
            request.transport.abort()
            return web.Response(status=503)
        socket, outgoing = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        session = SimpleNamespace(outgoing=outgoing, transport=request.transport)
        outgoing.put_nowait({"op": 10, "d": {"heartbeat_interval": 41250}})

        async def send():
            while True:
                await socket.send_json(await outgoing.get())

        sender = asyncio.create_task(send())
        try:
            async for frame in socket:
                packet = frame.json()
                if packet["op"] not in (IDENTIFY, RESUME):
                    outgoing.put_nowait({"op": 11})
                elif code := self._greet(packet["op"], packet["d"], session):
                    await socket.close(code=code)
        finally:
            sender.cancel()
            self.sessions = {n: one for n, one in self.sessions.items() if one is not session}
        return socket

    def _greet(self, opcode, data, session):
        self.greetings.append((opcode, data))
        if data["token"] != TOKEN:
            return 4004
        if data.get("intents", 0) & discord.Intents.message_content.flag and not self.intent_on:
            return 4014
        if opcode == RESUME:
            shard = int(data["session_id"].removeprefix("session-"))
            self.sessions[shard] = session
            for event in self._events[shard][data["seq"] :]:
                session.outgoing.put_nowait(event)
            return self._dispatch("RESUMED", {}, shard)
        self.login_times.append(time.monotonic())
        shard, self._count = data.get("shard", (0, 1))
        if self._count < self.least_shards:
            self.shards = self.least_shards
            return 4011
        self.sessions[shard] = session
        guilds = [one for one in self.world.guilds.values() if self.shard_of(one.id) == shard]
        ready = {
            "user": serializers.user_payload(self.world.bot_user),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": f"session-{shard}",
            "resume_gateway_url": self.gateway_url,
        }
        self._dispatch("READY", ready | {key: data[key] for key in data.keys() & {"shard"}}, shard)
        for guild in guilds:
            server = serializers.guild_create_payload(self.world, guild)
            self._dispatch("GUILD_CREATE", {**server, "unavailable": False}, shard)
        return None

    async def file(self, request):
        assert "Authorization" not in request.headers
        return web.Response(body=self.files[request.match_info["name"]])

    async def rest(self, request):
        path, body, files = "/" + request.match_info["path"], None, []
        if request.content_type == "multipart/form-data":
            form = dict(await request.post())
            body = json.loads(form.pop("payload_json"))
            files = [discord.File(io.BytesIO(f.file.read()), f.filename) for f in form.values()]
        elif request.can_read_body:
            body = await request.json()
        self.requests.append((request.method, path))
        if self.before_request:
            await self.before_request(path)
        if self.down:
            return web.Response(status=503)
        open_route = path.startswith(("/interactions/", "/webhooks/"))
        if not open_route and request.headers.get("Authorization") != f"Bot {TOKEN}":
            return answer({"code": 0, "message": "401: Unauthorized"}, 401)
        call = SimpleNamespace(json=body, params=dict(request.query), files=files)

        def carry_out():
            try:
                result = self._route(request.method, path, call)
            except BackendError as error:
                return answer(error.to_json(), error.status)
            return web.Response(status=204) if result is None else answer(result)

        if self.mishaps and request.method == "POST" and path.endswith(("/messages", "/threads")):
            return self.mishaps.pop(0)(request, carry_out)
        return carry_out()

    def _route(self, method, path, call):
        if path == "/gateway/bot":
            limit = {"remaining": self.logins_left, "reset_after": 3_600_000, "max_concurrency": 1}
            return {"url": self.gateway_url, "shards": self.shards, "session_start_limit": limit}
        if path == "/users/@me":
            return serializers.user_payload(self.world.bot_user)
        sent = call.json if isinstance(call.json, dict) else {}
        if found := re.match(r"/channels/(\d+)", path):
            self._mind_the_channel(method, path, int(found[1]), sent)
        nonce = sent.get("enforce_nonce") and sent["nonce"]
        if nonce in self.nonces:
            return self.nonces[nonce]
        result = router.dispatch(self.world, method, path, **vars(call))
        if nonce:
            assert len(nonce) <= 25
            self.nonces[nonce] = result
        if method == "GET" and re.fullmatch(r"/guilds/\d+/channels", path):
            return [self._as_seen(one) for one in result if int(one["id"]) not in self.hidden]
        if method == "GET" and re.fullmatch(r"/channels/\d+", path):
            return self._as_seen(result)
        if path == "/users/@me/guilds":
            return [server | self.summary for server in result]
        return result | self.application if path == "/oauth2/applications/@me" else result

    def _mind_the_channel(self, method, path, channel_id, sent):
        if channel_id in self.hidden:
            raise BackendError(403, 50001, "Missing Access")
        if channel_id in self.tagged and method == "POST":
            tags = self.world.get_channel(channel_id).available_tags
            moderated = {tag["id"] for tag in tags if tag["moderated"]}
            if not sent.get("applied_tags"):
                raise BackendError(400, 40067, "A tag is required")
            if moderated.intersection(map(str, sent["applied_tags"])):
                raise BackendError(403, 50013, "Missing Permissions")
        if method != "GET":
            self._mind_the_archive(method, path, channel_id)

    def _mind_the_archive(self, method, path, channel_id):
        state = self.world.get_channel(channel_id).thread_metadata
        if not (state and state.archived):
            return
        if method == "PATCH" and "/messages/" in path:
            raise BackendError(400, 50083, "Thread is archived")
        if state.locked:
            raise BackendError(403, 160005, "Thread is locked")
        self.world.edit_channel(channel_id, {}, thread_metadata={"archived": False})


def lose_the_answer(request, carry_out):
    response = carry_out()
    request.transport.abort()
    return response


def rate_limit(seconds):
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
    return lambda *_: answer(body, 429, Via="1.1 google")


def global_rate_limit(seconds):
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": True}
    headers = {"Via": "1.1 google", "X-RateLimit-Global": "true", "Retry-After": str(seconds)}
    return lambda *_: answer(body, 429, **headers)


@asynccontextmanager
async def serve_discord(tls=None):
    server, app = Loopback(), web.Application()
    app.router.add_get("/gateway", server.gateway)
    app.router.add_get("/files/{name}", server.file)
    app.router.add_route("*", "/api/v10/{path:.*}", server.rest)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    port = server.port = runner.addresses[0][1]
    server.api_url = f"http://127.0.0.1:{port}/api/v10"
    server.gateway_url = f"ws://127.0.0.1:{port}/gateway"
    try:
        yield server
    finally:
        await runner.cleanup()
