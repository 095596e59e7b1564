"""The hook's second attempt, through the client: it opens a card, retries and explains."""

from dataclasses import asdict
from typing import Any

from bot.cli.client import hook_input, verdict
from uncircle_client import Client


def settle(call: dict[str, Any], flags: dict[str, Any], wait: float) -> None:
    # Not `connect()`: the `.env` here is in the agent's own folder, and could name another server.
    client, use = Client(), (call["tool_name"], call["tool_input"])
    if verdict.event in verdict.AFTER:
        client.report_call(*use, **hook_input.result(call))
        return
    given = client.verdict(*use, key=hook_input.KEY, wait=wait, **hook_input.terms(call, flags))
    hook_input.answer(call, asdict(given))
