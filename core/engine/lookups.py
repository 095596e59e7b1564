"""Facts that only a platform knows.

A transaction never waits for the network. When it needs such a fact it raises a `NeedsLookup` and
rolls back; the caller asks the platform and runs the operation again with the answer.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from core.model.errors import RefusedError
from core.model.events import Message
from core.model.people import ChannelInfo, Standing, traits_of


@dataclass
class NeedsLookup(Exception):  # noqa: N818 - a request, not an error
    channel: str

    @property
    def key(self) -> Hashable:
        return (type(self), *vars(self).values())

    def fallback(self) -> object:
        """Give what stands in if the platform does not answer, or refuse to go on."""
        raise NotImplementedError


@dataclass
class NeedsStanding(NeedsLookup):
    person: str
    groups: tuple[str, ...]

    def fallback(self) -> object:
        title = traits_of(self.channel).title
        raise RefusedError(f"{title} did not say in time whether you may do that. Try again.")


@dataclass
class NeedsHistory(NeedsLookup):
    thread: str

    def fallback(self) -> object:
        return None


@dataclass
class NeedsChannel(NeedsLookup):
    def fallback(self) -> object:
        return ChannelInfo(id=self.channel)


@dataclass
class Known:
    """The answers gathered so far for one event."""

    answers: dict[Hashable, Any] = field(default_factory=dict)

    def standing(self, person: str, channel: str, groups: Sequence[str] = ()) -> Standing:
        if traits_of(channel).built_in:
            return Standing(may_decide=True, moderator=True)
        return cast(Standing, self._answer(NeedsStanding(channel, person, tuple(groups))))

    def history(self, channel: str, thread: str) -> list[Message] | None:
        return cast(list[Message] | None, self._answer(NeedsHistory(channel, thread)))

    def channel(self, channel: str) -> ChannelInfo:
        return cast(ChannelInfo, self._answer(NeedsChannel(channel)))

    def _answer(self, need: NeedsLookup) -> object:
        if need.key not in self.answers:
            raise need
        return self.answers[need.key]
