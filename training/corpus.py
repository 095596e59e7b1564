"""Load the public conversations, and join them to the model-labelled ids in labels.csv."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from core.detect.cues import features, words_of
from core.detect.tags import tag
from core.model.events import Tag

HERE = Path(__file__).parent
FILES = ("threads", "quiet", "turns", "unlabelled")
# About the length of the help channels' conversations.
CHANNEL_SLICE = 20
# A part and a kind.
Row = tuple[str, str]


@dataclass
class Excerpt:
    """Consecutive turns, and what is known about them."""

    # Which part of the data it is: its row in the report, and its weight in training.
    part: str
    # "circling", "converging", "other" or "unclear".
    kind: str
    source: str
    # The day or meeting. One conversation is never on both sides of a fold.
    conversation: str
    turns: list[dict[str, str]]
    # The positions of the turns that do so. None where nobody looked.
    disputes: set[int] | None = None
    settles: set[int] | None = None

    @cached_property
    def features(self) -> list[set[str]]:
        return [features(words_of(turn["text"])) for turn in self.turns]

    @cached_property
    def tags(self) -> list[frozenset[Tag]]:
        return [tag(turn["text"]) for turn in self.turns]

    @property
    def row(self) -> Row:
        return self.part, self.kind


def load(folder: Path) -> list[Excerpt]:
    data = {name: _records(folder / f"{name}.jsonl") for name in FILES}
    return [
        *_labelled({record["id"]: record for record in data["threads"] + data["unlabelled"]}),
        *map(_quiet, data["quiet"]),
        *_programming_channels(data["unlabelled"]),
        *map(_single_turn, data["turns"]),
        *_written(),
    ]


def whole_days(folder: Path) -> list[Excerpt]:
    """Give the unlabelled days and meetings, uncut. They show how often the bot would speak."""
    records = _records(folder / "unlabelled.jsonl")
    return [_excerpt("days", "unclear", record, record["turns"]) for record in records]


def _records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _excerpt(part: str, kind: str, record: dict[str, Any], *labelled_turns: Any) -> Excerpt:
    source = record["source"].removesuffix("-nondesign")
    return Excerpt(part, kind, source, record["conversation"], *labelled_turns)


def _labelled(records: dict[str, dict[str, Any]]) -> Iterator[Excerpt]:
    for row in csv.DictReader((HERE / "labels.csv").read_text().splitlines()):
        record, start = records[row["id"]], int(row["start"])
        disputes, settles = (
            {int(at) - start for at in row[column].split()} for column in ("disputes", "settles")
        )
        part = "threads" if "label" in record else "lookalikes"
        turns = record["turns"][start : int(row["stop"])]
        yield _excerpt(part, row["kind"], record, turns, disputes, settles)


def _quiet(record: dict[str, Any]) -> Excerpt:
    help_or_code = "help" if record["source"] == "ubuntu" else "programming"
    part = "team" if record.get("excerpt") else help_or_code
    return _excerpt(part, "other", record, record["turns"], set())


def _programming_channels(records: list[dict[str, Any]]) -> Iterator[Excerpt]:
    """Slice the programmers' support channels, where any nudge is taken to be wrong."""
    for record in records:
        if record["source"].endswith("-irc"):
            for start in range(0, len(record["turns"]), CHANNEL_SLICE):
                turns = record["turns"][start : start + CHANNEL_SLICE]
                yield _excerpt("programming", "other", record, turns, set())


def _single_turn(record: dict[str, Any]) -> Excerpt:
    disputes = set() if record["label"] == "other" else {0}
    return _excerpt("turns", "unclear", record, [{"user": "", "text": record["text"]}], disputes)


def _written() -> Iterator[Excerpt]:
    _header, *blocks = (HERE / "written.txt").read_text().split("\n# ")
    for number, block in enumerate(blocks):
        kind, *lines = block.strip().splitlines()
        turns = [{"user": line[0], "text": line[3:]} for line in lines]
        disputes, settles = (
            {at for at, line in enumerate(lines) if line[1] == mark} for mark in "!="
        )
        # "Or we could order pizza" is still a proposal: only its subject sets it apart.
        known = None if kind == "other" else disputes
        yield Excerpt("written", kind, "written", f"written{number}", turns, known, settles)
