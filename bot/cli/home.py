"""The data folder: who is serving it, and where."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def read_local_file(home: Path) -> dict[str, str]:
    from uncircle_client._server import LOCAL_FILE

    try:
        return dict(json.loads((home / LOCAL_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def write_local_file(home: Path, **fields: str | None) -> None:
    from uncircle_client._server import LOCAL_FILE

    # The draft is private from the start, and a client never sees it half written.
    with usable(home), tempfile.TemporaryDirectory(dir=home) as folder:
        draft = Path(folder, LOCAL_FILE)
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(fields))
        draft.replace(home / LOCAL_FILE)


@contextmanager
def usable(home: Path) -> Iterator[None]:
    """Create the folder if need be, and word a failure to write in it."""
    from core.model.errors import RefusedError

    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise RefusedError(f"UNCIRCLE_HOME: cannot use {home}: {error.strerror}") from error


@contextmanager
def sole_use(home: Path, advice: str) -> Iterator[None]:
    """Keep servers off the SQLite file: two would not hear of each other's changes."""
    from filelock import FileLock, Timeout

    from core.model.errors import RefusedError

    lock = FileLock(home / "server.lock", timeout=0, mode=0o600)
    with usable(home):
        try:
            lock.acquire()
        except Timeout as error:
            where = read_local_file(home).get("url", "this machine")
            raise RefusedError(
                f"A server is already running on {home}, at {where}. {advice}"
            ) from error
    try:
        yield
    finally:
        lock.release()
