"""Where a card lands, and that it lands once."""

import pytest
from simcord.enums import ChannelType

from core.model.cards import Card, File, note, ping
from core.model.delivery import UndeliveredError
from core.model.people import Person
from tests.discord.loopback import give_posts_one_id
from tests.discord.outgoing_cards import CARD, DONE, outgoing, revised


async def refusal(chat, sent):
    with pytest.raises(UndeliveredError) as raised:
        await chat.adapter.deliver(sent)
    return raised.value


def again(chat, sent, card=DONE):
    return sent.model_copy(update={"card": card, "tried_at": chat.env.now()})


async def test_a_thread_is_started_once_from_its_root_and_named_after_the_card(chat):
    root = await chat.say("ana", "Root")
    for title in ("A long question " * 18, "Second"):
        receipt = await chat.adapter.deliver(outgoing(chat.channel, Card(title=title), thread=root))
    [thread] = chat.room.threads
    assert (str(thread.id), receipt.channel, receipt.thread) == (root, chat.channel, root)
    assert thread.name.startswith("A long question")
    assert len(thread.name) <= 100
    assert len(await chat.cards(root)) == 2
    assert receipt.link.endswith(f"/{chat.guild.id}/{root}/{receipt.ref}")


@pytest.mark.parametrize("knows_its_thread", [False, True])
async def test_a_card_that_roots_a_thread_is_edited_in_the_parent(chat, knows_its_thread):
    first = outgoing(chat.channel)
    receipt = await chat.adapter.deliver(first)
    await chat.adapter.deliver(outgoing(chat.channel, note("Below"), thread=receipt.ref))
    where = receipt.model_copy(update={"thread": receipt.ref * knows_its_thread})
    assert await chat.adapter.deliver(revised(first, where)) == where
    assert [(one.text, one.buttons) for one in await chat.cards()] == [("Shipped", [])]


async def test_a_card_can_become_a_remark_and_back(chat):
    first = outgoing(chat.channel)
    receipt = await chat.adapter.deliver(first)
    for card in (note("Withdrawn"), CARD):
        await chat.adapter.deliver(revised(first, receipt, card))
        assert [one.text for one in await chat.cards()] == [card.as_text()]


async def test_a_forum_gets_one_post_which_is_its_own_topic(chat, heard):
    forum = chat.guild.create_forum_channel("ideas")
    give_posts_one_id(chat.backend)
    first = outgoing(f"discord:{forum.id}")
    receipt = await chat.adapter.deliver(first)
    assert await chat.adapter.deliver(again(chat, first, CARD)) == receipt
    await chat.adapter.deliver(revised(first, receipt))
    await chat.adapter.deliver(outgoing(first.channel, note("Below"), thread=receipt.ref))
    await chat.say("ana", "Good", receipt.ref)
    [post] = forum.threads
    assert post.name == "Ship it?"
    assert [one.text for one in await chat.cards(receipt.ref)] == ["Shipped", "Below"]
    assert (heard[0].channel, heard[0].thread) == (receipt.channel, receipt.thread)
    assert [one.text for one in await chat.adapter.history(first.channel, receipt.ref)] == ["Good"]


async def test_a_thread_cannot_be_used_to_reach_another_channel(chat):
    bot = chat.backend.bot_user.id
    other = chat.guild.create_text_channel("board")
    theirs = chat.backend.create_thread(other.id, "Pay", bot)
    private = chat.backend.create_thread(chat.room.id, "hr", bot, type=ChannelType.PRIVATE_THREAD)
    for target in (other.id, theirs.id, private.id):
        assert (await refusal(chat, outgoing(chat.channel, thread=str(target)))).final
        assert chat.posted(target) == []
    receipt = await chat.adapter.deliver(outgoing(f"discord:{private.id}"))
    assert (receipt.channel, receipt.thread) == (f"discord:{private.id}", str(private.id))


@pytest.mark.parametrize("card", [CARD, note("Hello"), Card(details="ls")], ids=Card.as_text)
async def test_a_lost_post_is_found_far_back_and_brought_up_to_date(chat, card):
    first, twin = outgoing(chat.channel, card), outgoing(chat.channel, card)
    receipt = await chat.adapter.deliver(first)
    for _ in range(150):
        chat.backend.create_message(chat.room.id, chat.members["ben"].id, "hi", broadcast=False)
    # The same words under another key are another card.
    await chat.adapter.deliver(again(chat, twin, card))
    assert await chat.adapter.deliver(again(chat, first)) == receipt
    assert [one.text for one in await chat.cards()] == ["Shipped", card.as_text()]


async def test_a_file_is_posted_once(chat):
    sent = outgoing(chat.channel, Card(file=File(name="design.md", text="# Café")))
    await chat.adapter.deliver(sent)
    await chat.adapter.deliver(again(chat, sent, sent.card))
    assert [one.files for one in await chat.cards()] == [{"design.md": "# Café"}]


async def test_only_spans_ping_on_posts_and_on_edits(chat):
    named = [ping(Person(id=chat.person("ben"), name="ben")), " ", ping(Person(id=chat.group))]
    shout = f" @everyone @here {chat.members['cy'].mention} {chat.moderators.mention}"
    first = outgoing(chat.channel, Card(title=shout, lead=(*named, shout)))
    receipt = await chat.adapter.deliver(first)
    assert (await chat.cards())[0].pings == ["ben", "oncall"]
    await chat.adapter.deliver(revised(first, receipt, note(shout)))
    assert chat.env.http_requests[-1].json["allowed_mentions"] == {
        "parse": [],
        "users": [],
        "roles": [],
    }


async def test_a_direct_copy_is_posted_and_edited(chat):
    first = outgoing(chat.channel, recipient=chat.person("ben"))
    await chat.adapter.deliver(revised(first, await chat.adapter.deliver(first)))
    assert [one.text for one in await chat.direct("ben")] == ["Shipped"]
    assert await chat.cards() == []


async def test_a_refusal_says_how_to_mend_it_and_whether_it_will_last(chat):
    for status, code, words, kind in [
        (403, 50007, "no direct messages", "final"),
        (403, 50278, "no direct messages", "final"),
        (404, 10003, "deleted", "final"),
        (413, 40005, "larger", "content"),
        (400, 200000, "AutoMod", "content"),
        (400, 50035, "code 50035", "content"),
        (403, 987654, "code 987654", "content"),
        (413, 0, "code 413", "content"),
        (403, 50001, "View Channel", ""),
        (403, 50013, "Embed Links", ""),
        (403, 40333, "firewall", ""),
        (407, 0, "did not reach", ""),
        (401, 0, "DISCORD_TOKEN", ""),
        (429, 0, "slow down", ""),
        (503, 0, "trouble", ""),
    ]:
        chat.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
        error = await refusal(chat, outgoing(chat.channel, recipient=chat.person("ben")))
        assert words in str(error)
        assert (error.final, error.bad_content) == (kind == "final", kind == "content"), code


async def test_a_card_that_is_refused_for_an_unknown_reason_comes_as_text(chat):
    chat.env.inject_error("POST", "/channels/*/messages", status=400, code=987654)
    asked = await chat.bot.ask(channel=chat.channel)
    [card] = await chat.cards()
    assert ("code 987654" in card.text, card.handle[0].embeds) == (True, [])
    await chat.click("ana", card, "Approve")
    assert (await chat.bot.checkpoint(asked))["status"] == "approved"


async def test_a_missing_permission_lasts_only_if_text_would_go_through(chat):
    with_file = Card(title="Design", file=File(name="design.md", text="# Design"))
    for denied, card, words, is_content in [
        ({"attach_files": True}, with_file, "lacks Attach Files in", True),
        ({"embed_links": True}, CARD, "lacks Embed Links in", True),
        ({"attach_files": True}, CARD, "Send Messages", False),
        ({"send_messages": True}, with_file, "Send Messages", False),
    ]:
        chat.deny("bot", **denied)
        await chat.settle()
        # simcord does not check a post's embeds and files against the permissions.
        chat.env.inject_error("POST", "/channels/*/messages", status=403, code=50013)
        error = await refusal(chat, outgoing(chat.channel, card))
        assert (words in str(error), error.bad_content) == (True, is_content), denied


async def test_a_place_that_is_not_there_is_final(chat):
    category = chat.guild.create_category("Teams")
    for sent in (
        outgoing("discord:404"),
        outgoing("discord:general"),
        outgoing(f"discord:{category.id}"),
        outgoing(chat.channel, thread="404"),
        outgoing(chat.channel, thread="../1"),
        outgoing(chat.channel, ref="404"),
    ):
        assert (await refusal(chat, sent)).final
