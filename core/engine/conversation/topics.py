"""Topics. Everything that changes a topic's runs takes the lock on its row first."""

from sqlalchemy import bindparam, exists, text
from sqlmodel import col, delete, select, update

from core.engine.transaction import Tx
from core.model.pace import Pace
from core.store.tables import Checkpoint, LogEntry, Post, Run, StoredMessage, StoredTrack, Topic
from core.store.tables.runs import IS_LEAD

_BY_PLACE = select(Topic).filter_by(channel=bindparam("channel"), thread=bindparam("thread"))
_ANY_RUN = select(exists().where(Run.__table__.c.topic_id == bindparam("topic")))
_HAS_ROOT = select(
    select(StoredMessage.__table__.c.id)
    .filter_by(channel=bindparam("channel"), ref=bindparam("ref"), kind="turn")
    .exists()
)
_WITHOUT_RUNS = "topic without runs"


def find(tx: Tx, channel: str, thread: str) -> Topic | None:
    return next(iter(tx.db.lock(_BY_PLACE, channel=channel, thread=thread)), None)


def at(tx: Tx, channel: str, thread: str) -> Topic:
    """Find a topic or make it."""
    while not (topic := find(tx, channel, thread)):
        add_if_new(tx, channel, thread)
    return topic


def add_if_new(tx: Tx, channel: str, thread: str) -> None:
    """A thread's root is its first turn, though it stays the channel's."""
    has_root = tx.db.connection().scalar(_HAS_ROOT, {"channel": channel, "ref": thread})
    tx.db.insert_new(Topic, channel=channel, thread=thread, pace=Pace(turns=1 if has_root else 0))


def new_thread(tx: Tx, channel: str) -> Topic:
    """Make the topic of a thread that its first card will start."""
    return tx.db.insert(Topic(channel=channel, thread=None, history_read=True))


def locked(tx: Tx, topic_id: int) -> Topic:
    return tx.db.one_locked(Topic, topic_id)


def look_for_runs(tx: Tx, topic: Topic) -> None:
    """Most talk is in topics with no run. Once that is known, no run or card need be sought."""
    if not tx.db.connection().scalar(_ANY_RUN, {"topic": topic.id}):
        tx.db.info[_WITHOUT_RUNS] = topic.id


def may_have_runs(tx: Tx, topic: Topic) -> bool:
    return bool(tx.db.info.get(_WITHOUT_RUNS) != topic.id)


def note_runs(tx: Tx) -> None:
    """A run was started or moved."""
    tx.db.info.pop(_WITHOUT_RUNS, None)


def drop_unread(tx: Tx, topic: Topic) -> None:
    """Count the unread turns, and make no offer of them: people have moved on."""
    if (last := topic.last_unread) is not None:
        tx.db.update(topic, pace=topic.pace.but(turns=last, used=last), last_unread=None)


def branch_off(tx: Tx, origin: Topic, root: str | None, *, seeded: bool) -> Topic:
    """Move out of a channel's unthreaded talk, into the thread of a message."""
    topic = at(tx, origin.channel, root) if root else new_thread(tx, origin.channel)
    said = select(StoredMessage.id).filter_by(topic_id=origin.id)
    latest = said.order_by(col(StoredMessage.created_at).desc()).limit(1)
    topic.seed_until = tx.db.scalar(latest) if seeded else None
    topic.track_id, topic.reopened, topic.history_read = origin.track_id, origin.reopened, True
    return topic


def give_root(tx: Tx, topic: Topic, root: str) -> None:
    """Name the thread of a topic whose first card has arrived."""
    # People may have replied to the card before we learnt where it landed.
    if twin := find(tx, topic.channel, root):
        if tx.db.count(Run, col(Run.topic_id).in_([topic.id, twin.id]), text(IS_LEAD)) > 1:
            tx.db.exec(update(Run).filter_by(topic_id=twin.id).values(role="aside"))
        for table in (StoredMessage, Run, Checkpoint, Post, LogEntry, StoredTrack):
            tx.db.exec(update(table).filter_by(topic_id=twin.id).values(topic_id=topic.id))
        note_runs(tx)
        topic.pace, topic.last_unread = twin.pace, twin.last_unread
        tx.db.exec(delete(Topic).filter_by(id=twin.id))
    topic.thread = root
