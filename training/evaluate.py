"""Cross-validate the detector by conversation, through the replay that `uncircle scan` runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from unittest.mock import patch

from adapters.exports.lines import conversation
from adapters.exports.replay import Topic, replay
from core.detect.tagger import Tagger
from core.model.policy import Policy
from training import thresholds
from training.corpus import Excerpt, Row
from training.fit import EVERY_FOLD, Trainer, fold_of

TITLES = {
    ("threads", "circling"): "Circling threads",
    ("threads", "converging"): "Converging threads",
    ("help", "other"): "Help chat",
    ("programming", "other"): "Programming channels",
    ("team", "other"): "The same team's other talk",
    ("lookalikes", "circling"): "Look-alikes: circling",
    ("lookalikes", "converging"): "Look-alikes: converging",
    ("lookalikes", "other"): "Look-alikes: not design",
}
SETTINGS = {
    "patterns": Policy(tagger="patterns"),
    **{level: Policy.model_validate({"sensitivity": level}) for level in thresholds.SHIFTS},
}
TOTAL = "Of"


def cross_validate(excerpts: Sequence[Excerpt], trainer: Trainer) -> tuple[str, dict[str, float]]:
    """Give a Markdown table of how many excerpts got a prompt, and the thresholds to ship."""
    held_out = [
        ([one for one in excerpts if fold_of(one) == fold], trainer.fit(EVERY_FOLD - {fold}))
        for fold in sorted(EVERY_FOLD)
    ]
    peaks = [list(thresholds.peaks(*fold)) for fold in held_out]
    counts: Counter[tuple[Row, str]] = Counter()
    for fold, (unseen, tagger) in enumerate(held_out):
        # A fold has no say in its own thresholds.
        others = [peak for at, found in enumerate(peaks) if at != fold for peak in found]
        counts += _prompted(unseen, replace(tagger, thresholds=thresholds.choose(others)))
    return _table(counts), thresholds.choose([peak for found in peaks for peak in found])


def _prompted(excerpts: Sequence[Excerpt], tagger: Tagger) -> Counter[tuple[Row, str]]:
    counts: Counter[tuple[Row, str]] = Counter()
    with patch("core.detect.circling.shipped", lambda: tagger):
        for excerpt in (excerpt for excerpt in excerpts if excerpt.row in TITLES):
            counts[excerpt.row, TOTAL] += 1
            for column, policy in SETTINGS.items():
                *_, topic = replay([conversation({"id": 0, "turns": excerpt.turns}, "")], policy)
                assert isinstance(topic, Topic)
                # Any prompt is a false alarm, but only a nudge notices circling.
                wrong_checkpoint = excerpt.kind != "circling" and topic.checkpoints
                counts[excerpt.row, column] += bool(topic.nudges or wrong_checkpoint)
    return counts


def _table(counts: Counter[tuple[Row, str]]) -> str:
    columns = [TOTAL, *SETTINGS]
    table = [
        ["Prompted", *columns],
        ["---"] * (len(columns) + 1),
        *([title, *(f"{counts[row, one]:,}" for one in columns)] for row, title in TITLES.items()),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)
