"""The channels and people of the built-in chat."""

import re

from core.engine import changes
from core.engine.transaction import Tx
from core.model.errors import NotFoundError, RefusedError
from core.model.people import DEFAULT_CHANNEL, Person, local_id
from core.store.tables import Channel
from core.store.tables.chat import Member

BOT = "uncircle"
SPACE = "web"
LONGEST_NAME = 40


def slug(name: str) -> str:
    """Turn a person's or a channel's name into what stands in its id, or refuse it."""
    if len(name) > LONGEST_NAME:
        raise RefusedError(f"A name can have at most {LONGEST_NAME} characters", "name")
    handle = re.sub(r"[^\w.-]+", "-", name.lower()).strip("-.")
    if not handle or not name.isprintable():
        raise RefusedError("A name needs a letter or a digit, and no hidden characters", "name")
    return handle


def ensure_general(tx: Tx) -> None:
    add_channel(tx, local_id(DEFAULT_CHANNEL))


def add_channel(tx: Tx, written: str) -> str:
    """Make a channel unless it is there already, and give its id."""
    name = slug(written.strip())
    channel = f"{SPACE}:{name}"
    if tx.insert_new(
        Channel,
        id=channel,
        name=name,
        space=SPACE,
        public=True,
        outsiders=False,
        described_at=tx.now,
    ):
        tx.changes.add(changes.CHAT)
    return channel


def channel_named(tx: Tx, name: str) -> str:
    channel = tx.get(Channel, f"{SPACE}:{name}") if name.isprintable() else None
    if not channel:
        raise NotFoundError("There is no such channel.")
    return channel.id


def channels(tx: Tx) -> list[str]:
    """List the channels' ids by name, with the default one first."""
    ids = (channel.id for channel in tx.all(Channel, Channel.columns().space == SPACE))
    return sorted(ids, key=lambda channel: (channel != DEFAULT_CHANNEL, channel))


def members(tx: Tx) -> list[Person]:
    return [Person(id=row.id, name=row.name) for row in tx.all(Member, order=Member.columns().id)]
