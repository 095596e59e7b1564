"""Builds the job handlers and loads the teams' files that the settings ask for."""

import os
from functools import partial
from typing import Any

from adapters.imports import docs_folder
from adapters.reviewers import jobs as reviewing
from adapters.runtime import Runtime
from bot.loops.worker import Handler
from bot.settings import Settings
from core.engine import job_queue
from core.flows.design.research import DOCS_JOB
from core.model.extras import Extras
from core.model.findings import READING_JOB, RULES_JOB
from core.model.jobs import MODEL_JOB, JobResult
from core.model.people import platform_of
from core.model.policy import Policy


def handlers_for(settings: Settings, policy: Policy, runtime: Runtime) -> dict[str, Handler]:
    async def find_recipients(payload: dict[str, Any]) -> JobResult:
        # A job that an earlier release queued has only the approvers.
        channel = payload.get("channel") or payload["approvers"][0]
        platform = runtime.platforms[platform_of(channel)]
        rosters = {
            who: await platform.roster(who, payload.get("channel"))
            for who in payload.get("named", payload["approvers"])
            if platform_of(who) == platform.name
        }
        people = [one for who in payload["approvers"] for one in rosters[who].members or ()]
        stated = {who: roster.model_dump() for who, roster in rosters.items()}
        return JobResult(result={"people": people, "rosters": stated})

    handlers: dict[str, Handler] = {
        job_queue.COPIES: find_recipients,
        DOCS_JOB: lambda payload: docs_folder.search(payload, runtime.vectors.encoder),
        RULES_JOB: partial(reviewing.run_rules, runtime),
        READING_JOB: partial(reviewing.run_reading, runtime),
    }
    if policy.webhooks:
        from adapters.webhooks import Webhooks

        handlers[job_queue.WEBHOOK] = Webhooks(policy.webhooks, os.environ).send
    if settings.model:
        from adapters.llm import Model

        handlers[MODEL_JOB] = Model(settings.model).run
    return handlers


def extras_for(policy: Policy) -> Extras:
    if not (policy.personas or policy.methods or policy.method_lists):
        return Extras()
    from adapters.imports import methods, personas

    return Extras(
        personas=personas.load(policy.personas) if policy.personas else (),
        catalogue=methods.load(policy.methods, policy.method_lists),
    )
