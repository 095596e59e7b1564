"""Answers that are typed under a card before we know where it landed. They do not count."""

from sqlalchemy import bindparam, literal_column
from sqlmodel import col, select

from core.detect.answers import answer_in
from core.engine.conversation import messages, topics
from core.engine.delivery import posts
from core.engine.transaction import Tx
from core.model.cards import Reply, joined, note, ping
from core.model.events import Message
from core.model.platforms import traits_of
from core.store.tables import Checkpoint, Post, Rank, StoredMessage, Topic

# A new post that was sent, with no receipt yet.
IS_OUT = (
    (col(Post.rank) < literal_column(str(Rank.EDIT.value)))
    & col(Post.due_at).is_not(None)
    & col(Post.tried_at).is_not(None)
)
_UNCONFIRMED = (
    select(Checkpoint, Topic.thread)
    .join_from(Post, Checkpoint)
    .join(Topic, col(Topic.id) == Post.topic_id)
    .where(Post.queue == bindparam("queue"), IS_OUT)
)


def may_answer(tx: Tx, message: Message) -> bool:
    """Tell whether it may answer a checkpoint whose card is out, though we do not know where yet.

    After a crash that lasts until the post's lease ends. Ask before finding the message's topic,
    so that a receipt which another replica records meanwhile is seen by one or the other.
    """
    under = message.reply_to or message.thread
    if not under or traits_of(message.channel).local:
        return False
    unconfirmed = tx.db.exec(_UNCONFIRMED, params={"queue": message.channel}).all()
    return any(
        (thread == message.thread or (thread is None and not posts.at(tx, message.channel, under)))
        and _answers(message.text, checkpoint)
        for checkpoint, thread in unconfirmed
    )


def ask_again() -> Reply:
    words = "That did not count: I’m still catching up. Try again in a minute, or tap the button."
    return Reply(note=note(words))


def call_back(tx: Tx, checkpoint: Checkpoint, card: Post, ref: str) -> None:
    """Once the card is found, ask them in its thread: a kill can lose the private note."""
    said = select(StoredMessage).filter_by(topic_id=card.topic_id).order_by(col(StoredMessage.id))
    people = {
        row.author: ping(messages.as_turn(row).author)
        for row in tx.db.exec(said.where(col(StoredMessage.created_at) >= card.tried_at))
        if row.kind in ("turn", "command")
        and not messages.came_before(row.channel, row.ref, ref)
        and _answers(row.text, checkpoint)
    }
    if people:
        words = ": I was catching up, so your answer did not count. Try again now."
        posts.say(tx, topics.locked(tx, card.topic_id), note(*joined(people.values()), words))


def _answers(text: str, checkpoint: Checkpoint) -> bool:
    is_open = checkpoint.ask.traits.strict_answers and not checkpoint.decided_at
    return is_open and answer_in(text, checkpoint.ask) is not None
