"""Forums, and channels that Discord hides from the bot."""

import pytest

from core.model.cards import Reply
from core.model.delivery import UndeliveredError
from core.model.errors import NotFoundError
from core.store.tables import Channel
from tests.discord.outgoing_cards import always_reply, outgoing
from tests.discord.service import cards_in
from tests.harness import eventually


async def test_a_post_is_a_topic_that_opens_with_its_title(server, bot, adapter):
    forum = server.forum()
    post = server.start_post(forum, "Tabs or a sidebar?", "I think we should use tabs")
    server.start_post(forum, "Lunch", "Pizza is best")
    opening, *_ = await adapter.history(f"discord:{forum.id}", str(post.id))
    assert opening.text == "Tabs or a sidebar?\nI think we should use tabs"

    server.world.create_message(post.id, server.ana.id, f"<@{server.world.bot_user.id}> recap")
    [card] = await eventually(lambda: server.posted(post.id))
    assert "Tabs or a sidebar?" in str(card.embeds)
    assert "Pizza" not in str(card.embeds)

    asked = server.start_post(forum, "Release", f"<@{server.world.bot_user.id}> ask Ship it?")
    [card] = await eventually(lambda: server.posted(asked.id))
    server.click(card, "Approve")
    assert [entry.title for entry in await eventually(bot.log)] == ["Ship it?"]

    heard = always_reply(bot.runtime, Reply())
    server.start_post(forum, "Dark mode?", "Some want it")
    assert [one.text for one in await eventually(lambda: heard)] == ["Dark mode?\nSome want it"]


async def test_a_forum_that_requires_a_tag_gets_the_one_that_fits_best(server, bot, adapter):
    async def post_in(**tags):
        forum = server.forum(**tags)
        await eventually(lambda: any(g.get_channel(forum.id) for g in adapter._directory.guilds))
        server.say("So that the tags have arrived too")
        await eventually(lambda: heard and heard.pop())
        receipt = await adapter.deliver(outgoing(f"discord:{forum.id}"))
        return server.world.get_channel(int(receipt.thread)).applied_tags

    heard = always_reply(bot.runtime, Reply())
    assert await post_in(Staff=True, Idea=False, Bug=False) == [2]
    assert await post_in(Bug=False, Decisions=False) == [2]
    with pytest.raises(UndeliveredError, match="Manage Threads"):
        await post_in(Staff=True)
    assert len(cards_in(server)) == 2


async def test_a_hidden_channel_keeps_its_name_shares_nothing_and_comes_back(server, bot, adapter):
    async def stored():
        row = await bot.runtime.read(lambda tx: tx.db.get(Channel, server.channel))
        return row.name, row.public, row.outsiders

    async def becomes(*wanted):
        async def is_so():
            return await stored() == wanted

        await eventually(is_so)

    await bot.runtime.directory.find_channel(server.channel)
    other, ana = server.world.create_channel(server.guild.id, "other"), f"discord:{server.ana.id}"
    server.hide(server.room)
    await becomes("design", False, True)
    for written, cause in [
        (server.channel, "View Channel"),
        ("discord:#design", "may view"),
        ("discord:#___hidden___", "No Discord channel"),
    ]:
        with pytest.raises(NotFoundError, match=cause):
            await adapter.describe(written)
    reach = await adapter.reach(ana)
    assert (reach.channels, reach.is_partial) == ({f"discord:{other.id}"}, False)
    standing = await adapter.standing(ana, server.channel, [f"discord:{server.moderators.id}"])
    assert (standing.may_decide, len(standing.groups)) == (False, 1)

    heard = always_reply(bot.runtime, Reply())
    server.world.edit_role(server.guild.id, server.guild.id, {"permissions": 8})
    server.world.create_message(other.id, server.ana.id, f"See <#{server.room.id}>")
    assert [one.text for one in await eventually(lambda: heard)] == [f"See #{server.room.id}"]
    assert await stored() == ("design", False, True)
    server.hide(server.room, False)
    await becomes("design", True, False)
