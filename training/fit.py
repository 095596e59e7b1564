"""Fit the tagger's weights."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from core.detect.stretch import CONTEXT_TURNS, Remark, argument
from core.detect.tagger import Tagger, vector
from training.corpus import Excerpt

FOLDS = 5
EVERY_FOLD = frozenset(range(FOLDS))
# A word must be this widespread, which keeps out handles and one project's jargon.
FEWEST_CONVERSATIONS = 10
FEWEST_SOURCES = 4
# The easy and plentiful parts would otherwise drown the rest.
PART_WEIGHTS = {"help": 0.05, "programming": 0.4, "written": 2.0}
TURN_C = 0.15
STRETCH_C = 0.2
SMALLEST_WEIGHT = 0.02

Question = Callable[[Excerpt, int], bool | None]
QUESTIONS: tuple[Question, ...] = (
    lambda excerpt, at: None if excerpt.disputes is None else at in excerpt.disputes,
    lambda excerpt, at: None if excerpt.settles is None else at in excerpt.settles,
    lambda excerpt, at: None if excerpt.kind == "unclear" else excerpt.kind != "other",
)


def fold_of(excerpt: Excerpt) -> int:
    return zlib.crc32(excerpt.conversation.encode()) % FOLDS


class Trainer:
    """Fits a tagger to any choice of folds, and does their common work once."""

    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = excerpts
        self._turns = [(one, at) for one in excerpts for at in range(len(one.turns))]
        self._columns = DictVectorizer()
        # The vocabulary looks at no label, so all folds share it.
        known = _vocabulary(excerpts)
        self._values = self._columns.fit_transform(
            {name: value for name, value in vector(one.features[at]).items() if known(name)}
            for one, at in self._turns
        )
        self._turn_weights = cache(self._fit_turns)

    def fit(self, folds: frozenset[int]) -> Tagger:
        """Fit everything but the thresholds."""
        # Stretches are judged on readings of unseen turns, which are less sure than of seen ones.
        readers = {fold: Tagger(self._turn_weights(folds - {fold}), {}, {}) for fold in folds}
        examples: list[tuple[dict[str, float], bool, float]] = []
        for excerpt in self._excerpts:
            if (reader := readers.get(fold_of(excerpt))) and excerpt.kind != "unclear":
                found = [found for now in replay(excerpt, reader) if (found := argument(now)[1])]
                # An excerpt's stretches overlap, so they count for less than separate ones.
                examples += [(one, excerpt.kind == "circling", len(found) ** -0.5) for one in found]
        measures, labels, counts = zip(*examples, strict=True)
        columns = DictVectorizer()
        weights = _regress(columns.fit_transform(measures), labels, counts, STRETCH_C)
        stretch_weights = dict(zip(columns.feature_names_, weights, strict=True))
        return Tagger(self._turn_weights(folds), stretch_weights, {})

    def _fit_turns(self, folds: frozenset[int]) -> dict[str, list[float]]:
        models = []
        for question in QUESTIONS:
            examples = (
                (row, label, PART_WEIGHTS.get(excerpt.part, 1.0))
                for row, (excerpt, at) in enumerate(self._turns)
                if fold_of(excerpt) in folds and (label := question(excerpt, at)) is not None
            )
            rows, labels, counts = zip(*examples, strict=True)
            models.append(_regress(self._values[list(rows)], labels, counts, TURN_C))
        return {
            name: weights
            for name, *weights in zip(self._columns.feature_names_, *models, strict=True)
            if max(map(abs, weights)) >= SMALLEST_WEIGHT
        }


def replay(excerpt: Excerpt, tagger: Tagger) -> Iterator[list[Remark]]:
    """Give what the detector would see after each turn."""
    remarks = []
    for turn, found, tags in zip(excerpt.turns, excerpt.features, excerpt.tags, strict=True):
        remarks.append(Remark(turn["user"], tagger.weigh(found), tags))
        yield remarks[-CONTEXT_TURNS:]


def _vocabulary(excerpts: Sequence[Excerpt]) -> Callable[[str], bool]:
    conversations, sources = defaultdict(set), defaultdict(set)
    for excerpt in excerpts:
        for feature in set().union(*excerpt.features):
            conversations[feature].add(excerpt.conversation)
            sources[feature].add(excerpt.source)
    names = _proper_names(excerpts)
    words = {
        feature
        for feature in conversations
        if len(conversations[feature]) >= FEWEST_CONVERSATIONS
        and len(sources[feature]) >= FEWEST_SOURCES
        and names.isdisjoint(feature.split())
    }
    return lambda feature: feature[0] == "@" or feature in words


def _proper_names(excerpts: Sequence[Excerpt]) -> set[str]:
    """Find the words that are often capitalised in the middle of a sentence."""
    text = "\n".join(turn["text"] for excerpt in excerpts for turn in excerpt.turns)
    spellings = Counter(re.findall(r"(?<=[a-z] )[A-Za-z][a-z]+\b", text))
    return {
        word.lower()
        for word, count in spellings.items()
        if word.istitle() and 2 * count > spellings[word.lower()]
    }


def _regress(
    values: Any, labels: Sequence[bool], counts: Sequence[float], strength: float
) -> list[float]:
    # The bias is one of the features.
    model = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cg", tol=1e-8)
    model.fit(values, labels, sample_weight=counts)
    return [round(float(weight), 3) + 0.0 for weight in model.coef_[0]]
