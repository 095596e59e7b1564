"""The learned tagger: linear models over a message's cues and words. `training/` makes them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from core.detect.cues import features, words_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "@bias"
# Enough to reach prose after a long paste, while keeping the cache small.
LONGEST_TEXT = 4000


class Reading(NamedTuple):
    """What one message does. Each number is a probability."""

    disputes: float
    settles: float
    about_design: float
    cues: frozenset[str]


@dataclass(frozen=True, eq=False)
class Tagger:
    # For each feature, its weight towards each of a reading's three numbers.
    turn_weights: Mapping[str, Sequence[float]]
    # For each measure of a stretch of turns, its weight towards circling.
    stretch_weights: Mapping[str, float]
    # For each sensitivity, the score at which a stretch is circling.
    thresholds: Mapping[str, float]

    def read(self, text: str) -> Reading:
        return _read(self, text[:LONGEST_TEXT])

    def weigh(self, found: set[str]) -> Reading:
        """Read a message from its features."""
        disputes = settles = about_design = 0.0
        for feature, value in vector(found).items():
            if weights := self.turn_weights.get(feature):
                disputes += weights[0] * value
                settles += weights[1] * value
                about_design += weights[2] * value
        cues = frozenset(feature[1:] for feature in found if feature[0] == "@")
        return Reading(_chance(disputes), _chance(settles), _chance(about_design), cues)

    def score(self, measures: Mapping[str, float]) -> float:
        return sum(self.stretch_weights[name] * value for name, value in measures.items())


def vector(found: set[str]) -> dict[str, float]:
    """Give each cue full value, and each word less as the message grows."""
    word = 4 / math.sqrt(max(len(found), 12))
    return {BIAS: 1.0} | {feature: 1.0 if feature[0] == "@" else word for feature in found}


@cache
def shipped() -> Tagger:
    return Tagger(**json.loads(WEIGHTS_FILE.read_bytes()))


# A turn is looked at again with each of the turns that follow it.
@lru_cache(maxsize=1024)
def _read(tagger: Tagger, text: str) -> Reading:
    return tagger.weigh(features(words_of(text)))


def _chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
