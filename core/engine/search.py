"""Finding decisions, within a channel's walls."""

import re

from core.engine import log
from core.engine.transaction import Tx
from core.model.entries import Entry
from core.store.tables import LogEntry

SEARCHED = 500
e = LogEntry.columns()


def in_channel(tx: Tx, channel: str, words: str, most: int) -> list[Entry]:
    """Give the latest decisions that have all of these words."""
    wanted = _words(words)
    return [entry for entry in _latest(tx, channel) if wanted <= _words_of(entry)][:most]


def related(tx: Tx, channel: str, words: str, most: int) -> list[Entry]:
    """Give the decisions that share most with a text."""
    wanted = {word for word in _words(words) if len(word) > 3}
    shared = [(len(wanted & _words_of(entry)), entry) for entry in _latest(tx, channel)]
    return [entry for count, entry in sorted(shared, key=lambda one: -one[0]) if count > 1][:most]


def _latest(tx: Tx, channel: str) -> list[Entry]:
    rows = tx.all(LogEntry, e.channel == channel, e.listed, order=e.seq.desc(), limit=SEARCHED)
    return [log.entry_of(row) for row in rows]


def _words_of(entry: Entry) -> set[str]:
    return _words(f"{entry.title} {entry.choice or ''} {entry.reason or ''}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
