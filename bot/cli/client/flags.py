"""The flags that describe a checkpoint, shared by the commands that open one."""

import inspect
import io
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Option

if TYPE_CHECKING:
    from uncircle_client import Terms

# Enough for the server to see that the details are over its limit.
MOST_DETAILS_READ = 100_001
MOST_BYTES_A_CHARACTER = 4


class Level(StrEnum):
    required = "required"
    recommended = "recommended"
    optional = "optional"


def seconds(written: str) -> float:
    from bot.cli.client.durations import parse_seconds

    if (parsed := parse_seconds(written)) is None:
        text = " ".join(written.split())
        raise typer.BadParameter(
            f"{text[:40]!r} is not a duration: write seconds, or 90s, 15m, 2h or 1d"
        )
    return parsed


def duration(about: str) -> Any:
    return Option(parser=seconds, metavar="DURATION", help=about)


RuledAgent = Annotated[
    str | None, Option(help="Apply this agent's rules. Without one, every call asks.")
]
Channel = Annotated[
    str | None, Option(help="slack:C0123, slack:#name, discord:81234 or (by default) web:general.")
]
Approvers = Annotated[
    list[str] | None, Option("--approver", help="A person, group or role that may decide. Repeat.")
]
Name = Annotated[str | None, Option(help="A named checkpoint from the settings.")]
Project = Annotated[str | None, Option(help="The project within which prerequisites count.")]
Wait = Annotated[float | None, duration("How long to wait: for ever by default, and 0 not at all.")]
Strict = Annotated[bool, Option("--strict", help="Turn every timer off.")]
FastTrack = Annotated[bool, Option("--fast-track", help="Cut RECOMMENDED delays to 10 s.")]
SkipOptional = Annotated[bool, Option("--skip-optional", help="Take OPTIONAL defaults at once.")]


@dataclass(eq=False, repr=False)
class Flags:
    """A checkpoint's terms, as they were typed."""

    channel: Channel = None
    thread: Annotated[str | None, Option(help="Ask in this thread of the channel.")] = None
    level: Annotated[
        Level | None,
        Option(
            case_sensitive=False,
            metavar="LEVEL",
            help="required (the default) waits for a person. recommended, optional: may time out.",
        ),
    ] = None
    details: Annotated[
        str | None, Option(help="What people need to know; - reads standard input.")
    ] = None
    options: Annotated[
        list[str] | None, Option("--option", help="A button in place of Approve. Repeat.")
    ] = None
    default: Annotated[str | None, Option(help="What the timer chooses.")] = None
    timeout: Annotated[
        float | None, duration("When the timer chooses. For required, use --expires.")
    ] = None
    expires: Annotated[float | None, duration("Cancel it if it is unanswered by then.")] = None
    valid_for: Annotated[float | None, duration("How long an approval can be used.")] = None
    approvers: Approvers = None
    quorum: Annotated[int | None, Option(help="How many must approve.")] = None
    no_self_approval: Annotated[
        bool, Option("--no-self-approval", help="Bar the owner of the token from approving.")
    ] = False
    on_behalf_of: Annotated[
        list[str] | None,  # A list only so that a repeat is seen.
        Option(metavar="PERSON", help="The change's author, who cannot approve it."),
    ] = None
    hand_over: Annotated[
        bool | None, Option("--hand-over/--no-hand-over", help="Let approvers pass their part on.")
    ] = None
    remind: Annotated[float | None, duration("Remind the approvers this often.")] = None
    escalate_after: Annotated[float | None, duration("When to add more approvers.")] = None
    escalate_to: Annotated[list[str] | None, Option(help="An approver to add. Repeat.")] = None
    name: Name = None
    agent: Annotated[str | None, Option(help="The agent that asks.")] = None
    project: Project = None
    strict: Strict = False
    fast_track: FastTrack = False
    skip_optional: SkipOptional = False

    def terms(self) -> "Terms":
        terms = asdict(self)
        after, approvers = terms.pop("escalate_after"), terms.pop("escalate_to")
        if (after is None) != (not approvers):
            raise typer.BadParameter("--escalate-after and --escalate-to go together")
        if approvers:
            terms["escalate"] = {"after": after, "approvers": approvers}
        terms["on_behalf_of"], *others = terms["on_behalf_of"] or [None]
        if others:
            raise typer.BadParameter("--on-behalf-of takes one person, so give it once")
        if terms.pop("no_self_approval"):
            terms["self_approval"] = False
        if self.details == "-":
            terms["details"] = _piped()
        return cast("Terms", terms)


def _piped() -> str:
    """Read UTF-8, or PowerShell's UTF-16. A stray byte in a log must not stop the question."""
    import webencodings

    data = sys.stdin.buffer.read(MOST_BYTES_A_CHARACTER * (MOST_DETAILS_READ + 1))
    text, _ = webencodings.decode(data, "utf-8")
    return io.StringIO(text, newline=None).read(MOST_DETAILS_READ)


Key = Annotated[str | None, Option(help="Asking again with this key gives the same checkpoint.")]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of `Flags` in place of a command's `flags` parameter."""
    shared = inspect.signature(Flags).parameters

    @wraps(command)
    def spread(**given: Any) -> None:
        flags = Flags(**{name: given.pop(name) for name in shared})
        command(flags=flags, **given)

    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for each in (shared.values() if own.name == "flags" else [own])
    ]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread
