"""Bash and PowerShell rules, applied to every command of a line."""

import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile

from core.model.policy.rules import Rule
from core.rules import programs
from core.rules.calls import ToolCall, Verdict
from core.rules.files import allowing, limits_on
from core.rules.paths import Disk
from core.rules.powershell import canonical, read_powershell
from core.rules.rulebook import (
    Limit,
    Rulebook,
    allowed,
    covers,
    doubted,
    limited,
    quoted,
    suspected,
    unmatched,
)
from core.rules.script import Command, Script, Word, spell_command
from core.rules.wildcards import GLOB, matches

LONGEST_LINE = 10_000
MOST_COMMANDS = 200
MOST_FILES = 400
# All that is read again inside wrappers, in characters.
MOST_UNWRAPPED = 4 * LONGEST_LINE
TOO_MUCH = "The command has too many parts for the rules to check."
# Between words, so that the one word "status x" is not taken for two.
GAP = "\0"


def judge_line(book: Rulebook, call: ToolCall) -> Iterator[Verdict]:
    line = call.input.get("command")
    if not isinstance(line, str) or not line.strip():
        yield doubted("The call has no command.")
        return
    if len(line) > LONGEST_LINE:
        yield doubted(f"The command is over {LONGEST_LINE:,} characters, too long for the rules.")
        return
    script = read_line(call.tool, line)
    everything = _unwrapped(script, call.tool)
    # What is denied in one shell is not meant to pass in another.
    limits = [one for one in book.limits if one[1].kind == "command"]
    limits = [one for one in limits if one[1].tool == "Bash" or covers(one[1], call.tool)]
    for limit in limits:
        if re.search(r"[|&;<>]", limit[1].pattern) and matches(
            *map(_tight, (limit[1].pattern, line))
        ):
            yield limited(limit, line)
    for command in everything.commands:
        yield from _limits_on_command(limits, command)
    about_files = list(_judge_files(book, Disk(call), everything, call.tool))
    yield from (finding for finding in about_files if finding.rules)

    rules = book.allowing(call.tool)
    # A person who wrote out the whole line has seen all that is in it.
    if exact := next(
        (one for one in rules if _is_exact(one) and one.pattern == line.strip()), None
    ):
        yield allowed(exact)
        return
    yield from map(doubted, everything.doubts[:1])
    for command in script.commands[:MOST_COMMANDS]:
        yield judge_command(rules, command)
    yield from about_files


def read_line(tool: str, line: str) -> Script:
    from core.rules.bash import read_bash

    return read_powershell(line) if tool == "PowerShell" else read_bash(line)


def judge_command(rules: list[Rule], command: Command) -> Verdict:
    """Look for an allow rule."""
    fitting = [rule for rule in rules if rule.kind == "tool" or _fits(rule, command)]
    if not fitting:
        return unmatched(_shown(command))
    as_run = canonical(command) if fitting[0].tool == "PowerShell" else command
    wraps, risky = programs.wraps(as_run), programs.risky_words(as_run)
    for rule in fitting:
        spelt = {word for word in _words(rule) if "*" not in word}
        if _is_exact(rule) or (not wraps and spelt.issuperset(risky)):
            return allowed(rule)
    name = quoted(command[0].text)
    if wraps:
        return doubted(f"{name} can run anything, so only a rule without * allows it.")
    return doubted(f"With {quoted(risky[0])}, {name} could run code or write a file.")


def _unwrapped(script: Script, tool: str) -> Script:
    """Add the commands that wrappers and inner shells would run."""
    found = Script(doubts=script.doubts[:1])
    seen: dict[Command, None] = {}
    left: list[Script | Command | str] = [script]
    budget, fed = MOST_UNWRAPPED, False
    while left:
        one = left.pop(0)
        if isinstance(one, str):
            one = read_line(tool, one)
        if isinstance(one, Script):
            found.redirects += one.redirects
            found.inputs += one.inputs
            left += dict.fromkeys([*one.commands, *one.nested])
        elif one and one not in seen:
            seen[one] = None
            as_run = canonical(one) if tool == "PowerShell" else one
            if programs.program_of(as_run) in programs.PRINTERS:
                found.inputs.append(spell_command(one[1:]))
            fed = fed or (programs.wraps(as_run) and programs.program_of(one) in programs.SHELLS)
            for inner in programs.wrapped(as_run):
                if (budget := budget - len(inner)) < 0:
                    break
                left.append(inner)
        if fed and not left and (budget := budget - sum(map(len, found.inputs))) >= 0:
            left, found.inputs = [*found.inputs], []
        if budget < 0 or len(seen) > MOST_COMMANDS:
            found.doubts.append(TOO_MUCH)
            break
    found.commands = list(seen)
    return found


def _limits_on_command(limits: list[Limit], command: Command) -> Iterator[Verdict]:
    plain = programs.plainly(command)
    forms = {GAP.join(word.text for word in one) for one in (command, plain)}
    forms |= {form.replace(" ", GAP) for form in forms}
    for limit in limits:
        rule = limit[1]
        if any(matches(pattern, form) for pattern in _patterns(rule) for form in forms) or (
            rule.tool == "PowerShell" and (_fits(rule, command) or _fits(rule, plain))
        ):
            yield limited(limit, _shown(command))
        elif _resembles(rule, canonical(plain) if rule.tool == "PowerShell" else plain):
            yield suspected(limit, _shown(command))


def _resembles(rule: Rule, command: Command) -> bool:
    """Find a rule's options in another order, or a word that could turn into what is missing."""
    words = _words(rule)
    lead = list(takewhile(lambda word: "*" not in word and word[:1] != "-", words))
    for expected, word in zip(lead, command, strict=False):
        if word.unknown or word.glob:
            return word.unknown or expected.startswith(GLOB.split(word.text)[0])
        if word.text != expected:
            return False
    rest, wanted = command[len(lead) :], [word for word in words[len(lead) :] if word != "*"]
    if not wanted:
        return False
    if any(word.unknown or (lead and programs.may_be_option(word)) for word in rest):
        return True
    if not lead or not any(word.startswith("-") for word in wanted):
        return False
    return all(_has(rest, word) for word in wanted)


def _has(words: Command, wanted: str) -> bool:
    options = [f"-{one}" for one in wanted[1:]] if re.fullmatch(r"-\w+", wanted) else [wanted]
    return all(
        any(matches(wanted, word.text) or programs.gives(word.text, {option}) for word in words)
        for option in options
    )


def _judge_files(book: Rulebook, disk: Disk, script: Script, tool: str) -> Iterator[Verdict]:
    """`cat .env` reads it. A `cd` may fail or be undone, so every folder on the way counts."""
    folders, uses = [disk.cwd], [*script.redirects]
    read_limit = next((one for one in book.limits if one[1].tool == "Read"), None)
    for written in script.commands:
        command = (canonical(written)[0], *written[1:]) if tool == "PowerShell" else written
        program, named = programs.program_of(command), list(programs.files_of(command))
        unknown = any(word.unknown for word in command)
        if program in programs.FOLDER_CHANGERS:
            if len(named) != 1 or unknown or named[0].glob or len(folders) > 8:
                yield doubted("The rules cannot tell which folder the command changes to.")
                continue
            named = [named[0]._replace(access="read")]
            reached = (disk.absolute(named[0].path, folder) for folder in folders)
            folders = list(dict.fromkeys([*folders, *reached]))
        elif unknown and program in programs.FILE_READERS | programs.FILE_WRITERS:
            yield doubted(f"The rules cannot tell which files {quoted(program)} is given.")
            if read_limit:
                yield suspected(read_limit, _shown(command))
        uses += named
    pairs = ((use, folder) for use in dict.fromkeys(uses) for folder in folders)
    for use, folder in islice(pairs, MOST_FILES):
        yield from limits_on(book, disk, use, folder)
        if use.access == "name":
            continue
        its_tool = use.access.title()
        whole = (one for one in book.limits if one[1].kind == "tool" and one[1].tool == its_tool)
        yield from (limited(limit, use.path) for limit in whole)
        for path in disk.spellings(use.path, folder):
            # In older shells `.*` matches `..`.
            climbs = use.glob and any(re.match(r"\.[*?\[]", name) for name in path[:-1])
            inside = path == ("dev", "null") or (disk.below("/", path) and not climbs)
            if not inside and not allowing(book.allowing(its_tool), disk, path):
                yield doubted(f"{quoted(use.path)} is outside the project.")
    if next(pairs, None):
        yield doubted(TOO_MUCH)


def _fits(rule: Rule, command: Command) -> bool:
    words = canonical(command) if rule.tool == "PowerShell" else command
    text = GAP.join(word.text for word in words)
    return any(matches(pattern, text) for pattern in _patterns(rule))


def _is_exact(rule: Rule) -> bool:
    return rule.kind == "command" and "*" not in rule.pattern


@lru_cache(maxsize=4096)
def _words(rule: Rule) -> tuple[str, ...]:
    if rule.tool != "PowerShell" or not rule.pattern:
        return tuple(shlex.split(rule.pattern))
    words = (Word(text.strip("'\"")) for text in rule.pattern.split())
    return tuple(word.text for word in canonical(tuple(words)))


@lru_cache(maxsize=4096)
def _patterns(rule: Rule) -> tuple[str, ...]:
    """A trailing ` *` also matches the bare command, if it is the only wildcard."""
    pattern = GAP.join(_words(rule))
    bare = pattern.removesuffix(f"{GAP}*")
    return (pattern,) if "*" in bare else (pattern, bare)


def _tight(line: str) -> str:
    """Drop the spaces round operators, for a rule such as `Bash(curl * | sh)`."""
    return re.sub(r" ?([|&;<>]) ?", r"\1", " ".join(line.split()))


def _shown(command: Command) -> str:
    """Leave out quoted text: without its quotes, a secret in it might not be masked."""
    return " ".join("…" if len(word.text.split()) > 1 else word.text for word in command)
