"""Choose the scores at which a stretch counts as circling. Quiet comes first."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.detect.stretch import argument, volley
from core.detect.tagger import Tagger
from training.corpus import Excerpt, Row
from training.fit import replay

# The share of each row that may be nudged at normal sensitivity. The limits leave room for
# conversations that are harder than these.
LIMITS = {
    ("threads", "converging"): 0.15,
    ("help", "other"): 0.001,
    ("programming", "other"): 0.005,
    ("team", "other"): 0.0,
    ("lookalikes", "converging"): 0.2,
    ("lookalikes", "other"): 0.02,
}
SHIFTS = {"low": 0.7, "normal": 0.0, "high": -0.6}


class Peak(NamedTuple):
    """An excerpt's highest score. A volley is nudged at any threshold, so its score is infinite."""

    row: Row
    score: float


def peaks(unseen: Sequence[Excerpt], tagger: Tagger) -> Iterator[Peak]:
    for excerpt in unseen:
        if excerpt.row in LIMITS:
            moments = list(replay(excerpt, tagger))
            scores = [tagger.score(found) for now in moments if (found := argument(now)[1])]
            scores += [math.inf for now in moments if volley(now, "normal")]
            yield Peak(excerpt.row, max(scores, default=-math.inf))


def choose(found: Sequence[Peak]) -> dict[str, float]:
    """Take the lowest threshold that keeps every limit."""
    totals = Counter(peak.row for peak in found)
    for threshold in (step / 20 for step in range(100)):
        nudged = Counter(peak.row for peak in found if peak.score >= threshold)
        if all(nudged[row] <= limit * totals[row] for row, limit in LIMITS.items()):
            return {level: round(threshold + by, 2) for level, by in SHIFTS.items()}
    raise SystemExit(f"No threshold keeps the limits, so volleys are too loose: {dict(nudged)}")
