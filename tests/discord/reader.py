"""What Discord's own app would show: its markdown rules, tried in order at each character."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

RULES = re.compile(
    r"""
      ```(?:[a-z0-9_+.\#-]+\n)?\n?(?P<block>[\s\S]+?)\n?```
    | \\(?P<escaped>[^0-9A-Za-z\s])
    | ``[ ](?P<wide_code>[\s\S]*?[^`])[ ]``(?!`)
    | `(?P<code>[^`]+)`
    | <(?P<url>[^: >]+:/[^ >]+)>
    | (?P<bare_url>https?://[^\s<]+)
    | \[(?P<link>[^\]]*)\]\(<?[^\s)]+\)
    | <@[!&]?(?P<mention>\d+)>
    | <t:(?P<time>-?\d+)(?::\w)?>
    | (?P<tag><[\#:/a][^\s>]*\d>|@everyone|@here|:[\w+-]+:)
    | \*\*(?P<bold>(?:\\[\s\S]|[^\\])+?)\*\*(?!\*)
    | \*(?P<italic>(?:\\[\s\S]|[^\\])+?)\*
    | ^(?P<small>-\#[ ])
    | ^(?P<opener>[ ]*(?:\#{1,3}|>|>>>|[-*]|\d+\.)[ ])
    | (?P<mark>__?|~~|\|\|)
    """,
    re.VERBOSE | re.MULTILINE,
)


@dataclass
class Reader:
    """Shows markdown, and keeps the name of each rule that formatted something."""

    names: dict[int, str] = field(default_factory=dict)
    # What stands before a mentioned name.
    at: str = "@"
    formats: list[str] = field(default_factory=list)

    def show(self, markdown):
        return re.sub("[\u200b\u200c]", "", RULES.sub(self._apply, markdown))

    def message(self, content, embeds):
        """Show a message's content and its embeds, given as JSON."""
        parts = [self.show(content or "")]
        for embed in embeds:
            parts.append(embed.get("author", {}).get("name", ""))
            parts += [self.show(embed.get(key) or "") for key in ("title", "description")]
            parts.append(embed.get("footer", {}).get("text", ""))
        return "\n".join(filter(None, parts))

    def _apply(self, found):
        rule, text = found.lastgroup, found[found.lastgroup]
        if rule not in ("escaped", "url"):
            self.formats.append(rule)
        if rule in ("bold", "italic"):
            return self.show(text)
        if rule == "mention":
            return self.at + self.names.get(int(text), "unknown-user")
        if rule == "time":
            return f"{datetime.fromtimestamp(int(text), UTC):%d %b %H:%M} UTC"
        return "" if rule in ("small", "opener", "mark") else text
