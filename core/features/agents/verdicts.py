"""Whether a tool call may run: a stop, then a denial, a rule, a grant, and otherwise a person.

Asking again with the same key reads the answer to the card, and uses an approval up.
"""

from typing import NamedTuple

from sqlmodel import col, select

from core.engine import checkpoints, log
from core.engine.conversation import channels
from core.engine.transaction import Tx
from core.features import gates, prerequisites
from core.features.agents import asking, cards, questions, sessions
from core.features.agents.asking import UNASKED, Judged, Prepared
from core.features.agents.requests import CallResult, Verdict, VerdictRequest, fingerprint
from core.features.agents.sessions import Held
from core.model.errors import NotFoundError, RefusedError
from core.model.log.chain import Written
from core.model.people import Person
from core.model.policy import Agent, Policy
from core.model.requests import Caller, GateRequest, Result
from core.store.tables import AgentCall, Checkpoint, Handled


class Unprepared(NamedTuple):
    """Nothing was done. Look these terms up, draw this call if any, and decide again."""

    terms: GateRequest
    to_show: VerdictRequest | None


def _terms_of(tx: Tx, call: VerdictRequest, caller: Caller) -> GateRequest:
    """Say where a call is asked about, and who answers. A request cannot loosen its agent's."""
    name = gates.agent_for(caller, call.agent)
    agent = _settings_of(tx.policy, name)
    channel, approvers = agent.channel or call.channel, call.approvers or agent.approvers
    if call.channel and channels.id_of(tx, call.channel) != channels.id_of(tx, channel or ""):
        raise RefusedError(f"The settings fix {name}: its channel is {channel}", "channel")
    if agent.approvers and set(approvers) - set(agent.approvers):
        among = ", ".join(agent.approvers)
        raise RefusedError(f"The settings fix {name}: its approvers are among {among}", "approvers")
    expires = call.expires
    if named := tx.policy.checkpoints.get(call.name or ""):
        expires = min(filter(None, (expires, named.expires)), default=None)
        channel = call.channel if named.channel else channel
        approvers = call.approvers if named.approvers else approvers
    return GateRequest(
        title="A tool call",
        channel=channel,
        approvers=approvers,
        name=call.name,
        agent=name or (call.framework and call.framework.lower().replace(" ", "-")),
        project=call.project,
        expires=expires,
        # A named checkpoint may have a timer, but silence must not allow a tool call.
        strict=True,
    )


def to_judge(tx: Tx, call: VerdictRequest, caller: Caller, key: str) -> VerdictRequest | None:
    """Give the call whose verdict hangs on the rules: a new one, or one that people approved."""
    call = call.but(agent=gates.agent_for(caller, call.agent))
    if not (asked := asking.so_far(tx, call, caller, key)):
        return call
    return asking.as_approved(call, asked[-1]) if asked[-1].status == "approved" else None


def decide(
    tx: Tx,
    call: VerdictRequest,
    caller: Caller,
    key: str,
    judged: Judged | None,
    ask: bool,
    prepared: Prepared | None,
) -> Verdict | Unprepared:
    """`judged` is for the call that `to_judge` gave. Without `ask`, open no card."""
    terms = _terms_of(tx, call, caller)
    call = call.but(agent=gates.agent_for(caller, call.agent))
    in_session = bool(call.agent and call.session)
    held = sessions.find(tx, call, caller) if in_session else None
    asked = asking.so_far(tx, call, caller, key)
    stopped_by = held[1].stopped_by if held else None
    people: list[Person] = []
    if stopped_by:
        reason = f"{stopped_by.id} stopped this agent. Do nothing more"
        verdict, people = Verdict(decision="deny", reason=reason, stop=True), [stopped_by]
    elif asked:
        verdict = asking.outcome(tx, call, caller, key, asked, judged) or UNASKED
    else:
        ruled = asking.ruling(tx.policy, call, judged)
        verdict, people = _standing(tx, call, caller, terms, held, ruled)
    needs_card = verdict.decision == "ask" and not verdict.checkpoint
    if (needs_card and not ask) or (asked and not needs_card):
        return verdict
    if prepared is None and (needs_card or not held):
        return Unprepared(terms, call if needs_card else None)
    prepared = prepared or Prepared({})
    named = tx.policy.checkpoints.get(call.name or "")
    channel = held[0].channel if held else gates.written_channel(terms, named, caller)
    channel = gates.usable_channel(tx, channel, caller)
    if in_session and not held:
        deciders = terms.approvers or (named.approvers if named else ())
        held = sessions.start(tx, call, caller, channel, deciders, prepared.rosters)
    if needs_card:
        verdict = asking.open_card(
            tx, call, caller, terms, held, key, len(asked), prepared, verdict.rules
        )
    elif not _record(tx, call, caller, key, verdict, people, channel, held):
        return verdict
    if held:
        topic, session = held
        session.called_at = tx.now
        session.allowed += verdict.decision == "allow"
        session.asked += verdict.decision == "ask"
        session.denied += verdict.decision == "deny"
        sessions.redraw(tx, topic, session, 0 if needs_card else sessions.COOLDOWN)
    return verdict


def report(tx: Tx, result: CallResult, caller: Caller) -> None:
    """A call that had no card has nowhere to show its result."""
    running = asking.running(caller, result.session, result.tool, result.input)
    newest = col(Checkpoint.claimed_at).desc()
    found = select(AgentCall).filter_by(running=running).join(Checkpoint).order_by(newest)
    call = tx.db.scalar(found.limit(1))
    if call and (locked := checkpoints.locked(tx, call.checkpoint_id)):
        call.running = None
        if not locked[1].result:
            told = Result(failed=result.failed, summary="" if result.failed else "succeeded")
            gates.report(tx, call.checkpoint_id, caller, told)


def _settings_of(policy: Policy, name: str | None) -> Agent:
    if name and name not in policy.agents:
        known = ", ".join(policy.agents) or "none"
        raise NotFoundError(f"Unknown agent {name!r}. The settings name: {known}", "agent")
    return policy.agents[name] if name else Agent()


def _standing(
    tx: Tx,
    call: VerdictRequest,
    caller: Caller,
    terms: GateRequest,
    held: Held | None,
    judged: Verdict,
) -> tuple[Verdict, list[Person]]:
    """Give what people decided beforehand, and who did if it was by a grant."""
    if not call.agent:
        return UNASKED, []
    if judged.decision == "deny":
        return judged, []
    # Only a person passes a named checkpoint, and only a person can answer a question.
    if call.name or caller.names or call.tool == questions.TOOL:
        return UNASKED, []
    prerequisites.require(tx, terms)
    if judged.decision == "ask" and held and (scope := asking.scope_within(call, terms)):
        for grant, card in sessions.grants(tx, held[1]):
            covers = grant.scope == scope.digest and not sessions.may_be_ending(tx, held[1])
            if covers and sessions.is_upheld(tx, card):
                people = sessions.grantors(card)
                reason = f"Allowed for this session by {', '.join(one.id for one in people)}"
                return Verdict(decision="allow", reason=reason, checkpoint=card.id), people
    return judged, []


def _record(
    tx: Tx,
    call: VerdictRequest,
    caller: Caller,
    key: str,
    verdict: Verdict,
    people: list[Person],
    channel: str,
    held: Held | None,
) -> bool:
    """Log a verdict that nobody was asked for, unless it is a repeat after a lost response."""
    receipt = f"verdict/{fingerprint(caller.id, key, call.tool, call.input, verdict.decision)}"
    if not tx.db.insert_new(Handled, key=receipt, created_at=tx.now):
        return False
    owner = [caller.owner] if caller.owner else []
    facts = {
        "kind": "session" if verdict.stop else "grant" if people else "rule",
        "listed": False,
        "status": "approved" if verdict.decision == "allow" else "rejected",
        "channel": channel,
        "id": verdict.checkpoint,
        "decided_by": [one.id for one in people],
        "asked_by": caller.owner,
        "requester": caller.name,
        "agent": call.agent,
        "project": call.project,
        "action_hash": asking.action_hash(call),
    }
    texts = {
        "title": Written(cards.summary(call), owner),
        "details": Written(cards.essence(call), owner),
        "reason": Written(", ".join(verdict.rules) or verdict.reason),
    }
    log.extend_chain(tx, facts, texts, topic_id=held[0].id if held else None, token_id=caller.id)
    return True
