"""A rule for an agent's tool calls, in Claude Code's syntax: `Tool` or `Tool(specifier)`."""

import re
import shlex
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator

LONGEST_RULE = 1000
SHELLS = ("Bash", "Monitor", "PowerShell")
# The first of each also stands for the others.
READERS = ("Read", "Grep", "Glob", "LS", "NotebookRead")
EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
# The field of the input that a plain specifier is compared with.
NAMED_BY = {"Agent": "subagent_type", "Task": "subagent_type", "Skill": "skill"}
MAIN_FIELDS = {
    **dict.fromkeys(SHELLS, "command"),
    **dict.fromkeys(READERS + EDITORS, "file_path"),
    **dict.fromkeys(("NotebookRead", "NotebookEdit"), "notebook_path"),
    "Grep": "path",
    "LS": "path",
    "Glob": "pattern",
    "WebFetch": "url",
    **NAMED_BY,
}
KNOWN_TOOLS = (*MAIN_FIELDS, "WebSearch", "TodoWrite")
# In a shell rule, any other `word:word` is a command, such as `Bash(test:unit)`.
SHELL_PARAMETERS = ("run_in_background", "dangerouslyDisableSandbox", "timeout", "description")
MAIN_PARAMETERS = ("command", "file_path", "notebook_path", "path", "url")

Kind = Literal["tool", "command", "path", "domain", "name", "parameter"]


class Rule(NamedTuple):
    text: str
    tool: str
    kind: Kind
    pattern: str = ""
    parameter: str = ""


@lru_cache(maxsize=4096)
def parse_rule(text: str) -> Rule:
    """Raise ValueError, with the rule and how to mend it, for one that could never match."""
    try:
        return _parse(text)
    except ValueError as error:
        raise ValueError(f"{text[:120]!r}: {error}") from None


def misspelt(tool: str) -> str | None:
    """Give the built-in tool whose name this one narrowly misses."""
    if tool not in KNOWN_TOOLS and "*" not in tool:
        from rapidfuzz import distance

        for known in KNOWN_TOOLS:
            if distance.OSA.distance(tool.lower(), known.lower()) <= (len(known) > 2):
                return known
    return None


def _parse(text: str) -> Rule:
    if len(text) > LONGEST_RULE:
        raise ValueError(f"a rule has at most {LONGEST_RULE:,} characters")
    found = re.fullmatch(r"([\w.*-]+)(?:\((.*)\))?", text.strip(), re.DOTALL)
    if not found:
        raise ValueError("write a rule as Tool or Tool(pattern), such as Bash(npm test *)")
    tool, pattern = found[1], "*" if found[2] is None else found[2].strip()
    if meant := misspelt(tool):
        raise ValueError(f"did you mean {meant}?")
    if not pattern:
        raise ValueError(f"the brackets are empty; write {tool} for every use")
    if pattern == "*":
        return Rule(text, tool, "tool")
    return _with_specifier(Rule(text, tool, "tool", pattern))


def _with_specifier(rule: Rule) -> Rule:
    tool, pattern = rule.tool, rule.pattern
    name, colon, value = (part.strip() for part in pattern.partition(":"))
    if colon and name in MAIN_PARAMETERS and value != "*" and tool in KNOWN_TOOLS:
        example = "domain:example.com" if tool == "WebFetch" else value
        raise ValueError(f"leave out `{name}:`, as in {tool}({example})")
    if tool in SHELLS and not (colon and name in SHELL_PARAMETERS and value != "*"):
        pattern = re.sub(r":\*$", " *", pattern)
        if tool != "PowerShell":
            try:
                shlex.split(pattern)
            except ValueError:
                raise ValueError("a quote is not closed, or it ends in a backslash") from None
        return rule._replace(kind="command", pattern=pattern)
    if tool in READERS + EDITORS:
        if ".." in pattern.split("/") or re.match(r"[A-Za-z]:[\\/]|~[^/]", pattern):
            raise ValueError("write a path outside the project as //tmp/x, //c/Users/x or ~/x")
        if re.search(r"\{.*,.*\}", pattern):
            raise ValueError("a path pattern has no {a,b}; write a rule for each")
        return rule._replace(kind="path")
    if tool == "WebFetch":
        if name != "domain" or not re.fullmatch(r"[\w.*-]+", value):
            raise ValueError("write it as WebFetch(domain:example.com)")
        return rule._replace(kind="domain", pattern=value.lower().rstrip("."))
    if colon and name.isidentifier() and "*" not in tool and tool != "Skill":
        return rule._replace(kind="parameter", parameter=name, pattern=value)
    if tool in NAMED_BY:
        return rule._replace(kind="name", parameter=NAMED_BY[tool])
    raise ValueError(f"{tool} takes no pattern; write {tool}, or {tool}(parameter:value)")


def _allow_rule(text: str) -> str:
    rule = parse_rule(text)
    if "*" in rule.tool and not re.match(r"mcp__[^*]+__", rule.tool):
        raise ValueError(f"{text!r}: in `allow`, * in a tool's name must follow mcp__SERVER__")
    if rule.kind == "parameter" or (rule.kind == "path" and rule.pattern.startswith("!")):
        raise ValueError(f"{text!r}: this form belongs in `ask` or `deny`")
    return text


AllowRule = Annotated[str, AfterValidator(_allow_rule)]
AskOrDenyRule = Annotated[str, AfterValidator(lambda text: parse_rule(text).text)]
