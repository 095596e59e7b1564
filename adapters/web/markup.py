"""People's Markdown as HTML, with no tags of their own, no images and only web links."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from adapters.web.parse import mention_pattern
from core.model.cards import File
from core.model.errors import RefusedError
from core.model.people import Person
from core.text.documents import decode
from core.text.outline import Outline

# Any other path, such as a README's `/docs/setup.md`, leads nowhere on this server.
_FOLLOWABLE = re.compile(r"(?i:https?://|mailto:)|/(?:c/|(?:log|waiting|start|people)(?:$|[/?#]))")
# In a design, an author's line ends in an HTML comment with their id, which would show as text.
_CREDITED_ID = re.compile(r"^(\*— .*) <!-- \S+ -->$", re.MULTILINE)
# A heading's `{#id}` or `{: .class }`.
_ATTRIBUTES = re.compile(r"\{:? *+[#.][^{}]*+\}$")
_VERBATIM = Markup("<pre><code>{}</code></pre>")
_FOLDED = Markup("<details><summary>Metadata</summary><pre><code>{}</code></pre></details>")
_PICTURE = Markup('<span class="picture">[Picture{}]</span>')
_AS_TYPED = Markup('<p class="as-typed">{}</p>')

# Some Markdown costs far more than its length: open brackets, deep quotes, a table's missing cells.
# So the parser gets a step for each character, and what needs more is shown as it was typed.
SPARE_STEPS = 2000
DEEPEST = 20
LONGEST_TEXT = 250_000
# The parser joins a paragraph's pieces in quadratic time.
LONGEST_PARAGRAPH = 15_000


class _TooCostlyError(Exception):
    pass


def followable(url: str) -> bool:
    return bool(_FOLLOWABLE.match(url))


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 - the library's name
        return followable(url)


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: Any) -> str:
    parts = env["mentions"].split(tokens[index].content)
    mention = Markup('<span class="mention">@{}</span>')
    return "".join(mention.format(p) if n % 2 else escape(p) for n, p in enumerate(parts))


def _picture(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return _PICTURE.format(tokens[index].content and f": {tokens[index].content}")


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote of one word would pass for a link's definition, and not be shown."""
    is_footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_footnote and reference(state, start, end, silent)


def _spend(env: Any, steps: int) -> None:
    env["steps"] -= steps
    if env["steps"] < 0:
        raise _TooCostlyError


def _block_step(state: StateBlock, *_: object) -> bool:
    # The parser would drop what is deeper than its limit.
    if state.level >= DEEPEST:
        raise _TooCostlyError
    _spend(state.env, 1 + len(state.tokens) - state.env["tokens"])
    state.env["tokens"] = len(state.tokens)
    return False


def _inline_step(state: StateInline, _: bool) -> bool:
    if len(state.src) > LONGEST_PARAGRAPH:
        raise _TooCostlyError
    _spend(state.env, 1)
    return False


def _made(kind: type[MarkdownIt]) -> MarkdownIt:
    parser = kind("js-default", {"breaks": True, "linkify": True, "maxNesting": DEEPEST + 3})
    # `alt` has it run also for each line that these rules look ahead to.
    parser.block.ruler.before(
        "table", "step", _block_step, {"alt": ["paragraph", "reference", "blockquote", "list"]}
    )
    parser.block.ruler.at("reference", _definition)
    parser.inline.ruler.before("text", "step", _inline_step)
    parser.add_render_rule("text", _text)
    parser.add_render_rule("image", _picture)
    # Otherwise `design.md` would be a link to a site in Moldova.
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    return parser


# In a message, a link that leads nowhere stays as it was typed. A document shows its words.
_MESSAGES, _DOCUMENTS = _made(_Markdown).disable("image"), _made(MarkdownIt)


# Every change to a page draws all its messages again.
@lru_cache(maxsize=512)
def markdown(text: str, people: tuple[Person, ...] = ()) -> Markup:
    return _drawn(_MESSAGES, text, people)


def _drawn(parser: MarkdownIt, text: str, people: tuple[Person, ...] = ()) -> Markup:
    try:
        tokens = _parse(parser, text)
    except _TooCostlyError:
        return _AS_TYPED.format(text)
    if parser is _DOCUMENTS:
        _drop_what_is_for_a_site(tokens)
    for token in tokens:
        # A table's alignment is an inline style, which the page's policy forbids.
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            # The page's own headings stay above these in a screen reader's outline.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    env = {"mentions": mention_pattern(people)}
    return Markup(parser.renderer.render(tokens, parser.options, env))  # noqa: S704 - escaped


def _drop_what_is_for_a_site(tokens: list[Token]) -> None:
    for before, token in pairwise(tokens):
        parts, opened = token.children or [], []
        if before.type == "heading_open" and parts and parts[-1].type == "text":
            parts[-1].content = _ATTRIBUTES.sub("", parts[-1].content)
        for part in parts:
            if part.type == "link_open":
                opened.append(part)
                if not followable(address := str(part.attrs["href"])):
                    part.tag, part.attrs = "span", {"title": address}
            elif part.type == "link_close":
                part.tag = opened.pop().tag


def _parse(parser: MarkdownIt, text: str) -> list[Token]:
    if len(text) > LONGEST_TEXT:
        raise _TooCostlyError
    env = {"steps": SPARE_STEPS + len(text), "tokens": 0}
    tokens = parser.parse(text, env)
    # A link's definition is written out again at each use.
    written = (part.attrs.values() for token in tokens for part in token.children or ())
    _spend(env, sum(len(str(value)) for values in written for value in values) // 10)
    return tokens


def readable(content: str | bytes, name: str) -> Markup:
    try:
        text = decode(name, content) if isinstance(content, bytes) else content
    except RefusedError:
        return Markup("<p>This file is not text. Download it to open it.</p>")
    if not name.lower().endswith((".md", ".markdown")):
        return _VERBATIM.format(text)
    outline = Outline(File(name=name, text=text))
    front = outline.front_matter
    body = _CREDITED_ID.sub(r"\1", "\n".join(outline.lines[len(front) :]))
    # Front matter is for programs, so it goes last. As Markdown it would be one large heading.
    folded = _FOLDED.format("\n".join(front).strip()) if front else ""
    return _drawn(_DOCUMENTS, body) + folded
