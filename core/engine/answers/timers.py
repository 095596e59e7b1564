"""Deciding what is due. The deadline is a column: a scheduler only says when to look."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import Integer, and_, false, literal_column, or_
from sqlalchemy.exc import OperationalError
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from core.engine import answers, changes, checkpoints, runs
from core.engine.availability import STALL, Availability
from core.engine.checkpoints import pending_answers
from core.engine.conversation import deferred, topics
from core.engine.delivery import display, posts, timing
from core.engine.transaction import Tx
from core.model.cards import code, joined, link, moment, note, ping
from core.model.people import platform_of
from core.model.platforms import traits_of
from core.store.session import Condition
from core.store.tables import Checkpoint, Run, Topic

BATCH = 250
# After a time in which they could not answer, people get this long, or the timeout if shorter.
SECOND_CHANCE = 300.0
TIMES: tuple[Any, ...] = (
    Checkpoint.deadline,
    Checkpoint.expires_at,
    Checkpoint.escalate_at,
    Checkpoint.remind_at,
)
# Since when each platform has been able to send us clicks.
Online = Mapping[str, datetime]
Act = Callable[[Tx, Topic, Checkpoint, Online], None]

log = logging.getLogger(__name__)


def next_due(tx: Tx, platforms: Iterable[str]) -> datetime | None:
    return min(filter(None, tx.db.exec(_earliest(frozenset(platforms))).one()), default=None)


def decide_due(tx: Tx, availability: Availability, asked_at: datetime) -> int:
    """Act on one batch of what is due, and count it. `asked_at` is when this was queued."""
    for time, act in zip(TIMES, (_time_out, _expire, _escalate, _remind), strict=True):
        query = _due_query(tx, time, availability)
        if not (batch := tx.db.scalars(query.with_only_columns(col(Checkpoint.topic_id))).all()):
            continue
        # Every topic is locked before the log is, as a click does, or the two could deadlock.
        theirs = col(Topic.id).in_(set(batch))
        locked = tx.db.lock(select(Topic).where(theirs).order_by(col(Topic.id)))
        held = {one.id for one in locked}
        if tx.engine.clock() - asked_at > STALL:
            # An answer would have had to wait for the database too.
            availability.interrupt()
        # Until the locks were taken, an answer could still come in.
        still_due = due(tx, time, availability, col(Checkpoint.topic_id).in_(held))
        # Loaded in one query, and referenced so that the session keeps them.
        _runs = tx.db.exec(select(Run).where(col(Run.id).in_([c.run_id for c in still_due]))).all()
        _act_on(tx, still_due, time.name, act, dict(availability.online))
        return len(batch)
    return 0


def due(tx: Tx, time: Any, availability: Availability, *where: Condition) -> Sequence[Checkpoint]:
    """Give a batch of the checkpoints for which one of `TIMES` has come."""
    return tx.db.exec(_due_query(tx, time, availability).where(*where)).all()


def _due_query(tx: Tx, time: Any, availability: Availability) -> SelectOfScalar[Checkpoint]:
    stored = availability.stored_until(tx.now)
    nothing_arriving = or_(false(), *(and_(_on([name]), time <= at) for name, at in stored.items()))
    nothing_arriving &= deferred.none_before(tx, time)
    ready = time.is_not(None), time <= tx.now, nothing_arriving, pending_answers.HAS_NONE
    return select(Checkpoint).where(*ready).order_by(time).limit(BATCH)


def enforce_strict(tx: Tx) -> None:
    """At start-up, take the timers off cards that were opened before the bot was made strict."""
    if tx.policy.strict or any(one.strict for one in tx.policy.channels.values()):
        timed = select(Checkpoint).where(col(Checkpoint.timeout).is_not(None))
        for checkpoint in tx.db.exec(timed.filter_by(decided_at=None)).all():
            _stop_if_strict(tx, checkpoint)


def _act_on(tx: Tx, batch: Sequence[Checkpoint], column: str, act: Act, online: Online) -> None:
    """One run that cannot go on must not hold up every other timer."""
    try:
        with tx.db.savepoint(), tx.db.batched():
            for checkpoint in batch:
                # An earlier one of the batch may have closed it.
                if (time := getattr(checkpoint, column)) and time <= tx.now:
                    tx.authors = checkpoint.authors
                    act(tx, topics.locked(tx, checkpoint.topic_id), checkpoint, online)
    except OperationalError:
        raise
    except Exception:
        if len(batch) > 1:
            for one in batch:
                _act_on(tx, [one], column, act, online)
            return
        log.exception("The timer of checkpoint %s failed, and will be tried again", batch[0].id)
        setattr(batch[0], column, timing.after(tx, SECOND_CHANCE))


def _time_out(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    assert checkpoint.deadline
    assert checkpoint.timeout
    if _stop_if_strict(tx, checkpoint):
        return
    since = online.get(platform_of(checkpoint.channel), tx.now)
    chance = timedelta(seconds=min(checkpoint.timeout, SECOND_CHANCE))
    deadline = (tx.now if checkpoint.deadline < since else since) + chance
    if deadline <= tx.now:
        answers.take_default(tx, topic, checkpoint)
        return
    checkpoint.deadline = deadline
    tx.changes.add(changes.TIMERS)
    if not checkpoint.ask.traits.lapses:
        posts.revise(tx, checkpoint)


def _expire(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    runs.expire(tx, topic, checkpoint)


def _stop_if_strict(tx: Tx, checkpoint: Checkpoint) -> bool:
    strict = timing.is_strict(checkpoint.ask, tx.settings(checkpoint.channel))
    if strict:
        checkpoint.stop_timer()
        posts.revise(tx, checkpoint)
    return strict


def _escalate(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    escalation = checkpoint.ask.escalation
    assert escalation
    checkpoint.escalate_at = None
    checkpoint.escalated = True
    posts.revise(tx, checkpoint)
    # Whoever has handed their part over does not get another.
    handed = checkpoint.ask.handed()
    if not (added := tuple(one for one in escalation.approvers if handed.get(one.id, True))):
        return
    mentions = joined(map(ping, added))
    card = display.title_link(checkpoint)
    posts.say(tx, topic, note(card, " is still undecided, so ", *mentions, " may now decide too."))
    checkpoints.send_copies(tx, checkpoint, added)


def _remind(tx: Tx, topic: Topic, checkpoint: Checkpoint, online: Online) -> None:
    if checkpoint.ask.traits.lasts:
        tx.engine.context(tx, topic, None).remind(checkpoint)
        return
    checkpoint.remind_at = None
    if checkpoint.ask.traits.notifies:
        checkpoint.remind_at = timing.after(tx, checkpoint.ask.remind)
        _remind_approvers(tx, topic, checkpoint)
    elif checkpoint.ask.traits.polls:
        _remind_the_silent(tx, topic, checkpoint)
    elif owner := checkpoint.asker:
        waiting = (ping(owner), " ", link("this session", checkpoint.link), " is still open. ")
        posts.say(tx, topic, note(*waiting, "Pick it up any time, or say ", code("stop"), "."))


def _remind_approvers(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    awaited = tuple(one for one in checkpoint.approvers if one.id not in checkpoint.not_awaited)
    # An edit brings the card back if someone has deleted it.
    posts.revise(tx, checkpoint)
    pinged = awaited if traits_of(checkpoint.channel).pings_approvers else ()
    posts.say(tx, topic, display.reminder(checkpoint, pinged))
    checkpoints.send_copies(tx, checkpoint, awaited, reminding=True)


def _remind_the_silent(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    silent = [ping(one) for one in checkpoint.approvers if one.id not in checkpoint.ask.responded]
    if silent and checkpoint.deadline:
        closes = (display.title_link(checkpoint), " closes ", moment(checkpoint.deadline))
        posts.say(tx, topic, note(*joined(silent, " "), " ", *closes, ". Have your say."))


@cache
def _earliest(platforms: frozenset[str]) -> Any:
    one = literal_column("1", Integer)
    free = _on(platforms), pending_answers.HAS_NONE
    firsts = (select(t).where(t.is_not(None), *free).order_by(t).limit(one) for t in TIMES)
    return select(*(first.label(None) for first in firsts))


def _on(platforms: Iterable[str]) -> Condition:
    return or_(false(), *(col(Checkpoint.channel).startswith(f"{name}:") for name in platforms))
