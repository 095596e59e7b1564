"""People's documents as text: reading them, finding a quote in them, and changing them."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

from core.model.base import Value
from core.model.cards import File
from core.model.errors import RefusedError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LONGEST_QUOTE = 2000
LINE_END = re.compile(r"\r\n?|\n")
# White space and Markdown's emphasis marks, in which a quote may differ from the text.
_GAP = r"[\s*_`]"
_LOOKALIKES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "-–—") for mark in marks}


class Place(NamedTuple):
    """Where a quote really is, and the document's own words there."""

    file: str
    line: int
    start: int
    end: int
    text: str
    unique: bool


class Change(Value):
    file: str
    start: int
    end: int
    text: str


def decode(name: str, data: bytes) -> str:
    """Read a text file as editors and spreadsheets save it."""
    text = str(_reading(name, data))
    if "\0" in text:
        raise _not_text(name)
    return text


def encode_like(name: str, original: bytes, text: str) -> bytes:
    """Write text back in the encoding that its file had."""
    reading = _reading(name, original)
    encoding = "utf_8_sig" if reading.bom and reading.encoding == "utf_8" else reading.encoding
    return text.encode(encoding, errors="xmlcharrefreplace")


def _reading(name: str, data: bytes) -> CharsetMatch:
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not readings:
        raise _not_text(name)
    # Not `best()`, which takes English with many arrows and dashes for Windows text.
    return min(readings, key=lambda reading: ENCODINGS.index(reading.encoding))


def _not_text(name: str) -> RefusedError:
    return RefusedError(f"{name} is not a text file. Save it as UTF-8 text.")


def line_at(text: str, position: int) -> int:
    return len(LINE_END.findall(text, 0, position)) + 1


def locate(quote: str, files: Iterable[File]) -> Place | None:
    """Find whole words. Letter case, spacing and emphasis may differ; nothing else may."""
    quote = quote.strip()
    if len(quote) > LONGEST_QUOTE or sum(map(str.isalnum, quote)) < 3:
        return None
    files = list(files)
    for pattern in _patterns(quote):
        found = ((file, match) for file in files for match in pattern.finditer(file.text))
        if first := next(found, None):
            file, match = first
            line = line_at(file.text, match.start())
            return Place(file.name, line, *match.span(), match[0], next(found, None) is None)
    return None


def _patterns(quote: str) -> Iterator[re.Pattern[str]]:
    def whole(pattern: str, text: str) -> str:
        # Only where words are set apart by spaces, which in Chinese they are not.
        before = "(?<![A-Za-z0-9])" if text[0].isalnum() else ""
        return before + pattern + ("(?![A-Za-z0-9])" if text[-1].isalnum() else "")

    yield re.compile(whole(re.escape(quote), quote))
    words = [word for word in re.split(f"{_GAP}+", quote.strip("\"“”'‘’….")) if word]
    spelt = (
        "".join(
            _LOOKALIKES.get(mark)
            or ("[*_`]{0,3}" if index and mark in ".,:;" else "") + re.escape(mark)
            for index, mark in enumerate(word)
        )
        for word in words
    )
    yield re.compile(whole(f"{_GAP}+".join(spelt), "".join(words)), re.IGNORECASE)


def replacing(place: Place, text: str) -> Change:
    return Change(file=place.file, start=place.start, end=place.end, text=text)


def compatible(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Of two changes to the same words, keep the later."""
    kept: list[Change] = []
    for new in changes:
        kept = [old for old in kept if not _overlap(old, new)] + [new]
    return tuple(kept)


def _overlap(one: Change, other: Change) -> bool:
    return one.file == other.file and one.start < other.end and other.start < one.end


def changed(file: File, changes: Iterable[Change]) -> File:
    """Apply a file's changes, whose positions are all in its present text."""
    newline = "\r\n" if "\r\n" in file.text else "\n"
    parts, position = [], 0
    own = compatible(change for change in changes if change.file == file.name)
    for change in sorted(own, key=lambda change: (change.start, change.end)):
        parts += [file.text[position : change.start], LINE_END.sub(newline, change.text)]
        position = change.end
    return file.but(text="".join([*parts, file.text[position:]]))


def difference(before: Sequence[File], after: Sequence[File], context: int = 0) -> str:
    """Write a unified diff."""
    return "\n".join(
        line
        for old, new in zip(before, after, strict=True)
        if old.text != new.text
        for line in difflib.unified_diff(
            _lines(old), _lines(new), old.name, new.name, n=context, lineterm=""
        )
    )


def _lines(file: File) -> list[str]:
    *lines, last = LINE_END.split(file.text)
    return [*lines, last] if last else lines
