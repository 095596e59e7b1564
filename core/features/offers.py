"""What a turn leads to: a session or a recap takes it, an offer lapses, or the bot makes one."""

from sqlalchemy import func
from sqlmodel import col, select

from core.detect import triggers
from core.detect.tags import boundary_kind
from core.detect.triggers import Trigger
from core.engine import answers, checkpoints, runs
from core.engine.checkpoints import pending_answers
from core.engine.conversation import messages, topics, vectors
from core.engine.delivery import timing
from core.engine.transaction import Tx
from core.features import hints, positions
from core.flows import decided, prompts
from core.flows.hint import Hint
from core.flows.recap.flow import Nudge, Recap
from core.flows.recap.settled import Settled
from core.flows.registry import FLOWS
from core.model.events import Turn
from core.model.kinds import PROMPT
from core.model.pace import Pace
from core.model.steps import Said, State
from core.store.tables import Checkpoint, LogEntry, Run, StoredMessage, Topic

# What is said this soon after a decision was logged only repeats it.
TURNS_OF_ECHO = 6


def hear(tx: Tx, topic: Topic, turn: Turn, pace: Pace, *, watched: bool) -> None:
    """`pace` counts this turn already."""
    lead = runs.lead_in(tx, topic)
    in_session = lead and lead.role == "session"
    tx.db.update(topic, pace=pace.but(used=pace.turns) if in_session else pace)
    if lead and in_session:
        if not turn.author.is_bot:
            runs.hear(tx, topic, lead, turn)
        return
    recap = lead if _is_recap(lead) and not turn.author.is_bot else None
    may_speak = watched and not pace.muted
    if (may_speak or recap) and not turn.author.is_bot:
        turns = positions.latest_turns(tx, topic)
        if not pace.muted and _offer_to_record(tx, topic, turns, lead):
            return
        if recap:
            _follow(tx, topic, recap, turns[-1])
            return
    # These two give way to any other offer.
    is_free = may_speak and (lead is None or lead.flow in (Hint.flow, Settled.flow))
    if is_free and _raise_prompt(tx, topic, turn):
        return
    if lead:
        _pass_over(tx, topic, lead)
    elif may_speak and tx.settings(topic.channel).hints:
        _hint(tx, topic, turn)


def reread(tx: Tx, row: StoredMessage) -> None:
    """A card that quotes a message follows its edit or its deletion."""
    topic = topics.locked(tx, row.topic_id)
    # A thread's first message belongs to the channel, and is quoted in the thread.
    for place in filter(None, (topic, topics.find(tx, row.channel, row.ref))):
        lead = runs.lead_in(tx, place)
        if lead and lead.role == "prompt" and FLOWS[lead.flow].listens:
            runs.resume(tx, lead, Said(messages.as_turn(row), edited=True), place)


def withdraw(tx: Tx, topic: Topic, *, recaps_too: bool = True) -> None:
    lead = runs.lead_in(tx, topic)
    if lead and lead.role == "prompt" and (recaps_too or not FLOWS[lead.flow].listens):
        runs.stop(tx, topic, lead, None, "withdrawn")


def _is_recap(run: Run | None) -> bool:
    return run is not None and issubclass(FLOWS[run.flow], Recap)


def _follow(tx: Tx, topic: Topic, recap: Run, turn: Turn) -> None:
    """A recap is edited as the talk goes on, and does not lapse while people argue."""
    runs.hear(tx, topic, recap, turn)
    checkpoint = runs.open_checkpoint(tx, recap)
    if triggers.argues(turn, tx.settings(topic.channel)):
        topic.pace = topic.pace.but(prompted_at=topic.pace.turns)
        if checkpoint and checkpoint.deadline:
            checkpoint.deadline = timing.after(tx, checkpoint.timeout)
    elif recap.owner is None:
        # One that somebody asked for is not being ignored, so only its time ends it.
        _pass_over(tx, topic, recap)


def _offer_to_record(tx: Tx, topic: Topic, turns: list[Turn], lead: Run | None) -> bool:
    found = triggers.offer_for(turns, topic.pace, tx.settings(topic.channel))
    if found is None or _is_being_decided(tx, topic):
        return False
    card = runs.open_checkpoint(tx, lead) if lead and FLOWS[lead.flow].listens else None
    if not (card or _is_under_cap(tx, topic.channel)):
        return False
    draft = decided.draft_from(tx.engine.context(tx, topic, None), found)
    offer = Settled(
        draft=draft,
        turns=(turns[-1].id, *(one.turn for one in draft.quotes)),
        has_stated_reason=bool(found.reason and found.reason.turn == turns[-1].id),
    )
    topic.pace = topic.pace.offering(found.choice.text)
    tx.authors |= {one.by.id for one in draft.quotes if one.by}
    if lead and card:
        runs.replace(tx, topic, lead, offer.but(asks=card.step))
        card.deadline = card.deadline and timing.after(tx, card.timeout)
    else:
        withdraw(tx, topic)
        runs.start(tx, topic, offer)
    return True


def _is_being_decided(tx: Tx, topic: Topic) -> bool:
    """Tell whether a checkpoint or a vote here has the matter, or the log has just taken it."""
    if any(not one.ask.traits.lapses for one in checkpoints.open_in(tx, topic)):
        return True
    latest = select(func.max(LogEntry.time)).filter_by(topic_id=topic.id, listed=True)
    if not (logged_at := tx.db.scalar(latest)):
        return False
    # Later turns may be stored already, and still unread.
    since = StoredMessage.created_at >= logged_at, StoredMessage.number <= topic.pace.turns
    return tx.db.count(StoredMessage, *since, topic_id=topic.id, kind="turn") <= TURNS_OF_ECHO


def _raise_prompt(tx: Tx, topic: Topic, turn: Turn) -> bool:
    settings, pace, turns = tx.settings(topic.channel), topic.pace, [turn]
    if not turn.author.is_bot:
        turns = messages.unused_turns(tx, topic, pace.used, triggers.context_size(settings))
        turns = vectors.added_to(tx, turns)
    trigger = triggers.raised_by(turns, pace, settings, implementing=bool(topic.track_id))
    if not (trigger and (trigger.kind == "rethink" or _is_under_cap(tx, topic.channel))):
        return False
    withdraw(tx, topic)
    topic.pace = pace.raised(trigger.kind)
    tx.authors |= {one.author.id for one in trigger.turns}
    runs.start(tx, topic, _prompt_for(trigger, topic))
    return True


def _hint(tx: Tx, topic: Topic, turn: Turn) -> None:
    pace = topic.pace
    if hint := hints.for_turn(tx, topic, turn, pace):
        topic.pace = pace.but(prompted_at=pace.turns, hinted=(*pace.hinted, hint.seq))
        runs.start(tx, topic, hint)


def _pass_over(tx: Tx, topic: Topic, prompt: Run) -> None:
    if not topic.pace.ignored(tx.settings(topic.channel)):
        return
    if not (checkpoint := runs.open_checkpoint(tx, prompt)):
        withdraw(tx, topic)
    elif not pending_answers.of(tx, checkpoint):
        answers.take_default(tx, topic, checkpoint)


def _prompt_for(trigger: Trigger, topic: Topic) -> State:
    latest = trigger.turns[-1].but(vector=None)
    if trigger.kind == "nudge":
        return Nudge(turns=tuple(turn.but(text="", vector=None) for turn in trigger.turns))
    if trigger.kind == "rethink":
        return prompts.Rethink(turn=latest, doubted=True)
    after = boundary_kind(latest.text)
    return prompts.second_look(latest, after, implementing=bool(topic.track_id))


def _is_under_cap(tx: Tx, channel: str) -> bool:
    most = tx.settings(channel).daily_prompts
    today = Checkpoint.created_at > tx.now - triggers.CAP_PERIOD
    capped = col(Checkpoint.step).in_(prompts.CAPPED_STEPS)
    return (
        most is None
        or tx.db.count(Checkpoint, today, capped, channel=channel, kind=PROMPT.name) < most
    )
