"""The built-in reviewer, and finding a quote."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.reviewers import rules
from adapters.reviewers.crew import Crew
from adapters.reviewers.outputs import read_findings
from core.model.cards import File
from core.model.errors import RefusedError
from core.model.findings import Rejections
from core.text import markdown
from core.text.documents import changed, decode, encode_like, locate, replacing
from core.text.masking import MASK
from core.text.outline import Outline
from core.text.quoted_secrets import masked
from tests.review.test_methods import JUMBLE, seeded

PROJECT = Path(__file__).parents[2]
SECRET = "ghp_" + "k3Jq9ZxT7w" * 3 + "Ab12Cd"
# With no digit, no rule is sure enough to report it. It is masked all the same.
PASSWORD = "Not" + "ARealPassword"


def check(files, root=None):
    return rules.check([Outline(file) for file in files], root)


def found(root=None, **texts):
    files = [File(name=f"{name}.md", text=text) for name, text in texts.items()]
    return [(one.place, one.severity, one.cross_file) for one in check(files, root)]


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("See [below](#nowhere).", "critical"),
        (f"Sign in with {SECRET}.", "critical"),
        ('Set password = "hunter2hunter22".', "critical"),
        ("Run `curl -u deploy:hunter2hunter22 example.org`.", "critical"),
        ("<<<<<<< HEAD", "critical"),
        ("Owner: TBD", "high"),
        ("TODO: write this", "high"),
        ("## Risks", "high"),
        ("```python", "high"),
        ("It retries as needed.", "medium"),
        ("Open the the door.", "low"),
        ("### Deep\nText.", "low"),
    ],
)
def test_each_rule_finds_its_fault_on_its_line(text, severity):
    assert found(a=f"# Plan\n\nIntro.\n\n{text}\n") == [("a.md:5", severity, False)]


@pytest.mark.parametrize(
    "text",
    [
        "It keeps a TODO list, and flags `TODO: x` and “TBD”.",
        "```\nTODO: x\n[a](#nowhere)\n<<<<<<< HEAD\n## Empty\n```",
        "<!-- TODO: later -->\nDone.",
        "Set `SLACK_BOT_TOKEN=xoxb-your-token` and `api_key = 'example-123456789'`.",
        "Run `kubectl delete ns sk-production-payments-eu1`.",
        "It is wrong, or something essential is missing.",
        "## Parent\n### Child\nText.",
        "## What’s `new`? (2030)\n[a](#whats-new-2030) [b](#plan) [c](https://x.example/#y)",
        "## Same\nA.\n## Same\n[second](#same-1) <a id='own'></a> [own](#own)",
        "## Only code\n```\nx\n```",
    ],
)
def test_what_only_looks_like_a_fault_is_left_alone(text):
    assert found(a=f"# Plan\n\nIntro.\n\n{text}\n") == []


DIALECTS = {
    "footnotes": "A claim.[^1] [Note](#fn:1)\n\n[^1]: Source\n\n[^long]: One.\n\n    Two.",
    "alerts and tasks": "> [!NOTE]\n> Mind this.\n\n- [ ] Open\n- [x] Done",
    "maths": "So $f[i](x)$ holds.\n\n$$\ng[j](y)\n=\n$$",
    "LaTeX's brackets": "So \\( f[i](x) \\) holds.\n\n\\[\ng[j](y)\n=\n\\]",
    "LaTeX's environments": "$$\\begin{aligned} f[i](x)\n=\n\\end{aligned}$$\n\n"
    "## Sum\n\\begin{align*}\ng[j](y)\n\\end{align*}",
    "MkDocs' own anchors": "## 概要\n[a](#_1) [b](#__tabbed_1_2) [c](#__codelineno-0-3)",
    "GitHub's pages": "[a](../../tree/main) [b](#readme) [c](#user-content-plan)",
    "HTML": '<H2 align="center">Big <b>news</b></H2>\n\n[a](#big-news)',
    "attributes": "## A {: #one }\nx\n## B { .wide #two }\nx\n## C {#three .x}\nx\n## D {.x}\n"
    "[](){ #four } [a](#one) [b](#two) [c](#three) [d](#d) [e](#four)",
    "slugs": "## :rocket: Café &amp; bar[^1]\n[a](#cafe-bar)\n\n[^1]: Shut",
    "tabs": '=== "Linux"\n\n    ## Apt\n    Run it.\n\n[a](#apt)',
    "admonitions": '??? note "More"\n    ```sh\n    # TODO: x\n    ```',
    "snippets": '--8<-- "other.md"\n\n[a](#from-the-other)',
    "shortcodes": '[a]({{< ref "b.md" >}})\n'
    "{{< highlight sh >}}\n# one\n# TODO: x\n{{< /highlight >}}",
    "a page's address": "[a](../b/) [b](b/) [c](b.html)",
}


@pytest.mark.parametrize("text", DIALECTS.values(), ids=DIALECTS)
def test_the_markdown_of_github_mkdocs_and_hugo_raises_nothing(tmp_path, text):
    (tmp_path / "b.md").write_text("Text.")
    assert found(tmp_path, a=f"# Plan\n\nIntro.\n\n{text}\n") == []


@pytest.mark.parametrize("above", ["", "\n", " \r\n\r\n"])
@pytest.mark.parametrize(("fence", "key"), [("+++", 'title = "A"'), ("---", "title: A")])
def test_front_matter_is_no_text(above, fence, key):
    assert found(a=f"{above}{fence}\n# Set by hand\n# TODO: x\n{key}\n{fence}\nText.\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "A claim.[^1]\n\n[^1]: See [this](gone.md).",
        "!!! note\n\n    See [this](gone.md).",
        "Term\n\n:   See [this](../gone/).",
        "## Risks {: #own }\n\nSee [this](#risks).",
        "$$ x\n\nSee [this](gone.md), for $$",
        "$$x$$\nSo\nsee [this](gone.md), and\n$$y$$",
        "Prices\n\nFrom $5, see [this](gone.md), to $6.",
        f"{'word ' * 3000}\n{'word ' * 3000}\n[![badge](gone.png)](#top)",
    ],
    ids=lambda text: text[:10],
)
def test_a_broken_link_is_found_in_any_dialect(tmp_path, text):
    assert found(tmp_path, a=text) == [("a.md:3", "critical", False)]


def test_links_are_followed_across_the_documents_and_onto_the_disk(tmp_path):
    (tmp_path / "c d.md").write_text("# There\nText.\n")
    a = "# A\n[1](b.md#b)\n[2](b.md#gone)\n[3](c%20d.md#there)\n[4](c%20d.md#gone)\n[5](gone.md)\n"
    across = ("a.md:3", "critical", True)
    on_disk = [("a.md:5", "critical", False), ("a.md:6", "critical", False)]
    assert found(tmp_path, a=a, b="# B\nText.\n") == [across, *on_disk]
    # In chat there is no folder, so a file that was not attached may well exist.
    assert found(a=a, b="# B\nText.\n") == [across]


def test_two_files_that_give_different_figures_are_a_cross_file_finding():
    said = "A session lasts for {} minutes at most.\n"
    assert found(a=said.format(30), b=said.format(45), c=said.format(30)) == [
        ("b.md:1", "medium", True)
    ]


def test_the_projects_own_docs_raise_nothing_critical_or_high():
    paths = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), PROJECT / "client/README.md"]
    files = [File(name=str(path), text=path.read_text("utf-8")) for path in paths]
    serious = [one for one in check(files, PROJECT) if one.severity in ("critical", "high")]
    assert [f"{one.place} {one.message}" for one in serious] == []


@seeded
@given(JUMBLE, JUMBLE)
def test_any_text_is_reviewed_and_its_findings_lie_within_it(one, other):
    text = f"{one}\n# {other}\n[a](#{other})"
    for finding in check([File(name="a.md", text=text)]):
        assert (finding.line or 1) <= len(text.splitlines())


@pytest.mark.parametrize(
    ("unit", "excess"), [("[", "of “[”"), ("|a", "of “|”"), ("# a\r", "lines")]
)
def test_degenerate_markdown_is_not_parsed_and_cannot_pass(unit, excess):
    text = f"{SECRET}\n" + unit * (900_000 // len(unit))
    secret, unread = check([File(name="a.md", text=text)])
    assert (secret.severity, unread.severity) == ("critical", "high")
    assert f"Not checked as Markdown: it has over 50,000 {excess}." in unread.message


def test_a_short_document_of_very_many_parts_cannot_pass(monkeypatch):
    monkeypatch.setattr(markdown, "MOST_TOKENS", 100)
    (unread,) = check([File(name="a.md", text="- - - - a\n" * 50)])
    assert (unread.severity, "too many paragraphs" in unread.message) == ("high", True)


def test_a_link_into_degenerate_markdown_does_not_have_it_parsed(tmp_path):
    (tmp_path / "b.md").write_text("[" * 900_000)
    assert found(tmp_path, a="See [this](b.md#anywhere).") == []


DOCUMENT = File(name="a.md", text="# Plan\r\nWe **won’t** ship\r\nbefore May 12. Concatenate.\r\n")


def test_a_quote_may_differ_in_how_it_is_drawn_and_gives_the_documents_own_words():
    place = locate("we won't ship before may 12", [DOCUMENT])
    assert (place.line, place.text) == (2, "We **won’t** ship\r\nbefore May 12")


@pytest.mark.parametrize("quote", ["We will ship", "before May 1", "cat", "ship … 12", "", "**"])
def test_other_words_are_no_quote(quote):
    assert locate(quote, [DOCUMENT]) is None


@seeded
@given(st.lists(st.text("abé語.*(\\", min_size=1), min_size=1), st.data())
def test_any_passage_is_found_and_replaced_with_nothing_else_touched(words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    passage = f"start {words[at]} end"
    file = File(name="a.md", text=" ".join([*words[:at], passage, *words[at + 1 :]]))
    place = locate(passage, [file])
    assert changed(file, [replacing(place, "new")]).text == file.text.replace(passage, "new")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_fixed_file_keeps_its_encoding(encoding):
    original = "Café – closed\r\n".encode(encoding)
    text = decode("a.md", original).replace("closed", "open")
    assert encode_like("a.md", original, text) == "Café – open\r\n".encode(encoding)


def test_a_picture_is_refused_by_name():
    with pytest.raises(RefusedError, match=r"a\.png is not a text file"):
        decode("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")


def test_a_secret_is_hidden_even_where_a_quote_was_cut_inside_it():
    assert masked(f"{SECRET} or {SECRET[:20]}…", [SECRET]) == f"{MASK} or {MASK}"


def test_a_part_of_a_secret_is_hidden_and_so_is_a_short_beginning_before_a_cut():
    assert masked(f"{SECRET[9:30]} or {SECRET[:5]}…", [SECRET]) == f"{MASK} or {MASK}"


def test_no_other_rule_repeats_a_secret_or_its_digits():
    said = '# DB_PASS = "{}"\n\n# Next\nWe all sign in with token=Fake{}x today.\n'
    files = [File(name=f"{n}.md", text=said.format(PASSWORD, n * 4)) for n in "78"]
    messages = " ".join(one.message for one in check(files))
    assert f'The section “DB_PASS = "{MASK}"” is empty' in messages
    assert "7777" not in messages


def test_an_outside_reviewer_repeats_no_line_of_a_private_key():
    lines = ["Fake0" * 12, "Fake1" * 12]
    text = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines, ""])
    row = {"file": "a.pem", "severity": "low", "message": f"Odd: {lines[1]}", "quote": lines[0]}
    output = json.dumps([row]).encode()
    linter = SimpleNamespace(name="lint", review=lambda files: read_findings(output, files, "lint"))
    crew = Crew([linter], [], None, print)
    (finding,) = crew.review([File(name="a.pem", text=text)], Rejections()).findings
    assert (finding.message, finding.quote) == (f"Odd: {MASK}", MASK)
