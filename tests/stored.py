"""Looking into the database, in ways that the product itself has no need of."""

from sqlmodel import col, select

from core.engine.answers import timers
from core.engine.delivery import outbox
from core.features import unread_turns
from core.model.log import chain
from core.model.people import platform_of
from core.store.tables import Job, LogEntry, Post


def entries(tx, everything=False):
    """List the decisions, oldest first; with `everything`, the steps towards them too."""
    rows = tx.db.exec(select(LogEntry).order_by(LogEntry.seq))
    return [chain.unseal(row) for row in rows if everything or row.listed]


def is_idle(tx, availability):
    """Tell whether no timer, job or turn waits, and no card is being sent or could be."""
    undone = col(Job.due_at).is_not(None), col(Job.kind).in_(tx.engine.job_kinds)
    leased = select(Post.queue).where(col(Post.due_at).is_not(None), Post.leased_until > tx.now)
    queues = [*outbox.survey(tx)[0], *tx.db.exec(leased)]
    return not (
        any(timers.due(tx, time, availability) for time in timers.TIMES)
        or tx.db.count(Job, *undone, col(Job.leased) | (Job.due_at <= tx.now))
        or unread_turns.topic_ids(tx, 1)
        or any(platform_of(queue) in availability.online for queue in queues)
    )
