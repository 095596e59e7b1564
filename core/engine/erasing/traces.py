"""The signs by which a stored card or outcome is known to show a person's words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass
class Traces:
    person: str
    # Topics: with their messages; with their entries in the log; with a session that they were in.
    spoken_in: set[int]
    logged_in: set[int] = field(default_factory=set)
    sessions: set[int] = field(default_factory=set)
    # Their display names.
    labels: set[str] = field(default_factory=set)
    # The links and titles of the decisions that had their words, as a listing shows them.
    cited: set[str] = field(default_factory=set)
    # The titles of their tracks and tasks.
    quoted: set[str] = field(default_factory=set)

    def names(self, stored: str) -> bool:
        return _has_word(stored, [self.person])

    def shown_in(self, value: object, *, by_label: bool = False) -> bool:
        """`by_label` counts their display name too, which is how a session's card credits them."""
        strings = list(_strings(value))
        words = [self.person, *self.quoted, *(self.labels if by_label else ())]
        return not self.cited.isdisjoint(strings) or _has_word("\n".join(strings), words)


def _has_word(text: str, words: Iterable[str]) -> bool:
    return any(
        word in text and re.search(rf"(?<!\w){re.escape(word)}(?![\w-]|\.\w)", text)
        for word in words
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
