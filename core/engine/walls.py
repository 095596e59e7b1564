"""Nothing crosses a wall: what may be shown in a channel."""

from core.engine.transaction import Tx
from core.model.people import platform_of
from core.store.tables import Channel

c = Channel.columns()


def visible_from(tx: Tx, channel: str) -> list[str]:
    """List the channel itself, and those open to everyone who can read it."""
    here = tx.get(Channel, channel)
    if here is None or here.outsiders or not here.space:
        return [channel]
    others = tx.all(
        Channel,
        c.space == here.space,
        c.public,
        c.id.startswith(f"{platform_of(channel)}:"),
        c.id != channel,
    )
    return [channel, *(other.id for other in others)]
