"""Cross-validate the detector by conversation, and choose its thresholds."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from core.detect.stretch import VOLLEYS, argument, volley
from core.detect.tags import boundary_kind
from training.corpus import Excerpt
from training.fit import fit, folds, replay

BARE_NEEDED, BARE_WINDOW = 3, 6
# Each row's title, and the share of it that may get a prompt at normal sensitivity. The limits
# leave room for conversations that are harder than these.
ROWS = {
    ("threads", "circling"): ("Circling threads", 1.0),
    ("threads", "converging"): ("Converging threads", 0.15),
    ("help", "other"): ("Help chat", 0.001),
    ("programming", "other"): ("Programming channels", 0.005),
    ("team", "other"): ("The same team's other talk", 0.0),
    ("lookalikes", "circling"): ("Look-alikes: circling", 1.0),
    ("lookalikes", "converging"): ("Look-alikes: converging", 1.0),
    ("lookalikes", "other"): ("Look-alikes: not design", 0.05),
}
THRESHOLD_SHIFTS = {"low": 0.7, "normal": 0.0, "high": -0.5}


class Outcome(NamedTuple):
    """What a detector that never saw an excerpt's conversation made of it."""

    row: tuple[str, str]
    best_score: float
    # The sensitivities at which it gets a prompt whatever the threshold.
    prompted_anyway: set[str]


def cross_validate(excerpts: Sequence[Excerpt]) -> list[Outcome]:
    outcomes = []
    for seen, unseen in folds(excerpts):
        tagger = fit(seen)
        for excerpt in unseen:
            if (row := (excerpt.part, excerpt.kind)) not in ROWS:
                continue
            moments = list(replay(excerpt, tagger))
            scores = [tagger.score(found) for now in moments if (found := argument(now)[1])]
            by_phrase = _prompted_by_phrase(excerpt)
            anyway = {
                level
                for level in VOLLEYS
                if by_phrase or any(volley(now, level) for now in moments)
            }
            outcomes.append(Outcome(row, max(scores, default=-math.inf), anyway))
    return outcomes


def choose_thresholds(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Take the lowest threshold that keeps every false-alarm limit."""
    totals = Counter(outcome.row for outcome in outcomes)
    for threshold in (step / 20 for step in range(100)):
        prompted = _prompted(outcomes, "normal", threshold)
        if all(prompted[row] <= limit * totals[row] for row, (_, limit) in ROWS.items()):
            return {level: round(threshold + by, 2) for level, by in THRESHOLD_SHIFTS.items()}
    raise SystemExit(
        "No threshold keeps the false-alarm limits, so the phrases or cues are too loose:\n"
        + report(outcomes, dict.fromkeys(VOLLEYS, math.inf))
    )


def report(outcomes: Sequence[Outcome], thresholds: dict[str, float]) -> str:
    """Make a Markdown table of how many excerpts got a prompt."""
    totals = Counter(outcome.row for outcome in outcomes)
    columns = [totals, *(_prompted(outcomes, *setting) for setting in thresholds.items())]
    table = [
        ["Prompted", "Of", *thresholds],
        ["---"] * (len(columns) + 1),
        *([title, *(f"{count[row]:,}" for count in columns)] for row, (title, _) in ROWS.items()),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)


def _prompted(
    outcomes: Sequence[Outcome], sensitivity: str, threshold: float
) -> Counter[tuple[str, str]]:
    return Counter(
        row for row, score, anyway in outcomes if score >= threshold or sensitivity in anyway
    )


def _prompted_by_phrase(excerpt: Excerpt) -> bool:
    """Whether the bare rule nudges or, as a false alarm, a micro checkpoint is raised."""
    if excerpt.kind != "circling" and any(boundary_kind(turn["text"]) for turn in excerpt.turns):
        return True
    starts = range(len(excerpt.tagged))
    return any(sum(excerpt.tagged[at : at + BARE_WINDOW]) >= BARE_NEEDED for at in starts)
