"""A Markdown document's structure, by line: its headings, its prose, and what is neither."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from markdown_it.token import Token

from core.model.cards import File
from core.text import markdown
from core.text.documents import LINE_END
from core.text.secrets import find

# YAML, and Hugo's TOML and JSON.
_FRONT_MATTER_ENDS = {"---": ("---", "..."), "+++": ("+++",), "{": ("}",)}
_MARKER = re.compile(r" {0,3}<!--\s*DEEP_(VERIFY|DISCOVER)\b", re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,2000}?)(?<!`)\1(?!`)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r" {0,3}#{1,6}\s")
# Each line and each of these marks costs the parser far more than a letter does.
MOST_MARKS = 50_000
_COSTLY = "[]|*_<&!\\"


class Line(NamedTuple):
    number: int
    text: str


class Section(NamedTuple):
    line: int
    level: int
    title: str
    # Its last line, before the next heading of any level.
    end: int
    is_empty: bool


class MethodRow(NamedTuple):
    mode: str
    line: int
    text: str


@dataclass
class Outline:
    file: File
    # markdown-it's `env`, which holds the link definitions once `tokens` is read.
    references: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return LINE_END.split(self.file.text)

    @cached_property
    def secrets(self) -> list[tuple[int, str]]:
        """Give the position and value of each secret. The file need not be Markdown."""
        return [(start, self.file.text[start:end]) for start, end in find(self.file.text)]

    @cached_property
    def excess(self) -> str | None:
        """Say what there is too much of to parse the document in good time, if anything."""
        counts = {"lines": len(self.lines)}
        counts |= {f"of “{mark}”": self.file.text.count(mark) for mark in _COSTLY}
        over = (what for what, count in counts.items() if count > MOST_MARKS)
        if what := next(over, None):
            return f"over {MOST_MARKS:,} {what}"
        is_cut = self.tokens and markdown.STOPPED in self.references
        return "too many paragraphs, list items and table cells" if is_cut else None

    @cached_property
    def front_matter(self) -> list[str]:
        """Give the lines up to and including the second fence. Blank ones may precede the first."""
        start = next((at for at, line in enumerate(self.lines) if line.strip()), 0)
        if not (fences := _FRONT_MATTER_ENDS.get(self.lines[start].rstrip())):
            return []
        ends = (at for at, line in enumerate(self.lines) if at > start and line.rstrip() in fences)
        block = self.lines[: next(ends, -1) + 1]
        return block if any(re.match(r"[\w\"' .-]+[:=]", line) for line in block) else []

    @cached_property
    def tokens(self) -> list[Token]:
        skipped = len(self.front_matter)
        return markdown.blocks([""] * skipped + self.lines[skipped:], self.references)

    @cached_property
    def method_rows(self) -> list[MethodRow]:
        """List what stands under each marker, up to a blank line."""
        rows: list[MethodRow] = []
        fenced, indented = self.lines_of("fence"), self.lines_of("code_block")
        mode, in_comment = "", False
        for index, line in enumerate(self.lines):
            # An indented row under a marker is still a row.
            is_code = index in fenced or (index in indented and not mode)
            if not in_comment and (is_code or index < len(self.front_matter)):
                mode = ""
                continue
            if not in_comment and (marker := _MARKER.match(line)):
                mode = marker[1].lower()
            elif not line.strip() or _HEADING.match(line):
                mode = ""
            elif mode and not in_comment and not line.lstrip().startswith("<!--"):
                rows.append(MethodRow(mode, index + 1, line))
            if in_comment or line.lstrip().startswith("<!--"):
                opened, closed = line.rfind("<!--"), line.rfind("-->")
                in_comment = opened > closed or (in_comment and closed < 0)
        return rows

    @cached_property
    def content(self) -> File:
        """Give the file with its method rows and comments blanked, keeping every position."""
        hidden = {row.line - 1 for row in self.method_rows}
        hidden |= {
            index
            for token in self.tokens
            if token.type == "html_block"
            and token.map
            and _COMMENT.fullmatch(token.content.strip())
            for index in range(*token.map)
        }
        ends = [*LINE_END.findall(self.file.text), ""]
        kept = (" " * len(line) if at in hidden else line for at, line in enumerate(self.lines))
        return self.file.but(text="".join(map(str.__add__, kept, ends)))

    @cached_property
    def prose(self) -> list[Line]:
        """List each line of running text and each table cell, with code and comments as `…`."""
        rows = {row.line for row in self.method_rows}
        return [
            Line(number, text)
            for token in self.tokens
            if token.type == "inline" and token.map
            for number, text in enumerate(
                _without_code(token.content).split("\n"), token.map[0] + 1
            )
            if text.strip() and number not in rows
        ]

    @cached_property
    def sections(self) -> list[Section]:
        heads = [
            (opening.map, int(opening.tag[1]), title.content)
            for opening, title in pairwise(self.tokens)
            if opening.type == "heading_open" and opening.map
        ]
        shown = LINE_END.split(self.content.text)
        written = [0, *accumulate(bool(line.strip(" \t-")) for line in shown)]
        last = ([len(shown), 0], 0, "")
        return [
            Section(
                start + 1, level, title, end, written[end] == written[body] and following <= level
            )
            for ((start, body), level, title), ((end, _), following, _) in pairwise([*heads, last])
        ]

    def under(self, section: Section) -> list[Line]:
        start, end = (
            bisect_right(self.prose, number, key=lambda line: line.number)
            for number in (section.line, section.end)
        )
        return self.prose[start:end]

    def lines_of(self, kind: str) -> set[int]:
        maps = (token.map for token in self.tokens if token.type == kind)
        return {index for lines in maps if lines for index in range(*lines)}


def _without_code(text: str) -> str:
    def gap(match: re.Match[str]) -> str:
        return "…" + "\n" * match[0].count("\n")

    return _COMMENT.sub(gap, _CODE_SPAN.sub(gap, text))
