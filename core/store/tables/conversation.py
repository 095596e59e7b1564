"""Channels, their topics, and what people said in them."""

from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from core.model.pace import Pace
from core.store.tables.base import Serial, Table, json_field, partial_index, reference


class Channel(Table, table=True):
    __tablename__ = "channels"

    id: str = Field(primary_key=True)
    name: str = ""
    space: str = ""
    public: bool = False
    outsiders: bool = True
    described_at: datetime | None = None
    # Set by `watch` and `unwatch`; otherwise the policy says.
    watched: bool | None = None
    greeted_at: datetime | None = None


class Topic(Table, table=True):
    __tablename__ = "topics"
    __table_args__ = (
        UniqueConstraint("channel", "thread"),
        partial_index("unread", "id", where="last_unread IS NOT NULL"),
    )

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    channel: str
    # The root message. Empty for the channel's unthreaded messages; null while the card that will
    # be the root is still on its way.
    thread: str | None = None
    pace: Pace = json_field(Pace, default=Pace())
    # The number of its last turn, while `pace` does not count that far.
    last_unread: int | None = None
    history_read: bool = False
    # For a thread that grew out of the channel's talk: the last message of that talk.
    seed_until: int | None = Field(default=None, sa_type=Serial)
    # The track being implemented here.
    track_id: int | None = None
    # The log entry that was last reopened here, or in the talk that this thread grew out of.
    reopened: int | None = None


class StoredMessage(Table, table=True):
    __tablename__ = "messages"
    __table_args__ = (
        # A message that is delivered twice counts once.
        UniqueConstraint("channel", "ref"),
        Index(None, "topic_id", "created_at"),
    )

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    channel: str
    # The platform's id.
    ref: str
    topic_id: int = reference("topics.id")
    # turn; command or answer; context (history); bot; deleted.
    kind: str
    # Which turn of its topic it is, from 1; 0 for anything else.
    number: int = 0
    author: str
    author_name: str = ""
    text: str
    # It mentioned the bot, and the mention is not in the text.
    addressed: bool = False
    # Separated by spaces.
    tags: str = ""
    link: str = ""
    created_at: datetime = Field(index=True)
    edited_at: datetime | None = None


class Handled(Table, table=True):
    """A click, form, slash command or claim that has had its effect, should it come again."""

    __tablename__ = "handled"

    key: str = Field(primary_key=True)
    created_at: datetime = Field(index=True)


class DeferredEvent(Table, table=True):
    """An event that was acknowledged before it had been taken in."""

    __tablename__ = "deferred_events"

    key: str = Field(primary_key=True)
    # Its author, if it names one.
    person: str
    # The name of its class, and its JSON.
    kind: str
    event: str
    arrived_at: datetime
    retry_at: datetime
