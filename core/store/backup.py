"""Copying a SQLite database while it is being written to."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from core.model.errors import RefusedError
from core.store.database import BUSY_SECONDS


def back_up(source: Path, target: Path, *, replace: bool = False) -> None:
    """Write one self-contained file. It has its name only once it is whole and on the disk.

    The source is not upgraded, so a newer release can back it up before it first serves it.
    """
    _check(source, target, replace)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".uncircle-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            _copy(source, draft)
            # Of two backups that race for a name, the second fails here.
            target.touch(mode=0o600, exist_ok=replace)
            draft.replace(target)
        _flush(target.parent)
    except OSError as error:
        raise RefusedError(f"Cannot write {target}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise RefusedError(f"Could not copy {source} to {target}: {error}") from error


def _check(source: Path, target: Path, replace: bool) -> None:
    if not source.is_file():
        raise RefusedError(f"There is no database at {source}: check UNCIRCLE_HOME")
    live = source.resolve()
    if target.resolve() in (live.with_name(live.name + end) for end in ("", "-wal", "-shm")):
        raise RefusedError(f"{target} is part of the live database: choose another file")
    if target.is_dir():
        raise RefusedError(f"{target} is a folder: name a file, such as {target / 'backup.db'}")
    if target.exists() and not replace:
        raise RefusedError(f"{target} exists: choose another name, or replace it with --force")
    # SQLite would lay that file's pages over the backup.
    if (stray := target.with_name(f"{target.name}-wal")).exists():
        raise RefusedError(f"{stray} belongs to a database that may be in use: choose another name")


def _copy(source: Path, draft: Path) -> None:
    with (
        closing(sqlite3.connect(source, timeout=BUSY_SECONDS)) as live,
        closing(sqlite3.connect(draft)) as copy,
    ):
        copy.execute("PRAGMA synchronous = FULL")
        # In one step, which reads one snapshot and holds up no writer.
        live.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise RefusedError(f"{source} is damaged, so no backup was made: {verdict}")


def _flush(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
