"""What each reader may be shown: nothing from a channel that one of them cannot read."""

from collections.abc import Iterable
from pathlib import Path
from typing import assert_never

from sqlalchemy import bindparam, or_
from sqlmodel import col, select

from core.engine import lookups
from core.engine.conversation import channels
from core.engine.transaction import Tx
from core.model.log.chain import ERASED
from core.model.log.queries import InChannel, InPrivate, OnPlatform, Operator, Reader
from core.model.people import ChannelInfo, platform_of
from core.model.platforms import traits_of
from core.model.requests import Caller
from core.store.fulltext import INDEX, Scope, tag
from core.store.tables import Channel
from core.text.masking import MASK

# With more in view, the newest matches are soon found without skipping to them.
FEW_CHANNELS = 20
i = INDEX.c
_PUBLIC_IN = select(Channel.id).where(Channel.space == bindparam("space"), col(Channel.public))


def visible_from(tx: Tx, channel: str) -> list[str]:
    """List the channel itself, and those last known to be open to everyone who can read it.

    What comes from one of the others is shown only once `confirmed` has passed it.
    """
    here = tx.db.get(Channel, channel)
    if here is None or here.outsiders or not here.space:
        return [channel]
    same_space = tx.db.exec(_PUBLIC_IN, params={"space": here.space})
    others = (one for one in same_space if platform_of(one) == platform_of(channel))
    return list(dict.fromkeys([channel, *others]))


def confirmed(tx: Tx, channel: str, sources: Iterable[str]) -> set[str]:
    """Give those of `sources` that the platform says, at this moment, may be shown in a channel.

    A channel can turn private, or gain a guest, without an event that reaches us. So the platform
    is asked each time that something is about to cross, and no answer means no.
    """
    others = sorted(set(sources) - {channel})
    if not (others and lookups.is_possible(tx, channel)):
        return {channel}
    here, *described = _described(tx, [channel, *others])
    if here is None or here.outsiders or not here.space:
        return {channel}
    public = (one.id for one in described if one and one.public and one.space == here.space)
    return {channel, *public}


def look_again(tx: Tx, reader: Reader) -> None:
    """Before a search: a channel may be down as having guests only for want of an answer."""
    if isinstance(reader, InChannel) and _has_neighbours(tx, reader.channel):
        lookups.wait_for_description(tx, reader.channel)
        _described(tx, [reader.channel])


def is_partial(tx: Tx, reader: Reader) -> bool:
    """After a search: tell whether channels were left out for want of an answer."""
    if isinstance(reader, InChannel):
        if not _has_neighbours(tx, reader.channel):
            return False
        (here,) = lookups.descriptions(tx, [reader.channel])
        if here and here.unsure:
            return True
    return lookups.has_failed(tx, lookups.InfoOf)


def skips_servers(tx: Tx, reader: Reader) -> bool:
    """Unlike what `is_partial` reports, asking again would not help."""
    if not isinstance(reader, InPrivate):
        return False
    return lookups.reach(tx, reader.person, reader.channel).is_partial


def closed_to(tx: Tx, reader: Reader, sources: set[str]) -> set[str]:
    """Give those of the channels drawn on that turn out to be closed to the reader."""
    match reader:
        case InChannel(channel):
            return sources - confirmed(tx, channel, sources)
        case InPrivate(channel, person):
            reach = lookups.reach(tx, person, channel)
            others = sources - reach.channels - {channel}
            described = filter(None, _described(tx, sorted(others)))
            return others - {one.id for one in described if one.public and one.space == reach.space}
    return set()


def docs_for(tx: Tx, reader: InChannel | InPrivate, *, confirm: bool = True) -> Path | None:
    """The folder is for full members. Guests hear of it only where it is set for their channel."""
    channel, row = reader.channel, tx.db.get(Channel, reader.channel)
    folder = tx.settings(channel).docs
    if not folder or tx.policy.sets(channel, row.name if row else "", "docs"):
        return folder
    if isinstance(reader, InPrivate):
        return folder if lookups.reach(tx, reader.person, channel).is_member else None
    here = _described(tx, [channel])[0] if confirm and lookups.is_possible(tx, channel) else row
    return folder if here and not here.outsiders else None


def scope_of(tx: Tx, reader: Reader) -> Scope:
    """Give the part of the search index that a reader may have."""
    match reader:
        case InChannel(channel):
            seen = visible_from(tx, channel) if lookups.is_possible(tx, channel) else [channel]
            return _in_channels(seen)
        case InPrivate(channel, person):
            reach = lookups.reach(tx, person, channel)
            public = tx.db.exec(_PUBLIC_IN, params={"space": reach.space}) if reach.space else ()
            return _in_channels([channel, *reach.channels, *public])
        case OnPlatform(name):
            scope = Scope([i.channel.startswith(f"{name}:")], [[tag("platform", name)]])
            return scope._replace(admits=lambda origin: platform_of(origin[0]) == name)
        case Caller():
            granted = reader.channels
            tags = [tag("token_id", reader.id), *(tag("channel", one) for one in granted)]
            scope = Scope([or_(i.token_id == reader.id, i.channel.in_(granted))], [tags])
            return scope._replace(admits=lambda one: one[1] == reader.id or one[0] in granted)
        case Operator():
            return Scope()
        case _:
            assert_never(reader)


def hides_text(*shown: str | None) -> bool:
    """If so, the hash of the action would let a reader test guesses at what is hidden."""
    return any(mark in (text or "") for text in shown for mark in (MASK, ERASED))


def _has_neighbours(tx: Tx, channel: str) -> bool:
    """Tell whether a search there could draw on other channels, given the platform's word."""
    if tx.lookups is None or traits_of(channel).local:
        return False
    beside = col(Channel.id).startswith(f"{platform_of(channel)}:"), Channel.id != channel
    return bool(tx.db.scalar(select(Channel.id).where(*beside, col(Channel.public)).limit(1)))


def _in_channels(listed: list[str]) -> Scope:
    seen = set(listed)
    tags = [[tag("channel", one) for one in sorted(seen)]] if len(seen) <= FEW_CHANNELS else []
    return Scope([i.channel.in_(sorted(seen))], tags, admits=lambda origin: origin[0] in seen)


def _described(tx: Tx, wanted: list[str]) -> list[ChannelInfo | None]:
    answers = lookups.descriptions(tx, wanted)
    for info in filter(None, answers):
        if _has_changed(tx.db.get(Channel, info.id), info):
            channels.remember(tx, info)
    return answers


def _has_changed(row: Channel | None, info: ChannelInfo) -> bool:
    known = row and (row.space, row.public, row.outsiders)
    return known != (info.space, info.public, info.outsiders)
