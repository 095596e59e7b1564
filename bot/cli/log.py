"""`uncircle log`: the operator's view of the decision log."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.database import transaction
from bot.cli.output import AsJson, show_table, tell

if TYPE_CHECKING:
    from core.model.entries import Entry

app = typer.Typer(help="Read the decision log, straight from the database.")


@app.command("list")
def list_entries(
    everything: Annotated[bool, typer.Option("--all", help="Include menu steps.")] = False,
    as_json: AsJson = False,
) -> None:
    """List decisions, oldest first."""
    from core.engine import log

    with transaction() as tx:
        entries = log.entries(tx, everything=everything)
        if as_json:
            # Written as it is read, so that a long log needs no more memory than a short one.
            typer.echo("[", nl=False)
            for count, entry in enumerate(entries):
                typer.echo(f"{',' if count else ''}\n{_as_json(entry)}", nl=False)
            typer.echo("\n]")
        elif rows := [_as_row(entry) for entry in entries]:
            show_table(("#", "Time (UTC)", "Channel", "Question", "Outcome", "By"), rows)
        else:
            tell("No decisions yet.")


def _as_json(entry: "Entry") -> str:
    return entry.model_dump_json(ensure_ascii=True)


def _as_row(entry: "Entry") -> tuple[str, ...]:
    outcome = (entry.status == "answered" and entry.choice) or entry.status
    people = ", ".join(entry.names.get(person) or person for person in entry.decided_by)
    return (
        str(entry.seq),
        f"{entry.time:%Y-%m-%d %H:%M}",
        entry.channel,
        entry.title,
        " ".join(f"{outcome}: {entry.reason}".split()) if entry.reason else outcome,
        people or entry.via or "-",
    )
