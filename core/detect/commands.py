"""Reading a chat command."""

import re
from difflib import get_close_matches
from typing import NamedTuple

COMMANDS = {
    "ds": "Start a design session: ds [speed] [subject]",
    "ask": "Open a checkpoint: ask [required|recommended|optional] [2h] QUESTION [@approvers]",
    "decide": "Open a vote: decide QUESTION: a | b | c",
    "checkpoint": "Pause and look again at what was just written",
    "verify": "Check attached files or this thread: verify [TASK or METHODS]",
    "discover": "Bring out assumptions with questions: discover [METHODS]",
    "review": "Find and fix faults in attached files or this thread",
    "cn": "Make a track from this thread's design",
    "ci": "Implement a track here: ci [TRACK]",
    "branch": "Try another design without touching the track",
    "tracks": "List the tracks",
    "log": "Find past decisions: log [WORDS]",
    "pending": "What waits for you",
    "status": "Where this thread stands",
    "stop": "Cancel what is running here, and keep what was written",
    "mute": "No more offers or hints here",
    "unmute": "Allow them again",
    "watch": "Follow this channel's conversation",
    "unwatch": "Stop following it",
    "help": "List the commands",
}
ALIASES = {"design": "ds", "conductor-design": "ds", "": "help"}
_UNADDRESSED = re.compile(r"ds(\s+speed)?|/conductor-design(\s.*)?", re.IGNORECASE | re.DOTALL)
# These take no words, so "stop the deploy" or "watch out" is talk and not an order.
_WORDLESS = {"checkpoint", "pending", "stop", "mute", "unmute", "watch", "unwatch"}
_COURTESIES = {"", "please", "now", "it", "this", "here", "this thread", "this channel"}


class Typed(NamedTuple):
    name: str
    words: str


def command_in(text: str, *, addressed: bool) -> Typed | None:
    """Find the command in a message. Few count without a mention of the bot."""
    text = text.strip()
    if not addressed and not _UNADDRESSED.fullmatch(text):
        return None
    first, words = _split(text)
    name = ALIASES.get(first, first)
    if name in _WORDLESS and words.casefold().strip(".!") not in _COURTESIES:
        return None
    return Typed(name, words) if name in COMMANDS else None


def nearest_command(text: str) -> str | None:
    first, _ = _split(text)
    names = [*COMMANDS, "design"]
    # In a short word, two swapped letters look like a large difference.
    swapped = [name for name in names if sorted(name) == sorted(first[:40])]
    matches = swapped or get_close_matches(first[:40], names, n=1)
    return matches[0] if matches else None


def _split(text: str) -> tuple[str, str]:
    first, *rest = text.lstrip(" ,:").split(maxsplit=1) or [""]
    return first.casefold().lstrip("/").rstrip(":,.!?"), "".join(rest).strip()
