"""The channels that the bot knows, and which of them it watches."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import col, select, update

from core.engine import lookups
from core.engine.transaction import Tx
from core.model.errors import RefusedError
from core.model.people import ChannelInfo, local_id, platform_of
from core.model.platforms import traits_of
from core.store.session import Condition
from core.store.tables import Channel

# Platforms report renames and changes of access, but an event can be lost.
DESCRIPTION_LASTS = timedelta(minutes=10)
_AMONG = select(Channel).where(col(Channel.id).in_(bindparam("ids")))


def remember(tx: Tx, info: ChannelInfo) -> Channel:
    if info.name and traits_of(info.id).unique_channel_names:
        # A name can pass from one channel to another, and must lead to only one.
        namesakes = update(Channel).where(_beside(info.id)).filter_by(name=info.name)
        tx.db.exec(namesakes.values(name=""))
    # With no answer at all, it takes nothing from others. Its privacy is asked at each use anyway.
    is_silent = info.unsure and not info.space
    facts = {"outsiders": True} if is_silent else info.model_dump(exclude={"id", "unsure"})
    return _row(tx, info.id).sqlmodel_update(facts | {"described_at": tx.now})


def refresh(tx: Tx, channel: str) -> None:
    """Ask the platform about a channel that is new, or was last described a while ago."""
    if not _is_fresh(tx, tx.db.get(Channel, channel)):
        (info,) = lookups.descriptions(tx, [channel])
        remember(tx, info or ChannelInfo(id=channel, unsure=True))


def expect(tx: Tx, channel: str) -> bool:
    """Have the server ask who can read a channel, if it never has. Say whether that is so."""
    return not traits_of(channel).local and _row(tx, channel).described_at is None


def expected(tx: Tx) -> list[str]:
    return list(tx.db.exec(select(Channel.id).filter_by(described_at=None, space="")))


def find(tx: Tx, written: str) -> Channel | None:
    if not local_id(written).startswith("#"):
        return _held(tx, written)
    name = local_id(written).removeprefix("#").lower()
    return tx.db.scalar(select(Channel).filter_by(name=name).where(_beside(written)).limit(1))


def id_of(tx: Tx, written: str) -> str:
    """A name that no channel has is given back as it is, and so matches none."""
    row = find(tx, written) if "#" in written else None
    return row.id if row else written


def recently_described(tx: Tx, written: str) -> str | None:
    row = find(tx, written)
    return row.id if row and row.space and _is_fresh(tx, row) else None


def resolve(tx: Tx, written: str) -> str:
    """Give the id of a channel written by id or by name, refusing one that cannot exist."""
    platform = traits_of(written)
    if written in tx.engine.channels or not (platform.local or "#" in written):
        return written
    if row := find(tx, written):
        tx.engine.channels.add(row.id)
        return row.id
    known = tx.db.exec(select(Channel.id).where(_beside(written)).order_by(Channel.id).limit(10))
    hint = f"{platform.title} has {', '.join(known)}" if platform.local else "Give its id instead"
    raise RefusedError(f"Unknown channel {written}. {hint}.", "channel")


def is_watched(tx: Tx, channel: str) -> bool:
    row = _held(tx, channel)
    return bool(row.watched if row and row.watched is not None else tx.settings(channel).watch)


def known_as_watched(tx: Tx, among: Collection[str]) -> set[str]:
    """Leave out those that are due to be described again: the settings can go by a name."""
    rows = tx.db.exec(_AMONG, params={"ids": list(among)}).all()
    return {row.id for row in rows if _is_fresh(tx, row) and is_watched(tx, row.id)}


def _held(tx: Tx, channel: str) -> Channel | None:
    """The session forgets a row that nothing holds, and this one is asked for again and again."""
    row = tx.db.info["channel"] = tx.db.get(Channel, channel)
    return row


def set_watched(tx: Tx, channel: str, watched: bool) -> None:
    _row(tx, channel).watched = watched


def _row(tx: Tx, channel: str) -> Channel:
    tx.db.insert_new(Channel, id=channel)
    return tx.db.get_one(Channel, channel)


def _beside(channel: str) -> Condition:
    return col(Channel.id).startswith(f"{platform_of(channel)}:")


def _is_fresh(tx: Tx, row: Channel | None) -> bool:
    return bool(row and row.described_at and tx.now - row.described_at < DESCRIPTION_LASTS)


def is_written_as(tx: Tx, channel: str, written: str) -> bool:
    """Tell whether a channel is the one that the settings or a token name, by id or by name."""
    return channel == id_of(tx, written)
