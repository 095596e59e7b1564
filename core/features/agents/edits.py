"""Edit and approve, for an agent's command. The agent's deny rules hold for the new one too."""

import json

from core import rules
from core.engine.transaction import Tx
from core.features import gates
from core.features.agents import cards
from core.features.agents.requests import VerdictRequest
from core.model.errors import RefusedError
from core.store.tables import AgentCall, Checkpoint
from core.text.masking import mask
from core.text.tool_calls import spell_tool_call, visible

TITLE = "Run an edited command?"


def editable(call: VerdictRequest) -> str | None:
    """Give a call's command, if the requester can take another and nothing of it is masked."""
    command = cards.command_of(call)
    if not (call.can_edit and command):
        return None
    whole = spell_tool_call(call.tool, call.input)
    if len(whole) > cards.LONGEST_MASKED or mask(whole) != whole:
        return None
    is_exact = gates.is_shown_exactly(command) and visible(command, but="\n\t") == command
    return command if is_exact else None


def kept(call: VerdictRequest) -> str:
    """Give what `admit` will need to judge an edit."""
    return json.dumps(dict(with_command(call, "")))


def with_command(call: VerdictRequest, command: str) -> VerdictRequest:
    return call.but(input=call.input | {"command": command})


def admit(tx: Tx, checkpoint: Checkpoint, text: str) -> None:
    """Refuse an edit that a rule denies. Otherwise drop what was said of the old command."""
    row = tx.db.get(AgentCall, checkpoint.id)
    if not (row and row.call):
        return
    call = with_command(VerdictRequest.model_validate(json.loads(row.call)), text)
    agent = tx.policy.agents.get(call.agent or "")
    if agent and (judged := rules.verdict(agent, call)).decision == "deny":
        raise RefusedError(f"A rule denies that, whoever approves it: {', '.join(judged.rules)}")
    checkpoint.ask = checkpoint.ask.but(card=checkpoint.ask.card.but(title=TITLE, fields=()))
