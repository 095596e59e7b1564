"""Handing posts to the courier, and recording what came of each.

A post is due while it has a revision that the platform has not seen, so edits made meanwhile go
out as one. New posts of a topic go in order. A courier leases a post before it sends it, and the
first lease is remembered: after a crash or a lost reply, the adapter looks for the message before
it posts again.
"""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import bindparam, exists, func, literal_column
from sqlmodel import col, delete, select, update

from core.engine import changes
from core.engine.conversation import topics
from core.engine.delivery import display, fallback, posts, timing, unconfirmed
from core.engine.delivery.actions import ShowAll
from core.engine.transaction import Tx
from core.model.cards import Button, Card, cut, note
from core.model.delivery import Outgoing, Receipt, UndeliveredError
from core.model.platforms import traits_of
from core.store.session import Condition
from core.store.tables import Checkpoint, Fallback, Pause, Post, Rank, Run, Topic
from core.text.shortening import shortened

LEASE = timedelta(seconds=30)
LONGEST_BACKOFF = 120
# A card that somebody still has to answer is tried for ever; anything else, for this long.
PATIENCE = timedelta(days=1)
# A card shows its deadline to the minute, so a delivery this prompt needs no correction.
PROMPT_DELIVERY = timedelta(seconds=5)
# In the key of a card that was posted again. No first key has this letter.
_AGAIN = "r"

_earlier = Post.__table__.alias("earlier")
_NOW = bindparam("now", type_=_earlier.c.due_at.type)
_IN_TURN = col(Post.ref).is_not(None) | ~exists().where(
    _earlier.c.topic_id == Post.topic_id,
    _earlier.c.queue == Post.queue,
    _earlier.c.id < Post.id,
    _earlier.c.ref.is_(None),
    _earlier.c.due_at.is_not(None),
    _earlier.c.fallback < literal_column(str(Fallback.FAILED.value)),
)
_FREE = col(Post.leased_until).is_(None) | (col(Post.leased_until) <= _NOW)
_READY = col(Post.due_at).is_not(None) & (col(Post.due_at) <= _NOW) & _FREE & _IN_TURN
_RANKS: list[Any] = [literal_column(str(rank.value)) for rank in Rank]


def _is_open(queue: Any) -> Condition:
    return ~exists().where(col(Pause.queue) == queue, col(Pause.until) > _NOW)


def _queues() -> Any:
    """Hop from queue to queue along the index, so that a long backlog costs nothing to survey."""
    unsent = select(func.min(Post.queue).label("queue")).where(col(Post.due_at).is_not(None))
    queues = unsent.cte("queues", recursive=True)
    following = unsent.where(col(Post.queue) > queues.c.queue).scalar_subquery()
    return queues.union_all(select(following).where(queues.c.queue.is_not(None))).c.queue


_QUEUE = bindparam("queue", type_=_earlier.c.queue.type)
_NEXT = (
    select(Post)
    .where(Post.queue == _QUEUE, col(Post.rank).in_(_RANKS), _READY, _is_open(_QUEUE))
    .order_by(col(Post.rank), col(Post.due_at), col(Post.id))
    .limit(literal_column("1"))
    .with_for_update(skip_locked=True, key_share=True, of=Post)
    .execution_options(populate_existing=True)
)
_BY_KEY = select(Post).filter_by(key=bindparam("key"))
_EACH = _queues()
_READY_QUEUES = select(_EACH).where(
    _is_open(_EACH),
    select(Post.id)
    .where(Post.queue == _EACH, col(Post.rank).in_(_RANKS), _READY)
    .order_by(col(Post.rank), col(Post.due_at))
    .limit(literal_column("1"))
    .scalar_subquery()
    .is_not(None),
)
_NEXT_DUE = select(
    select(func.min(Post.due_at))
    .where(col(Post.due_at).is_not(None), col(Post.due_at) > _NOW)
    .label("post"),
    select(func.min(Pause.until)).where(col(Pause.until) > _NOW).label("pause"),
)


class Taken(NamedTuple):
    post: int
    revision: int
    outgoing: Outgoing
    leased_until: datetime


def whole_card(tx: Tx, post: Post) -> Card:
    card = post.card or display.card_for(_checkpoint_of(tx, post), tx.now, direct=post.direct)
    return fallback.file_as_text(post, card)


def card_of(tx: Tx, post: Post) -> Card:
    """Give a post's card as it now stands, cut for a phone."""
    card = shortened(whole := whole_card(tx, post))
    # A decision's card has no buttons at all. Its whole text is in the log.
    is_logged = not (card.buttons or post.card) and _checkpoint_of(tx, post).ask.traits.listed
    if card is whole or card.file or is_logged:
        return card
    show_all = Button(action=str(ShowAll(post.key)), label="Show all")
    return card.but(buttons=(*card.buttons, show_all))


def _checkpoint_of(tx: Tx, post: Post) -> Checkpoint:
    # The session forgets a row that nothing holds, and a card asks for this one twice.
    checkpoint = tx.db.info["shown"] = tx.db.get_one(Checkpoint, post.checkpoint_id)
    return checkpoint


def survey(tx: Tx) -> tuple[list[str], datetime | None]:
    """Give the queues that have something to send now, and the time of the next that will."""
    times = tx.db.exec(_NEXT_DUE, params={"now": tx.now}).one()
    ready = list(tx.db.exec(_READY_QUEUES, params={"now": tx.now}))
    return ready, min(filter(None, times), default=None)


def take(tx: Tx, queue: str) -> Taken | None:
    """Lease the queue's next post."""
    post = tx.db.scalar(_NEXT, {"queue": queue, "now": tx.now})
    if post is None:
        return None
    if post.ref:
        channel, thread = post.address or queue, post.thread
    else:
        topic = tx.db.get_one(Topic, post.topic_id)
        channel, thread = topic.channel, "" if post.direct else topic.thread or ""
    outgoing = Outgoing(
        key=post.key,
        channel=channel,
        thread=thread,
        recipient=queue if post.direct else "",
        card=fallback.simplified(post, card_of(tx, post)),
        ref=post.ref or "",
        tried_at=None if post.ref else post.tried_at,
        is_refresh=post.rank == Rank.REFRESH,
        is_fallback=bool(post.fallback),
        text_only=post.fallback >= Fallback.TEXT,
    )
    leased_until = tx.now + LEASE
    tx.db.update(post, leased_until=leased_until, tried_at=post.tried_at or tx.now)
    return Taken(post.id, post.revision, outgoing, leased_until)


def delivered(tx: Tx, taken: Taken, receipt: Receipt) -> None:
    topic, post = _locked(tx, taken)
    if _overtaken(tx, taken, post):
        return
    current, old_link = post.revision == taken.revision, post.link
    tx.db.update(
        post,
        address=receipt.channel,
        thread=receipt.thread,
        ref=receipt.ref,
        link=receipt.link or old_link,
        rank=Rank.EDIT,
        due_at=None if current else post.due_at,
        leased_until=None,
        attempts=0,
        error=None,
    )
    if post.direct:
        return
    if topic.thread is None:
        topics.give_root(tx, topic, receipt.thread or receipt.ref)
    checkpoint = tx.db.get(Checkpoint, post.checkpoint_id) if post.checkpoint_id else None
    # An older revision without buttons was the placeholder that this card replaces.
    if checkpoint and not checkpoint.delivered_at and (current or taken.outgoing.card.buttons):
        timing.start(tx, checkpoint, post.link)
        unconfirmed.call_back(tx, checkpoint, post, receipt.ref)
        if checkpoint.deadline and tx.now - (taken.leased_until - LEASE) > PROMPT_DELIVERY:
            posts.revise(tx, checkpoint)
    elif checkpoint and checkpoint.link == old_link:
        checkpoint.link = post.link


def deleted(tx: Tx, channel: str, ref: str) -> None:
    """Bring back an approvers' card that someone deleted: its next edit finds it gone."""
    post = posts.at(tx, channel, ref)
    # Only once, or a bot that clears the channel and this one would never stop.
    if not post or not post.checkpoint_id or post.direct or post.card or _AGAIN in post.key:
        return
    topics.locked(tx, post.topic_id)
    checkpoint = tx.db.get_one(Checkpoint, post.checkpoint_id)
    traits = checkpoint.ask.traits
    if (traits.notifies or traits.assumes_consent) and not checkpoint.decided_at:
        posts.rewrite(tx, post)


def failed(tx: Tx, taken: Taken, error: UndeliveredError) -> None:
    topic, post = _locked(tx, taken)
    if _overtaken(tx, taken, post):
        return
    checkpoint = tx.db.get(Checkpoint, post.checkpoint_id) if post.checkpoint_id else None
    needed = bool(checkpoint and not checkpoint.decided_at and not post.direct and not post.card)
    delay = error.retry_after or min(2**post.attempts, LONGEST_BACKOFF)
    if error.in_doubt:
        # Landing after the next try, it would be a second card, or would undo a later edit.
        delay = max(delay, LEASE.total_seconds())
    post.due_at = tx.now + timedelta(seconds=delay)
    is_stale = post.attempts > 20 and tx.now - post.created_at > PATIENCE
    is_lasting = error.final or error.bad_content
    if error.bad_content and post.fallback < Fallback.TEXT:
        _fall_back(tx, post, checkpoint if needed else None, error)
    elif needed and error.final and post.ref:
        # Someone deleted the only card of an open checkpoint. Nothing can be posted under it.
        if topic.thread == post.ref:
            topic.thread = None
        post.key, post.rank = f"{post.key[:16]}{_AGAIN}{post.revision}", Rank.REQUIRED
        post.ref = post.tried_at = None
    elif is_lasting or is_stale:
        post.due_at = post.due_at if needed else None
        if error.bad_content and post.fallback < Fallback.FAILED:
            post.fallback = Fallback.FAILED
            _tell_owner(tx, topic, post, checkpoint, error)
    if error.retry_after:
        # A rate limit holds for the whole channel, not for one post.
        until = tx.now + timedelta(seconds=error.retry_after)
        tx.db.exec(delete(Pause).where(col(Pause.until) <= tx.now))
        tx.db.insert_new(Pause, queue=post.queue, until=until)
        shorter = update(Pause).filter_by(queue=post.queue).where(col(Pause.until) < until)
        tx.db.exec(shorter.values(until=until))
    post.leased_until, post.error = None, cut(str(error), 300)
    post.attempts = min(post.attempts + 1, 30)
    tx.changes.add(changes.OUTBOX)
    if checkpoint:
        tx.changes.add(changes.checkpoint(checkpoint.id))


def _fall_back(tx: Tx, post: Post, checkpoint: Checkpoint | None, error: UndeliveredError) -> None:
    post.fallback, post.due_at = post.fallback + 1, tx.now
    if post.refusal is None:
        post.refusal = cut(str(error), 200)
        if checkpoint:
            # A program sees a checkpoint's warnings, and not its card.
            warnings = (*checkpoint.ask.warnings, fallback.explanation(post))
            checkpoint.ask = checkpoint.ask.but(warnings=warnings)


def _tell_owner(
    tx: Tx, topic: Topic, post: Post, checkpoint: Checkpoint | None, error: UndeliveredError
) -> None:
    source = checkpoint or (tx.db.get(Run, post.run_id) if post.run_id else None)
    owner = source.owner if source else None
    if owner and not (post.direct or post.ref) and traits_of(owner) is traits_of(topic.channel):
        tx.authors = post.authors | (checkpoint.authors if checkpoint else frozenset())
        title = cut(whole_card(tx, post).summary(), 80)
        posts.say_directly(tx, topic, owner, note(f"I could not post “{title}”. {error}"))


def landed_at(tx: Tx, key: str) -> str | None:
    """Give the message that stands for a post: empty if there is none, None if a retry is out.

    An attempt that was given up on can still land, and any other message with this key is one.
    """
    post = tx.db.scalar(_BY_KEY, {"key": key})
    if not post or post.ref or not (post.leased_until and post.tried_at):
        return (post.ref or "") if post else ""
    is_retry = post.leased_until - LEASE > post.tried_at
    return None if is_retry and post.leased_until > tx.now else ""


def release_all(tx: Tx) -> None:
    """Take back the leases of a courier that is known to be dead, and try everything afresh."""
    unsent = update(Post).where(col(Post.due_at).is_not(None))
    tx.db.exec(unsent.values(leased_until=None, due_at=tx.now))


def delivery_error(tx: Tx, checkpoint: Checkpoint) -> str | None:
    """Say why a card has not arrived: its own failure, or that of a post ahead of it."""
    stuck = select(Post.error).filter_by(topic_id=checkpoint.topic_id, direct=False, ref=None)
    return next(filter(None, tx.db.exec(stuck.order_by(col(Post.id).desc())).all()), None)


def _locked(tx: Tx, taken: Taken) -> tuple[Topic, Post]:
    topic = topics.locked(tx, tx.db.get_one(Post, taken.post).topic_id)
    return topic, tx.db.one_locked(Post, taken.post)


def _overtaken(tx: Tx, taken: Taken, post: Post) -> bool:
    """Tell whether the lease has passed to another courier, whose report then counts."""
    if post.leased_until == taken.leased_until:
        return False
    if post.revision != taken.revision:
        # The older revision may have reached the platform last.
        posts.rewrite(tx, post)
    return True


def delivered_then_take(tx: Tx, taken: Taken, receipt: Receipt, queue: str) -> Taken | None:
    """Both in one commit, which halves the commits of a busy queue."""
    delivered(tx, taken, receipt)
    return take(tx, queue)
