"""Nothing crosses a wall: what each reader may be shown."""

from collections.abc import Iterable
from typing import Any, assert_never

from sqlalchemy import or_, select, true

from core.engine import channels
from core.engine.transaction import Tx
from core.model.people import ChannelInfo, platform_of, traits_of
from core.model.queries import InChannel, Operator, Reader, WebMember
from core.model.requests import Caller
from core.store.rows import Condition
from core.store.tables import Channel

c = Channel.columns()


def visible_from(tx: Tx, channel: str) -> list[str]:
    """List the channel itself, and those last known to be open to everyone who can read it.

    What comes from one of the others is shown only once `confirmed` has passed it.
    """
    here = tx.get(Channel, channel)
    if here is None or here.outsiders or not here.space:
        return [channel]
    others = select(c.id).where(
        c.space == here.space,
        c.public,
        c.id.startswith(f"{platform_of(channel)}:"),
        c.id != channel,
    )
    return [channel, *tx.connection.scalars(others)]


def confirmed(tx: Tx, channel: str, sources: Iterable[str]) -> set[str]:
    """Give those of `sources` that the platform says, at this moment, may be shown in a channel.

    A channel can turn private, or gain a guest, without an event that reaches us. So the platform
    is asked each time that something is about to cross, and no answer counts as a wall.
    """
    others = sorted(set(sources) - {channel})
    if not others or traits_of(channel).built_in:
        return {channel, *others}
    if not can_confirm(tx, channel):
        return {channel}
    here, *described = answers = tx.known.channels([channel, *others])
    for info in filter(None, answers):
        if _has_changed(tx.get(Channel, info.id), info):
            channels.remember(tx, info)
    if here is None or here.outsiders or not here.space:
        return {channel}
    return {
        channel,
        *(one.id for one in described if one and one.public and one.space == here.space),
    }


def can_confirm(tx: Tx, channel: str) -> bool:
    """A timer or a job's result cannot wait for the platform, so it sees only its own channel."""
    return traits_of(channel).built_in or tx.can_look_up


def readable(tx: Tx, reader: Reader, columns: Any) -> Condition:
    """Give the condition on a row's `channel` and `token_id` under which a reader may have it."""
    condition: Condition
    match reader:
        case InChannel(channel):
            condition = columns.channel.in_(visible_from(tx, channel))
        case WebMember():
            condition = columns.channel.startswith("web:")
        case Caller():
            granted = [_id_of(tx, written) for written in reader.channels]
            condition = or_(columns.token_id == reader.id, columns.channel.in_(granted))
        case Operator():
            condition = true()
        case _:
            assert_never(reader)
    return condition


def _id_of(tx: Tx, written: str) -> str:
    row = channels.find(tx, written) if "#" in written else None
    return row.id if row else written


def _has_changed(row: Channel | None, info: ChannelInfo) -> bool:
    known = row and (row.space, row.public, row.outsiders)
    return known != (info.space, info.public, info.outsiders)
