"""Reading the turns that were stored in a rush, each as if it had only just come."""

from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import col, select

from core.detect.positions import CONTEXT_TURNS
from core.engine import runs
from core.engine.conversation import channels, messages, topics, vectors
from core.engine.lookups import Lookups
from core.engine.transaction import Tx
from core.features import offers
from core.store.tables import Topic

# On SQLite, a click waits for the transaction that is under way.
TURNS_AT_ONCE = 4
_WITH_UNREAD = (
    select(Topic.id)
    .where(col(Topic.last_unread).is_not(None))
    .order_by(col(Topic.id))
    .limit(bindparam("most"))
)


def topic_ids(tx: Tx, most: int) -> list[int]:
    return list(tx.db.exec(_WITH_UNREAD, params={"most": most}))


def read_some(tx: Tx, topic_id: int, known: Lookups) -> None:
    tx.lookups = known
    # It may have been merged into another since it was listed.
    if topic := tx.db.get_locked(Topic, topic_id):
        topics.look_for_runs(tx, topic)
        read(tx, topic, TURNS_AT_ONCE)


def read(tx: Tx, topic: Topic, most: int | None = None) -> None:
    """Read the earliest unread turns, or all of them."""
    if (last := topic.last_unread) is None:
        return
    lead, watched = runs.lead_in(tx, topic), channels.is_watched(tx, topic.channel)
    # Whatever someone has started since has been given these turns already.
    if topic.pace.muted or not watched or (lead and (lead.owner or lead.role == "session")):
        topics.drop_unread(tx, topic)
        return
    until = min(last, topic.pace.turns + most) if most else last
    if tx.engine.vectors:
        # An operation may ask for vectors only once, so ask for all that these turns will need.
        with messages.as_of(tx, until):
            needed = CONTEXT_TURNS + until - topic.pace.turns
            vectors.added_to(tx, messages.conversation(tx, topic, needed))
    # After a long outage, an offer would have lapsed by now.
    since = tx.now - timedelta(seconds=tx.settings(topic.channel).lapse_after)
    for number, turn in messages.turns_between(tx, topic, topic.pace.turns, until, since):
        with messages.as_of(tx, number):
            tx.authors = frozenset()
            offers.hear(tx, topic, turn, topic.pace.but(turns=number), watched=True)
    tx.authors = frozenset()
    rest = None if until == last else last
    tx.db.update(topic, pace=topic.pace.but(turns=until), last_unread=rest)


def skip(tx: Tx, topic_id: int) -> None:
    if topic := tx.db.get_locked(Topic, topic_id):
        topics.drop_unread(tx, topic)
