"""Posting and editing cards, never twice.

Slack has no idempotency key. Each post carries the outgoing message's key as metadata, and an
attempt that follows one whose reply was lost looks for that key first. An attempt that lands later
than that is removed when Slack reports it.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from adapters.slack import render
from adapters.slack.api import Api, Json, address, listed
from adapters.slack.faults import FAILURES, detail, explain, is_passing, retry_after, undelivered
from adapters.slack.people import People
from core.model.cards import Card, File, note
from core.model.delivery import Outgoing, Receipt, UndeliveredError
from core.model.people import local_id

# A message's time is by Slack's clock and an attempt's by ours, so search this much further back.
CLOCK_SKEW = timedelta(minutes=5)
LITERAL: Json = {"parse": "none", "link_names": False}
# While messages go through and an upload does not, it is tried for this long.
UPLOADS_FOR = timedelta(minutes=5)
DOUBLED = note("This was posted twice. Use the other copy.")
# A Slack Connect channel can refuse a message that links to a file, a canvas or a list.
_SHARED = re.compile(
    r"https://[\w.-]*slack(?:-files)?\.com/(?:files|docs|canvas|lists|T\w+-F)[\w/.%?=&#+~-]*"
)
LEFT_OUT = "[a link to a Slack file]"


class Poster:
    def __init__(self, api: Api, people: People, clock: Callable[[], datetime]) -> None:
        self._api = api
        self._people = people
        self._clock = clock

    async def deliver(self, outgoing: Outgoing) -> Receipt:
        try:
            return await self._deliver(outgoing)
        except FAILURES as error:
            raise undelivered(error) from error

    async def upload(self, file: File, channel: str, thread: str = "") -> None:
        # Slack refuses an empty file.
        content = (file.text or "\n").encode(errors="replace")
        await self._api.files_upload_v2(
            channel=channel, thread_ts=thread or None, filename=file.name, content=content
        )

    async def remove(self, channel: str, ts: str) -> None:
        """Take away a second copy of a card. A workspace can forbid deleting, but then blank it."""
        try:
            await self._api.chat_delete(channel=channel, ts=ts)
        except FAILURES as error:
            if detail(error) != "message_not_found":
                with suppress(*FAILURES):
                    await self._api.chat_update(channel=channel, ts=ts, **render.message(DOUBLED))

    async def _deliver(self, outgoing: Outgoing) -> Receipt:
        me = await self._api.me()
        channel, thread, ts = local_id(outgoing.channel), outgoing.thread, outgoing.ref
        if outgoing.recipient and not ts:
            channel, thread = await self._api.direct_channel(local_id(outgoing.recipient)), ""
        recent: list[Json] = []
        if outgoing.tried_at and not ts:
            recent = await self._own_messages(channel, thread, self._clock() - outgoing.tried_at)
            ts, *doubles = sorted(one["ts"] for one in recent if key_of(one) == outgoing.key) or [
                ""
            ]
            for double in doubles:
                await self.remove(channel, double)
        ts = await self._write(outgoing, channel, thread, ts)
        # A file has no metadata, so an earlier upload is known by its name and its time.
        file = outgoing.card.file
        if file and not outgoing.ref and not any(_shares(each, file, after=ts) for each in recent):
            try:
                await self.upload(file, channel, thread)
            except FAILURES as error:
                # The card itself went through, so whatever lasts is about the file.
                is_old = self._clock() - (outgoing.tried_at or self._clock()) > UPLOADS_FOR
                if is_passing(error) and not is_old:
                    if retry_after(error) is not None:
                        raise
                    # Slack shows a file only once it has scanned it, so do not look too soon.
                    raise UndeliveredError(explain(error), in_doubt=True) from error
                raise UndeliveredError(explain(error), bad_content=True) from error
        link = me.permalink(channel, ts, thread)
        return Receipt(channel=address(channel), thread=thread, ref=ts, link=link)

    async def _write(self, outgoing: Outgoing, channel: str, thread: str, ts: str) -> str:
        card = await self._people.with_names(outgoing.card)
        if outgoing.is_fallback:
            card = Card.model_validate_json(_SHARED.sub(LEFT_OUT, card.model_dump_json()))
        drawn = render.message(card) | LITERAL
        if outgoing.text_only:
            del drawn["blocks"]
        try:
            if ts:
                await self._api.chat_update(channel=channel, ts=ts, **drawn)
                return ts
            posted = await self._api.chat_postMessage(
                channel=channel,
                thread_ts=thread or None,
                metadata={"event_type": "uncircle_card", "event_payload": {"key": outgoing.key}},
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
                **drawn,
            )
        except FAILURES as error:
            raise undelivered(error, is_write=True) from error
        return str(posted["ts"])

    async def _own_messages(self, channel: str, thread: str, age: timedelta) -> list[Json]:
        me = await self._api.me()
        query: Json = {
            "channel": channel,
            "oldest": f"{(datetime.now(UTC) - age - CLOCK_SKEW).timestamp():.6f}",
            "include_all_metadata": True,
        }
        if thread:
            found = listed(self._api.conversations_replies, "messages", ts=thread, **query)
        else:
            found = listed(self._api.conversations_history, "messages", **query)
        try:
            return [message async for message in found if me.wrote(message)]
        except FAILURES as error:
            # A reply to a thread that is gone can land in the channel.
            if thread and detail(error) == "thread_not_found":
                return await self._own_messages(channel, "", age)
            raise


def key_of(message: Json) -> str:
    return str(((message.get("metadata") or {}).get("event_payload") or {}).get("key") or "")


def _shares(message: Json, file: File, after: str) -> bool:
    # Slack may rewrite a file's name, but keeps its title.
    names = (each.get(key) for each in message.get("files") or () for key in ("title", "name"))
    return message["ts"] > after and file.name in names
