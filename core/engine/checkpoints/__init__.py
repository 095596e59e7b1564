"""Opening, revising and closing checkpoints. Whoever calls holds the topic's lock."""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlalchemy.orm.attributes import set_committed_value
from sqlmodel import col, select, update

from core.engine import job_queue, log
from core.engine.checkpoints import pending_answers, views
from core.engine.conversation import channels, topics
from core.engine.delivery import posts, timing
from core.engine.transaction import Tx
from core.model.cards import Card, bold, joined, note, ping
from core.model.checkpoints import Answer, Ask, Status
from core.model.errors import ConflictError
from core.model.people import Person
from core.model.platforms import traits_of
from core.store.batch import Write
from core.store.tables import Checkpoint, Run, Topic

# Whoever has just answered a card is taken to be watching its thread for this long.
BURST_SECONDS = 120
# The one statement that decides. Of two that race, the second finds no row.
_CLOSE = update(Checkpoint.__table__).filter_by(id=bindparam("checkpoint"), decided_at=None)
_LOCK_TOPIC = (
    select(Topic.__table__.c.id)
    .filter_by(
        id=select(Checkpoint.__table__.c.topic_id).filter_by(id=bindparam("id")).scalar_subquery()
    )
    .with_for_update(key_share=True)
)
# All that an answer needs.
_WHOLE = (
    select(Topic, Checkpoint, Run, pending_answers.HAS_NONE)
    .join_from(Checkpoint, Topic)
    .join_from(Checkpoint, Run)
    .where(Checkpoint.id == bindparam("id"))
)
_OPEN_IN = (
    select(Checkpoint)
    .filter_by(topic_id=bindparam("topic"), decided_at=None)
    .order_by(col(Checkpoint.created_at), col(Checkpoint.run_id))
)


def locked(tx: Tx, checkpoint_id: str) -> tuple[Topic, Checkpoint] | None:
    """Read a checkpoint that nobody else can change before the commit."""
    params, held = {"id": checkpoint_id}, None
    if tx.db.is_postgres:
        held = tx.db.exec(_LOCK_TOPIC, params=params).first()
        # Whoever had the lock may have changed anything that was read so far.
        tx.db.expire_all()
    if not (found := tx.db.exec(_WHOLE, params=params).first()):
        return None
    topic, checkpoint, run, is_unanswered = found
    if tx.db.is_postgres and held != topic.id:
        # Its topic was merged into another while we waited for the lock.
        return locked(tx, checkpoint_id)
    tx.db.note_locked(topic, checkpoint, run)
    if is_unanswered:
        pending_answers.note_none(tx, checkpoint)
    return topic, checkpoint


def open_in(tx: Tx, topic: Topic) -> Sequence[Checkpoint]:
    if not topics.may_have_runs(tx, topic):
        return ()
    return tx.db.exec(_OPEN_IN, params={"topic": topic.id}).all()


def create(tx: Tx, topic: Topic, run: Run, ask: Ask, **origin: Any) -> Checkpoint:
    """Open the checkpoint whose id the run holds."""
    assert run.checkpoint_id
    settings = tx.settings(topic.channel)
    timeout = timing.timeout_of(ask, settings)
    has_default = timeout is not None or timing.is_skipped(ask, settings)
    checkpoint = Checkpoint(
        id=run.checkpoint_id,
        run_id=run.id,
        topic_id=topic.id,
        channel=topic.channel,
        kind=ask.kind,
        step=ask.step,
        level=ask.level,
        name=ask.name if ask.has_minimum else None,
        project=ask.project,
        ask=ask,
        authors=run.authors,
        owner=run.owner,
        owner_name=run.owner_name,
        created_at=tx.now,
        timeout=timeout,
        default_option=(ask.default or ask.options[0].key) if has_default else None,
        expires_at=timing.after(tx, ask.expires),
        token_id=run.token_id,
        **origin,
    )
    if ask.traits.lasts:
        checkpoint.status, checkpoint.decided_at = "standing", tx.now
    posts.show(tx, topic, checkpoint, follows_work=not (ask.traits.notifies or ask.traits.lasts))
    if ask.traits.notifies:
        send_copies(tx, checkpoint, ask.approvers, held=ask.in_burst)
    return checkpoint


def send_copies(
    tx: Tx,
    checkpoint: Checkpoint,
    approvers: tuple[Person, ...],
    *,
    reminding: bool = False,
    held: bool = False,
) -> None:
    """Only the platform knows a group's members, so a job finds out who gets the card."""
    if approvers and traits_of(checkpoint.channel).direct_messages:
        payload = {
            "checkpoint": checkpoint.id,
            "channel": checkpoint.channel,
            "approvers": [person.id for person in approvers],
            "named": checkpoint.ask.named(),
            "reminding": reminding,
            "held": held,
        }
        # A held copy must still come in time to be answered.
        delay = min(BURST_SECONDS, (checkpoint.ask.expires or math.inf) / 3) if held else 0
        job_queue.add(tx, job_queue.COPIES, payload, checkpoint.channel, delay=delay)


def amend(tx: Tx, checkpoint: Checkpoint, ask: Ask) -> None:
    """Show an open checkpoint's new content, on the card that it has."""
    if ask != checkpoint.ask:
        checkpoint.ask, checkpoint.authors = ask, checkpoint.authors | tx.authors
        posts.revise(tx, checkpoint, ask.cooldown)


def conclude(tx: Tx, checkpoint: Checkpoint, card: Card) -> None:
    # A form that can no longer be opened need not keep the words that it was filled in with.
    options = tuple(option.but(form=None) for option in checkpoint.ask.options)
    amend(tx, checkpoint, checkpoint.ask.but(card=card, options=options, cooldown=0))


def keep_awake(tx: Tx, checkpoint: Checkpoint) -> None:
    """Something happened, so the run is not idle."""
    traits = checkpoint.ask.traits
    if checkpoint.remind_at and not (traits.notifies or traits.polls):
        checkpoint.remind_at = timing.after(tx, checkpoint.ask.remind)


def note_answer(tx: Tx, topic: Topic, checkpoint: Checkpoint, answer: Answer) -> None:
    """Record an answer that leaves the checkpoint open: a deferral, or part of a quorum."""
    checkpoint.answers = checkpoint.answers_with(answer)
    log.add_answer(tx, topic, checkpoint, answer)
    posts.revise(tx, checkpoint)


def close(
    tx: Tx, topic: Topic, checkpoint: Checkpoint, status: Status, answer: Answer | None
) -> None:
    """Give a checkpoint its one outcome. `answer` brought it, unless nobody did."""
    outcome = dict.fromkeys(("deadline", "remind_at", "escalate_at", "expires_at")) | {
        "status": status,
        "via": answer.via if answer else None,
        "answers": checkpoint.answers_with(answer) if answer else checkpoint.answers,
        "decided_at": tx.now,
    }
    closing = Write(_CLOSE, ConflictError("That has just been decided."))
    tx.db.write(closing, {"checkpoint": checkpoint.id, **outcome}, id(checkpoint))
    for name, value in outcome.items():
        set_committed_value(checkpoint, name, value)
    traits = checkpoint.ask.traits
    if answer or traits.listed or traits.lapses:
        log.add_answer(tx, topic, checkpoint, answer)
    if traits.lapses and not checkpoint.delivered_at:
        posts.drop_unsent(tx, checkpoint)
    posts.revise(tx, checkpoint)
    if checkpoint.via == "timer" and checkpoint.level == "recommended" and checkpoint.default:
        posts.say(tx, topic, _went_ahead(checkpoint))
    if traits.listed:
        _queue_webhooks(tx, checkpoint)


def _went_ahead(checkpoint: Checkpoint) -> Card:
    assert checkpoint.default
    people = (*checkpoint.approvers, checkpoint.asker)
    mentions = joined({person.id: ping(person) for person in people if person}.values(), " ")
    who = "Too few" if checkpoint.approvals else "Nobody"
    said = f"⏱️ {who} answered “{checkpoint.ask.card.title}” in time, so it took the default: "
    return note(said, bold(checkpoint.default.label), ". " if mentions else ".", *mentions)


def _queue_webhooks(tx: Tx, checkpoint: Checkpoint) -> None:
    for index, hook in enumerate(tx.policy.webhooks):
        listed = (channels.is_written_as(tx, checkpoint.channel, one) for one in hook.channels)
        if not hook.channels or any(listed):
            event = {
                "type": f"checkpoint.{checkpoint.status}",
                "timestamp": tx.now.isoformat(),
                "data": views.view_of(tx, checkpoint).model_dump(mode="json"),
            }
            payload = {"url": str(hook.url), "id": f"msg_{checkpoint.id}_{index}", "event": event}
            job_queue.add(tx, job_queue.WEBHOOK, payload, checkpoint.channel)
