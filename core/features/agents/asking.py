"""Putting a tool call to people, and reading their answer."""

from typing import Any, NamedTuple

from core import rules
from core.engine import checkpoints
from core.engine.checkpoints.approvers import Rosters
from core.engine.delivery import posts
from core.engine.transaction import Tx
from core.features import gates
from core.features.agents import cards, edits, questions, sessions
from core.features.agents.requests import Verdict, VerdictRequest, fingerprint
from core.features.agents.sessions import Held
from core.flows import agent, gate
from core.model.cards import Card, Field, bold, code, joined
from core.model.checkpoints import Ask
from core.model.log.chain import digest
from core.model.platforms import traits_of
from core.model.policy import Policy
from core.model.requests import Caller, GateRequest
from core.model.steps import State
from core.store.tables import AgentCall, Checkpoint, Topic
from core.text.masking import mask
from core.text.tool_calls import spell_tool_call, visible

MORE_IN_THE_THREAD = ("Calls that follow closely come only in the thread.",)
UNASKED = Verdict(decision="ask", reason="No rule or grant allows this")
OUTCOMES = {"revise": "Changes wanted"}


class Prepared(NamedTuple):
    """What is too slow to find out in a transaction."""

    rosters: Rosters
    shown: cards.Shown | None = None
    suggestion: str | None = None


class Judged(NamedTuple):
    """What the rules say of a call with this input."""

    input: dict[str, Any]
    verdict: Verdict


def judge(policy: Policy, call: VerdictRequest) -> Judged:
    """Apply the agent's rules. A long command takes time to parse, so avoid a transaction."""
    settings = policy.agents.get(call.agent or "")
    return Judged(call.input, by_rule(rules.verdict(settings, call)) if settings else UNASKED)


def ruling(policy: Policy, call: VerdictRequest, judged: Judged | None) -> Verdict:
    """Use what was judged ahead, unless people have since approved or edited the call."""
    return (judged if judged and judged.input == call.input else judge(policy, call)).verdict


def as_approved(call: VerdictRequest, card: Checkpoint) -> VerdictRequest:
    return edits.with_command(call, card.ask.edited.text) if card.ask.edited else call


def prepare(policy: Policy, call: VerdictRequest | None, rosters: Rosters) -> Prepared:
    """Do the slow part of a card, outside any transaction."""
    if call is None:
        return Prepared(rosters)
    return Prepared(rosters, cards.show(call), _suggestion(policy, call))


def so_far(tx: Tx, call: VerdictRequest, caller: Caller, key: str) -> list[Checkpoint]:
    """Give the cards that this key has opened: one, or one for each question."""
    asked: list[Checkpoint] = []
    while one := gates.replayed(tx, caller, _card_key(key, len(asked)), _hash(call)):
        asked.append(one)
    return asked


def open_card(
    tx: Tx,
    call: VerdictRequest,
    caller: Caller,
    terms: GateRequest,
    held: Held | None,
    key: str,
    index: int,
    prepared: Prepared,
    by_rules: tuple[str, ...],
) -> Verdict:
    question = next(iter(_questions(call)[index:]), None)
    if question:
        card, file = question.card(), None
    else:
        card, file = prepared.shown or cards.show(call)
    if by_rules:
        why = Field(name="Asked by rule", text=joined((code(one),) for one in by_rules))
        card = card.but(fields=(*card.fields, why))
    channel = gates.written_channel(terms, tx.policy.checkpoints.get(call.name or ""), caller)
    held = held if held and held[0].channel == gates.usable_channel(tx, channel, caller) else None
    scope = scope_within(call, terms) if held else None
    command = edits.editable(call)

    def flow(ask: Ask) -> State:
        ask = ask.but(card=card, options=question.options() if question else ask.options)
        ask = gate.with_edit(ask, command) if command else ask
        if not held:
            return gate.Gate(ask=ask)
        ask = _offering(ask, scope) if scope else ask
        if sessions.is_in_burst(tx, held[1]):
            ask = ask.but(in_burst=True)
        elif ask.approvers and traits_of(held[0].channel).direct_messages:
            ask = ask.but(card=ask.card.but(notes=(MORE_IN_THE_THREAD,)))
        return agent.SessionGate(ask=ask, session=held[1].id)

    opened = gates.open_gate(
        tx,
        terms,
        caller,
        rosters=prepared.rosters,
        flow=flow,
        topic=held[0] if held else None,
        request_key=_card_key(key, index),
        request_hash=_hash(call),
        action_hash=action_hash(call),
    )
    if held:
        held[1].card_at = tx.now
    row = AgentCall(
        checkpoint_id=opened.id,
        session_id=held[1].id if held else None,
        scope=scope.digest if scope else None,
        scope_label=scope.label if scope else "",
        call=edits.kept(call) if command else None,
        suggestion=prepared.suggestion,
    )
    tx.db.add(row)
    checkpoint = tx.db.get_one(Checkpoint, opened.id)
    if file:
        topic = tx.db.get_one(Topic, checkpoint.topic_id)
        posts.say(tx, topic, Card(file=file), authors=checkpoint.authors)
    return _waiting(checkpoint)


def outcome(
    tx: Tx,
    call: VerdictRequest,
    caller: Caller,
    key: str,
    asked: list[Checkpoint],
    judged: Judged | None,
) -> Verdict | None:
    """Give None if the next question has yet to be asked."""
    locked = checkpoints.locked(tx, asked[-1].id)
    assert locked
    card, wanted = locked[1], _questions(call)
    if not card.decided_at:
        return _waiting(card)
    told = Verdict(decision="deny", reason=_said(card), checkpoint=card.id)
    if card.status != "approved":
        gates.collect(tx, card.id, caller)
        if not (wanted and card.status == "answered"):
            return told
        if len(asked) < len(wanted):
            return None
        answers = {one.text: one.answer(its) for one, its in zip(wanted, asked, strict=True)}
        return told.but(decision="allow", input=call.input | {"answers": answers})
    edited, final = card.ask.edited, as_approved(call, card)
    # The rules may have changed while the card was open.
    if (ruled := ruling(tx.policy, final, judged)).decision == "deny":
        return ruled.but(checkpoint=card.id)
    action = edited.text if edited else spell_tool_call(call.tool, call.input)
    gates.claim(tx, card.id, caller, action, key)
    row = tx.db.get_one(AgentCall, card.id)
    row.call, row.running = None, running(caller, call.session, call.tool, final.input)
    return told.but(decision="allow", input=final.input if edited else None)


def by_rule(judged: rules.Verdict) -> Verdict:
    reason = visible(mask(judged.reason))
    return Verdict(decision=judged.decision, reason=reason, rules=judged.rules)


def scope_within(call: VerdictRequest, terms: GateRequest) -> cards.Scope | None:
    """A grant stands for those who were asked, so it covers no call that is put to others."""
    if not (scope := _scope(call)):
        return None
    asked = terms.channel, sorted(terms.approvers)
    return scope._replace(digest=fingerprint(scope.digest, asked))


def action_hash(call: VerdictRequest) -> str:
    return digest(spell_tool_call(call.tool, call.input))


def running(caller: Caller, session: str | None, tool: str, arguments: dict[str, Any]) -> str:
    return fingerprint(caller.id, session, tool, arguments)


def _scope(call: VerdictRequest) -> cards.Scope | None:
    """No grant or rule passes a named checkpoint, or answers a question."""
    return None if call.name or call.tool == questions.TOOL else cards.scope_of(call)


def _questions(call: VerdictRequest) -> list[questions.Question]:
    # A named checkpoint's options are the settings' to choose.
    return questions.questions_in(call) if call.agent and not call.name else []


def _suggestion(policy: Policy, call: VerdictRequest) -> str | None:
    """Give the rule that would have spared people this card."""
    rule = rules.suggest_rule(call) if call.agent and _scope(call) else None
    if not (rule and call.agent) or mask(rule) != rule or not rule.isprintable():
        return None
    settings = policy.agents[call.agent]
    with_it = settings.but(allow=(*settings.allow, rule))
    return rule if rules.verdict(with_it, call).decision == "allow" else None


def _offering(ask: Ask, scope: cards.Scope) -> Ask:
    covers = (
        bold(agent.ALLOW.label),
        f" covers {scope.offer}, for {sessions.GRANT_HOURS} hours at most.",
    )
    lead = joined(filter(None, (ask.card.lead, covers)), "\n")
    approve, *others = ask.options
    return ask.but(card=ask.card.but(lead=lead), options=(approve, agent.ALLOW, *others))


def _waiting(card: Checkpoint) -> Verdict:
    return Verdict(decision="ask", reason="No answer yet", checkpoint=card.id)


def _said(card: Checkpoint) -> str:
    if card.has_expired:
        return "Nobody approved this in time"
    answers = card.deciding_answers
    words = OUTCOMES.get(card.status, card.status.title())
    if card.status == "approved" and card.ask.edited:
        words += " as edited"
    if people := [one.by.id for one in answers if one.by]:
        words += f" by {', '.join(people)}"
    reason = "\n".join(one.reason for one in answers if one.reason)
    return f"{words}: {reason}" if reason else words


def _card_key(key: str, index: int) -> str:
    return f"verdict/{index}/{key}"


def _hash(call: VerdictRequest) -> str:
    return fingerprint(dict(call.but(expires=None)))
