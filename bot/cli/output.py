"""What commands print, and how they exit. People's text is never markup or a terminal escape."""

import json
import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Annotated

import typer

# Control characters but tab and newline, lone surrogates, and marks that reorder a line.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON only.")]


class Exit(IntEnum):
    YES = 0
    ERROR = 1
    USAGE = 2
    NO = 3
    CHANGES_WANTED = 4
    NO_ANSWER_YET = 5
    CANCELLED = 6


def plain(text: str) -> str:
    return UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def show(text: str = "") -> None:
    """Print a result."""
    typer.echo(plain(text))


def tell(text: str) -> None:
    """Print for the person at the terminal, and not for a pipe."""
    typer.echo(plain(text), err=True)


def show_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, default=_iso_time))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in headings), box=None, pad_edge=False)
    console = Console()
    for row in rows:
        # A pipe on Windows cannot take every character.
        cells = (plain(cell).encode(console.encoding, "replace") for cell in row)
        table.add_row(*(Text(cell.decode(console.encoding)) for cell in cells))
    # In a pipe a row stays on one line, for grep.
    (console if console.is_terminal else Console(width=100_000)).print(table)


def _iso_time(value: object) -> str:
    return str(value).replace(" ", "T").replace("+00:00", "Z")
