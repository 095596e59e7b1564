"""What the engine asks for, and what it hands to the detector."""

import asyncio
from contextlib import closing

import pytest

from core.engine.conversation import messages, vectors
from core.engine.lookups import NeedsLookup, VectorsOf
from core.engine.vector_cache import VectorCache
from core.features import unread_turns
from core.inbound import talk
from core.model.events import Deletion, Turn
from tests.engine.test_rush import GENERAL, message
from tests.harness import Bot
from tests.scripted import Room


@pytest.fixture
def room(tmp_path, encoder):
    room = Room(tmp_path, encoder=encoder, restarts=True)
    yield room
    room.engine.database.close()


def turns_of(room, *texts):
    return [Turn(id=text, author=room.person("ana"), text=text) for text in texts]


def test_turns_from_before_a_restart_have_vectors_too(room, encoder, heard):
    room.say("ana", "one page")
    room.say("ben", "two pages")
    assert [turn.vector for turn in heard[-1]] == encoder.encode(["one page", "two pages"])
    assert "vector" not in heard[-1][0].model_dump()


def test_with_no_answer_the_talk_goes_on_by_words(room, heard):
    room.answering = False
    room.say("ana", "one page")
    assert [(turn.text, turn.vector) for turn in heard[-1]] == [("one page", None)]


def test_only_what_is_missing_is_asked_for_and_only_once(room):
    room.engine.vectors.put("old", b"1")
    turns = turns_of(room, "old", "new", "new")
    with room.engine.read() as tx:
        assert vectors.added_to(tx, turns) == turns
        tx.lookups = {}
        with pytest.raises(NeedsLookup) as need:
            vectors.added_to(tx, turns)
        assert need.value.lookups == [VectorsOf(("new",))]
        tx.lookups = {VectorsOf(("new",)): {"new": b"2"}}
        assert [turn.vector for turn in vectors.added_to(tx, turns)] == [b"1", b"2", b"2"]
        turns += turns_of(room, "said meanwhile")
        assert vectors.added_to(tx, turns) == turns


def test_a_channel_whose_name_may_be_unwatched_is_not_encoded_ahead(tmp_path):
    room = Room(tmp_path)
    with closing(room.engine.database):
        said = room.message("ana", "one page")
        assert room.read(vectors.foreseen, said) is None
        room.say("ben", "hello")
        assert room.read(vectors.foreseen, said) == VectorsOf(("one page",))


async def test_a_message_is_not_overtaken_while_a_rush_before_it_is_encoded(
    tmp_path, encoder, monkeypatch
):
    monkeypatch.setattr(unread_turns, "topic_ids", lambda *_: [])
    async with Bot(tmp_path) as bot:
        runtime = bot.runtime
        runtime.vectors.use(encoder)
        await runtime.inbox.receive(message("a", 0, "Morning"))
        assert await runtime.write(talk.store, [message("a", 1, "Tabs?")]) == [True]
        events = message("a", 2, "Oops"), Deletion(id="a.2", channel=GENERAL, thread="a")
        await asyncio.gather(*map(runtime.inbox.receive, events))
        assert (await runtime.read(messages.find, GENERAL, "a.2")).kind == "deleted"


def test_the_cache_drops_what_was_used_longest_ago():
    cache = VectorCache(2)
    cache.put("a", b"1")
    cache.put("b", b"2")
    cache.get("a")
    cache.put("c", b"3")
    assert [cache.get(text) for text in "abc"] == [b"1", None, b"3"]
