"""People and channels. Both are written `platform:id`, as in `slack:U01` and `web:general`."""

from typing import NamedTuple

from core.model.base import Value, Words

DEFAULT_CHANNEL = "web:general"


class Traits(NamedTuple):
    """How the rules differ on one platform."""

    title: str
    default_deciders: str
    watched_by_default: bool
    daily_prompts: int | None
    people_for_a_nudge: int
    # The built-in chat reads the store itself: a card is delivered once it is stored.
    built_in: bool = False


PLATFORMS = {
    "slack": Traits("Slack", "any full member of this channel", True, 5, 1),
    "discord": Traits("Discord", "anyone who can manage messages here", False, 5, 2),
    "web": Traits("The built-in chat", "anyone signed in", True, None, 1, built_in=True),
}


def platform_of(address: str) -> str:
    return address.partition(":")[0]


def local_id(address: str) -> str:
    return address.partition(":")[2]


def traits_of(address: str) -> Traits:
    return PLATFORMS[platform_of(address)]


class Person(Value):
    """Someone in a chat; among approvers and mentions, also a Slack group or a Discord role."""

    id: str
    name: Words = ""
    is_bot: bool = False

    @property
    def label(self) -> str:
        return self.name or local_id(self.id)


class Standing(Value):
    """What the platform says, at this moment, of one person in one channel."""

    # Whether they may decide there when no approvers are listed.
    may_decide: bool = False
    moderator: bool = False
    # Those of the groups or roles asked about that they belong to.
    groups: frozenset[str] = frozenset()


class ChannelInfo(Value):
    """A channel, and who can read it. The defaults share nothing in either direction."""

    id: str
    name: Words = ""
    # The workspace or server; empty for a direct message.
    space: str = ""
    # Every full member of the space can read it.
    public: bool = False
    # Guests or people of another organisation can read it, or might.
    outsiders: bool = True
