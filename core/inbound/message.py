"""A message. It is an answer, a command or a turn of the conversation, and `receive` says which."""

from collections.abc import Callable

from core.detect.questions import is_about_a_decision
from core.engine import runs
from core.engine.conversation import channels, messages, topics
from core.engine.delivery import posts, unconfirmed
from core.engine.transaction import Tx
from core.features import offers, unread_turns
from core.inbound import commands, handlers, replies
from core.inbound.phrasing import Typed
from core.model.cards import Reply, note
from core.model.errors import RefusedError
from core.model.events import Message
from core.store.tables import Topic


def receive(tx: Tx, message: Message) -> Reply:
    if message.author.is_bot:
        return _from_a_bot(tx, message)
    # Asked before the topic is found, so that a card's receipt cannot slip between the two.
    is_too_soon = unconfirmed.may_answer(tx, message)
    topic, is_reply = _place_of(tx, message)
    if topic:
        topics.look_for_runs(tx, topic)
    command = commands.command_in(message.text, addressed=message.addressed)
    answer = replies.read(tx, message, topic, command)

    # An answer, and `stop`, are stored before the platform is asked anything.
    if answer.is_clear:
        topic = topic or topics.at(tx, message.channel, message.thread)
        return _once(tx, topic, message, "answer", lambda: replies.count(tx, message, answer))
    is_urgent = bool(answer.matches or (command and command.name == "stop"))
    is_called = bool(is_urgent or command or message.addressed or is_reply or answer.closed)
    if not (is_urgent or _is_followed(tx, message, topic, is_called)):
        return unconfirmed.ask_again() if is_too_soon else Reply()

    topic = topic or topics.at(tx, message.channel, message.thread)
    if command or _speaks_to_the_bot(tx, topic, message, answer):
        return _once(
            tx, topic, message, "command", lambda: _obey(tx, topic, message, command, answer)
        )
    if not _take_turn(tx, topic, message):
        return Reply()
    return unconfirmed.ask_again() if is_too_soon else replies.advise(tx, message, answer)


def _place_of(tx: Tx, message: Message) -> tuple[Topic | None, bool]:
    """Give its topic, and whether it quotes a card. If so it belongs with that card."""
    quoted = posts.at(tx, message.channel, message.reply_to)
    if quoted and not quoted.direct:
        return topics.locked(tx, quoted.topic_id), True
    return topics.find(tx, message.channel, message.thread), bool(quoted)


def _is_followed(tx: Tx, message: Message, topic: Topic | None, is_called: bool) -> bool:
    """Outside the channels that it watches, the bot keeps only what concerns it."""
    if is_watched := channels.is_watched(tx, message.channel):
        # The settings can go by the channel's name, which may only now be learnt.
        channels.refresh(tx, message.channel)
    if is_watched and _is_watched(tx, message):
        return True
    if is_concerned := is_called or bool(topic and runs.waiting_in(tx, topic)):
        channels.refresh(tx, message.channel)
    return is_concerned


def _is_watched(tx: Tx, message: Message) -> bool:
    return not message.direct and channels.is_watched(tx, message.channel)


def _speaks_to_the_bot(tx: Tx, topic: Topic, message: Message, answer: replies.Reading) -> bool:
    """In a session or under a card, only a question does. The rest is a turn like any other."""
    if not message.addressed or _is_question(message):
        return message.addressed
    lead = runs.lead_in(tx, topic)
    return not (answer.matches or answer.closed or (lead and lead.role == "session"))


def _is_question(message: Message) -> bool:
    return message.text.rstrip().endswith("?")


def _obey(
    tx: Tx, topic: Topic, message: Message, command: Typed | None, answer: replies.Reading
) -> Reply:
    if not (command and command.name == "stop"):
        messages.read_history(tx, topic, before=message.id)
    shown = [one for one in answer.reach if not one.decided_at]
    if shown and not command and _is_question(message):
        # A hint or an offer in the channel's own talk is not what the next question is about.
        is_elsewhere = not (message.thread or message.reply_to) and shown[-1].ask.traits.lapses
        if is_elsewhere or is_about_a_decision(message.text):
            found = handlers.closest_to(tx, message, message.text)
            if found.sources:
                return handlers.answer(tx, topic, message, found)
        return replies.explain(tx, topic, shown[-1], message)
    return commands.carry_out(tx, topic, message, command)


def _take_turn(tx: Tx, topic: Topic, message: Message) -> bool:
    unread_turns.read(tx, topic)
    pace = topic.pace.but(turns=topic.pace.turns + 1)
    if turn := messages.store(tx, topic, message, "turn", pace.turns):
        offers.hear(tx, topic, turn, pace, watched=_is_watched(tx, message))
    return bool(turn)


def _from_a_bot(tx: Tx, message: Message) -> Reply:
    """A bot that the settings name can close a piece of work, and nothing more."""
    topic, is_reply = _place_of(tx, message)
    is_followed = _is_followed(tx, message, topic, message.addressed or is_reply)
    if is_followed and message.author.id in tx.settings(message.channel).boundary_bots:
        topic = topic or topics.at(tx, message.channel, message.thread)
        unread_turns.read(tx, topic)
        if turn := messages.store(tx, topic, message, "bot"):
            offers.hear(tx, topic, turn, topic.pace, watched=_is_watched(tx, message))
    return Reply()


def _once(tx: Tx, topic: Topic, message: Message, kind: str, act: Callable[[], Reply]) -> Reply:
    """Act on a first delivery. If that is refused, the message was still sent and stays stored."""
    if not messages.store(tx, topic, message, kind):
        return Reply()
    try:
        with tx.db.savepoint():
            return act()
    except RefusedError as error:
        return Reply(note=note(str(error)))
