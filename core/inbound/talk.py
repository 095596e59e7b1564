"""Storing many messages in one transaction, when they come faster than they can be read.

It takes only plain talk: what `message.receive` would store as a turn, with no reply, in a topic
where nothing waits. `core.features.unread_turns` reads those turns afterwards.
"""

from collections.abc import Collection, Sequence, Set

from sqlalchemy import bindparam, exists
from sqlmodel import col, or_, select

from core.detect.answers import answer_in, dissent_in, says_stop
from core.engine import changes
from core.engine.conversation import channels, messages, topics
from core.engine.delivery import unconfirmed
from core.engine.transaction import Tx
from core.inbound import commands, replies
from core.model.events import Event, Message
from core.store.tables import Checkpoint, Post, Run, StoredMessage, Topic

# With this many unread, a topic's next message waits until they are read.
MOST_UNREAD = 32

# A channel, and a message or a thread in it.
Place = tuple[str, str]

_TOPICS = (
    select(Topic)
    .where(col(Topic.channel).in_(bindparam("channels")))
    .where(col(Topic.thread).in_(bindparam("threads")))
    .with_for_update(key_share=True, skip_locked=True)
)
_ITS_RUN = col(Run.topic_id) == Topic.id
_HAD_A_CARD = exists().where(_ITS_RUN, col(Run.checkpoint_id) == Checkpoint.id, replies.CAN_BE_LATE)
_TAKING_ANSWERS = select(Topic.id).where(
    col(Topic.id).in_(bindparam("topics")),
    or_(
        exists().where(_ITS_RUN, col(Run.status) == "waiting"),
        (col(Topic.thread) != "") & _HAD_A_CARD,
        exists().where(col(Post.address) == Topic.channel, col(Post.ref) == Topic.thread),
        exists().where(col(Post.queue) == Topic.channel, unconfirmed.IS_OUT),
    ),
)
_DELIVERED_BEFORE = (
    select(StoredMessage.channel, StoredMessage.ref)
    .where(col(StoredMessage.channel).in_(bindparam("channels")))
    .where(col(StoredMessage.ref).in_(bindparam("refs")))
)


def may_be_plain(event: Event) -> bool:
    """Tell what can be told without the database or a parser."""
    return isinstance(event, Message) and not (
        event.author.is_bot
        or event.addressed
        or event.direct
        or event.reply_to
        or event.attachments
    )


def store(tx: Tx, events: Sequence[Event]) -> list[bool]:
    """Say of each event whether it was stored. None overtakes one of its topic that was not."""
    talk = {at: one for at, one in enumerate(events) if isinstance(one, Message) and _is_plain(one)}
    quiet = _quiet_topics(tx, list(talk.values()), {(one.channel, one.id) for one in events})
    refs = {"channels": list({one.channel for one in events}), "refs": [one.id for one in events]}
    known = {(channel, ref) for channel, ref in tx.db.exec(_DELIVERED_BEFORE, params=refs)}
    stored, turns = [], []
    for at, event in enumerate(events):
        topic = quiet.pop(place := (event.channel, event.thread), None)
        is_new = at in talk and (event.channel, event.id) not in known
        number = (topic.last_unread or topic.pace.turns) + 1 if topic else 0
        stored.append(bool(topic and is_new and number - topic.pace.turns <= MOST_UNREAD))
        if topic and stored[-1]:
            quiet[place], topic.last_unread = topic, number
            known.add((event.channel, event.id))
            turns.append((topic, talk[at], number))
    if turns:
        messages.store_turns(tx, turns)
        tx.changes.add(changes.UNREAD)
    return stored


def _is_plain(message: Message) -> bool:
    text = message.text
    return may_be_plain(message) and not (
        commands.command_in(text, addressed=False)
        or says_stop(text)
        or dissent_in(text, addressed=False)
        or (not message.thread and answer_in(text, replies.ANY_GATE))
    )


def _quiet_topics(tx: Tx, talk: Sequence[Message], arriving: Set[Place]) -> dict[Place, Topic]:
    """Lock the topics, in watched channels, in which no message can be an answer."""
    watched = channels.known_as_watched(tx, {one.channel for one in talk})
    places = {(one.channel, one.thread) for one in talk if one.channel in watched}
    found = _locked(tx, places)
    # A thread whose root is only now arriving has to wait for it.
    if new := sorted(places - found.keys() - arriving):
        for channel, thread in new:
            topics.add_if_new(tx, channel, thread)
        found |= _locked(tx, new)
    # In a statement of its own, which sees all that was committed before the locks were taken.
    ids = [one.id for one in found.values()]
    taking = set(tx.db.exec(_TAKING_ANSWERS, params={"topics": ids}))
    return {place: one for place, one in found.items() if one.id not in taking}


def _locked(tx: Tx, places: Collection[Place]) -> dict[Place, Topic]:
    """Leave out those that another transaction holds."""
    params = {"channels": list({one[0] for one in places}), "threads": [one[1] for one in places]}
    return {(one.channel, one.thread or ""): one for one in tx.db.exec(_TOPICS, params=params)}
