"""Tracks, their documents and their tasks."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from core.store.tables.base import Serial, Table


class StoredTrack(Table, table=True):
    __tablename__ = "tracks"

    # Chosen by the flow, which names it on a card. Of two that race, the second is refused.
    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    channel: str = Field(index=True)
    # Where it was made.
    topic_id: int = Field(index=True, sa_type=Serial)
    parent_id: int | None = Field(default=None, index=True)
    title: str
    version: int
    # The log entry that settled this version, which the next one supersedes.
    decision: int | None = Field(default=None, sa_type=Serial)
    # JSON of its `Task`s, in the order of the plan.
    tasks: str
    updated_at: datetime


class TrackDocument(Table, table=True):
    """One version of one document. Only erasing a person's words ever changes it."""

    __tablename__ = "track_documents"
    __table_args__ = (UniqueConstraint("track_id", "name", "version"),)

    id: int = Field(primary_key=True, sa_type=Serial)
    track_id: int
    name: str
    version: int
    text: str
    created_at: datetime
