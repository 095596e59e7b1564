"""What a program asks of the engine, and what it gets back."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from core.model.base import Duration, Value, storable
from core.model.checkpoints import Level, Status, Via
from core.model.platforms import PLATFORMS, example_channels

LONGEST_TITLE = 300
LONGEST_DETAILS = 100_000
MOST_OPTIONS = 20
# Slack's limit for a button.
LONGEST_OPTION = 75
MOST_APPROVERS = 50
# A requester's option of the same name would be reported as `answered`, which reads as a yes.
OWN_BUTTONS = ("reject", "revise", "defer")


def _one_line(text: object) -> object:
    return " ".join(str(storable(text)).split()) if isinstance(text, str) else text


def _lower(text: object) -> object:
    return text.strip().lower() if isinstance(text, str) else text


def _address(written: str) -> str:
    platform, _, rest = written.partition(":")
    platform = platform.lower()
    if platform not in PLATFORMS or not re.fullmatch(r"#?[\w.-]{1,80}", rest):
        raise ValueError(
            f"unknown {written[:80]!r}: write it as {example_channels()}, "
            "and a person as slack:U01 or web:ana"
        )
    return f"{platform}:{rest.lower() if PLATFORMS[platform].lower_case_ids else rest}"


Title = Annotated[str, Field(min_length=1, max_length=LONGEST_TITLE), BeforeValidator(_one_line)]
Label = Annotated[str, Field(min_length=1, max_length=LONGEST_OPTION), BeforeValidator(_one_line)]
Name = Annotated[str, Field(min_length=1, max_length=100), BeforeValidator(_one_line)]
LongText = Annotated[str, Field(max_length=LONGEST_DETAILS), BeforeValidator(storable)]
Address = Annotated[str, AfterValidator(_address)]
ANY_CASE = BeforeValidator(_lower)
AnyCaseLevel = Annotated[Level, ANY_CASE]


class Strict(Value):
    """A value that someone wrote, in which an unknown key is a mistake."""

    # Built late, a request's body would make pydantic warn about how FastAPI wraps it.
    model_config = ConfigDict(extra="forbid", defer_build=False)


class Escalate(Strict):
    after: Duration
    approvers: Annotated[tuple[Address, ...], Field(min_length=1, max_length=MOST_APPROVERS)]


class Terms(Strict):
    """What both a request and a named checkpoint can state."""

    channel: Address | None = None
    level: AnyCaseLevel | None = None
    options: Annotated[tuple[Label, ...], Field(max_length=MOST_OPTIONS)] = ()
    default: Label | None = None
    timeout: Duration | None = None
    approvers: Annotated[tuple[Address, ...], Field(max_length=MOST_APPROVERS)] = ()
    quorum: Annotated[int, Field(ge=1, le=MOST_APPROVERS)] | None = None
    self_approval: bool | None = None
    remind: Annotated[Duration, Field(ge=60)] | None = None
    escalate: Escalate | None = None
    hand_over: bool | None = None
    # Unanswered for this long, it is cancelled.
    expires: Duration | None = None
    # For how long after the decision an approval can be claimed, or meets a prerequisite.
    valid_for: Duration | None = None

    @model_validator(mode="after")
    def _options_are_distinct(self) -> Self:
        labels = [option.casefold() for option in self.options]
        if len(set(labels)) < len(labels):
            raise ValueError("options: two of them are the same")
        if clash := next((label for label in labels if label in OWN_BUTTONS), None):
            raise ValueError(f"options: every card has a {clash.title()} button already")
        return self


class GateRequest(Terms):
    """A request for a checkpoint. `level` is `required` unless the named checkpoint says else."""

    title: Title
    details: LongText = ""
    # Exactly what will be done on approval. Without it, the details or else the title stand in.
    action: LongText | None = None
    # The text that an approver may change: the action, or the part of it that the requester can
    # replace. An edit becomes the whole action.
    editable: Annotated[LongText, Field(min_length=1)] | None = None
    # Counted in the pattern, 64 letters of any script would take 6 MB to compile.
    thread: Annotated[str, Field(max_length=64, pattern=r"^[\w.-]+$")] | None = None
    name: Name | None = None
    agent: Name | None = None
    project: Name | None = None
    # The author of the change, who then cannot approve it.
    on_behalf_of: Address | None = None
    strict: bool = False
    fast_track: bool = False
    skip_optional: bool = False


class Caller(Value):
    """The token behind a request."""

    id: int
    name: str
    owner: str | None = None
    # If any: the only channels it may ask in, and those whose decisions it may read.
    channels: tuple[str, ...] = ()
    # If any: the only named checkpoints it may open.
    names: tuple[str, ...] = ()
    # If set: the only agent that it may ask as.
    agent: str | None = None


class Comment(Value):
    author: str
    name: str
    text: str
    time: datetime


class Result(Strict):
    """What came of an approved action."""

    exit_code: Annotated[int, Field(ge=-(2**31), lt=2**32)] | None = None
    summary: Annotated[str, Field(max_length=LONGEST_TITLE), BeforeValidator(_one_line)] = ""
    # For a failure that has no exit code.
    failed: bool = Field(False, exclude_if=lambda failed: not failed)


class CheckpointView(Value):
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
    # When it will be cancelled if still unanswered, and until when its approval can be used.
    expires_at: datetime | None = None
    valid_until: datetime | None = None
    delivered: bool
    # Why the card has not arrived, while it has not.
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
    # Those who have approved so far, while a quorum is being gathered.
    approved_by: list[str]
    name: str | None
    agent: str | None
    project: str | None
    created_at: datetime
    decided_at: datetime | None
    on_behalf_of: str | None
    # What is wrong with its terms, such as an approver who does not exist.
    warnings: list[str]
    # SHA-256 of the action, in hex. If a secret was masked, only its requester gets this.
    action_hash: str | None
    # What an approver changed the `editable` text to. Only this can then be claimed.
    edited: str | None = None
    collected: bool
    claimed: bool
    result: Result | None


class Prerequisites(Value):
    approved: bool
    missing: list[str]


class ProjectStatus(Value):
    """Named checkpoints by where they stand. `blocked` gives what each one lacks."""

    passed: list[str]
    pending: list[str]
    blocked: dict[str, list[str]]
    rejected: list[str]
    # Not passed, open or rejected, with nothing in the way of asking.
    ready: list[str]
    # What each agent lacks; nothing if it may go ahead.
    agents: dict[str, list[str]]
