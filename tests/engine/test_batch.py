"""Writes that are sent together leave what they would have left one by one."""

import pytest
from sqlalchemy import Engine, bindparam, event
from sqlmodel import select, update

from core.engine.answers import timers
from core.engine.conversation import topics
from core.engine.log import auditing
from core.features import gates
from core.model.errors import ConflictError
from core.model.requests import GateRequest
from core.store.batch import Write
from core.store.tables import Checkpoint, Topic


def tracks(tx):
    return list(tx.db.exec(select(Topic.track_id).order_by("id")))


def two_topics(tx):
    return [topics.at(tx, "slack:C1", thread) for thread in "ab"]


def test_a_reader_sees_what_was_held_back(room):
    def work(tx):
        first, second = two_topics(tx)
        with tx.db.batched():
            tx.db.update(first, track_id=1)
            tx.db.update(second, track_id=2)
            return tracks(tx)

    assert room.write(work) == [1, 2]


def test_two_changes_to_one_row_keep_their_order(room):
    def work(tx):
        first, second = two_topics(tx)
        with tx.db.batched():
            tx.db.update(first, track_id=1)
            tx.db.update(second, track_id=2, reopened=1)
            tx.db.update(second, track_id=3)

    room.write(work)
    assert room.read(tracks) == [1, 3]


def test_one_write_that_finds_no_row_undoes_the_batch(room):
    unset = update(Topic.__table__).filter_by(id=bindparam("topic"), track_id=None)
    write = Write(unset, ConflictError("Taken"))

    def set_both(tx, both):
        with tx.db.savepoint(), tx.db.batched():
            for topic in both:
                tx.db.write(write, {"topic": topic.id, "track_id": 9}, topic.id)

    def work(tx):
        both = two_topics(tx)
        tx.db.update(both[0], track_id=1)
        with pytest.raises(ConflictError):
            set_both(tx, both)

    room.write(work)
    assert room.read(tracks) == [1, None]


def test_twice_the_deadlines_take_no_more_statements(room):
    def statements_for(count):
        for _ in range(count):
            request = GateRequest(title="Ship it?", level="recommended", timeout=60)
            room.write(gates.open_gate, request, room.caller)
        room.now = room.now.replace(hour=room.now.hour + 1)
        sent = []
        event.listen(Engine, "before_execute", note := lambda *_: sent.append(1))
        room.write(timers.decide_due, room.availability, room.now)
        event.remove(Engine, "before_execute", note)
        return len(sent)

    assert statements_for(5) == statements_for(10)
    assert room.read(lambda tx: tx.db.count(Checkpoint, via="timer")) == 15
    verdict = room.read(auditing.verify)
    assert (verdict.entries, verdict.fault) == (15, None)
