"""The hook's first attempt. Every tool call pays for it, so it does without Typer and the client.

It only takes a verdict that needs no card, or reports a result. A card or a failure is left to the
second attempt, and flags that it cannot read to Typer, which explains them.
"""

import http.client
import json
import os
from typing import Any
from urllib.parse import urlsplit

from bot.cli.client import hook_input, verdict
from bot.cli.client.durations import parse_seconds
from uncircle_client._server import THIS_MACHINE, find_server

# With `GRACE_SECONDS`, still under 60 s: the shortest default that Claude Code has had for hooks.
DEFAULT_WAIT = "50s"
# For opening the card, and for claiming or cancelling it.
GRACE_SECONDS = 5
REQUEST_SECONDS = 2
FLAGS = ("--agent", "--channel", "--approver", "--name", "--project", "--wait")


def settles(arguments: list[str]) -> bool:
    flags = _flags(arguments[1:]) if arguments[:1] == ["claude-code"] else None
    wait = None if flags is None else parse_seconds(flags.pop("wait", DEFAULT_WAIT))
    timer = verdict.deny_after((wait or 0) + GRACE_SECONDS)
    # Read first: even a wrong flag has to be answered in the form of its event.
    if (call := hook_input.read()) is None:
        return True
    if flags is None or wait is None:
        timer.cancel()
        return False
    if not _settles_at_once(call, flags):
        from bot.cli.client import hook_full

        hook_full.settle(call, flags, wait)
    return True


def _settles_at_once(call: dict[str, Any], flags: dict[str, Any]) -> bool:
    use = {"tool": call["tool_name"], "input": call["tool_input"]}
    if verdict.event in verdict.AFTER:
        return _post("/result", use | hook_input.result(call)) is not None
    given = _post("?ask=false", use | hook_input.terms(call, flags))
    if given is None or given.get("decision") not in ("allow", "deny"):
        return False
    hook_input.answer(call, given)
    return True


def _flags(arguments: list[str]) -> dict[str, Any] | None:
    flags: dict[str, Any] = {"approvers": []}
    words = iter(arguments)
    for word in words:
        flag, equals, attached = word.partition("=")
        value = attached if equals else next(words, None)
        if flag not in FLAGS or not value:
            return None
        if flag == "--approver":
            flags["approvers"].append(value)
        else:
            flags[flag.removeprefix("--")] = value
    return flags


def _post(path: str, body: dict[str, Any]) -> dict[str, Any] | None:
    server = find_server(None, None)
    url = urlsplit(server.url)
    proxies = (f"{url.scheme}_proxy", "all_proxy")
    if url.hostname not in THIS_MACHINE and any(name.lower() in proxies for name in os.environ):
        return None
    headers = {
        "Authorization": f"Bearer {server.token}",
        "Content-Type": "application/json",
        "Idempotency-Key": hook_input.KEY,
    }
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    try:
        connection = connect(url.netloc, timeout=REQUEST_SECONDS)
        connection.request("POST", f"{url.path}/v1/verdicts{path}", json.dumps(body), headers)
        response = connection.getresponse()
        answer = json.load(response) if response.status == http.client.OK else None
    except (OSError, ValueError, http.client.HTTPException):
        return None
    return answer if isinstance(answer, dict) else None
