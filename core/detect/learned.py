"""The learned weights, which `training/` makes: one set with sentence vectors and one without."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).with_name("weights")
BIAS = "@bias"

Numbers = NDArray[np.float64]
Measures = dict[str, float]


class Roles(NamedTuple):
    """What a message does, judged alone. Each number is a probability."""

    asks: float
    proposes: float
    objects: float
    backs: float
    # Any of the three above.
    disputes: float
    agrees: float
    settles: float
    # Acknowledges what someone else has just settled.
    confirms: float
    stuck: float
    # What sort of talk it sounds like: a team's choice, a brainstorm, or help and debugging.
    choosing: float
    dreaming: float
    helping: float


@dataclass(frozen=True, eq=False)
class Judge:
    """Answers one question from named measures: a linear model, or a net of one hidden layer."""

    names: Sequence[str]
    # Each layer's last row is its bias.
    layers: Sequence[Numbers]

    def chances(self, cases: Sequence[Measures]) -> list[float]:
        if not cases:
            return []
        values = np.array([[case.get(name, 0.0) for name in self.names] for case in cases])
        for layer in self.layers[:-1]:
            values = np.tanh(values @ layer[:-1] + layer[-1])
        return _chances((values @ self.layers[-1][:-1] + self.layers[-1][-1])[:, 0])

    def chance(self, case: Measures) -> float:
        return self.chances([case])[0]


@dataclass(frozen=True, eq=False)
class Learned:
    # For each word, pair of words and cue, its row in `by_word`. There is a column for each role.
    rows: Mapping[str, int]
    by_word: Numbers
    # A row for each of a vector's numbers. None for the set that goes by words alone.
    by_vector: Numbers | None
    judges: dict[str, Judge] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    def roles(self, features: Set[str], vector: Numbers | None) -> Roles:
        # Sorted, because the order of a set would change the last digits from run to run.
        known = sorted(item for item in valued(features).items() if item[0] in self.rows)
        rows = self.by_word[[self.rows[name] for name, _ in known]]
        scores = np.array([value for _, value in known]) @ rows
        if self.by_vector is not None and vector is not None:
            scores += vector @ self.by_vector
        return Roles(*_chances(scores))


def valued(features: Set[str]) -> dict[str, float]:
    """Give each cue full value, and each word less as the message grows."""
    word = 4 / math.sqrt(max(len(features), 12))
    return {BIAS: 1.0} | {feature: 1.0 if feature[0] == "@" else word for feature in features}


def odds(chance: float) -> float:
    """Give the log odds, scaled to about the range of the other measures."""
    return math.log((chance + 0.002) / (1.002 - chance)) / 3


def file_name(with_vectors: bool) -> str:
    return "vectors.json" if with_vectors else "words.json"


@cache
def shipped(with_vectors: bool) -> Learned:
    # Most weights occur many times. An object for each would leave the process 3 MB larger.
    stored = json.loads((FOLDER / file_name(with_vectors)).read_bytes(), parse_float=cache(float))
    return Learned(
        rows={name: row for row, name in enumerate(stored["by_word"])},
        by_word=np.array(list(stored["by_word"].values())),
        by_vector=np.array(stored["by_vector"]) if with_vectors else None,
        judges={
            name: Judge(judge["names"], [np.array(layer) for layer in judge["layers"]])
            for name, judge in stored["judges"].items()
        },
        thresholds=stored["thresholds"],
    )


def _chances(log_odds: Numbers) -> list[float]:
    return [float(chance) for chance in (1 + np.tanh(log_odds / 2)) / 2]
