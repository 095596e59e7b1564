"""Deciding which checkpoint, if any, a typed message answers."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import bindparam
from sqlmodel import col, select

from core.detect.answers import TypedAnswer, answer_in, dissent_in, says_stop
from core.engine import checkpoints, runs
from core.engine.answers import attempts
from core.engine.conversation import messages, topics
from core.engine.delivery import display, posts
from core.engine.transaction import Tx
from core.flows import agent, gate
from core.flows.question import Question
from core.inbound.phrasing import Typed
from core.model import kinds
from core.model.cards import Card, Reply, Text, bold, cut, joined, note, ping
from core.model.checkpoints import DISAGREE, PASSING
from core.model.events import Message
from core.model.jobs import MODEL_JOB
from core.model.requests import GateRequest
from core.store.tables import Checkpoint, Post, Run, StoredMessage, Topic

Match = tuple[Checkpoint, TypedAnswer]
RECENT = timedelta(minutes=15)
# To know an answer that was typed away from its card, as below a direct message's copy.
ANY_GATE = gate.asking(GateRequest(title="Any"), ())
POINT_TO_THE_CARD = note("That decided nothing. Tap a card’s button, or reply to the card.")
ASK_FOR_A_TAP = note("I kept that as a comment, and it decided nothing. To answer, tap the button.")
# The checkpoints of which someone who answers too late is told so.
CAN_BE_LATE = col(Checkpoint.kind).not_in([*kinds.having("lapses"), *kinds.having("lasts")])
_LATEST = (
    select(Checkpoint)
    .join(Run, col(Run.checkpoint_id) == Checkpoint.id)
    .where(Run.topic_id == bindparam("topic"), CAN_BE_LATE)
    .order_by(col(Run.id).desc())
    .limit(1)
)
_LASTING = (
    select(Checkpoint)
    .join(Run, col(Run.checkpoint_id) == Checkpoint.id)
    .where(Run.topic_id == bindparam("topic"), col(Checkpoint.kind).in_(kinds.having("lasts")))
    .order_by(col(Run.id).desc())
)


class Reading(NamedTuple):
    """What a message is, taken as an answer."""

    # The checkpoints whose card it is under, and those that it answers.
    reach: Sequence[Checkpoint]
    matches: list[Match]
    is_clear: bool
    # The thread's latest checkpoint, if the message would have answered it.
    closed: Checkpoint | None


def read(tx: Tx, message: Message, topic: Topic | None, command: Typed | None) -> Reading:
    reach, is_command = _within_reach(tx, message, topic), bool(command)
    meant = [one for one in reach if not (command and _overrules(command, one))]
    found = _matches(message.text, meant)
    found = found or _dissent(tx, message, topic)
    is_unclear = not is_command and all(typed.hedged for _, typed in found)
    if is_unclear and topic and says_stop(message.text) and (root := agent_in(tx, topic)):
        found = [(root, TypedAnswer(agent.STOP))]
    closed = None if found or is_command else _answered_late(tx, message, topic)
    return Reading(reach, found, bool(found) and not any(one.hedged for _, one in found), closed)


def count(tx: Tx, message: Message, reading: Reading) -> Reply:
    checkpoint, typed = reading.matches[0]
    is_strict = checkpoint.ask.traits.strict_answers
    rivals = [one for one in reading.reach if is_strict and one.kind == checkpoint.kind]
    if len(reading.matches) > 1 or len(rivals) > 1:
        return _wait_for_a_tap(tx, message, reading.matches, _which(reading.matches))
    if is_strict and _predates_card(tx, message, checkpoint):
        return Reply(
            note=note("That was sent before the card came. Tap its button if you mean it.")
        )
    return attempts.typed(tx, message, checkpoint, typed)


def advise(tx: Tx, message: Message, reading: Reading) -> Reply:
    """Tell someone whose turn looks like an answer why it did not count."""
    if any(not one.decided_at for one, _ in reading.matches):
        return _wait_for_a_tap(tx, message, reading.matches, ASK_FOR_A_TAP)
    late = (one for one, typed in reading.matches if not typed.near)
    if closed := reading.closed or next(late, None):
        return Reply(note=attempts.too_late(closed))
    typed = None if message.thread else answer_in(message.text, ANY_GATE)
    is_astray = typed and not typed.hedged and waits_in(tx, message.channel)
    return Reply(note=POINT_TO_THE_CARD) if is_astray else tx.reply


def notice_edit(tx: Tx, row: StoredMessage) -> None:
    """An edit answers nothing. Whoever mends a slip in "reject" must hear so before the timer."""
    topic, author = topics.locked(tx, row.topic_id), messages.as_turn(row).author
    timed = [one for one in checkpoints.open_in(tx, topic) if one.deadline and row.kind == "turn"]
    for checkpoint, typed in _matches(row.text, timed):
        if checkpoint.ask.traits.strict_answers and typed.option.status not in PASSING:
            attempts.unclear(tx, author, checkpoint, typed)
            posts.say(tx, topic, note(ping(author), ": an edit does not count. Tap the button."))


def latest_in(tx: Tx, topic: Topic | None) -> Checkpoint | None:
    if topic and topic.thread and topics.may_have_runs(tx, topic):
        return tx.db.scalar(_LATEST, {"topic": topic.id})
    return None


def agent_in(tx: Tx, topic: Topic) -> Checkpoint | None:
    """Give the card of the agent's session whose thread this is, unless it has been stopped."""
    lasting = tx.db.exec(_LASTING, params={"topic": topic.id}).all()
    sessions = (one for one in lasting if one.kind == kinds.SESSION.name)
    return next((one for one in sessions if one.ask.option(agent.STOP.key)), None)


def waits_in(tx: Tx, channel: str) -> bool:
    """Tell whether the latest gate in a channel is open."""
    gates = select(Checkpoint).filter_by(channel=channel, kind=ANY_GATE.kind)
    latest = tx.db.scalar(gates.order_by(col(Checkpoint.created_at).desc()).limit(1))
    return bool(latest and latest.delivered_at and not latest.decided_at)


def explain(tx: Tx, topic: Topic, checkpoint: Checkpoint, asked: Message) -> Reply:
    """Have the model answer, or else say what each button does, and show the card again."""
    ask, tx.authors = checkpoint.ask, checkpoint.authors
    lines: list[Text] = [(bold(one.label), one.about and f": {one.about}") for one in ask.options]
    buttons = Card(body=joined(lines, "\n"), notes=(("Tap one, or type its name.",),))
    if MODEL_JOB in tx.engine.job_kinds:
        runs.start(
            tx, topic, Question(question=asked.text, shown=ask, fallback=buttons), asked.author
        )
    else:
        posts.say(tx, topic, buttons)
    posts.show_again(tx, topic, checkpoint)
    return Reply()


def _within_reach(tx: Tx, message: Message, topic: Topic | None) -> Sequence[Checkpoint]:
    quoted = posts.at(tx, message.channel, message.reply_to)
    if quoted and quoted.checkpoint_id:
        checkpoint = tx.db.get_one(Checkpoint, quoted.checkpoint_id)
        # The labels of a lasting card are everyday words, and only a tap means them.
        if not checkpoint.ask.traits.lasts:
            return [checkpoint]
    reach = checkpoints.open_in(tx, topic) if topic else []
    # A direct copy, or a prompt outside any thread, has a thread that is not its topic.
    root = posts.at(tx, message.channel, message.thread) if not reach else None
    if root and root.checkpoint_id and not (topic and root.topic_id == topic.id):
        checkpoint = tx.db.get_one(Checkpoint, root.checkpoint_id)
        return [checkpoint] if root.direct or not checkpoint.decided_at else []
    # Nobody can mean a card that they have not been shown.
    return [checkpoint for checkpoint in reach if checkpoint.delivered_at]


def _overrules(command: Typed, checkpoint: Checkpoint) -> bool:
    """At a menu "verify" means its button, but an option that someone named hides no command."""
    traits = checkpoint.ask.traits
    return command.name == "stop" or traits.strict_answers or (traits.polls and not command.words)


def _matches(text: str, reach: Sequence[Checkpoint]) -> list[Match]:
    found = [(one, typed) for one in reach if (typed := answer_in(text, one.ask))]
    if all(typed.hedged for _, typed in found):
        return found
    found = [(one, typed) for one, typed in found if not typed.near]
    # A "no" that answers one card is not held up because it could be an objection to a poll.
    return [(one, typed) for one, typed in found if not (typed.hedged and one.ask.traits.polls)]


def _dissent(tx: Tx, message: Message, topic: Topic | None) -> list[Match]:
    """It is meant for the card that it quotes, or else for the thread's latest decision."""
    if not (topic and (why := dissent_in(message.text, addressed=message.addressed))):
        return []
    quoted = posts.at(tx, message.channel, message.reply_to)
    for checkpoint in tx.db.exec(_LASTING, params={"topic": topic.id}).all():
        option = checkpoint.ask.option(DISAGREE)
        if option and (not quoted or quoted.checkpoint_id == checkpoint.id):
            return [(checkpoint, TypedAnswer(option, why))]
    return []


def _answered_late(tx: Tx, message: Message, topic: Topic | None) -> Checkpoint | None:
    latest = latest_in(tx, topic)
    if not (latest and latest.decided_at and (typed := answer_in(message.text, latest.ask))):
        return None
    if typed.near:
        return None
    # Later on, the name of an option is just talk. "Reject" never is.
    is_plain_answer = not typed.hedged and typed.option.status != "answered"
    return latest if is_plain_answer or tx.now - latest.decided_at < RECENT else None


def _wait_for_a_tap(tx: Tx, message: Message, found: list[Match], request: Card) -> Reply:
    for checkpoint, typed in found:
        # Every "ok" in the thread must not put the timer off.
        if not (typed.near and typed.option.status in PASSING):
            attempts.unclear(tx, message.author, checkpoint, typed)
    return Reply(note=request)


def _which(found: list[Match]) -> Card:
    buttons = []
    for number, (checkpoint, typed) in enumerate(found[:10], 1):
        label = cut(f"{number}. {typed.option.label}: {checkpoint.ask.card.title}", 60)
        # Without a stamp it cannot approve an edit, which this note does not show.
        button = display.button(checkpoint, typed.option.but(stamp=0))
        buttons.append(button.but(label=label, key=""))
    return Card(body=("Several checkpoints are open here. Which one?",), buttons=tuple(buttons))


def _predates_card(tx: Tx, message: Message, checkpoint: Checkpoint) -> bool:
    """A message can be delivered minutes late."""
    cards = select(Post).filter_by(checkpoint_id=checkpoint.id, direct=False)
    card = tx.db.scalar(cards.order_by(col(Post.id)).limit(1))
    return bool(
        card and card.thread and messages.came_before(message.channel, message.id, card.ref or "")
    )
