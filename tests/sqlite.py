"""Empty SQLite databases, quickly: copying the tables is quicker than migrating."""

import tempfile
from functools import cache
from pathlib import Path

from core.store.database import Database


def seed(home):
    file = home / "uncircle.db"
    if not file.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_bytes(_migrated())


@cache
def _migrated():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "uncircle.db")
        Database(file).close()
        return file.read_bytes()
