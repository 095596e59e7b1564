"""The table of chat commands: finding one in a message, and carrying it out."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

from core.detect.answers import answer_in
from core.detect.questions import is_question
from core.detect.rethinking import doubts_the_design
from core.engine import changes
from core.engine.conversation import channels, messages, topics
from core.engine.transaction import Tx
from core.features import offers
from core.flows import registry
from core.inbound import amending, handlers, phrasing, replies, starting
from core.inbound.phrasing import Typed
from core.model.cards import Card, Field, Reply, Text, bold, code, cut, joined
from core.model.errors import RefusedError
from core.model.events import Command
from core.store.tables import Topic


class ChatCommand(NamedTuple):
    # For `help`: what it does and, after a colon, how to write it.
    about: str
    handle: handlers.Handler
    # If not, "stop the deploy" or "watch out" is talk and not an order.
    takes_words: bool = True


_SESSION_BUTTONS = {
    "Advanced": "asks harder questions",
    "Party": "brings in three other viewpoints",
    "Verify": "checks what is written",
    "Discover": "looks for what is missing",
}


def _help(tx: Tx, topic: Topic, event: Command, _: str) -> Reply:
    examples = code("ask optional 2h Ship it? @someone"), code("decide Layout: tabs | one page")
    notes = (joined(examples, " · "),)
    buttons = joined([(bold(name), f" {does}") for name, does in _SESSION_BUTTONS.items()], "\n")
    card = Card(
        title="Mention me, then a command",
        body=_lines(COMMANDS),
        fields=(Field(name="In a design session", text=buttons),),
        notes=notes,
    )
    return handlers.respond(tx, topic, event, card)


# Talk starts with this word too, so it is read only where any other question would be.
WHY = "why"
STARTERS = {command.name: command for command in registry.COMMANDS}
COMMANDS = {
    name: ChatCommand(one.about, partial(starting.by_command, one), one.takes_words)
    for name, one in STARTERS.items()
} | {
    WHY: ChatCommand("Ask the log, in your own words: why don’t we use Redis?", handlers.why),
    "log": ChatCommand("Find past decisions: log [WORDS], log edit 12, log undo 12", handlers.log),
    "pending": ChatCommand("What waits for you", handlers.waiting, False),
    "status": ChatCommand("What is running here", handlers.status),
    "stop": ChatCommand(
        "Cancel what is running here, and keep what was written", handlers.stop, False
    ),
    "mute": ChatCommand("No more offers or hints here", partial(handlers.mute, True), False),
    "unmute": ChatCommand("Allow them again", partial(handlers.mute, False), False),
    "watch": ChatCommand(
        "Follow this channel's conversation", partial(handlers.watch, True), False
    ),
    "unwatch": ChatCommand("Stop following it", partial(handlers.watch, False), False),
    "help": ChatCommand("List the commands", _help),
}
ALIASES = {alias: one.name for one in STARTERS.values() for alias in one.aliases} | {"": "help"}
_UNADDRESSED = re.compile(r"ds(\s+speed)?|/conductor-design(\s.*)?", re.IGNORECASE | re.DOTALL)
# The other names are everyday verbs: "can you ask Ben?" opens no checkpoint.
_UNMISTAKABLE = ("recap", "decided", "propose")
_OF_THE_PAST = re.compile(
    r"(?:what|why) we (?:decided|chose|agreed|picked) (?!(?:\w+ )?(?:here|this|so far|above)\b)\w",
    re.IGNORECASE,
)
# "decided on a vendor yet?" asks. With a reason, the question mark belongs to that.
_ASKS_IF_DECIDED = re.compile(
    r"(?:(?!\b(?:because|since)\b|\s[-–—])[^,?—]){1,300}\?+", re.IGNORECASE
)
# "design is wrong" is a remark, and "design issues" a subject.
_OF_THE_DESIGN = re.compile(
    r"(?:(?:still|just|really) )?(?:(?:is|was|has|does|did|should|could|would)(?:n['’]?t)?"
    r"|won['’]?t|will|can['’]?t|cannot|seems|feels|looks|needs|sucks|makes)\b(?! it\b)",
    re.IGNORECASE,
)
_SEE_HELP = (code("help"), " lists every command.")
_WITH_A_REASON = re.compile(r"stop(?:[:,.!]+| +[-–—])\s+(.+)", re.IGNORECASE | re.DOTALL)


def command_in(text: str, *, addressed: bool) -> Typed | None:
    """Find the command in a message. Few count without a mention of the bot."""
    text = text.strip()
    if not addressed and not _UNADDRESSED.fullmatch(text):
        return None
    request = phrasing.request_in(text)
    first, words = _split(request.text)
    if first == WHY or not (command := COMMANDS.get(name := ALIASES.get(first, first))):
        return None
    if name == "decided" and _ASKS_IF_DECIDED.fullmatch(words):
        return None
    if first == "design" and _OF_THE_DESIGN.match(words):
        return None
    if name == "recap" and _OF_THE_PAST.match(words):
        return Typed(WHY, words)
    is_bare = phrasing.is_courtesy(words)
    if request.is_indirect and not (first and (is_bare or name in _UNMISTAKABLE or "|" in words)):
        return None
    if is_bare and (request.is_indirect or not command.takes_words or name == "decided"):
        return Typed(name, "")
    if command.takes_words:
        return Typed(name, words)
    return Typed(name, reason[1]) if (reason := _WITH_A_REASON.fullmatch(request.text)) else None


def nearest_command(text: str) -> str | None:
    first, _ = _split(text)
    names = [*COMMANDS, *filter(None, ALIASES)]
    # In a short word, two swapped letters look like a large difference.
    swapped = [name for name in names if sorted(name) == sorted(first[:40])]
    return next(iter(swapped or get_close_matches(first[:40], names, n=1, cutoff=0.75)), None)


def receive_slash(tx: Tx, event: Command) -> Reply:
    channels.refresh(tx, event.channel)
    topic = topics.at(tx, event.channel, event.thread)
    messages.read_history(tx, topic, before="")
    chosen = Typed(event.name, event.text) if event.name in COMMANDS else None
    reply = carry_out(tx, topic, event, chosen or command_in(event.text, addressed=True))
    # Its card would wait for an invitation, and then come beside that of the second try.
    if event.cannot_post and (changes.OUTBOX in tx.changes or not (reply.note or reply.page)):
        raise RefusedError(event.cannot_post)
    return reply


def carry_out(tx: Tx, topic: Topic, event: Command, typed: Typed | None) -> Reply:
    if typed:
        # Looking something up does not end an argument, so a recap outlasts it.
        moves_on = typed.name in (*STARTERS, "stop", "mute", "unwatch")
        offers.withdraw(tx, topic, recaps_too=moves_on)
        if moves_on or topic.pace.muted:
            topics.drop_unread(tx, topic)
        return COMMANDS[typed.name].handle(tx, topic, event, typed.words)
    if (answer := answer_in(event.text, replies.ANY_GATE)) and not answer.hedged:
        return Reply(note=replies.POINT_TO_THE_CARD)
    if phrasing.asks_for_options(event.text):
        return carry_out(tx, topic, event, Typed("recap", ""))
    if not is_question(event.text) and doubts_the_design(event.text):
        return carry_out(tx, topic, event, Typed("checkpoint", ""))
    if phrasing.is_thanks(event.text):
        return Reply()
    first, words = _split(event.text)
    if first == "undo" and len(words.split()) < 3:
        return Reply(note=amending.HOW_TO_UNDO)
    # "aks Ship it?" is a slip, and no question for the log.
    is_slip = any(sorted(first[:40]) == sorted(name) for name in STARTERS if name != first)
    if first == WHY or (is_question(event.text) and not is_slip):
        return carry_out(tx, topic, event, Typed(WHY, event.text))
    title = f"I don’t know “{cut(' '.join(event.text.split()), 40)}”"
    card = Card(title=title, body=_lines(("recap", "decided", WHY)), notes=(_SEE_HELP,))
    if name := nearest_command(event.text):
        hint = ("Did you mean ", code(name), "? ", COMMANDS[ALIASES.get(name, name)].about)
        # A slip of one letter may as well have been meant for a command that is one letter away.
        twins = [one for one in COMMANDS if name == one[:-1] or one == name[:-1]]
        others = [("Or ", code(one), "? ", COMMANDS[one].about) for one in twins]
        body = joined([hint, *others], "\n")
        card = Card(body=body, notes=(_SEE_HELP,))
    return handlers.respond(tx, topic, event, card)


def _lines(names: Iterable[str]) -> Text:
    lines = [(code(name), f" {COMMANDS[name].about.partition(': ')[0]}") for name in names]
    return joined(lines, "\n")


def _split(text: str) -> tuple[str, str]:
    first, *rest = text.lstrip(" ,:").split(maxsplit=1) or [""]
    return first.casefold().lstrip("/").rstrip(":,.!?"), "".join(rest).strip()
