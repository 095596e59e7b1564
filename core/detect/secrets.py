"""Masking secrets in what a program shows to approvers.

A mask must never hide anything that would run, or change what would: only a literal value is
masked, and only if all of it is plain characters. `TOKEN=$(curl …)` is shown whole.
"""

import re
import unicodedata

MASK = "••••••"

# No space, quote, `$`, backtick, backslash, bracket, redirection or separator.
_LITERAL = r"[\w+/=.@%:~^,-]"
_SECRET_NAME = r"(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)"
_END = r"""(?=$|[\s"';&|)}\]])"""
_PATTERNS = [
    re.compile(pattern, re.ASCII | flags)
    for pattern, flags in (
        # Tokens that their issuers mark with a prefix.
        (
            r"(?<![\w/.-])(?P<secret>xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}|gh[oprsu]_\w{30,}"
            r"|github_pat_\w{30,}|glpat-[\w-]{20,}|sk-[\w-]{20,}|[rs]k_(?:live|test)_\w{16,}"
            r"|whsec_[\w+/=]{24,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
            r"|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})(?![\w/-])",
            0,
        ),
        # The password in a URL.
        (r"://[\w.%+-]{0,100}:(?P<secret>[\w.%+~=!*^,-]{1,200})@", 0),
        (rf"\bAuthorization\W{{1,4}}(?:Bearer|Basic) (?P<secret>{_LITERAL}{{8,}}){_END}", re.IGNORECASE),
        # NAME=value, and a quoted value in JSON or YAML.
        (rf"""{_SECRET_NAME}=["']?(?P<secret>{_LITERAL}{{3,}}){_END}""", re.IGNORECASE),
        (rf"""{_SECRET_NAME}["']?: ?["'](?P<secret>{_LITERAL}{{3,}})["']""", re.IGNORECASE),
        (rf"""\b(?:x-)?{_SECRET_NAME}: (?P<secret>(?=[a-z_-]*\d)[\w+/=-]{{8,}}){_END}""", re.IGNORECASE),
        # After a flag, a word could as well be the next argument, so it must look like a secret.
        (rf"""--{_SECRET_NAME} ["']?(?P<secret>(?=[a-z_]*\d)\w[\w+=@%-]{{5,}}){_END}""", re.IGNORECASE),
    )
]
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----\n(?P<secret>(?:[\w+/=]{40,}\n)+)")
# Where a shell takes a word for the program to run.
_COMMAND_POSITION = re.compile(r"(?:^|[;&|(`])\s*$")


def find(text: str) -> list[tuple[int, int]]:
    """Give the start and end of each literal secret, in order."""
    spans = [(key.start("secret"), key.end("secret") - 1) for key in _PRIVATE_KEY.finditer(text)]
    for pattern in _PATTERNS:
        spans += [
            match.span("secret")
            for match in pattern.finditer(text)
            if not match["secret"].startswith(("/", "./", "../", "~/"))
        ]
    apart: list[tuple[int, int]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not apart or start >= apart[-1][1]:
            apart.append((start, end))
    return apart


def mask(text: str) -> str:
    parts, position = [], 0
    for start, end in find(text):
        before = text[max(0, start - 20) : start]
        if not (_COMMAND_POSITION.search(before) or _is_used_again(text, start)):
            parts += [text[position:start], MASK]
            position = end
    return "".join([*parts, text[position:]])


def _is_used_again(text: str, start: int) -> bool:
    """In `TOKEN=reboot; $TOKEN` the value is the command."""
    assigned = re.search(r"""(\w+)=["']?$""", text[max(0, start - 80) : start])
    if not assigned:
        return False
    runs_it = r"""(?:^|[;&|(`\n]|\b(?:eval|exec|sudo|env|xargs|then|do)\s|-c\s)\s*["']?\$\{?"""
    return re.search(runs_it + assigned[1] + r"\b", text) is not None


def reveal_invisible(text: str) -> str:
    """Spell out characters that could make a command look like another, such as U+202E."""

    def shown(found: re.Match[str]) -> str:
        hidden = unicodedata.category(found[0]) in ("Cc", "Cf", "Zl", "Zp")
        # Joiners are part of emoji and of some scripts, but have no place between ASCII letters.
        joins = found[0] in "\u200c\u200d" and not text[found.start() - 1].isascii()
        return f"<U+{ord(found[0]):04X}>" if hidden and not joins else found[0]

    return re.sub(r"(?!\r\n)[^\t\n -~]", shown, text)
