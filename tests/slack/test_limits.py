"""A Slack that is slow, large or strict, through the whole service."""

import asyncio
from functools import partial

import pytest

from adapters.runtime import directory
from adapters.slack import channels, intake, interactions
from core.engine.conversation.deferred import RETRY_AFTER
from core.features import erasure
from core.inbound.notes import HELD_FOR
from core.store.tables import DeferredEvent
from tests.contract.steps import gate, status
from tests.harness import eventually
from tests.slack.blockkit import read
from tests.slack.user import User


@pytest.fixture
def hurried(monkeypatch):
    """Shorten the deadline, and leave the stand-in's three seconds as they are."""
    monkeypatch.setattr(intake, "ACK_SECONDS", 0.05)
    monkeypatch.setattr(interactions, "DRAWING_SECONDS", 0.2)


def hold_up(chat):
    """Let nothing be taken in until the event that this gives is set."""
    inbox, release = chat.bot.runtime.inbox, asyncio.Event()
    receive = inbox.receive

    async def slowly(event):
        await release.wait()
        return await receive(event)

    inbox.receive = slowly
    return release


def deferred(chat):
    return chat.bot.runtime.read(lambda tx: tx.db.count(DeferredEvent))


async def nothing_is_deferred(chat):
    return not await deferred(chat)


async def test_slow_work_is_acknowledged_in_time_and_still_answered(chat, hurried):
    checkpoint, card = await gate(chat)
    ana, ben, cy = map(chat.user, ("ana", "ben", "cy"))
    await cy.global_shortcut("uncircle.global.why")
    await chat.settle()
    release = hold_up(chat)
    await ana.say("C01", "<@UBOT> ask By message?")
    await ana.slash("C01", "help")
    await ben.click(*card.handle, read(card.handle[1]).buttons[0])
    await cy.submit(cy.windows[0], {"Question": "Why Redis?"})
    assert await deferred(chat) == 4
    release.set()
    await chat.settle()
    assert (await status(chat, checkpoint), await deferred(chat)) == ("approved", 0)
    assert "By message?" in (await chat.cards())[-1].text
    assert "Mention me" in ana.notes[0]["text"]
    assert "no decision" in read(cy.windows[0]).text


@pytest.fixture
def no_new_start(monkeypatch):
    """After a restart, the bot stands for a replica that was running all along."""
    monkeypatch.setattr("core.engine.conversation.deferred.release_all", lambda tx: None)


async def test_what_was_acknowledged_early_is_taken_in_as_soon_as_a_server_starts(chat, hurried):
    checkpoint, card = await gate(chat)
    hold_up(chat)
    await chat.user("ana").say("C01", "reject: too risky", card.id)
    await chat.restart()
    await eventually(partial(nothing_is_deferred, chat), RETRY_AFTER.total_seconds() / 2)
    assert await status(chat, checkpoint) == "rejected"


@pytest.mark.usefixtures("no_new_start")
async def test_what_was_acknowledged_early_outlives_a_kill_and_beats_the_timer(chat, hurried):
    checkpoint, card = await gate(chat, level="optional", timeout=10)
    hold_up(chat)
    await chat.user("ana").say("C01", "reject: too risky", card.id)
    await chat.user("ben").say("C01", "<@UBOT> ask Erase me?")
    await chat.restart()
    await chat.bot.runtime.write(erasure.erase, chat.person("ben"))
    await chat.bot.advance(20)
    assert await status(chat, checkpoint) == "open"
    await chat.bot.advance(15)
    await eventually(partial(nothing_is_deferred, chat))
    await chat.settle()
    assert (await status(chat, checkpoint), len(await chat.cards())) == ("rejected", 1)


@pytest.mark.usefixtures("no_new_start")
async def test_a_form_that_a_kill_delayed_past_its_cards_closing_is_handed_back(chat, hurried):
    _, card = await gate(chat)
    ana, (approve, *others) = chat.user("ana"), read(card.handle[1]).buttons
    await ana.click(*card.handle, next(one for one in others if "Revise" in one["text"]["text"]))
    [form] = await eventually(lambda: ana.windows)
    hold_up(chat)
    [label] = (block["label"]["text"] for block in form["blocks"] if block["type"] == "input")
    await ana.submit(form, {label: "Add a rollback step"})
    await chat.restart()
    await chat.user("ben").click(*card.handle, approve)
    await chat.settle()
    await chat.bot.advance(RETRY_AFTER.total_seconds())
    await eventually(partial(nothing_is_deferred, chat))
    await chat.bot.advance(HELD_FOR.total_seconds())
    (told,) = await chat.direct("ana")
    assert "already closed" in told.text
    assert "Add a rollback step" in told.text


@pytest.mark.parametrize("how", ["typed", "tapped"])
async def test_a_refusal_that_a_restart_cut_off_comes_by_direct_message_once(chat, how):
    _, card = await gate(chat)
    assert (await chat.click("gus", card, "Approve")).private
    await chat.bot.advance(60)
    assert not await chat.direct("gus")

    chat.slack.stall("chat.postEphemeral")
    if how == "typed":
        await chat.user("gus").say("C01", "approve", card.id)
    else:
        await chat.user("gus").click(*card.handle, read(card.handle[1]).buttons[0])
    await eventually(lambda: len(chat.slack.called("chat.postEphemeral")) == 2)
    await chat.restart(down_for=60)
    await chat.bot.advance(60)
    (told,) = await chat.direct("gus")
    assert "did nothing" in told.text


async def test_a_command_where_the_bot_is_not_leaves_nothing_to_post_later(chat):
    chat.slack.channels["C01"].members.remove("UBOT")
    for text in ("ask Ship it?", "ask", "watch"):
        assert "/invite" in (await chat.slash("ana", text)).private
    assert "Mention me" in (await chat.slash("ana", "help")).private
    chat.slack.channels["C01"].members.append("UBOT")
    await chat.slash("ana", "ask Ship it?")
    await chat.bot.advance(300)
    assert len(await chat.cards()) == 1


async def test_a_card_that_links_to_a_blocked_file_goes_out_without_the_link(chat):
    chat.slack.channels["C01"].info["blocks_file_links"] = True
    link = "https://acme.slack.com/files/U01/F01/plan.md"
    checkpoint, card = await gate(chat, details=f"See {link} first")
    assert "See [a link to a Slack file] first" in card.text
    assert "Slack Connect" in (await chat.bot.checkpoint(checkpoint))["warnings"][0]
    await chat.click("ana", card, "Approve")
    assert await status(chat, checkpoint) == "approved"


async def test_a_post_that_lands_after_its_retry_is_removed(chat):
    release = chat.slack.land_late("chat.postMessage")
    checkpoint = await chat.bot.ask(channel=chat.channel)
    await chat.bot.advance(60)
    (card,) = await chat.cards()
    release.set()
    await eventually(lambda: chat.slack.called("chat.delete"))
    await chat.settle()
    assert [one.id for one in await chat.cards()] == [card.id]
    await chat.click("ana", card, "Approve")
    assert await status(chat, checkpoint) == "approved"


async def crowded(chat):
    """Three thousand people in one channel, and a decision in another."""
    crowd = [f"U1{number:04}" for number in range(3000)]
    for user in crowd:
        chat.slack.add_user(user, user.lower())
    chat.slack.add_channel("C02", "all", [*crowd, "U01", "UBOT"])
    await chat.say("ana", "decided Postgres for billing", to_bot=True)

    async def ask(text):
        await User(chat.slack, "U01").say("C02", f"<@UBOT> {text}")
        await chat.settle()
        return read(chat.slack.channels["C02"].messages[-1]).text

    return ask


@pytest.fixture
def short_tries(monkeypatch):
    """Give up each try at a listing soon, and let no busy machine fail a look-up."""
    monkeypatch.setattr(channels, "LISTING_SECONDS", 0.1)
    monkeypatch.setattr(directory, "LOOKUP_SECONDS", 60)
    monkeypatch.setattr(directory, "PATIENT_TRIES", 600)


async def test_a_search_in_a_large_workspace_waits_out_pages_and_a_rate_limit(chat, short_tries):
    ask = await crowded(chat)
    chat.slack.rate_limit("users.list", retry_after=1)
    assert "Postgres" in await ask("why billing?")
    chat.slack.calls.clear()
    assert "Postgres" in await ask("log billing")
    assert not chat.slack.called("users.list")


async def test_a_search_says_when_it_is_partial_and_is_whole_once_slack_answers(chat, short_tries):
    ask = await crowded(chat)
    release = chat.slack.stall("users.list")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(directory, "PATIENT_TRIES", 1)
        for text in ("why billing?", "log billing"):
            answer = await ask(text)
            assert ("Postgres" in answer, "could not check" in answer) == (False, True)
    release.set()
    answer = await ask("why billing?")
    assert ("Postgres" in answer, "could not check" in answer) == (True, False)


async def test_a_search_goes_on_waiting_after_one_look_up_has_failed(chat, short_tries):
    ask = await crowded(chat)
    release, platform = chat.slack.stall("users.list"), chat.bot.runtime.platforms["slack"]
    describe, answers = platform.describe, []

    async def failing_once(channel):
        # The first description is unsure, and the second starts the patient ones.
        if len(answers) == 1 and not release.is_set():
            release.set()
            raise TimeoutError
        answers.append(await describe(channel))
        return answers[-1]

    platform.describe = failing_once
    assert "Postgres" in await ask("why billing?")
    assert answers[0].unsure
