"""Answering a checkpoint: by button, by form, by typed word or by timer, all through `settle`."""

from core.detect.answers import TypedAnswer
from core.engine import authority, checkpoints, display, records, runs
from core.engine.actions import Choose
from core.engine.transaction import Tx
from core.model.cards import LONGEST_INPUT, Card, Reply, cut, note
from core.model.checkpoints import PASSING, REASON, Answer, Option, Via
from core.model.errors import RefusedError
from core.model.events import Click, Message
from core.model.people import Person, platform_of
from core.model.steps import Answered, Contributed
from core.store.tables import Checkpoint, Run, Topic

GONE = "I don’t know that button. It may be from another installation."
# Discord's limit, which is higher than Slack's.
LONGEST_VALUE = max(LONGEST_INPUT, 4000)


def click(tx: Tx, event: Click, choose: Choose) -> Reply:
    topic, checkpoint = checkpoints.locked(tx, choose.checkpoint) or (None, None)
    if not topic or not checkpoint or platform_of(topic.channel) != platform_of(event.author.id):
        raise RefusedError(GONE)
    option = records.ask_of(checkpoint).option(choose.option)
    if checkpoint.decided_at or option is None:
        return Reply(note=_too_late(checkpoint))
    if refusal := _refusal(tx, checkpoint, option, event.author):
        return Reply(note=refusal)
    if option.form and event.values is None:
        action = str(Choose(checkpoint.id, option.key, option.stamp))
        return Reply(form=option.form.but(action=action))
    values = _checked(option, event.values or {})
    words = "\n".join(filter(None, values.values())) or option.label
    return _answer(
        tx, topic, checkpoint, option, event.author, "button", words, values, choose.stamp
    )


def typed(tx: Tx, message: Message, checkpoint: Checkpoint, answer: TypedAnswer) -> Reply:
    topic, checkpoint = checkpoints.locked(tx, checkpoint.id) or (None, checkpoint)
    assert topic
    option = answer.option
    if checkpoint.decided_at:
        return Reply(note=_too_late(checkpoint))
    if refusal := _refusal(tx, checkpoint, option, message.author):
        return Reply(note=refusal)
    inputs = option.form.inputs if option.form else ()
    needs_form = len(inputs) > 1 or (
        inputs and not answer.text and (inputs[0].required or not option.closes)
    )
    if needs_form:
        return Reply(
            note=Card(body=("That one has a form.",), buttons=(display.button(checkpoint, option),))
        )
    values = {inputs[0].key if inputs else REASON: answer.text} if answer.text else {}
    return _answer(
        tx, topic, checkpoint, option, message.author, "reply", message.text, values, option.stamp
    )


def take_default(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    option = records.ask_of(checkpoint).option(checkpoint.default_option or "")
    assert option
    answers = [*records.answers_of(checkpoint), Answer(option=option.key, via="timer", at=tx.now)]
    settle(tx, topic, checkpoint, option, answers, {})


def settle(
    tx: Tx,
    topic: Topic,
    checkpoint: Checkpoint,
    option: Option,
    answers: list[Answer],
    values: dict[str, str],
) -> None:
    lapsed = checkpoint.kind == "prompt" and answers[-1].by is None
    checkpoints.close(tx, topic, checkpoint, "lapsed" if lapsed else option.status, answers)
    answered = Answered(checkpoint.id, answers[-1], values)
    runs.resume(tx, tx.one(Run, checkpoint.run_id), answered, topic)


def _answer(
    tx: Tx,
    topic: Topic,
    checkpoint: Checkpoint,
    option: Option,
    person: Person,
    via: Via,
    words: str,
    values: dict[str, str],
    stamp: int,
) -> Reply:
    if not option.closes:
        contribution = Contributed(option.key, person, values, stamp)
        runs.resume(tx, tx.one(Run, checkpoint.run_id), contribution, topic)
        return tx.reply

    earlier = records.answers_of(checkpoint)
    if any(one.by and one.by.id == person.id and one.option == option.key for one in earlier):
        done = (
            "deferred this"
            if option.status == "deferred"
            else "answered. It needs someone else too"
        )
        return Reply(note=note(f"You have already {done}."))
    reason = values.get(REASON, "").strip()
    answer = Answer(option=option.key, via=via, at=tx.now, by=person, words=words, reason=reason)
    # A person's new answer takes the place of their old one.
    answers = [*(one for one in earlier if one.by and one.by.id != person.id), answer]
    agreeing = sum(one.option == option.key for one in answers)
    if option.status == "deferred":
        stopped = dict.fromkeys(("timeout", "default_option", "deadline", "remind_at"))
        checkpoints.note_answer(
            tx, topic, checkpoint, answers, status="deferred", via=via, **stopped
        )
    elif option.status in PASSING and agreeing < records.ask_of(checkpoint).quorum:
        checkpoints.note_answer(tx, topic, checkpoint, answers, status="open", via=None)
    else:
        settle(tx, topic, checkpoint, option, answers, values)
    return tx.reply


def _checked(option: Option, values: dict[str, str]) -> dict[str, str]:
    inputs = option.form.inputs if option.form else ()
    for one in inputs:
        if one.required and not values.get(one.key, "").strip():
            raise RefusedError(f"“{one.label}” cannot be empty.")
        if len(values.get(one.key, "")) > LONGEST_VALUE:
            raise RefusedError(f"“{one.label}” can have {LONGEST_VALUE:,} characters at most.")
    return {one.key: values[one.key] for one in inputs if one.key in values}


def _refusal(tx: Tx, checkpoint: Checkpoint, option: Option, person: Person) -> Card | None:
    if authority.may_choose(tx, checkpoint, option, person):
        return None
    ask = records.ask_of(checkpoint)
    if person.id == checkpoint.owner and not ask.self_approval and option.status in PASSING:
        return note("You asked for this, so someone else has to approve it.")
    who = display.who_may(checkpoint, ask, option.audience or ask.audience)
    return note(
        f"You can’t answer this one, so “{cut(option.label, 40)}” did nothing. Who may: ", *who, "."
    )


def _too_late(checkpoint: Checkpoint) -> Card:
    if not checkpoint.decided_at:
        return note("That button is no longer on the card.")
    if checkpoint.status == "withdrawn":
        return note("That card is closed: the conversation has moved on.")
    return note("That is already closed: ", *display.outcome(checkpoint))
