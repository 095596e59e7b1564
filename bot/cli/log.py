"""`uncircle log`: the operator's view of the decision log."""

import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import importing
from bot.cli.database import transaction
from bot.cli.output import AsJson, Exit, show, show_json, show_table, tell

if TYPE_CHECKING:
    from core.model.log.queries import Found, Query

app = typer.Typer(help="Search, export and verify the decision log, straight from the database.")

# Rich prints a table only once all of it is laid out, so a long log is split into several.
ROWS_A_TABLE = 500
Steps = Annotated[bool, typer.Option("--all", help="Include the steps on the way to a decision.")]
Project = Annotated[str | None, typer.Option(help="Only this project's.")]


class Format(StrEnum):
    YAML = "yaml"
    CSV = "csv"
    JSONL = "jsonl"
    MADR = "madr"


class Part(StrEnum):
    DECISIONS = "decisions"
    APPROVALS = "approvals"


Only = Annotated[
    Part | None, typer.Option(case_sensitive=False, help="An approval is a program's yes-or-no.")
]


@app.command("list")
def list_entries(only: Only = None, steps: Steps = False, as_json: AsJson = False) -> None:
    """List decisions and approvals, oldest first."""
    from core.engine.log import search

    with transaction() as tx:
        kept = (one for one in search.whole(tx, steps=steps) if one.is_among(only))
        _show(kept, as_json, f"No {only or 'decisions'} yet.")


@app.command("search")
def search_entries(
    words: Annotated[list[str] | None, typer.Argument(help="All must be there.")] = None,
    channel: Annotated[str, typer.Option(help="Such as slack:C0123 or slack:#design.")] = "",
    person: Annotated[str, typer.Option(help="Who decided or asked, such as slack:U01.")] = "",
    project: Project = None,
    level: Annotated[str, typer.Option(help="required, recommended or optional.")] = "",
    outcome: Annotated[str, typer.Option(help="A status such as rejected, or timer.")] = "",
    since: Annotated[str, typer.Option(help="A day such as 2026-03-01, or a time.")] = "",
    until: Annotated[str, typer.Option(help="The same. The day is included.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 20,
    only: Only = None,
    steps: Steps = False,
    as_json: AsJson = False,
) -> None:
    """Find decisions, best match first."""
    from core.engine.log import search
    from core.model.log.queries import Operator

    filters = {"channel": channel, "person": person, "project": project, "level": level}
    filters |= {"outcome": outcome, "since": since, "until": until, "only": only}
    query = _query(words=" ".join(words or ()), steps=steps, **filters)
    with transaction(search=True) as tx:
        found = islice(search.every(tx, Operator(), query), limit)
        _show(found, as_json, "No decision matches that.")


@app.command()
def export(
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)],
    folder: Annotated[Path, typer.Option("--to", file_okay=False, help="The folder to write in.")],
    project: Project = None,
    only: Only = None,
    steps: Steps = False,
    channel: Annotated[
        list[str] | None, typer.Option(help="With madr: only this channel's. Can be repeated.")
    ] = None,
) -> None:
    """Write the log as files. Only jsonl, which has every entry, can be verified."""
    from adapters.exports import lines, madr, research, spreadsheet
    from core.model.errors import RefusedError

    if (project or only) and form is Format.JSONL:
        raise typer.BadParameter("jsonl is the whole chain, so it takes no --project or --only")
    if steps and form in (Format.YAML, Format.MADR):
        raise typer.BadParameter(f"{form} holds only decisions, so it takes no --all")
    if channel and form is not Format.MADR:
        raise typer.BadParameter("only madr takes --channel")
    channels = [_query(channel=one or "?").channel or "" for one in channel or ()]
    with transaction(create=False) as tx:
        try:
            match form:
                case Format.JSONL:
                    count, place = lines.write(tx, folder), lines.NAME
                case Format.CSV:
                    count = spreadsheet.write(tx, folder, project=project, only=only, steps=steps)
                    place = spreadsheet.NAME
                case Format.YAML:
                    count, place = (
                        research.write(tx, folder, project=project, only=only),
                        research.FOLDER,
                    )
                case Format.MADR:
                    count = madr.write(tx, folder, project=project, only=only, channels=channels)
                    place = ""
        except OSError as error:
            raise RefusedError(f"Cannot write in {folder}: {error.strerror}") from error
    tell(f"Wrote {_entries(count)} to {folder / place}")


app.command("import")(importing.import_records)


@app.command()
def verify(
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, help="A jsonl export, to check in place of the database."),
    ] = None,
    head: Annotated[
        str | None, typer.Option(help="A head hash from an earlier run, kept somewhere else.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that no entry was changed, removed or reordered, and print the head hash."""
    from adapters.exports import lines
    from core.engine.log import auditing

    if head is not None and not re.fullmatch("[0-9a-f]{64}", head := head.strip().lower()):
        raise typer.BadParameter("a head hash is 64 hexadecimal digits", param_hint="--head")
    if file:
        verdict = lines.verify(file / lines.NAME if file.is_dir() else file, head)
    else:
        with transaction(create=False) as tx:
            verdict = auditing.verify(tx, head)
    fault = verdict.fault
    if as_json:
        show_json({"ok": not fault, **verdict._asdict(), "fault": fault and fault._asdict()})
    elif fault:
        show(f"The log is broken. {fault}")
        if auditing.IN_INDEX in fault.problem:
            tell("The entry itself is whole. `log reindex` mends the index.")
    else:
        erased = f", with {verdict.erased:,} of their texts erased on request"
        show(f"The log is intact: {_entries(verdict.entries)}{erased if verdict.erased else ''}.")
        show(f"Head: {verdict.head}")
    raise typer.Exit(Exit.ERROR if fault else Exit.YES)


@app.command()
def erase(
    person: Annotated[str, typer.Argument(help="Such as slack:U01, discord:81234 or web:ana.")],
    stop: Annotated[
        bool, typer.Option("--stop", help="Cancel open sessions, votes and checkpoints of theirs.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
) -> None:
    """Erase everything that a person wrote, for good. The log still verifies, and says so."""
    from core.features import erasure
    from core.store.remains import sweep

    person = _query(person=person or "?").person or ""
    if dry_run or (sys.stdin.isatty() and not yes):
        with transaction(write=True) as tx:
            would = erasure.rehearse(tx, person, stop=stop)
        show(f"This would erase the text of {person} from {would}.")
        if dry_run:
            return
        typer.confirm("It cannot be undone. Go ahead?", abort=True)
    with transaction(write=True) as tx:
        erased = erasure.erase(tx, person, stop=stop)
    show(f"Erased the text of {person} from {erased}.")
    if not sweep(tx.engine.database):
        tell("The journal file is in use, and holds old text until the server is next stopped.")
    tx.engine.database.close()
    tell("Backups, exports and the messages on Slack or Discord are as they were.")


@app.command()
def reindex() -> None:
    """Build the search index again from the log."""
    from core.engine.log import indexing

    with transaction(write=True) as tx:
        indexing.rebuild(tx)
    tell("Rebuilt the search index.")


def _query(**fields: object) -> "Query":
    from pydantic import ValidationError

    from core.model.errors import describe_invalid
    from core.model.log.queries import Query

    try:
        return Query.model_validate(fields)
    except ValidationError as error:
        raise typer.BadParameter(describe_invalid(error)) from error


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _show(entries: Iterable["Found"], as_json: bool, if_none: str) -> None:
    if as_json:
        # Written as it is read, so that a long log needs no more memory than a short one.
        typer.echo("[", nl=False)
        for count, entry in enumerate(entries):
            line = entry.model_dump_json(ensure_ascii=True)
            typer.echo(f"{',' if count else ''}\n{line}", nl=False)
        typer.echo("\n]")
        return
    rest = map(_as_row, entries)
    if not (rows := list(islice(rest, ROWS_A_TABLE))):
        tell(if_none)
    while rows:
        show_table(("#", "Time (UTC)", "Channel", "Question", "Outcome", "By"), rows)
        rows = list(islice(rest, ROWS_A_TABLE))


def _as_row(entry: "Found") -> tuple[str, ...]:
    from core.model.log.amendments import AMENDING

    outcome = (entry.status == "answered" and entry.choice) or entry.status
    if entry.has_expired:
        outcome = "expired"
    if entry.caveat:
        outcome = f"{entry.choice} ({entry.source_status})"
    if entry.reason:
        outcome += f": {entry.reason}"
    if entry.supersedes:
        relation = "amends" if entry.kind in AMENDING else "replaces"
        outcome += f" ({'was' if entry.kind == 'reopened' else relation} #{entry.supersedes})"
    if entry.superseded_by:
        outcome += f" (replaced by #{entry.superseded_by})"
    elif entry.reopened:
        outcome += " (reopened)"
    return (
        str(entry.seq),
        f"{entry.time:%Y-%m-%d}" if entry.source else f"{entry.time:%Y-%m-%d %H:%M}",
        entry.channel or "-",
        entry.title,
        " ".join(outcome.split()),
        ", ".join(map(entry.name_of, entry.decided_by))
        or entry.chosen_via
        or ("imported" if entry.source else "-"),
    )
