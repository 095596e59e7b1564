"""What people said: storing it, reading it back as turns, and forgetting it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from sqlalchemy import Integer, Row, Select, bindparam, insert, or_
from sqlmodel import col, delete, select

from core.detect.tags import tag
from core.engine import changes, lookups
from core.engine.transaction import Tx
from core.model.events import Deletion, Edit, Message, Tag, Turn
from core.model.people import Person
from core.model.platforms import traits_of
from core.store.tables import Handled, StoredMessage, Topic

# Slack's own limit; nothing longer is a chat message.
LONGEST_MESSAGE = 40_000
# How much of a channel's talk goes with a session that moves out of it.
SEED_TURNS = 12
# Slack's last retry comes after five minutes.
REDELIVERY_WINDOW = timedelta(days=1)

_NEWEST_FIRST = select(StoredMessage).order_by(
    col(StoredMessage.created_at).desc(), col(StoredMessage.id).desc()
)
_BY_REF = select(StoredMessage).filter_by(channel=bindparam("channel"), ref=bindparam("ref"))
_INSERT = insert(StoredMessage.__table__)
_AS_OF, _EVERY_TURN = "as of turn", 2**31 - 1
_READABLE = ("turn", "context", "bot")
# Rows, and not objects: each message is read again with every one that follows it.
_LATEST = (
    _NEWEST_FIRST.with_only_columns(*StoredMessage.__table__.columns)
    .filter_by(topic_id=bindparam("topic"))
    .where(col(StoredMessage.number) <= bindparam("until"))
    .limit(bindparam("most", type_=Integer))
)
_UNUSED = _LATEST.filter_by(kind="turn").where(col(StoredMessage.number) > bindparam("used"))
_SAID = _LATEST.where(or_(*(col(StoredMessage.kind) == kind for kind in _READABLE)))


def find(tx: Tx, channel: str, ref: str) -> StoredMessage | None:
    return tx.db.scalar(_BY_REF, {"channel": channel, "ref": ref})


def store(tx: Tx, topic: Topic, message: Message, kind: str, number: int = 0) -> Turn | None:
    """Keep a message, or give None if it was delivered before."""
    _announce(tx, message.channel)
    row = _row(tx, topic, message, kind, number)
    if not tx.db.insert_new(StoredMessage, **row):
        return None
    tags = frozenset(map(Tag, row["tags"].split()))
    return Turn(
        id=message.id, author=message.author, text=row["text"], tags=tags, link=message.link
    )


def store_turns(tx: Tx, numbered: Sequence[tuple[Topic, Message, int]]) -> None:
    """Keep messages that are known to be new."""
    for channel in {message.channel for _, message, _ in numbered}:
        _announce(tx, channel)
    rows = [_row(tx, topic, message, "turn", number) for topic, message, number in numbered]
    tx.db.exec(_INSERT, params=rows)


def read_history(tx: Tx, topic: Topic, before: str) -> None:
    """Read an older thread once, as context only: nothing in it is a command or an answer."""
    if topic.history_read or not topic.thread:
        return
    history = lookups.history(tx, topic.channel, topic.thread)
    for message in history or ():
        # What follows the call is still on its way to us, and must count when it comes.
        if message.id == before:
            break
        if not message.author.is_bot and not message.addressed:
            store(tx, topic, message, "context")
    topic.history_read = history is not None


def edit(tx: Tx, event: Edit) -> StoredMessage | None:
    """Tag the new text, and give the message if that changed it."""
    text = event.text[:LONGEST_MESSAGE]
    row = find(tx, event.channel, event.id)
    if not row or row.kind == "deleted" or row.text == text:
        return None
    row.text, row.tags, row.edited_at = text, " ".join(sorted(tag(text))), tx.now
    _announce(tx, event.channel)
    return row


def forget(tx: Tx, event: Deletion) -> StoredMessage | None:
    """The row stays, empty, so that a late redelivery does not bring the text back."""
    if row := find(tx, event.channel, event.id):
        row.kind, row.text, row.tags = "deleted", "", ""
        _announce(tx, event.channel)
    return row


def as_turn(row: StoredMessage | Row[Any]) -> Turn:
    author = Person(id=row.author, name=row.author_name, is_bot=row.kind == "bot")
    tags = frozenset(map(Tag, row.tags.split()))
    return Turn(id=row.ref, author=author, text=row.text, tags=tags, link=row.link)


_remembered_turn = lru_cache(maxsize=2048)(as_turn)


def unused_turns(tx: Tx, topic: Topic, used: int, most: int) -> list[Turn]:
    """Give the latest turns that no nudge or session has used, oldest first."""
    turns = _latest(tx, _UNUSED, topic, used=used, most=most)
    if not used and len(turns) < most:
        turns += map(as_turn, _root(tx, topic, ("turn",)))
    return turns[::-1]


def conversation(tx: Tx, topic: Topic, most: int) -> list[Turn]:
    """Give all that a flow may read of a topic, oldest first."""
    tx.db.flush()
    turns = _latest(tx, _SAID, topic, most=most)
    if topic.seed_until and (last := tx.db.get(StoredMessage, topic.seed_until)):
        seed = _SAID.where(col(StoredMessage.id) <= last.id)
        params = {"topic": last.topic_id, "most": SEED_TURNS, "until": _EVERY_TURN}
        earlier = list(map(_remembered_turn, tx.db.connection().execute(seed, params)))
    else:
        earlier = list(map(as_turn, _root(tx, topic, _READABLE)))
    return [*turns, *earlier][:most][::-1]


def turns_between(
    tx: Tx, topic: Topic, after: int, until: int, since: datetime
) -> list[tuple[int, Turn]]:
    """Give turns with their numbers, oldest first, but none that was stored before `since`."""
    params = {"topic": topic.id, "used": after, "until": until, "most": until - after}
    rows = tx.db.connection().execute(_UNUSED, params).all()
    return sorted((row.number, _remembered_turn(row)) for row in rows if row.created_at >= since)


@contextmanager
def as_of(tx: Tx, number: int) -> Iterator[None]:
    """Within the block, a topic's turns end with the one of this number."""
    tx.db.info[_AS_OF] = number
    try:
        yield
    finally:
        tx.db.info.pop(_AS_OF, None)


def came_before(channel: str, ref: str, other: str) -> bool:
    """Tell whether the ids show that one message is older than another."""
    with suppress(InvalidOperation):
        return traits_of(channel).ordered_ids and Decimal(ref) < Decimal(other)
    return False


def took_part(tx: Tx, topic: Topic, person: str) -> bool:
    root = find(tx, topic.channel, topic.thread or "")
    spoken = tx.db.count(StoredMessage, topic_id=topic.id, author=person)
    return bool(spoken or (root and root.author == person))


def purge(tx: Tx) -> None:
    """Forget what is older than its channel keeps."""
    tx.db.exec(delete(Handled).where(col(Handled.created_at) < tx.now - REDELIVERY_WINDOW))
    for channel in tx.db.exec(select(Topic.channel).distinct()).all():
        oldest = tx.now - timedelta(seconds=tx.settings(channel).keep_turns)
        old = delete(StoredMessage).where(col(StoredMessage.created_at) < oldest)
        tx.db.exec(old.filter_by(channel=channel))


def _row(tx: Tx, topic: Topic, message: Message, kind: str, number: int) -> dict[str, Any]:
    text = message.text[:LONGEST_MESSAGE]
    return {
        "channel": message.channel,
        "ref": message.id,
        "topic_id": topic.id,
        "kind": kind,
        "number": number,
        "author": message.author.id,
        "author_name": message.author.name,
        "text": text,
        "addressed": message.addressed,
        "tags": " ".join(sorted(tag(text) if kind in _READABLE else ())),
        "link": message.link,
        "created_at": min(message.sent_at or tx.now, tx.now) if kind == "context" else tx.now,
    }


def _latest(tx: Tx, query: Select[Any], topic: Topic, **params: int) -> list[Turn]:
    params |= {"topic": topic.id, "until": tx.db.info.get(_AS_OF, _EVERY_TURN)}
    return list(map(_remembered_turn, tx.db.connection().execute(query, params).all()))


def _root(tx: Tx, topic: Topic, kinds: Sequence[str]) -> list[StoredMessage]:
    # Each detector asks for it.
    if (key := ("root", topic.channel, topic.thread)) not in tx.db.info:
        tx.db.info[key] = find(tx, topic.channel, topic.thread) if topic.thread else None
    root = tx.db.info[key]
    return [root] if root and root.kind in kinds and root.topic_id != topic.id else []


def _announce(tx: Tx, channel: str) -> None:
    if traits_of(channel).local:
        tx.changes.add(changes.CHAT)
