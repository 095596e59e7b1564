"""The files under review, and the copies that make every fix safe to kill.

    FOLDER/review.json        which review on the server this is
    FOLDER/ID/before-fix-N/   every file as the Nth fix found it; the first holds the originals
    FOLDER/ID/fix-N.json      the files that it changed, written once it is over

A fix with copies and no such record was interrupted. Its work is set aside, and it runs again.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from adapters.documents import read_document
from core.model.cards import File
from core.model.documents import decode, encode_like
from core.model.errors import RefusedError
from core.model.findings import MOST_DOCUMENTS

REPORTS = "adversarial-review-*.md"


def documents_in(paths: Sequence[Path], report: Path | None) -> list[str]:
    """Name each file once. A folder stands for its Markdown, and a report is never reviewed."""
    found: dict[Path, str] = {}
    for given in paths:
        for path in _markdown_in(given) if given.is_dir() else [given]:
            if not (path.match(REPORTS) or (report and path.resolve() == report.resolve())):
                found.setdefault(path.resolve(), str(path))
            if len(found) > MOST_DOCUMENTS:
                raise RefusedError(f"That is over the limit of {MOST_DOCUMENTS} documents")
    if not found:
        raise RefusedError("Nothing to review: a folder stands for its .md files, less any report")
    return list(found.values())


def _markdown_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            one for one in folders if not one.startswith(".") and one != "node_modules"
        )
        yield from (
            Path(parent, one) for one in sorted(names) if one.lower().endswith((".md", ".markdown"))
        )


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its permissions and any link to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.uncircle")
    with draft.open("wb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Workspace:
    def __init__(self, names: Sequence[str], home: Path) -> None:
        self.names = list(names)
        self._paths = {name: Path(name).resolve() for name in names}
        key = sha256(b"\0".join(sorted(map(bytes, self._paths.values())))).hexdigest()[:16]
        self.folder = home / "reviews" / key
        self._common = Path(os.path.commonpath([path.parent for path in self._paths.values()]))

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            with FileLock(self.folder / "lock", timeout=0):
                yield
        except Timeout as error:
            raise RefusedError("Another `uncircle review` is working on these files") from error

    def recall(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def remember(self, name: str, value: object) -> None:
        write_whole(self.folder / f"{name}.json", json.dumps(value).encode())

    def read(self, copies: Path | None = None) -> list[File]:
        paths = {name: self._within(copies, name) if copies else Path(name) for name in self.names}
        return [
            File(name=name, text=decode(name, read_document(path))) for name, path in paths.items()
        ]

    def write(self, file: File) -> None:
        path = self._paths[file.name]
        write_whole(path, encode_like(file.name, path.read_bytes(), file.text))

    def copy_to(self, copies: Path) -> None:
        """The folder appears only once it is whole."""
        copies.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=copies.parent, prefix="."))
        for name, path in self._paths.items():
            if path.exists():
                write_whole(self._within(draft, name), path.read_bytes())
                shutil.copymode(path, self._within(draft, name))
        draft.rename(copies)

    def differing(self, copies: Path) -> list[str]:
        return [
            name
            for name, path in self._paths.items()
            if not path.exists() or path.read_bytes() != self._within(copies, name).read_bytes()
        ]

    def roll_back(self, copies: Path) -> Path | None:
        """Put the copies back. What they replace may hold someone's edits, so it is kept too."""
        if not (names := self.differing(copies)):
            return None
        aside = copies.with_name(f"set-aside-{len(list(copies.parent.glob('set-aside-*'))) + 1}")
        self.copy_to(aside)
        for name in names:
            write_whole(self._paths[name], self._within(copies, name).read_bytes())
            shutil.copymode(self._within(copies, name), self._paths[name])
        return aside

    def _within(self, copies: Path, name: str) -> Path:
        return copies / self._paths[name].relative_to(self._common)
