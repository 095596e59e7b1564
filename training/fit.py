"""Fit the tagger's weights."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from core.detect.stretch import CONTEXT_TURNS, Remark, argument
from core.detect.tagger import Tagger, vector
from training.corpus import Excerpt

FOLDS = 5
# A word must be this widespread, which keeps out handles and one project's jargon.
FEWEST_CONVERSATIONS = 10
FEWEST_SOURCES = 4
# The easy and plentiful parts would otherwise drown the rest.
PART_WEIGHTS = {"help": 0.05, "programming": 0.4, "written": 2.0}
TURN_C = 0.15
STRETCH_C = 0.2
SMALLEST_WEIGHT = 0.02

# Features, label and weight.
Example = tuple[dict[str, float], bool, float]
Question = Callable[[Excerpt, int], bool | None]
QUESTIONS: tuple[Question, ...] = (
    lambda excerpt, at: None if excerpt.disputes is None else at in excerpt.disputes,
    lambda excerpt, at: None if excerpt.settles is None else at in excerpt.settles,
    lambda excerpt, at: None if excerpt.kind == "unclear" else excerpt.kind != "other",
)


def folds(excerpts: Sequence[Excerpt]) -> Iterator[tuple[list[Excerpt], list[Excerpt]]]:
    """Split by conversation into those to train on and those held out, once for each fold."""
    numbers = [zlib.crc32(excerpt.conversation.encode()) % FOLDS for excerpt in excerpts]
    numbered = list(zip(numbers, excerpts, strict=True))
    for fold in sorted(set(numbers)):
        yield (
            [excerpt for number, excerpt in numbered if number != fold],
            [excerpt for number, excerpt in numbered if number == fold],
        )


def fit(excerpts: Sequence[Excerpt]) -> Tagger:
    """Fit everything but the thresholds."""
    examples: list[Example] = []
    # Stretches are judged on readings of unseen turns, which are less sure than of seen ones.
    for seen, unseen in folds(excerpts):
        reader = Tagger(_fit_turns(seen), {}, {})
        for excerpt in unseen:
            if excerpt.kind != "unclear":
                found = [found for now in replay(excerpt, reader) if (found := argument(now)[1])]
                # An excerpt's stretches overlap, so they count for less than separate ones.
                examples += [(one, excerpt.kind == "circling", len(found) ** -0.5) for one in found]
    return Tagger(_fit_turns(excerpts), _regress(examples, STRETCH_C), {})


def replay(excerpt: Excerpt, tagger: Tagger) -> Iterator[list[Remark]]:
    """Give what the detector would see after each turn."""
    remarks = []
    for turn, found, tags in zip(excerpt.turns, excerpt.features, excerpt.tags, strict=True):
        remarks.append(Remark(turn["user"], tagger.weigh(found), tags))
        yield remarks[-CONTEXT_TURNS:]


def _fit_turns(excerpts: Sequence[Excerpt]) -> dict[str, list[float]]:
    known = _vocabulary(excerpts)
    turns = [
        (excerpt, at, {name: value for name, value in vector(found).items() if known(name)})
        for excerpt in excerpts
        for at, found in enumerate(excerpt.features)
    ]
    models = [
        _regress(
            [
                (values, label, PART_WEIGHTS.get(excerpt.part, 1.0))
                for excerpt, at, values in turns
                if (label := question(excerpt, at)) is not None
            ],
            TURN_C,
        )
        for question in QUESTIONS
    ]
    weights = {name: [model.get(name, 0.0) for model in models] for name in sorted(models[0])}
    return {name: row for name, row in weights.items() if max(map(abs, row)) >= SMALLEST_WEIGHT}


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


def _regress(examples: Sequence[Example], strength: float) -> dict[str, float]:
    values, labels, weights = zip(*examples, strict=True)
    columns = DictVectorizer()
    # The bias is one of the features.
    model = LogisticRegression(C=strength, fit_intercept=False, max_iter=1000, tol=1e-6)
    model.fit(columns.fit_transform(values), labels, sample_weight=weights)
    return {
        name: round(float(weight), 3) + 0.0
        for name, weight in zip(columns.feature_names_, model.coef_[0], strict=True)
    }
