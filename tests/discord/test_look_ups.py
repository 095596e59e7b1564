"""Many servers, many approvers and a slow Discord. Requests are counted or held, never timed."""

import asyncio

import pytest

from adapters.discord import replies
from tests.discord.service import bot_for, online
from tests.harness import eventually


def join(server, count):
    users = [server.world.make_user(f"user{n}") for n in range(count)]
    for user in users:
        server.world.add_member(server.guild.id, user.id)
    return [f"discord:{user.id}" for user in users]


def hold(server, part):
    """Keep the requests whose path has this part waiting, until the event is set."""
    go_on = asyncio.Event()

    async def wait(path):
        if part in path:
            await go_on.wait()

    server.before_request = wait
    return go_on


async def test_names_are_kept_even_if_they_come_late_and_standing_is_not(server, bot, adapter):
    [person] = join(server, 1)
    go_on = hold(server, "/members/")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(adapter.roster(person, server.channel), 0.05)
    go_on.set()
    for _ in range(3):
        assert (await adapter.roster(person, server.channel)).found.name == "user0"
    assert sum("/members/" in path for _, path in server.requests) == 1
    server.world.remove_member(server.guild.id, int(person.removeprefix("discord:")))
    assert not (await adapter.standing(person, server.channel, [])).active


async def test_without_the_gateway_many_approvers_share_their_requests(server, tmp_path, caplog):
    server.gateway_up, people = False, join(server, 10)
    async with bot_for(server, tmp_path) as bot:
        await eventually(lambda: "Could not reach Discord" in caplog.text)
        assert len(await bot.runtime.directory.rosters(server.channel, people)) == 10
    paths = [path for _, path in server.requests]
    assert paths.count(f"/channels/{server.room.id}") == 1
    assert paths.count(f"/guilds/{server.guild.id}") == 1


async def test_someone_is_found_in_the_last_of_many_servers(server, tmp_path):
    for n in range(25):
        last = server.world.create_guild(f"Server {n}")
    room = server.world.create_channel(last.id, "general")
    server.world.add_member(last.id, server.ana.id)
    async with bot_for(server, tmp_path) as bot:
        await online(bot)
        server.world.create_message(room.id, server.ana.id, f"<@{server.world.bot_user.id}> help")
        await eventually(lambda: server.posted(room.id))
        reach = await bot.runtime.platforms["discord"].reach(f"discord:{server.ana.id}")
    assert reach.channels == {server.channel, f"discord:{room.id}"}
    assert reach.is_partial


async def test_a_command_is_acknowledged_while_its_authors_servers_are_still_being_checked(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr(replies, "patience", lambda _: 0.01)
    direct = server.world.get_dm_channel(server.ana.id)
    async with bot_for(server, tmp_path, discord_servers={server.guild.id}) as bot:
        await online(bot)
        go_on = hold(server, "/members/")
        data = {"id": "1", "name": "uncircle", "type": 1, "options": [{"name": "help", "type": 1}]}
        command = server.interact(2, data, room=direct)
        await eventually(lambda: command.responded)
        go_on.set()
        await eventually(lambda: "recap" in str([one.embeds for one in server.posted(direct.id)]))
