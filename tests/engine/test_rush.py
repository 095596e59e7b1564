"""Talk that is stored in a rush and read later leads to what it would have led to at once."""

import asyncio
from itertools import cycle

import pytest
from sqlmodel import select

from adapters.runtime import rush
from core.engine.conversation import messages
from core.engine.delivery import outbox
from core.features import gates, offers, unread_turns
from core.inbound import talk
from core.model.errors import UnavailableError
from core.model.events import Deletion, Message
from core.model.people import Person
from core.model.requests import GateRequest
from core.store.tables import Post, StoredMessage, Topic
from tests.detect.test_circling import CIRCLING, turns_of
from tests.detect.test_settling import SETTLED
from tests.exports.samples import CIRCLE
from tests.harness import Bot
from tests.prompts.talk import PLAN, prompts
from tests.scripted import Room

GENERAL = "web:general"
SCRIPTS = {
    **{name: turns_of(script) for name, script in list(CIRCLING.items())[:3]},
    "settled": turns_of(SETTLED),
}


def store(room, *said):
    return room.write(talk.store, [room.message(who, text) for who, text in said])


def read_all(room):
    while waiting := room.read(unread_turns.topic_ids, 1):
        room.with_lookups(unread_turns.read_some, waiting[0])
    room.deliver()


def paces(room):
    return room.read(lambda tx: [one.pace for one in tx.db.exec(select(Topic).order_by("id"))])


def numbers(room):
    return room.read(lambda tx: list(tx.db.exec(select(StoredMessage.number).order_by("id"))))


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_same_cards_come_as_if_each_turn_had_been_read_at_once(tmp_path, database_url, name):
    said = [(turn.author.label, turn.text) for turn in SCRIPTS[name]]
    (tmp_path / "calm").mkdir()
    calm, rushed = Room(tmp_path / "calm"), Room(tmp_path, database_url=database_url)
    for who, text in said:
        calm.say(who, text)
    rushed.say(*said[0])
    assert all(store(rushed, *said[1:]))
    assert not rushed.cards
    rushed.restart()
    read_all(rushed)
    assert prompts(rushed) == prompts(calm) != []
    assert rushed.text == calm.text
    assert paces(rushed) == paces(calm)
    rushed.engine.database.close()


def test_the_next_message_has_the_unread_turns_read_first(room):
    room.say("ana", "Morning")
    assert store(room, ("ben", PLAN), ("ana", "Looking")) == [True, True]
    room.say("ben", "Thanks")
    assert [step for step, _ in prompts(room)] == ["micro"]
    assert numbers(room) == [1, 2, 3, 4]
    assert not room.read(unread_turns.topic_ids, 1)


def test_a_new_thread_counts_its_root_as_its_first_turn(room):
    room.thread = ""
    room.say("ana", "Morning")
    root = room.message("ana", "Tabs or a sidebar?")
    reply = room.message("ben", "Tabs", thread=root.id)
    assert room.write(talk.store, [root, reply]) == [True, False]
    assert room.write(talk.store, [reply]) == [True]
    assert numbers(room) == [1, 2, 2]


def test_a_message_that_is_delivered_twice_counts_once(room):
    room.say("ana", "Morning")
    first, again = room.said, room.message("ben", "Hello")
    assert room.write(talk.store, [again, again]) == [True, False]
    assert room.write(talk.store, [first]) == [False]
    room.receive(again)
    assert numbers(room) == [1, 2]
    assert paces(room)[0].turns == 2


@pytest.mark.parametrize(
    ("who", "text", "fields"),
    [
        ("ben", "@bot recap", {}),
        ("ben", "stop", {}),
        ("ben", "I disagreed, because it is slow", {}),
        ("ben", "Fine by me", {"reply_to": "7"}),
        ("ben", "Fine by me", {"direct": True}),
        ("ben", "Here it is", {"files": {"plan.md": b"Tabs"}}),
        ("planbot", PLAN, {}),
    ],
)
def test_what_is_not_plain_talk_is_left_and_not_overtaken(sqlite_room, who, text, fields):
    room = sqlite_room
    room.say("ana", "Morning")
    events = [room.message("ana", "One"), room.message(who, text, **fields)]
    assert room.write(talk.store, [*events, room.message("ana", "Two")]) == [True, False, False]


def test_whatever_may_be_an_answer_is_left(room):
    room.say("ana", "Morning")
    request = GateRequest(title="Ship it?", channel=room.channel, thread=room.thread)
    room.write(gates.open_gate, request, room.caller)
    assert store(room, ("ben", "approve")) == [False]
    room.deliver()
    room.tap("ben", "Approve")
    # They must be told that it is too late.
    assert store(room, ("cy", "reject")) == [False]


def test_an_answer_away_from_its_card_is_left(room):
    room.thread = ""
    room.say("ana", "Morning")
    assert store(room, ("ben", "Hello"), ("ben", "approve")) == [True, False]


def test_talk_is_left_while_a_card_may_have_landed_in_its_thread(room):
    room.say("ana", "Morning")
    room.write(gates.open_gate, GateRequest(title="Ship it?", channel=room.channel), room.caller)
    assert store(room, ("ben", "Hello")) == [True]
    room.write(outbox.take, room.channel)
    assert store(room, ("ben", "approve")) == [False]


def test_a_channel_that_is_not_watched_or_not_lately_described_is_left(room):
    room.say("ana", "Morning")
    room.configure("watch = false")
    assert store(room, ("ben", "Hello")) == [False]
    room.configure("")
    room.wait(3600)
    assert store(room, ("ben", "Hello")) == [False]


def test_only_so_many_turns_of_a_topic_wait(room, monkeypatch):
    monkeypatch.setattr(talk, "MOST_UNREAD", 2)
    room.say("ana", "Morning")
    assert store(room, *[("ben", "Hello")] * 3) == [True, True, False]


@pytest.mark.parametrize("command", ["@bot design the checkout", "@bot recap", "@bot mute"])
def test_unread_turns_do_not_disturb_what_someone_has_asked_for_since(room, command):
    room.say("ana", "Morning")
    assert all(store(room, *[(turn.author.label, turn.text) for turn in SCRIPTS["settled"]]))
    room.say("ana", command)
    shown = room.cards
    read_all(room)
    assert room.cards == shown
    assert paces(room)[0].turns == max(numbers(room))


def test_a_turn_that_was_deleted_unread_raises_nothing(room):
    room.say("ana", "Morning")
    plan = room.message("ben", PLAN)
    assert room.write(talk.store, [plan]) == [True]
    room.receive(Deletion(id=plan.id, channel=room.channel))
    read_all(room)
    assert not room.cards
    assert paces(room)[0].turns == 2


def rush_of(room, texts):
    assert all(store(room, *zip(cycle(("ana", "ben")), texts)))


@pytest.mark.parametrize(
    "commands",
    [
        ["decided Use a modal"],
        ["decide Layout: modal | page"],
        ["ask Ship the modal?"],
        ["stop"],
        ["mute", "unmute"],
        ["recap", "stop"],
        ["design the checkout", "stop"],
    ],
    ids=" ".join,
)
def test_no_offer_follows_a_command_that_would_have_withdrawn_it(room, commands):
    room.say("ana", "Morning")
    rush_of(room, CIRCLE * 6)
    for command in commands:
        room.say("ana", f"@bot {command}")
    shown = room.cards
    read_all(room)
    room.say("ben", "Thanks")
    assert room.cards == shown
    assert paces(room)[0].turns == max(numbers(room)) == 20


def test_no_nudge_follows_a_form_that_records_the_decision(room):
    room.say("ana", "Morning")
    form = room.slash("ana", "decided").form
    rush_of(room, CIRCLE)
    room.press("ana", form.action, {one.key: "A modal" for one in form.inputs[:2]})
    assert len(room.log()) == 1
    read_all(room)
    assert not prompts(room)


def test_what_was_said_in_a_muted_thread_raises_nothing_once_it_is_unmuted(room):
    room.say("ana", "@bot mute")
    rush_of(room, CIRCLE)
    room.say("ana", "@bot unmute")
    read_all(room)
    assert not prompts(room)


def test_a_look_up_does_not_cost_a_thread_its_nudge(room):
    room.say("ana", "Morning")
    rush_of(room, CIRCLE)
    room.say("ana", "@bot log")
    read_all(room)
    assert prompts(room) == [("nudge", "open")]


def test_the_quiet_after_not_now_is_not_used_up_by_earlier_talk(room):
    room.say("ana", "Morning")
    rush_of(room, CIRCLE * 8)
    room.with_lookups(unread_turns.read_some, *room.read(unread_turns.topic_ids, 1))
    room.deliver()
    room.tap("ana", "Not now")
    read_all(room)
    assert len(prompts(room)) == 1


def test_an_echo_of_a_decision_is_one_however_much_is_said_after_it(room):
    *argument, echo = [(turn.author.label, turn.text) for turn in SCRIPTS["settled"]]
    for who, text in argument:
        room.say(who, text)
    room.say("ana", "@bot decided Receipts go out as a pdf")
    assert all(store(room, echo, *[("ana", "Lunch")] * offers.TURNS_OF_ECHO))
    read_all(room)
    assert not prompts(room)


def test_talk_from_before_a_long_outage_raises_nothing(room):
    room.say("ana", "Morning")
    rush_of(room, CIRCLE)
    room.restart(down_for=24 * 3600)
    read_all(room)
    assert not room.cards
    assert paces(room)[0].turns == 4


def message(thread, number, text, **fields):
    author = Person(id=f"web:{('ana', 'ben')[number % 2]}", name="x")
    place = {"id": f"{thread}.{number}", "channel": GENERAL, "thread": thread}
    return Message(**place, author=author, text=text, **fields)


@pytest.fixture
async def bot(tmp_path, database_url, monkeypatch):
    """Its threads `a` and `b` have begun, and every later message is part of a rush."""
    async with Bot(tmp_path, database_url=database_url) as bot:
        for thread in "ab":
            await bot.runtime.inbox.receive(message(thread, 0, "Morning"))
        monkeypatch.setattr(rush, "UNDER_WAY", 0)
        yield bot


async def receive_all(bot, *events):
    return await asyncio.gather(*map(bot.runtime.inbox.receive, events), return_exceptions=True)


async def test_the_server_stores_a_rush_in_one_commit_and_then_reads_it(bot):
    written = []
    bot.runtime.observe = lambda operation, _: written.append(operation)
    said = [message(one, n, text) for n, text in enumerate(CIRCLE, 1) for one in "ab"]
    await receive_all(bot, *said)
    assert written.count(talk.store) == 1
    await bot.settle()
    assert await bot.runtime.read(lambda tx: tx.db.count(Post)) == 2


async def test_a_deletion_does_not_overtake_a_message_in_a_rush(bot):
    await receive_all(bot, message("a", 1, "Oops"), Deletion(id="a.1", channel=GENERAL))
    assert (await bot.runtime.read(messages.find, GENERAL, "a.1")).kind == "deleted"


async def test_a_rush_that_the_database_refuses_is_not_acknowledged(bot, monkeypatch):
    def refuse(*_):
        raise UnavailableError("The database cannot be reached.")

    monkeypatch.setattr(messages, "store_turns", refuse)
    results = await receive_all(bot, message("a", 1, "One"), message("b", 1, "Two"))
    assert [type(one) for one in results] == [UnavailableError] * 2


async def test_a_batch_that_fails_is_taken_in_singly(bot, monkeypatch):
    monkeypatch.setattr(messages, "store_turns", lambda *_: 1 / 0)
    await receive_all(bot, message("a", 1, "One"), message("b", 1, "Two"))
    assert await bot.runtime.read(lambda tx: tx.db.count(StoredMessage)) == 4


async def test_a_turn_that_cannot_be_read_does_not_stop_its_thread(bot, monkeypatch):
    hear = offers.hear

    def hear_or_fail(tx, topic, turn, *rest, **named):
        assert turn.text != "Poison"
        hear(tx, topic, turn, *rest, **named)

    monkeypatch.setattr(offers, "hear", hear_or_fail)
    for number, text in enumerate(("Poison", PLAN), 1):
        await receive_all(bot, message("a", number, text))
        await bot.settle()
    assert await bot.runtime.read(lambda tx: tx.db.count(Post)) == 1


@pytest.mark.parametrize("thread", ["a", ""])
async def test_nor_does_it_overtake_one_that_the_batch_left(bot, thread):
    said = [message("a", number, "Oops", reply_to="a.0") for number in range(1, 9)]
    pairs = [(one, Deletion(id=one.id, channel=GENERAL, thread=thread)) for one in said]
    await receive_all(bot, message("b", 1, "One"), *(event for pair in pairs for event in pair))
    assert await bot.runtime.read(lambda tx: tx.db.count(StoredMessage, text="Oops")) == 0
