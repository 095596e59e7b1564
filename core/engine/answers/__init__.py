"""What an answer does to a checkpoint, once its author is known to be allowed to give it."""

from datetime import timedelta

from core.engine import checkpoints, runs
from core.engine.answers import authority, editing, handing_over
from core.engine.conversation import topics
from core.engine.delivery import posts
from core.engine.transaction import Tx
from core.model.cards import Reply, note
from core.model.checkpoints import EDIT, HAND_OVER, PASSING, REASON, Answer, Attempt, Option
from core.model.steps import Answered, Contributed
from core.store.tables import Checkpoint, Run, Topic

# Someone who has begun to answer, as by opening the Reject form, gets this long to finish.
TIME_TO_FINISH = timedelta(minutes=5)


def record(tx: Tx, topic: Topic, checkpoint: Checkpoint, option: Option, attempt: Attempt) -> Reply:
    person, ask = attempt.by, checkpoint.ask
    topics.drop_unread(tx, topic)
    if option.key == HAND_OVER:
        handing_over.apply(tx, topic, checkpoint, attempt)
        return tx.reply
    if not option.closes:
        contribution = Contributed(option.key, person, attempt.values, attempt.stamp)
        runs.resume(tx, tx.db.get_one(Run, checkpoint.run_id), contribution, topic)
        return tx.reply

    if option.key == EDIT:
        editing.apply(tx, topic, checkpoint, option, attempt)
        # It counts as Approve, so that it adds up with the others of a quorum.
        option, attempt = ask.options[0], attempt.but(words=option.label)
    earlier = checkpoint.answers
    if any(one.by and one.by.id == person.id and one.option == option.key for one in earlier):
        is_deferral = option.status == "deferred"
        done = "deferred this" if is_deferral else "answered. It needs someone else too"
        return Reply(note=note(f"You have already {done}."))
    answer = Answer(
        option=option.key,
        via=attempt.via,
        at=attempt.at,
        by=person,
        words=attempt.words,
        reason=attempt.values.get(REASON, "").strip(),
        groups=authority.groups_of(tx, checkpoint, person) if ask.needs_each else (),
    )
    agreeing = [one for one in (*earlier, answer) if one.option == option.key]
    if option.status == "deferred":
        checkpoint.status, checkpoint.via, checkpoint.remind_at = "deferred", attempt.via, None
        checkpoint.stop_timer()
        checkpoints.note_answer(tx, topic, checkpoint, answer)
    elif option.status in PASSING and (len(agreeing) < ask.quorum or ask.still_needs(agreeing)):
        checkpoint.status, checkpoint.via = "open", None
        checkpoints.note_answer(tx, topic, checkpoint, answer)
    else:
        _decide(tx, topic, checkpoint, option, answer, attempt.values)
    return tx.reply


def stop(tx: Tx, topic: Topic, checkpoint: Checkpoint, attempt: Attempt) -> Reply:
    run = tx.db.get_one(Run, checkpoint.run_id)
    runs.stop(tx, topic, run, attempt.by, "cancelled", attempt.words)
    return tx.reply


def allow_time(tx: Tx, checkpoint: Checkpoint, attempt: Attempt) -> None:
    until = attempt.at + TIME_TO_FINISH
    traits, option = checkpoint.ask.traits, checkpoint.ask.option(attempt.option)
    is_objecting = traits.assumes_consent and option and option.status == "rejected"
    # A vote's deadline is for everyone, and an offer that lapses decides nothing.
    if (traits.has_level or is_objecting) and checkpoint.deadline and checkpoint.deadline < until:
        checkpoint.deadline = until
        posts.revise(tx, checkpoint)


def take_default(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    option = checkpoint.default
    assert option
    _decide(tx, topic, checkpoint, option, Answer(option=option.key, via="timer", at=tx.now), {})


def _decide(
    tx: Tx,
    topic: Topic,
    checkpoint: Checkpoint,
    option: Option,
    answer: Answer,
    values: dict[str, str],
) -> None:
    lapsed = checkpoint.ask.traits.lapses and answer.by is None
    checkpoints.close(tx, topic, checkpoint, "lapsed" if lapsed else option.status, answer)
    answered = Answered(checkpoint.id, answer, values)
    runs.resume(tx, tx.db.get_one(Run, checkpoint.run_id), answered, topic)
