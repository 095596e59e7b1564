"""Answers that are stored, and wait for the platform to say whether their authors may give them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, exists, func
from sqlmodel import col, select

from core.engine import changes
from core.engine.lookups import Lookup
from core.engine.transaction import Tx
from core.model.cards import Reply
from core.model.checkpoints import PASSING, Attempt
from core.store.tables import Checkpoint, PendingAnswer

# Whoever stored an answer settles it at once. These are the waits before each further try.
RETRY_SECONDS = (3, 3, 5, 10, 20, 30)
MOST_RETRIED_AT_ONCE = 20
HAS_NONE = ~exists().where(col(PendingAnswer.checkpoint_id) == Checkpoint.id)
_NONE_FOR = "no pending answers"
_OF_CHECKPOINT = (
    select(PendingAnswer)
    .filter_by(checkpoint_id=bindparam("checkpoint"))
    .order_by(col(PendingAnswer.id))
)


class Unsettled(Reply):
    """An answer is stored but not yet counted. This is the reply if it has to stay so."""

    id: int
    lookups: tuple[Lookup, ...] = ()
    # It waits only for an earlier answer to be settled.
    queued: bool = False


def store(tx: Tx, checkpoint: Checkpoint, attempt: Attempt) -> PendingAnswer:
    retry_at = tx.now + timedelta(seconds=RETRY_SECONDS[0])
    whose: dict[str, Any] = {"checkpoint_id": checkpoint.id, "person": attempt.by.id}
    tx.db.info.pop(_NONE_FOR, None)
    return tx.db.insert(PendingAnswer(attempt=attempt, retry_at=retry_at, **whose))


def note_none(tx: Tx, checkpoint: Checkpoint) -> None:
    """It was read under its topic's lock, and had none, so `of` need not look."""
    tx.db.info[_NONE_FOR] = checkpoint.id


def remove(tx: Tx, checkpoint: Checkpoint, row: PendingAnswer) -> None:
    tx.db.delete(row)
    if checkpoint.deadline or checkpoint.expires_at:
        tx.changes.add(changes.TIMERS)


def of(tx: Tx, checkpoint: Checkpoint) -> Sequence[PendingAnswer]:
    if tx.db.info.get(_NONE_FOR) == checkpoint.id:
        return ()
    return tx.db.exec(_OF_CHECKPOINT, params={"checkpoint": checkpoint.id}).all()


def must_queue(tx: Tx, checkpoint: Checkpoint, attempt: Attempt, own_id: int | None = None) -> bool:
    """A yes must not overtake an earlier no or form, nor anyone's answer their own earlier one."""
    option = checkpoint.ask.option(attempt.option)
    if attempt.kind != "answer" or option is None:
        return False
    passes = option.closes and option.status in PASSING
    earlier = (row.attempt for row in of(tx, checkpoint) if own_id is None or row.id < own_id)
    return any(
        one.by.id == attempt.by.id or (passes and (one.option != option.key or one.values))
        for one in earlier
        if one.kind != "start"
    )


def next_retry(tx: Tx) -> datetime | None:
    return tx.db.scalar(select(func.min(PendingAnswer.retry_at)))


def take_due(tx: Tx) -> list[int]:
    """Give the answers to try again, and set the time of their next try."""
    time = col(PendingAnswer.retry_at)
    due = select(PendingAnswer).where(time <= tx.now).order_by(time).limit(MOST_RETRIED_AT_ONCE)
    for row in (rows := tx.db.exec(due.with_for_update(skip_locked=True)).all()):
        row.retries = min(row.retries + 1, len(RETRY_SECONDS) - 1)
        row.retry_at = tx.now + timedelta(seconds=RETRY_SECONDS[row.retries])
    return sorted(row.id for row in rows)
