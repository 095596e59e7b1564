"""Queueing and revising the bot's messages. `outbox` hands them to the courier."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import bindparam, case, insert
from sqlmodel import col, delete, select, update

from core.engine import changes
from core.engine.delivery import timing
from core.engine.transaction import Tx
from core.model import kinds
from core.model.base import new_id
from core.model.cards import Card, italic
from core.model.platforms import traits_of
from core.store.batch import Write
from core.store.tables import Checkpoint, Post, Rank, Topic

MOVED = "Moved to a newer message below."
_COLUMN = Post.__table__.columns
_WHEN = bindparam("when", type_=_COLUMN.due_at.type)
_INSERT = Write(insert(Post.__table__))
_REVISE = Write(
    update(Post.__table__)
    .filter_by(checkpoint_id=bindparam("checkpoint"), card=None)
    .values(
        revision=_COLUMN.revision + 1,
        rank=case((_COLUMN.rank == Rank.REFRESH, Rank.EDIT), else_=_COLUMN.rank),
        # A post that is backing off keeps its place, and one that is due sooner keeps its time,
        # unless that is the time of the revision being sent.
        due_at=case(
            (_COLUMN.due_at.is_not(None) & (_COLUMN.attempts > 0), _COLUMN.due_at),
            (_COLUMN.leased_until.is_(None) & (_COLUMN.due_at < _WHEN), _COLUMN.due_at),
            else_=_WHEN,
        ),
    )
)
_SENT = col(Post.ref).is_not(None)
_AT = select(Post).filter_by(address=bindparam("address"), ref=bindparam("ref")).where(_SENT)


def say(tx: Tx, topic: Topic, card: Card, *, follows_work: bool = False, **values: object) -> None:
    """Post a card. One that `follows_work` takes the place of the topic's placeholder."""
    values = {"card": card, "authors": tx.authors, "placeholder": False} | values
    if follows_work and card.file is None and (post := _placeholder(tx, topic)):
        rewrite(tx, post, **values)
    else:
        _add(tx, topic, rank=Rank.NEW, **values)


def show(tx: Tx, topic: Topic, checkpoint: Checkpoint, *, follows_work: bool = False) -> None:
    """Post a checkpoint's card, and store the checkpoint if it is new."""
    post = _placeholder(tx, topic) if follows_work else None
    if post and _is_buried(tx, post):
        end_placeholder(tx, topic, MOVED)
        post = None
    key = new_id()
    if (local := traits_of(topic.channel).local) and checkpoint.delivered_at is None:
        link = post.link if post else local.link(topic.channel, topic.thread or "", key)
        timing.start(tx, checkpoint, link)
    if checkpoint not in tx.db:
        # Only now, so that a new checkpoint is written once.
        tx.db.insert(checkpoint)
    if post:
        rewrite(tx, post, card=None, placeholder=False, checkpoint_id=checkpoint.id)
    else:
        _add(tx, topic, key, rank=_rank_of(checkpoint), checkpoint_id=checkpoint.id)


def show_again(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    """Bring a card down to where people are reading. A thread's root stays as it is."""
    if checkpoint.delivered_at:
        _retire(tx, checkpoint, lambda post: not post.direct and (post.thread or not topic.thread))
        show(tx, topic, checkpoint)


def copy_to(tx: Tx, topic: Topic, checkpoint: Checkpoint, person: str) -> None:
    """Send someone the card directly, in place of any copy that they have."""
    theirs = {"checkpoint_id": checkpoint.id, "queue": person}
    if not tx.db.count(Post, col(Post.due_at).is_not(None), ref=None, **theirs):
        _retire(tx, checkpoint, lambda post: post.queue == person)
        _add(tx, topic, direct=True, rank=_rank_of(checkpoint), **theirs)


def has_copy(tx: Tx, checkpoint: Checkpoint, person: str) -> bool:
    return bool(tx.db.count(Post, _SENT, checkpoint_id=checkpoint.id, queue=person, card=None))


def say_directly(tx: Tx, topic: Topic, person: str, card: Card, **values: object) -> None:
    values |= {"card": card, "authors": tx.authors}
    _add(tx, topic, queue=person, direct=True, rank=Rank.NEW, **values)


def refresh_open(tx: Tx) -> None:
    """Send every open checkpoint's card again: after a restore, it may show a later outcome."""
    lasting = col(Checkpoint.kind).not_in(kinds.having("lapses"))
    still_open = select(Checkpoint.id).filter_by(decided_at=None).where(lasting)
    # Only posts that went through the outbox have been tried.
    sent = update(Post).filter_by(due_at=None, card=None).where(col(Post.tried_at).is_not(None))
    sent = sent.where(_SENT, col(Post.checkpoint_id).in_(still_open))
    tx.db.exec(sent.values(rank=Rank.REFRESH, due_at=tx.now))


def revise(tx: Tx, checkpoint: Checkpoint, delay: float = 0) -> None:
    """Bring every copy of a checkpoint's card up to date."""
    when = _due(tx, checkpoint.channel, delay)
    tx.db.write(_REVISE, {"checkpoint": checkpoint.id, "when": when}, ("cards", checkpoint.id))
    tx.changes.add(changes.checkpoint(checkpoint.id))


def drop_unsent(tx: Tx, checkpoint: Checkpoint) -> None:
    """An offer that ended before it left need not be made."""
    tx.db.exec(delete(Post).filter_by(checkpoint_id=checkpoint.id, ref=None, tried_at=None))


def end_placeholder(tx: Tx, topic: Topic, word: str) -> None:
    if post := _placeholder(tx, topic):
        rewrite(tx, post, card=_remark(word), placeholder=False, authors=frozenset())


def rewrite(tx: Tx, post: Post, **values: object) -> None:
    # `revise` changes posts without the session's knowledge.
    tx.db.flush()
    tx.db.refresh(post, with_for_update={"key_share": True})
    due_at = _due(tx, post.queue)
    post.sqlmodel_update(values)
    post.revision, post.due_at = post.revision + 1, post.due_at or due_at
    post.rank = min(post.rank, Rank.EDIT)


def at(tx: Tx, address: str, ref: str) -> Post | None:
    """Find one of the bot's messages by where it is."""
    return tx.db.scalar(_AT, {"address": address, "ref": ref}) if ref else None


def _rank_of(checkpoint: Checkpoint) -> Rank:
    return Rank.REQUIRED if checkpoint.level == "required" else Rank.NEW


def _remark(word: str) -> Card:
    return Card(tone="muted", body=(italic(word),))


def _retire(tx: Tx, checkpoint: Checkpoint, which: Callable[[Post], object]) -> None:
    live = select(Post).filter_by(checkpoint_id=checkpoint.id, card=None).where(_SENT)
    for post in filter(which, tx.db.exec(live).all()):
        rewrite(tx, post, card=_remark(MOVED))


def _placeholder(tx: Tx, topic: Topic) -> Post | None:
    return tx.db.scalar(select(Post).filter_by(topic_id=topic.id, placeholder=True))


def _is_buried(tx: Tx, post: Post) -> bool:
    """Nobody looks for an open card above a later one."""
    later = Post.id > post.id, col(Post.checkpoint_id).is_not(None)
    return bool(tx.db.count(Post, *later, topic_id=post.topic_id, direct=False))


def _due(tx: Tx, channel: str, delay: float = 0) -> datetime | None:
    """Give the time to send a change, if it needs sending, and wake whoever shows it."""
    is_local = traits_of(channel).local
    tx.changes.add(changes.CHAT if is_local else changes.OUTBOX)
    return None if is_local else tx.now + timedelta(seconds=delay)


def _add(tx: Tx, topic: Topic, key: str = "", /, **values: object) -> None:
    key = key or new_id()
    row = {"key": key, "topic_id": topic.id, "queue": topic.channel, "created_at": tx.now}
    if local := traits_of(topic.channel).local:
        link = local.link(topic.channel, topic.thread or "", key)
        row |= {"address": topic.channel, "thread": topic.thread or "", "ref": key, "link": link}
        if topic.thread is None:
            tx.db.update(topic, thread=key)
    tx.db.write(_INSERT, {"due_at": _due(tx, topic.channel), **row, **values}, ("posts", topic.id))
