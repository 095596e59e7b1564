"""Cross-validate the tagger, train it on everything, and write its weights."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from core.detect.tagger import WEIGHTS_FILE, Tagger
from training.corpus import FILES, load, whole_days
from training.evaluate import cross_validate
from training.fit import EVERY_FOLD, Trainer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the conversations")
    parser.add_argument("--to", type=Path, default=WEIGHTS_FILE, help="where to write the weights")
    given = parser.parse_args()
    if missing := [name for name in FILES if not (given.folder / f"{name}.jsonl").is_file()]:
        parser.error(f"{given.folder} has no {missing[0]}.jsonl")
    excerpts = load(given.folder)
    # With one thread, sums are taken in one order, and the same data gives the same weights.
    with threadpool_limits(1):
        trainer = Trainer(excerpts)
        table, thresholds = cross_validate(excerpts, whole_days(given.folder), trainer)
        tagger = replace(trainer.fit(EVERY_FOLD), thresholds=thresholds)
    given.to.write_text(_one_feature_a_line(tagger))
    print(table)
    print(f"\nWrote {len(tagger.turn_weights):,} features to {given.to}")


def _one_feature_a_line(tagger: Tagger) -> str:
    return json.dumps(vars(tagger), separators=(",", ":")).replace("],", "],\n") + "\n"


main()
