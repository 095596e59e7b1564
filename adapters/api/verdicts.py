"""Asking whether an agent's tool call may run."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header

from adapters.api.checkpoints import looked_up
from adapters.api.guard import GuardedRoute, TheCaller
from adapters.http.dependencies import TheRuntime
from core.features.agents import verdicts
from core.features.agents.asking import judge, prepare
from core.features.agents.requests import CallResult, Verdict, VerdictRequest

router = APIRouter(prefix="/verdicts", route_class=GuardedRoute)

Key = Annotated[str, Header(alias="Idempotency-Key", min_length=1, max_length=255)]


@router.post("")
async def ask_verdict(
    call: VerdictRequest, runtime: TheRuntime, caller: TheCaller, key: Key, ask: bool = True
) -> Verdict:
    """Allow or deny a call, or ask people. On `ask`, wait for the checkpoint and send this again.

    With `ask=false`, no card is opened.
    """
    policy = runtime.engine.policy
    due = await runtime.read(verdicts.to_judge, call, caller, key)
    judged = await asyncio.to_thread(judge, policy, due) if due else None
    asked = call, caller, key, judged, ask
    given = await runtime.write_with_lookups(verdicts.decide, *asked, None)
    # Most calls need nothing from the platform, and so never wait for it.
    while isinstance(given, verdicts.Unprepared):
        _, rosters = await looked_up(runtime, given.terms, caller)
        prepared = await asyncio.to_thread(prepare, policy, given.to_show, rosters)
        given = await runtime.write_with_lookups(verdicts.decide, *asked, prepared)
    return given


@router.post("/result")
async def report_call(result: CallResult, runtime: TheRuntime, caller: TheCaller) -> dict[str, str]:
    """Show on a call's card, if it had one, whether it succeeded."""
    await runtime.write(verdicts.report, result, caller)
    return {}
