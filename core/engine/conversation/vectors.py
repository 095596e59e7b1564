"""Sentence vectors for turns. A transaction reads them, and never computes one."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import select

from core.engine.conversation import channels, messages
from core.engine.lookups import NeedsLookup, VectorsOf
from core.engine.transaction import Tx
from core.model.events import Message, Turn
from core.model.platforms import traits_of
from core.store.tables import Topic

# Unlike `topics.find`, it takes no lock.
_TOPIC = select(Topic).filter_by(channel=bindparam("channel"), thread=bindparam("thread"))


def added_to(tx: Tx, turns: Sequence[Turn]) -> list[Turn]:
    """Give every turn its vector, or none of them: a detector cannot weigh half a thread."""
    if (cache := tx.engine.vectors) is None:
        return list(turns)
    found = {turn.text: cache.get(turn.text) for turn in turns}
    asked = [one for one in tx.lookups or () if isinstance(one, VectorsOf)]
    for lookup in asked:
        # The cache may have dropped them since.
        found |= (tx.lookups or {})[lookup] or {}
    if not (missing := tuple(text for text, vector in found.items() if vector is None)):
        return [turn.but(vector=found[turn.text]) for turn in turns]
    # Only once for an event, or a busy thread could keep it from ever being stored.
    if tx.lookups is not None and not asked:
        raise NeedsLookup([VectorsOf(missing)])
    return list(turns)


def of(tx: Tx, texts: Sequence[str]) -> list[bytes] | None:
    """Give a vector for each text, unless the encoder cannot be waited for or did not answer."""
    if tx.engine.vectors is None or tx.lookups is None:
        return None
    if (lookup := VectorsOf(tuple(texts))) not in tx.lookups:
        raise NeedsLookup([lookup])
    found = tx.lookups[lookup]
    return [found[text] for text in texts] if found else None


def foreseen(tx: Tx, message: Message) -> VectorsOf | None:
    """Say what a message will ask for if it is watched talk. This only reads."""
    if message.author.is_bot or message.direct or message.addressed:
        return None
    # The settings can go by a name, which a channel not described lately may no longer have.
    is_known = traits_of(message.channel).local or channels.recently_described(tx, message.channel)
    if not (is_known and channels.is_watched(tx, message.channel)):
        return None
    topic = tx.db.scalar(_TOPIC, {"channel": message.channel, "thread": message.thread})
    if topic and topic.pace.muted:
        return None
    return VectorsOf((*_unread_texts(tx, topic), message.text[: messages.LONGEST_MESSAGE]))


def _unread_texts(tx: Tx, topic: Topic | None) -> list[str]:
    """Asking for these from within its transaction would cost a message its place in the queue."""
    if not (topic and topic.last_unread and (cache := tx.engine.vectors)):
        return []
    # One more, for a root that came in the same rush.
    turns = messages.conversation(tx, topic, topic.last_unread - topic.pace.turns + 1)
    return [turn.text for turn in turns if cache.get(turn.text) is None]
