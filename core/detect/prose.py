"""What a person said in their own words: a message without its code, quotes and links."""

import re

# These stand for what was taken out, so that the words on either side do not join into a phrase.
CODE = "\N{SYMBOL FOR SUBSTITUTE}"
GAP = "\N{OBJECT REPLACEMENT CHARACTER}"

_CODE = re.compile(r"```.*?(?:```|\Z)|``[^\n]+?``|`[^`\n]+`", re.DOTALL)
# Both Slack and Discord quote the whole rest of a message after ">>>".
_QUOTED = re.compile(r"^[ \t]*(?:>>>(?s:.*)|>.*)", re.MULTILINE)
_URL = re.compile(r"\b(?:https?://|ftp://|www\.)[^\s|>]+", re.IGNORECASE)
_SPACES = re.compile(r"[^\S\n]+")
_APOSTROPHES = re.compile("[’‘ʼ´]")


def prose(text: str) -> str:
    """Give the prose of a message, in its own case and lines, with single spaces."""
    text = _URL.sub(GAP, _QUOTED.sub(GAP, _CODE.sub(CODE, text)))
    return _APOSTROPHES.sub("'", _SPACES.sub(" ", text))


def any_of(words: str) -> str:
    """Make a pattern from alternatives that white space separates; `_` stands for a space."""
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"
