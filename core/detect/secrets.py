"""Masking secrets in what a program shows to approvers.

A mask must never hide anything that would run, or change what would: only a literal value is
masked, and only if all of it is plain characters. `TOKEN=$(curl …)` is shown whole. It runs inside
a transaction on up to 100,000 characters, so every pattern takes linear time.
"""

import re
import unicodedata
from collections.abc import Iterator

MASK = "••••••"

# No space, quote, `$`, backtick, backslash, bracket, redirection or separator. A comma and an inner
# `=` are left out too: in `token=abc,replicas=0` the second setting must be seen.
_LITERAL = r"[\w+/.@%:~^!#-]++=*+"
_NAME = r"(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)"
_HAS_DIGIT = r"(?=[a-z_-]{0,100}\d)"
_PATTERNS = [
    # Tokens that their issuers mark with a prefix.
    re.compile(
        r"(?<![\w/.-])(?P<secret>xox[abeprs]-[\w-]{10,}+|xapp-[\w-]{10,}+|gh[oprsu]_\w{30,}+"
        r"|github_pat_\w{30,}+|glpat-[\w-]{20,}+|sk-[\w-]{20,}+|[rs]k_(?:live|test)_\w{16,}+"
        r"|whsec_[\w+/]{24,}+=*+|unc_[\w-]{43}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
        r"|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+)(?![\w/-])",
        re.ASCII,
    ),
    # The password in a URL.
    re.compile(r"://[\w.%+-]{0,100}+:(?P<secret>[\w.%+~=!*^,-]{1,200}+)@", re.ASCII),
]
_NAMED = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"\bAuthorization\W{{1,4}}(?:Bearer|Basic|token) (?P<secret>{_LITERAL})",
        # NAME=value, and a quoted value in JSON or YAML.
        rf"""{_NAME}=["']?(?P<secret>{_LITERAL})""",
        rf"""{_NAME}["']?: ?["'](?P<secret>{_LITERAL})""",
        # With no quote or `=`, a word could as well be prose or the next argument, so it must
        # look like a secret.
        rf"{_NAME}: (?P<secret>{_HAS_DIGIT}[\w+/-]{{8,}}+=*+)",
        rf"""--{_NAME} ["']?(?P<secret>{_HAS_DIGIT}\w[\w+@%!#-]{{5,}}+=*+)""",
    )
]
_VALUE_ENDS = re.compile(r"""$|[\s"',;&|)}\]]""")
# A switch or a file tells the approver what will happen, and is no secret.
_NO_SECRET = re.compile(r"(?:true|false|yes|off|none|null|.?.?)$|\.{0,2}/|~/|@", re.IGNORECASE)
# Enough capitals that no line of it can be a program's path.
_KEY_LINE = r"[ \t]*+(?=(?:[a-z\d+/]*+[A-Z]){5})[A-Za-z\d+/=]{40,80}+(?=\r?\n)"
_PRIVATE_KEY = re.compile(
    rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY-----\r?\n(?P<secret>{_KEY_LINE}(?:\r?\n{_KEY_LINE})*)"
)

# Where a shell takes a word for the program to run.
_COMMAND_POSITION = re.compile(r"(?:[;&|]|\$\()\s*$")
_ASSIGNED = re.compile(r"""\b(\w+)=["']?$""")
# A variable, and whether it stands where only a credential does.
_USE = re.compile(
    rf"""(?P<as_credential>(?:Authorization: \w+ |--{_NAME}[ =]|://\w{{0,100}}:)["']?)?"""
    r"\$\{?(?P<variable>\w+)",
    re.IGNORECASE,
)
# Text that is printed may be a program, once a pipe leads to something that runs it.
_PRINTED = re.compile(r"(?:\b(?:echo|printf)\b|<<<)[^;&|\n]*")
_RUNS_INPUT = re.compile(r"\beval\b|\| *+(?:sudo +)?(?:[\w/]{0,20}sh|xargs|python\d?|perl|node)\b")


def mask(text: str) -> str:
    used = {use["variable"] for use in _USE.finditer(text) if not use["as_credential"]}
    searched = text
    if _RUNS_INPUT.search(text):
        searched = _PRINTED.sub(lambda printed: " " * len(printed[0]), text)
    parts, position = [], 0
    for start, end in find(searched):
        before = text[max(0, start - 80) : start]
        # In `TOKEN=reboot; $TOKEN` the value is the command.
        assigned = _ASSIGNED.search(before)
        if not (_COMMAND_POSITION.search(before) or (assigned and assigned[1] in used)):
            parts += [text[position:start], MASK]
            position = end
    return "".join([*parts, text[position:]])


def find(text: str) -> list[tuple[int, int]]:
    """Give the start and end of each literal secret, in order and apart."""
    apart: list[tuple[int, int]] = []
    for start, end in sorted(_literals(text), key=lambda span: (span[0], -span[1])):
        if not apart or start >= apart[-1][1]:
            apart.append((start, end))
    return apart


def _literals(text: str) -> Iterator[tuple[int, int]]:
    for pattern in (_PRIVATE_KEY, *_PATTERNS):
        yield from (match.span("secret") for match in pattern.finditer(text))
    for pattern in _NAMED:
        for match in pattern.finditer(text):
            if _VALUE_ENDS.match(text, match.end()) and not _NO_SECRET.match(match["secret"]):
                yield match.span("secret")


def reveal_invisible(text: str) -> str:
    """Spell out characters that could make a command look like another, such as U+202E."""

    def shown(found: re.Match[str]) -> str:
        hidden = unicodedata.category(found[0]) in ("Cc", "Cf", "Zl", "Zp")
        # Joiners are part of emoji and of some scripts, but have no place between ASCII letters.
        joins = found[0] in "\u200c\u200d" and not text[found.start() - 1].isascii()
        return f"<U+{ord(found[0]):04X}>" if hidden and not joins else found[0]

    return re.sub(r"(?!\r\n)[^\t\n -~]", shown, text)
