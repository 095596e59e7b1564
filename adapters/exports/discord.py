"""A DiscordChatExporter file in JSON: one channel or one thread."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import Field

from adapters.exports.records import Conversation, File, Place, Post, Record
from core.model.base import Words
from core.model.errors import RefusedError
from core.model.people import Person

_OPENING = re.compile(rb'\{\s*"(?:guild|channel|dateRange|exportedAt|messages|messageCount)"\s*:')
# The other types are notices, such as a pin or a new member.
_SPOKEN = {"Default", "Reply"}


class _Guild(Record):
    id: str


class _Channel(Record):
    id: str
    name: Words = ""
    type: str = ""
    # For a thread, its channel.
    parent: str | None = Field(None, alias="categoryId")


class _Author(Record):
    id: str
    name: Words = ""
    nickname: Words | None = None
    is_bot: bool = Field(False, alias="isBot")


class _Message(Record):
    id: str
    type: str = "Default"
    timestamp: datetime
    content: Words = ""
    author: _Author


def recognises(file: File) -> bool:
    return bool(_OPENING.match(file.opening()))


def read(file: File) -> Conversation:
    channel = next(file.items("channel", _Channel, "channel"), None)
    guild = next(file.items("guild", _Guild, "server"), None)
    if channel is None or guild is None:
        raise RefusedError(f'{file.path} lacks the "guild" or "channel" of DiscordChatExporter')
    thread = channel.id if channel.type.endswith("Thread") and channel.parent else ""
    address = f"discord:{channel.parent if thread else channel.id}"
    link = f"https://discord.com/channels/{guild.id}/{channel.id}"
    return Place(address, address, f"#{channel.name or channel.id}"), _posts(file, thread, link)


def _posts(file: File, thread: str, link: str) -> Iterator[Post]:
    last = datetime.min.replace(tzinfo=UTC)
    for message in file.items("messages.item", _Message, "message"):
        if message.type not in _SPOKEN:
            continue
        sent_at = message.timestamp.astimezone(UTC)
        if sent_at < last:
            raise RefusedError(
                f"{file.path}: message {message.id} is older than the one before it. "
                "Export the channel oldest first"
            )
        last, author = sent_at, message.author
        person = Person(
            id=f"discord:{author.id}", name=author.nickname or author.name, is_bot=author.is_bot
        )
        yield Post(message.id, person, message.content, sent_at, thread, f"{link}/{message.id}")
