"""`uncircle hook claude-code`: a tool call runs only once a rule, a grant or a person allows it."""

from typing import Annotated

import typer

from bot.cli.client import hook_input, verdict
from bot.cli.client.flags import Approvers, Channel, Name, Project, RuledAgent, duration
from bot.cli.client.hook_quick import DEFAULT_WAIT, GRACE_SECONDS

app = typer.Typer(help="Have people approve a coding agent's tool calls.")


@app.command("claude-code")
def claude_code(
    agent: RuledAgent = None,
    channel: Channel = None,
    approvers: Approvers = None,
    name: Name = None,
    project: Project = None,
    wait: Annotated[
        float, duration("How long to wait. Keep it 10 s below the hook's `timeout`.")
    ] = DEFAULT_WAIT,  # type: ignore[assignment]
) -> None:
    """Answer PreToolUse or PermissionRequest: `allow` by a rule or a person, and else `deny`.

    From PostToolUse and PostToolUseFailure, it puts success or failure on the call's card.
    """
    verdict.deny_after(wait + GRACE_SECONDS)
    from bot.cli.client import hook_full

    if (call := hook_input.read()) is None:
        return
    flags = {
        "agent": agent,
        "channel": channel,
        "approvers": approvers,
        "name": name,
        "project": project,
    }
    hook_full.settle(call, flags, wait)
