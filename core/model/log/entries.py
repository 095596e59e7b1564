"""An entry of the decision log, as it is read."""

from datetime import datetime

from core.model.base import Value
from core.model.cards import File
from core.model.checkpoints import Level, Status, Via
from core.model.kinds import GATE
from core.model.log.amendments import AMENDING, NOBODY, REPLACED, Wording
from core.model.people import Person

# The kind of an entry that takes an earlier decision up again.
REOPENED = "reopened"
# The kinds that point at an earlier decision without taking its place themselves.
REFERRING = (REOPENED, REPLACED, *AMENDING)


def is_approval(kind: str, requester: str | None, has_choice: bool, alternatives: int) -> bool:
    """Tell a program's yes-or-no from a decision, by facts that outlast an erasure.

    A refused yes-or-no has Approve as its one alternative. A refused choice has all its options.
    """
    return kind == GATE.name and requester is not None and not has_choice and alternatives < 2


class Dissent(Value):
    person: str
    words: str


class HandedOver(Value):
    by: str
    to: str


class Entry(Value):
    # Its place in the chain, from 1.
    seq: int
    time: datetime
    # gate, design, vote, recorded and others for a decision; prompt, menu and others for a step.
    kind: str
    listed: bool
    # The checkpoint.
    id: str | None = None
    title: str = ""
    channel: str
    name: str | None = None
    level: Level | None = None
    project: str | None = None
    agent: str | None = None
    asked_by: str | None = None
    # The name of the token that asked.
    requester: str | None = None
    status: Status
    choice: str | None = None
    via: Via | None = None
    decided_by: list[str] = []
    # Everyone who had a say, such as the voters.
    consulted: list[str] = []
    hand_overs: list[HandedOver] = []
    reason: str | None = None
    response: str | None = None
    alternatives: list[str] = []
    dissent: list[Dissent] = []
    # The problem, as its thread or its record put it.
    context: str | None = None
    details: str | None = None
    # If an approver edited the text: who did so last, and what it was. `details` has the new one.
    edited_by: str | None = None
    original: str | None = None
    document: File | None = None
    # Display names, by person.
    names: dict[str, str] = {}
    asked_at: datetime | None = None
    shown_hash: str | None = None
    action_hash: str | None = None
    link: str = ""
    # The entry that this one replaces or, if its kind is one of REFERRING, is about.
    supersedes: int | None = None
    # If its kind is `erasure`: the person whose text was erased from the entries before it.
    erased: str | None = None
    # If it was imported: its file's name, and its status in that file's words.
    source: str | None = None
    source_status: str | None = None
    hash: str

    def name_of(self, person: str) -> str:
        return "Noted" if person == NOBODY else self.names.get(person) or person

    def person(self, who: str) -> Person:
        return Person(id=who, name=self.names.get(who, ""))

    @property
    def is_approval(self) -> bool:
        return is_approval(self.kind, self.requester, bool(self.choice), len(self.alternatives))

    def is_among(self, only: str | None) -> bool:
        """Apply a query's `only`."""
        return only is None or self.is_approval == (only == "approvals")

    @property
    def has_expired(self) -> bool:
        return self.status == "cancelled" and self.via == "timer"

    @property
    def chosen_via(self) -> Via | None:
        """Give `via` for people to read. At an expiry, the timer chose nothing."""
        return None if self.has_expired else self.via

    @property
    def caveat(self) -> str:
        """Give the status of an imported record whose choice is not in force, such as Proposed."""
        return (self.source_status or "").capitalize() if self.status != "answered" else ""

    @property
    def imported_day(self) -> str:
        """Give what is shown for an imported record's time, since it has only a day."""
        return f"{self.time:%d %b %Y}" if self.source else ""

    @property
    def own_reason(self) -> str:
        """Give the reason, unless a record's context only stands in for one."""
        reason = self.reason or ""
        is_context = self.source and (self.context or "").startswith(reason.removesuffix("…"))
        return "" if is_context else reason

    @property
    def wording(self) -> Wording:
        return Wording(
            question=self.title,
            choice=self.choice or "",
            why=self.reason or "",
            alternatives=tuple(self.alternatives),
            dissent=next((one.words for one in self.dissent if one.person == NOBODY), ""),
        )
