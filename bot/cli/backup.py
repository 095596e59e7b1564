"""`uncircle backup`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import tell


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the SQLite database safely, whether or not the server runs."""
    from bot.settings import load_settings
    from core.model.errors import RefusedError
    from core.store.backup import back_up

    settings = load_settings()
    if settings.database_url:
        raise RefusedError(
            "The data is in PostgreSQL, which has its own tool: "
            'pg_dump --format=custom --file=FILE "$UNCIRCLE_DATABASE_URL"'
        )
    back_up(settings.home / "uncircle.db", file, replace=force)
    tell(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB), and checked the copy.")
