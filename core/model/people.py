"""People and channels. Both are written `platform:id`, as in `slack:U01` and `web:general`."""

from collections.abc import Iterable
from difflib import get_close_matches

from core.model.base import Value, Words


def platform_of(address: str) -> str:
    return address.partition(":")[0]


def local_id(address: str) -> str:
    return address.partition(":")[2]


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

    # Their account has not been deactivated, and has not left the server.
    active: bool = True
    # Whether they may decide there when no approvers are listed.
    may_decide: bool = False
    moderator: bool = False
    # Those of the groups or roles asked about that they belong to.
    groups: frozenset[str] = frozenset()


class Reach(Value):
    """The channels that one person can read, at this moment."""

    channels: frozenset[str] = frozenset()
    # They are no guest or stranger.
    is_member: bool = False
    # A workspace whose public channels they can read as well, without having joined them.
    space: str = ""
    # The bot is in more servers than it asked about.
    is_partial: bool = False


class Roster(Value):
    """Whom an approver, as it was written, stands for on the platform."""

    # None if there is no such person, group or role.
    found: Person | None = None
    # The active people behind it. None if they cannot be listed, as for a Discord role.
    members: tuple[str, ...] | None = ()
    # If it was not found: those with the nearest name or id, best first.
    similar: tuple[Person, ...] = ()


def similar_to(written: str, people: Iterable[Person]) -> tuple[Person, ...]:
    """Give everyone who has the name or id that is nearest to what was written."""
    by_spelling: dict[str, dict[str, Person]] = {}
    for person in people:
        for spelling in (person.name, local_id(person.id)):
            by_spelling.setdefault(spelling.casefold(), {})[person.id] = person
    nearest = get_close_matches(written.casefold(), by_spelling, n=1)
    return tuple(by_spelling[nearest[0]].values()) if nearest else ()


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
    # The platform has not said in time who can read it, and may if it is asked again.
    unsure: bool = False
