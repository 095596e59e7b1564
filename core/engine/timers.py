"""Deciding what is due. The deadline is a column: a scheduler only says when to look."""

import logging
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache
from operator import attrgetter

from sqlalchemy import Integer, false, literal_column, or_, select
from sqlalchemy.exc import OperationalError

from core.engine import answers, checkpoints, display, posts, records, timing, topics
from core.engine.transaction import Tx
from core.model.cards import code, cut, joined, link, note, ping
from core.model.people import platform_of
from core.store.rows import Condition
from core.store.statements import Statement
from core.store.tables import Checkpoint, Run, Topic

BATCH = 250
# How long people get to answer when a deadline passed while they could not.
SECOND_CHANCE = 300.0
c = Checkpoint.columns()
TIMES = (c.deadline, c.escalate_at, c.remind_at)
# Since when each platform has been able to send us clicks.
Online = Mapping[str, datetime]
Act = Callable[[Tx, Topic, Checkpoint, Online], None]

log = logging.getLogger(__name__)


def next_due(tx: Tx, online: Online) -> datetime | None:
    (times,) = tx.run(_earliest(frozenset(online)))
    return min(filter(None, times), default=None)


def anything_due(tx: Tx, online: Online) -> bool:
    due = next_due(tx, online)
    return due is not None and due <= tx.now


def decide_due(tx: Tx, online: Online) -> int:
    """Act on one batch of what is due, and count it."""
    for time, act in zip(TIMES, (_expire, _escalate, _remind), strict=True):
        due = select(c.id, c.topic_id).where(time.is_not(None), time <= tx.now, _on(online))
        batch = tx.connection.execute(due.order_by(time).limit(BATCH)).all()
        if not batch:
            continue
        # Every topic is locked before the log is, as a click does, or the two could deadlock.
        tx.many(Topic, {row.topic_id for row in batch}, lock=True)
        still_due = [
            checkpoint
            for checkpoint in tx.many(Checkpoint, [row.id for row in batch])
            if (when := getattr(checkpoint, time.name)) and when <= tx.now
        ]
        tx.many(Run, [checkpoint.run_id for checkpoint in still_due])
        _act_on(tx, sorted(still_due, key=attrgetter(time.name)), time.name, act, online)
        return len(batch)
    return 0


def enforce_strict(tx: Tx) -> None:
    """At start-up, take the timers off cards that were opened before the bot was made strict."""
    if not (tx.policy.strict or any(one.strict for one in tx.policy.channels.values())):
        return
    for checkpoint in tx.all(Checkpoint, c.decided_at.is_(None), c.timeout.is_not(None)):
        _stop_if_strict(tx, checkpoint)


def _act_on(tx: Tx, batch: list[Checkpoint], column: str, act: Act, online: Online) -> None:
    """One run that cannot go on must not hold up every other timer."""
    try:
        with tx.savepoint():
            for one in batch:
                checkpoint = tx.one(Checkpoint, one.id)
                if getattr(checkpoint, column) == getattr(one, column):
                    act(tx, topics.locked(tx, checkpoint.topic_id), checkpoint, online)
    except OperationalError:
        raise
    except Exception:
        if len(batch) > 1:
            for one in batch:
                _act_on(tx, [one], column, act, online)
            return
        log.exception("The timer of checkpoint %s failed, and will be tried again", batch[0].id)
        tx.set(Checkpoint, batch[0].id, **{column: timing.after(tx, SECOND_CHANCE)})


def _expire(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    assert checkpoint.deadline
    assert checkpoint.timeout
    if _stop_if_strict(tx, checkpoint):
        return
    if checkpoint.deadline >= online[platform_of(checkpoint.channel)]:
        answers.take_default(tx, topic, checkpoint)
        return
    deadline = timing.after(tx, min(checkpoint.timeout, SECOND_CHANCE))
    checkpoint = tx.set(Checkpoint, checkpoint.id, deadline=deadline)
    if checkpoint.kind != "prompt":
        posts.revise(tx, checkpoint)


def _stop_if_strict(tx: Tx, checkpoint: Checkpoint) -> bool:
    strict = timing.is_strict(records.ask_of(checkpoint), tx.settings(checkpoint.channel))
    if strict:
        stopped = dict.fromkeys(("timeout", "default_option", "deadline"))
        posts.revise(tx, tx.set(Checkpoint, checkpoint.id, **stopped))
    return strict


def _escalate(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    escalation = records.ask_of(checkpoint).escalation
    assert escalation
    checkpoint = tx.set(Checkpoint, checkpoint.id, escalate_at=None, escalated=True)
    posts.revise(tx, checkpoint)
    mentions = joined(map(ping, escalation.approvers))
    card = link(f"“{cut(records.ask_of(checkpoint).card.title, 80)}”", checkpoint.link)
    posts.say(tx, topic, note(card, " is still unanswered, so ", *mentions, " may now decide too."))
    checkpoints.send_copies(tx, checkpoint, escalation.approvers)


def _remind(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    ask = records.ask_of(checkpoint)
    again = timing.after(tx, ask.remind) if ask.kind == "gate" else None
    tx.set(Checkpoint, checkpoint.id, remind_at=again)
    owner = records.owner_of(checkpoint)
    if ask.kind == "gate":
        posts.show_again(tx, topic, checkpoint)
        checkpoints.send_copies(tx, checkpoint, display.approvers_now(checkpoint, ask))
    elif owner:
        waiting = (ping(owner), " ", link("this session", checkpoint.link), " is still open. ")
        posts.say(tx, topic, note(*waiting, "Pick it up any time, or say ", code("stop"), "."))


@cache
def _earliest(platforms: frozenset[str]) -> Statement:
    one = literal_column("1", Integer)
    firsts = (select(t).where(t.is_not(None), _on(platforms)).order_by(t).limit(one) for t in TIMES)
    return Statement(select(*(first.label(None) for first in firsts)))


def _on(platforms: Iterable[str]) -> Condition:
    return or_(false(), *(c.channel.startswith(f"{name}:") for name in list(platforms)))
