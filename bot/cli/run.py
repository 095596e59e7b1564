"""`uncircle run`: a command that runs only once it is approved."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.connect import EXIT_FOR, connect
from bot.cli.flags import Flags, Key, Wait, with_flags
from bot.cli.output import AsJson, Exit, show_json, tell

# As a shell numbers them.
CANNOT_EXECUTE = 126
NOT_FOUND = 127
KILLED_BY_SIGNAL = 128

STILL_OPEN = "The card stays open: repeat this with the same --key to go on waiting."
WITHDRAWN = "The card was withdrawn. With --key it stays open, to come back to."


@with_flags
def run(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND", help="Run without a shell.")
    ],
    flags: Flags,
    title: Annotated[str | None, typer.Option(help="The question.")] = None,
    key: Key = None,
    wait: Wait = None,
    as_json: AsJson = False,
) -> None:
    """Show people a command, and run it only once they approve.

    Exits with the command's own code if it ran, and otherwise as `ask` does.
    """
    from uncircle_client import NotApprovedError, UncircleError

    if flags.options:
        raise typer.BadParameter("only Approve lets a command run", param_hint="--option")
    # Found now, so that nobody is asked to approve what cannot run.
    if not (program := shutil.which(command[0])):
        tell(f"uncircle: {command[0][:200]}: no such program")
        raise typer.Exit(NOT_FOUND)
    # Taken before `.env` is read: the command gets none of it.
    environment = dict(os.environ)
    client = connect()
    terms = flags.terms()
    terms["details"] = terms["details"] or f"In {Path.cwd()}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        checkpoint = client.require(
            title or f"Run {Path(program).name}?",
            action=quoted(command),
            key=key,
            wait=wait,
            **terms,
        )
    except NotApprovedError as refusal:
        tell(f"{refusal}\nThe command did not run.")
        if refusal.checkpoint.pending:
            tell(STILL_OPEN if key else WITHDRAWN)
        if as_json:
            show_json(asdict(refusal.checkpoint))
        raise typer.Exit(EXIT_FOR.get(refusal.checkpoint.status) or Exit.NO) from refusal

    tell(checkpoint.outcome)
    code = _execute(program, command, environment, keep_stdout_clear=as_json)
    try:
        checkpoint = client.report(checkpoint.id, exit_code=code)
    except UncircleError as error:
        tell(f"The command ran, but its result was not reported: {error}")
    if as_json:
        show_json(asdict(checkpoint))
    raise typer.Exit(code)


def quoted(command: list[str]) -> str:
    """Write a command as it would be typed, spelling out what a card could not show."""
    return " ".join(map(_quote, command))


def _quote(word: str) -> str:
    if word.replace("\n", "").replace("\t", "").isprintable():
        return shlex.quote(word)
    return f"$'{''.join(map(_escape, word))}'"


def _escape(character: str) -> str:
    if character.isprintable():
        return f"\\{character}" if character in "\\'" else character
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))


def _execute(
    program: str, command: list[str], environment: dict[str, str], *, keep_stdout_clear: bool
) -> int:
    stdout = sys.stderr if keep_stdout_clear else None
    try:
        child = subprocess.Popen(command, executable=program, env=environment, stdout=stdout)  # noqa: S603
    except OSError as error:
        tell(f"uncircle: {command[0]}: {error.strerror}")
        return CANNOT_EXECUTE
    # Outlive the command, to report how it ended. The terminal sends it Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    code = child.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return code if code >= 0 else KILLED_BY_SIGNAL - code
