"""What is sent and what comes back. Fields that a newer server adds are ignored.

Each dataclass has a docstring. Without one it makes its own, which slows every command's start.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Literal, NotRequired, Self, TypedDict

Level = Literal["required", "recommended", "optional"]
Status = Literal["open", "deferred", "approved", "answered", "rejected", "revise", "cancelled"]
Via = Literal["button", "reply", "timer", "override"]
# Seconds, or `90s`, `15m`, `2h`, `1d`.
Duration = float | str

OUTCOMES = {
    "open": "No answer yet",
    "revise": "Changes wanted",
}


class Escalate(TypedDict):
    after: Duration
    approvers: Sequence[str]


class Terms(TypedDict, total=False):
    """The fields of a request, besides its title and its action."""

    channel: str | None
    thread: str | None
    level: Level | None
    details: str | None
    # The text that an approver may change. If the answer has `edited`, act on that instead.
    editable: str | None
    options: Sequence[str] | None
    default: str | None
    timeout: Duration | None
    approvers: Sequence[str] | None
    quorum: int | None
    self_approval: bool | None
    remind: Duration | None
    escalate: Escalate | None
    hand_over: bool | None
    expires: Duration | None
    valid_for: Duration | None
    name: str | None
    agent: str | None
    project: str | None
    on_behalf_of: str | None
    strict: bool | None
    fast_track: bool | None
    skip_optional: bool | None


class CallTerms(TypedDict, total=False):
    """The fields of a request for a verdict, besides the tool and its input."""

    agent: str | None
    session: str | None
    framework: str | None
    cwd: str | None
    project_dir: str | None
    home: str | None
    real_paths: dict[str, str] | None
    can_edit: bool | None
    channel: str | None
    approvers: Sequence[str] | None
    name: str | None
    project: str | None


class Filters(TypedDict, total=False):
    """What narrows a search of the log."""

    # An approval is a program's yes-or-no.
    only: Literal["decisions", "approvals"] | None
    # A question, matched by meaning too, in place of `words`.
    q: str | None
    channel: str | None
    person: str | None
    project: str | None
    level: Level | None
    outcome: str | None
    since: date | str | None
    until: date | str | None
    limit: int | None
    cursor: str | None


class Comment(TypedDict):
    author: str
    name: str
    text: str
    time: str


class Dissent(TypedDict):
    person: str
    words: str


class Result(TypedDict):
    exit_code: int | None
    summary: str
    failed: NotRequired[bool]


@dataclass(frozen=True)
class Answer:
    """What the server sent."""

    @classmethod
    def _read(cls, data: dict[str, Any], site: str) -> Self:
        values = {one.name: data[one.name] for one in fields(cls) if one.name in data}
        for name in ("deadline", "expires_at", "valid_until", "created_at", "decided_at", "time"):
            if values.get(name):
                values[name] = datetime.fromisoformat(values[name])
        if values.get("revisit_on"):
            values["revisit_on"] = date.fromisoformat(values["revisit_on"])
        # A link into the built-in chat comes as a path.
        if (values.get("link") or "").startswith("/"):
            values["link"] = site + values["link"]
        return cls(**values)

    def __bool__(self) -> bool:
        # Otherwise `if client.ask(...):` would take a rejection for a yes.
        raise TypeError(
            f"A {type(self).__name__} is neither true nor false: test one of its fields"
        )


@dataclass(frozen=True)
class Checkpoint(Answer):
    """A question for people, as it stood when it was read."""

    id: str
    title: str
    level: Level
    status: Status
    choice: str | None
    via: Via | None
    decided_by: list[str]
    reason: str | None
    response: str | None
    comments: list[Comment]
    deadline: datetime | None
    delivered: bool
    delivery_error: str | None
    channel: str
    thread: str | None
    link: str | None
    details: str
    options: list[str]
    default: str | None
    timeout: float | None
    approvers: list[str]
    quorum: int
    approved_by: list[str]
    name: str | None
    agent: str | None
    project: str | None
    created_at: datetime
    decided_at: datetime | None
    action_hash: str | None
    collected: bool
    claimed: bool
    result: Result | None
    on_behalf_of: str | None = None
    # What is wrong with its terms, such as an approver who does not exist.
    warnings: list[str] = field(default_factory=list)
    # What an approver changed the `editable` text to. The approval is for this alone.
    edited: str | None = None
    expires_at: datetime | None = None
    valid_until: datetime | None = None

    @property
    def approved(self) -> bool:
        return self.status == "approved"

    @property
    def pending(self) -> bool:
        """Whether it can still be answered, as a deferred one can."""
        return self.status in ("open", "deferred")

    @property
    def outcome(self) -> str:
        """Say in a sentence where it stands: `Rejected by slack:U01: not on a Friday`."""
        if self.status == "cancelled" and self.via == "timer":
            return "Expired: it was not decided in time"
        words = OUTCOMES.get(self.status, self.status.title())
        if self.status == "answered":
            words += f" “{self.choice}”"
        if self.approved and self.edited:
            words += " as edited"
        if self.decided_by:
            words += f" by {', '.join(self.decided_by)}"
        elif self.via in ("timer", "override"):
            words += f" by the {self.via}"
        if self.pending and self.delivery_error:
            return f"{words}, and the card has not arrived: {self.delivery_error}"
        return f"{words}: {self.reason}" if self.reason else words


@dataclass(frozen=True)
class Verdict(Answer):
    """Whether a tool call may run. `Client.verdict` waits for people, so never gives `ask`."""

    decision: Literal["allow", "ask", "deny"]
    reason: str
    rules: list[str] = field(default_factory=list)
    # The id of the card, if people were asked.
    checkpoint: str | None = None
    # What to call the tool with in place of what was sent: an edited command, or answers.
    input: dict[str, Any] | None = None
    # Someone stopped the agent, so its later calls will be denied too.
    stop: bool = False

    @property
    def allowed(self) -> bool:
        return self.decision == "allow"


@dataclass(frozen=True)
class Prerequisites(Answer):
    """Whether an agent may go ahead, and the named checkpoints that it lacks."""

    approved: bool
    missing: list[str]


@dataclass(frozen=True)
class ProjectStatus(Answer):
    """Named checkpoints by where they stand, and what each agent lacks."""

    passed: list[str]
    pending: list[str]
    blocked: dict[str, list[str]]
    ready: list[str]
    agents: dict[str, list[str]]
    rejected: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Decision(Answer):
    """An entry of the log. `seq` is its number there, and `id` is its checkpoint's."""

    seq: int
    time: datetime
    kind: str
    id: str | None
    title: str
    channel: str
    name: str | None
    level: Level | None
    project: str | None
    agent: str | None
    status: str
    choice: str | None
    via: Via | None
    decided_by: list[str]
    reason: str | None
    response: str | None
    alternatives: list[str]
    dissent: list[Dissent]
    details: str | None
    link: str
    supersedes: int | None
    superseded_by: int | None
    reopened: bool
    hash: str
    # An older server does not send these.
    consulted: list[str] = field(default_factory=list)
    owner: str | None = None
    revisit_on: date | None = None
    # The problem, as its thread or its record put it.
    context: str | None = None
    # If it was imported: its file's name, and its status in that file's words, such as proposed.
    source: str | None = None
    source_status: str | None = None
    edited_by: str | None = None
    original: str | None = None
    # Each has `by` and `to`.
    hand_overs: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Decisions(Answer):
    """A page of the log."""

    entries: list[Decision]
    # The `cursor` for the page after this one, if there is one.
    next: str | None
    # For `q`: paragraphs of the team's docs, each with a `title` and a `detail`.
    passages: Sequence[dict[str, str]] = ()

    @classmethod
    def _read(cls, data: dict[str, Any], site: str) -> Self:
        entries = [Decision._read(entry, site) for entry in data["entries"]]
        return cls(entries, data["next"], data.get("passages", []))
