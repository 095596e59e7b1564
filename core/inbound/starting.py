"""Starting a flow, from its command or from that command's form."""

from core.engine import lookups, runs
from core.engine.checkpoints import approvers
from core.engine.conversation import topics
from core.engine.delivery import posts
from core.engine.delivery.actions import CommandForm
from core.engine.transaction import Tx
from core.features import decisions
from core.model.cards import Button, Card, Form, Reply, note
from core.model.errors import RefusedError
from core.model.events import Click, Command, Message
from core.model.people import Person
from core.model.steps import FlowCommand, Invocation
from core.store.tables import Run, Topic

LARGEST_FILE = 1_000_000
MOST_FILES = 20


def by_command(command: FlowCommand, tx: Tx, topic: Topic, event: Command, words: str) -> Reply:
    lead = runs.lead_in(tx, topic)
    if lead and command.resumes:
        return _show_current(tx, topic, lead)
    if bot := next((one for one in event.picked if one.is_bot), None):
        raise RefusedError(f"{bot.label} is a bot, and only people decide.")
    if command.form and not words and event.values is None:
        # A slash command has only a moment to open its form, and is checked when that is sent.
        if command.for_deciders and isinstance(event, Message):
            decisions.check_may_decide(tx, topic.channel, event.author)
        form = _form(tx, topic, command)
        # Platforms open a form only in answer to a tap or a slash command.
        button = Button(action=form.action, label=form.title, style="primary")
        offer = Card(body=("Tap to fill in the form.",), buttons=(button,))
        return Reply(note=offer) if isinstance(event, Message) else Reply(form=form)
    files = _files(tx, event) if command.takes_files else ()
    said = {
        "words": words,
        "mentions": event.mentions,
        "values": event.values,
        "picked": event.picked,
        "files": files,
        "in_session": bool(lead and lead.role == "session"),
    }
    invocation = Invocation(name=command.name, author=event.author).but(**said)
    state = command.start(invocation, tx.engine.context(tx, topic, event.author))
    if lead and state.role != "aside":
        raise RefusedError("A session is running here. Finish it, say stop, or use another thread.")
    if state.role == "prompt":
        topic.pace = topic.pace.but(prompted_at=topic.pace.turns)
    if state.role == "session" and topic.thread == "":
        root = event.id if isinstance(event, Message) else None
        topic = topics.branch_off(tx, topic, root, seeded=not words)
    runs.start(tx, topic, state, event.author)
    return tx.reply


def by_form(tx: Tx, topic: Topic, command: FlowCommand, click: Click) -> Reply:
    form = _form(tx, topic, command)
    if click.values is None:
        return Reply(form=form)
    values, mentions = dict(click.values), list[Person]()
    for key in (one.key for one in form.inputs if one.names_people):
        values[key], people = approvers.as_mentions(tx, topic.channel, values.get(key, ""))
        mentions += people
    sent = Invocation(
        name=command.name, author=click.author, values=values, mentions=tuple(mentions)
    )
    topics.drop_unread(tx, topic)
    runs.start(
        tx, topic, command.start(sent, tx.engine.context(tx, topic, click.author)), click.author
    )
    return tx.reply


def _form(tx: Tx, topic: Topic, command: FlowCommand) -> Form:
    assert command.form
    form = command.form(tx.engine.context(tx, topic, None))
    return form.but(action=str(CommandForm(command.name, topic.id)))


def _files(tx: Tx, event: Command) -> tuple[tuple[str, bytes], ...]:
    if len(event.attachments) > MOST_FILES:
        raise RefusedError(f"I can take {MOST_FILES} files at a time.")
    for file in event.attachments:
        if max(file.size, len(file.content or b"")) > LARGEST_FILE:
            raise RefusedError(f"{file.name} is over the limit of 1 MB for a document.")
    return tuple(lookups.files(tx, event.channel, event.attachments))


def _show_current(tx: Tx, topic: Topic, lead: Run) -> Reply:
    if not (checkpoint := runs.open_checkpoint(tx, lead)):
        return Reply(note=note("I am still working. The next card will appear here."))
    posts.show_again(tx, topic, checkpoint)
    return Reply()
