"""A folder of ADRs: which file is whose, and what a new one is called."""

import re
from collections.abc import Container
from datetime import date
from pathlib import Path

from core.model.log.imports import MARK
from core.store.fulltext import words

LONGEST_SLUG = 50
# A formatter may have changed the quotes or the spacing.
_MARKED = re.compile(rf"""\A\s*---[ \t]*\n(?:.*\n)*?{MARK}: ["']?([0-9a-f]{{64}})""")
# log4brains names a record by its day, in place of a number.
_DATED = re.compile(r"(?:19|20)\d\d(-?)[01]\d\1[0-3]\d(?=[-_])")
_NUMBERED = re.compile(r"(adr[-_ ]?)?(\d{1,18})(?=[-_. ]|$)", re.IGNORECASE)


def marks_in(folder: Path) -> dict[str, str]:
    """Give the entry's hash for each file that an export wrote, by the file's name."""
    marks = {}
    for path in sorted(folder.glob("*.md")):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if mark := _MARKED.match(file.read(1000)):
                    marks[path.name] = mark[1]
    return marks


def slug(title: str) -> str:
    # A file's name is limited in bytes, and this many characters always fit.
    return "-".join(words(title))[:LONGEST_SLUG].rstrip("-") or "decision"


def number_in(name: str) -> str:
    """Give what stands before the title in a record's file name."""
    found = _DATED.match(name) or _NUMBERED.match(name)
    return found[0] if found else ""


def label(name: str) -> str:
    """Give what other records call one."""
    found = None if _DATED.match(name) else _NUMBERED.match(name)
    return f"ADR-{found[2]}" if found else name.removesuffix(".md")


class Numbering:
    """Names new records as the folder's own are named, going on from the highest."""

    def __init__(self, folder: Path, ours: Container[str]) -> None:
        self._taken = {path.name for path in folder.iterdir()}
        days = [found for name in self._taken if (found := _DATED.match(name))]
        others = (_NUMBERED.match(name) for name in self._taken if not _DATED.match(name))
        numbers = sorted(filter(None, others), key=lambda found: (int(found[2]), found.string))
        self._highest = int(numbers[-1][2]) if numbers else 0
        self._prefix, self._width = (
            (numbers[-1][1] or "", len(numbers[-1][2])) if numbers else ("", 4)
        )
        self._is_shared = any(found.string not in ours for found in numbers)
        self._dash = days[0][1] if len(days) > len(numbers) else None

    def next(self, seq: int, day: date, title: str) -> str:
        if self._dash is None:
            # In a folder of its own, a record has its entry's number.
            self._highest = max(self._highest + 1, 0 if self._is_shared else seq)
            return f"{self._prefix}{self._highest:0{self._width}}-{slug(title)}.md"
        stem = f"{day.isoformat().replace('-', self._dash)}-{slug(title)}"
        while (name := f"{stem}.md") in self._taken:
            stem += f"-{seq}"
        self._taken.add(name)
        return name
