"""Events that had to be acknowledged before they were taken in.

Whoever stores one goes on with it, and removes it when done. One that is still here later is taken
in again, which does no harm: a second delivery has no effect.
"""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import exists, func
from sqlmodel import col, delete, select, update

from core.engine.transaction import Tx
from core.model.base import new_id
from core.model.events import Click, Command, Deletion, Edit, Event, Invitation, Message
from core.store.session import Condition
from core.store.tables import DeferredEvent

RETRY_AFTER = timedelta(seconds=30)
# It may be an answer, so timers wait for it. One that keeps failing must not stop them for good.
HOLDS_TIMERS = timedelta(minutes=2)
KEPT_FOR = timedelta(days=1)
# An event is stored at most this long after it came.
DELAY = timedelta(seconds=3)
_KINDS: dict[str, type[Event]] = {
    kind.__name__: kind for kind in (Message, Command, Click, Edit, Deletion, Invitation)
}


def store(tx: Tx, event: Event) -> str:
    row = DeferredEvent(
        key=new_id(),
        person=event.author.id if isinstance(event, Command | Click) else "",
        kind=type(event).__name__,
        event=event.model_dump_json(exclude_defaults=True),
        arrived_at=tx.now - DELAY,
        retry_at=tx.now + RETRY_AFTER,
    )
    # The scheduler is not woken: its sweep comes long before the retry.
    return tx.db.insert(row).key


def remove(tx: Tx, key: str) -> None:
    tx.db.exec(delete(DeferredEvent).filter_by(key=key))


def release_all(tx: Tx) -> None:
    """A server that starts may be the one that stored them, and must not let others get ahead."""
    tx.db.exec(update(DeferredEvent).values(retry_at=tx.now))


def none_before(tx: Tx, time: Any) -> Condition:
    arrived_at = col(DeferredEvent.arrived_at)
    return ~exists().where(arrived_at <= time, arrived_at > tx.now - HOLDS_TIMERS)


def next_retry(tx: Tx) -> datetime | None:
    return tx.db.scalar(select(func.min(DeferredEvent.retry_at)))


def take_due(tx: Tx) -> dict[str, Event]:
    """Give the events to take in again, oldest first, and set the time of their next try."""
    due = select(DeferredEvent).where(col(DeferredEvent.retry_at) <= tx.now)
    oldest_first = due.order_by(col(DeferredEvent.arrived_at)).with_for_update(skip_locked=True)
    for row in (rows := tx.db.exec(oldest_first).all()):
        if tx.now - row.arrived_at > KEPT_FOR:
            tx.db.delete(row)
        else:
            row.retry_at = tx.now + RETRY_AFTER
    return {row.key: _KINDS[row.kind].model_validate_json(row.event) for row in rows}
